"""Tables with several columns for each sample, such as a count and an FPKM: which is whose, and which to take.

Only words tell s1_count, s1_FPKM from p1_pre, p1_post, so a header holds measures only if it uses their words.
"""

import re
from collections import Counter
from dataclasses import dataclass, replace

from ...core import names
from ...core.errors import RtldaError, as_choices, listing
from ...core.spelling import flag
from ...data.dataset import Dataset, SetAside
from .wording import in_a_series

# Words that name nothing but a measure of expression.
_UNITS = re.compile(r"(raw|read|norm)?counts?|(num)?reads|[fr]pkms?|[tcr]pm|unstranded|avg signal")
# Words for an amount, which may also be part of a sample's name.
_AMOUNTS = re.compile(
    r"signal|intensity|values?|expr(ession|s)?|abundance|estimate|ratio|beta|stranded|cov(erage)?"
    r"|raw|norm|normali[sz]ed|log(2|10)?|rma|mas5|vst|rlog|tmm|rsem|npx"
)
# Words for how far an amount can be trusted.
_QUALITIES = re.compile(
    r"detection|calls?|flags?|p ?val(ue)?s?|st?d|stdev|stderr?|se|error|narrays|nbeads|conf|min|max|length|isopct"
)
_QUALIFIERS = re.compile(
    r"avg|mean|median|est|expected|scaled|posterior|pme|total|unique|read|num|abs|array|bead|eff|effective"
    r"|first|second|uq|lo|hi|per|million|mirna|mapped|gene|z ?score"
)
_WORD = "|".join(words.pattern for words in (_UNITS, _AMOUNTS, _QUALITIES, _QUALIFIERS))
_MEASURE = re.compile(rf"({_WORD})( ({_WORD})){{0,5}}")
# Best first. Counts come before what is computed from them, since the presets start from counts.
_USUAL = [
    re.compile(r"unstranded|(num ?)?reads|((raw|read|est|expected) ?)?counts?"),
    re.compile(r"avg signal"),
    re.compile(r"(signal|value|intensity|expression)"),
]
# qPCR's cycles. StepOne writes a Cyrillic t, and Agilent adds the kind of signal, as in Cq (dRn).
_CYCLE = r"(raw )?(c ?[tqpт]|crt|cycle threshold|threshold cycle)( ?values?| [dδ]?rn?)?"
_FROM_CYCLES = rf"((mean|avg|average|[dδ]|delta) ?)*({_CYCLE})( ?(mean|avg|average))?"
_BESIDE_A_NAME = re.compile(r"(?i)^c[tqp][\W_]+(?=[a-z])|[ _.]+\(?c[tqp]\)?$")
_BREAK = re.compile(r"[\W_]+|(?<=[a-z\d])(?=[A-Z])")  # s1_count or s1Count
BARE = "value"  # the measure of a column that has only its sample's name, as s1 beside s1_FPKM
MAX_AFFIX = 60  # characters at either end of a name in which a measure is looked for
SCREENED = 100  # names at either end of a header; every sample's columns have the words of measures
MAX_TRIALS = 10  # of the commonest affixes, so that the time grows only with the header's length

Measures = dict[str, dict[str, int]]  # for each measure, the column of each sample


@dataclass(frozen=True)
class Choice:
    measure: str
    columns: dict[str, int]  # of each sample
    others: list[str]

    def recorded(self, data: Dataset) -> Dataset:
        """The table, with a note of the choice if there was one to make."""
        if not self.others:
            return data
        aside = [SetAside(name, f"another measure of each sample than {self.measure}") for name in self.others]
        note = f"Read each sample's {self.measure}. {flag('--measure')} picks another: {listing(self.others, 10)}."
        return replace(data, set_aside=[*data.set_aside, *aside]).noting(note)


def _has(words: re.Pattern[str], name: str) -> bool:
    return bool(re.search(rf"\b({words.pattern})\b", names.plain(name)))


def is_measure(name: str) -> bool:
    """Whether the whole name is made of the words of measures."""
    return bool(_MEASURE.fullmatch(names.plain(name)))


def is_cycles(name: str, as_measured: bool = False) -> bool:
    """Whether this heads cycles, their means or their differences. Minus those, as in -dCt, are expression."""
    pattern = _CYCLE if as_measured else _FROM_CYCLES
    return bool(re.fullmatch(pattern, names.plain(name))) and not name.startswith(("-", "−", "–"))


def without_cycles(header: list[str], numeric: list[int]) -> list[str] | None:
    """A wide header less its word for cycles, which is in its corner or over its values. None if it has none."""
    if 0 not in numeric and is_cycles(header[0]):
        return ["", *header[1:]]
    if len(numeric) == 1 and is_cycles(header[numeric[0]]):
        return header
    if numeric and all(_BESIDE_A_NAME.search(header[j]) for j in numeric):
        return [_BESIDE_A_NAME.sub("", name) for name in header]
    return None


def is_unit(name: str) -> bool:
    return is_measure(name) and _has(_UNITS, name)


def is_amount(name: str) -> bool:
    """Whether this is a measure of expression itself, and not of its quality."""
    return is_measure(name) and (_has(_UNITS, name) or _has(_AMOUNTS, name)) and not _has(_QUALITIES, name)


def among(headings: list[str]) -> list[str]:
    """The headings that name a measure, or something worked out from one of them, as TPM_lower_bound beside TPM."""
    amounts = [f" {names.plain(name)} " for name in headings if is_amount(name)]
    return [
        name
        for name, is_numbered in zip(headings, in_a_series(headings))
        if is_measure(name) or (not is_numbered and any(amount in f" {names.plain(name)} " for amount in amounts))
    ]


def choose(measures: Measures, wanted: str | None, where: str) -> Choice:
    """The measure that the user asked for, or else the usual one."""
    offered = f"{flag('--measure')} takes one of:"
    if wanted:
        alike = (name for name in measures if names.plain(name) == names.plain(wanted))
        if not (measure := names.find(wanted, list(measures)) or next(alike, None)):
            raise RtldaError(f"{where} has no measure {wanted!r}. {offered}", as_choices(measures))
    elif not (measure := _usual(list(measures))):
        raise RtldaError(
            f"{where} has several measures of each sample, and none is the usual one. {offered}", as_choices(measures)
        )
    everyone = dict.fromkeys(sample for columns in measures.values() for sample in columns)
    if lacking := [sample for sample in everyone if sample not in measures[measure]]:
        raise RtldaError(f"{where} has no column of {measure} for {listing(lacking)}. {offered}", as_choices(measures))
    return Choice(measure, measures[measure], [name for name in measures if name != measure])


def _usual(measures: list[str]) -> str | None:
    usual = [[name for name in measures if pattern.fullmatch(names.plain(name))] for pattern in _USUAL]
    amounts = [name for name in measures if is_amount(name)]
    best = next(filter(None, [*usual, amounts]), measures)
    return best[0] if len(best) == 1 else None


def in_names(header: list[str], wanted: str | None) -> Measures:
    """The measures that stand before or after the samples' names. Empty if each column is a sample."""
    words = {word.casefold() for word in _BREAK.split(" ".join(header[:SCREENED] + header[-SCREENED:]))}
    if not wanted and not any(map(_MEASURE.fullmatch, words)):
        return {}
    found = []
    for after in (True, False):
        cuts = [_cuts(name, after) for name in header]
        affixes = Counter(affix for pairs in cuts for _, affix in pairs)
        anchors = [affix for affix, _ in affixes.most_common() if is_measure(affix) or _is_wanted(affix, wanted)]
        found += [_crossed(cuts, anchor) for anchor in anchors[:MAX_TRIALS]]
    found = [measures for measures in found if _are_measures(measures, wanted)]
    best = max(found, key=_merit, default={})
    return {measure or BARE: columns for measure, columns in best.items()}


def _merit(measures: Measures) -> tuple[int, int, bool]:
    """The best reading explains most columns, then keeps most samples, and then has a usual measure."""
    return len(columns_of(measures)), -len(measures), _usual(list(measures)) is not None


def columns_of(measures: Measures) -> set[int]:
    return {j for columns in measures.values() for j in columns.values()}


def _is_wanted(measure: str, wanted: str | None) -> bool:
    return wanted is not None and names.plain(measure) == names.plain(wanted)


def _cuts(name: str, after: bool) -> list[tuple[str, str]]:
    """Each way to read a name as a sample and a measure, the longest sample first. The measure may be ""."""
    if after:
        breaks = _BREAK.finditer(name, max(0, len(name) - MAX_AFFIX))
        pairs = [(name[: gap.start()], name[gap.end() :]) for gap in breaks][::-1]
    else:
        pairs = [(name[gap.end() :], name[: gap.start()]) for gap in _BREAK.finditer(name, 0, MAX_AFFIX)]
    return [(name, ""), *((sample, affix.strip("()[]")) for sample, affix in pairs if sample and affix)]


def _crossed(cuts: list[list[tuple[str, str]]], anchor: str) -> Measures:
    """Take the samples to be those that have the measure `anchor`, and gather what else most of them have."""
    samples = {sample for pairs in cuts for sample, affix in pairs if affix == anchor and not is_measure(sample)}
    measures: Measures = {}
    for j, pairs in enumerate(cuts):
        if pair := next((pair for pair in pairs if pair[0] in samples), None):
            sample, affix = pair
            if measures.setdefault(affix, {}).setdefault(sample, j) != j:
                return {}  # a repeated name, which is reported with the other checks of ids
    shared = {
        affix: columns for affix, columns in measures.items() if len(columns) > len(samples) / 2 or is_measure(affix)
    }
    # A sample that lacks the anchor is a sample still.
    for j, pairs in enumerate(cuts):
        for sample, affix in pairs:
            if affix in shared and is_unit(affix) and not any(pair[0] in samples for pair in pairs):
                shared[affix].setdefault(sample, j)
    return shared


def _are_measures(measures: Measures, wanted: str | None) -> bool:
    if any(_is_wanted(name, wanted) for name in measures):
        return True
    if len(measures) == 1:
        return names.plain(*measures) == "avg signal"  # Illumina's, exported alone
    known = among(list(measures))
    if len(known) < len(measures) and _share_a_word(list(measures)):
        return False  # in p1_norm_count and p1_tumor_count, only "count" is the measure
    return len(known) > 1 or any(map(is_unit, known))


def _share_a_word(measures: list[str]) -> bool:
    return bool(measures) and bool(set.intersection(*(set(names.plain(name).split()) for name in measures)))


def in_second_row(top: list[str], second: list[str]) -> Measures:
    """The measures of a header of two rows. A blank in the upper one continues the sample to its left."""
    measures: Measures = {}
    sample = ""
    for j in range(1, min(len(top), len(second))):
        sample = top[j] or sample
        if sample and second[j] and measures.setdefault(second[j], {}).setdefault(sample, j) != j:
            return {}
    return measures


def of_dataset(data: Dataset, wanted: str | None, where: str) -> Dataset:
    """The same choice, for a table that was read with each of its columns as a sample."""
    measures = in_names(data.samples, wanted)
    if len(columns_of(measures)) < len(data.samples):
        return data
    choice = choose(measures, wanted, where)
    data = data.take_samples(list(choice.columns.values()))
    return choice.recorded(replace(data, samples=list(choice.columns)))
