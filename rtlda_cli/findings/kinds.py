"""What kind of thing an annotation records, going by any word of its name, or by the form of its cells."""

import re
from collections.abc import Iterator

from ..core import names

_BATCH = re.compile(
    r"\w*batch\w*|plates?|runs?|lanes?|flow ?cell|chips?|slides?|sentrix|lots?|kits?|pools?|prep"
    r"|cent(re|er)s?|sites?|hospitals?|clinics?|institut\w+|labs?|laboratory|cohort|study|series|data ?set"
    r"|\w*(scan|run|hyb|seq)date|dates?|scan(ner|ned)?|instrument|machine|sequencer|platform|protocol"
    r"|operator|technician|extraction|processing|hybridi[sz]ation|files?|filename"
)
# "Tumour site" and "date of relapse" describe the patient, not how the sample was handled.
_CLINICAL = re.compile(r"tumou?r|primary|biopsy|anatomic\w*|body|metasta\w+|disease|birth|death|relapse|recurrence")
_CONDITION = re.compile(
    r"age|sex|gender|time|timepoint|days?|weeks?|months?|years?|hours?|visit|dose|drug|treatment|condition"
    r"|class|(sub|geno|pheno)?type|diagnosis|stage|grade|tissue"
)
_DAY, _MONTH = r"(?P<day>\d\d?),?[-/. ]", r"(?P<month>0?[1-9]|1[0-2]|[A-Za-z]{3,9}),?[-/. ]"
_YEAR = r"(?P<year>(19|20)?\d\d)( .*)?"
_DATES = [
    re.compile(r"(?P<year>(19|20)\d\d)[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)([ T].*)?"),
    re.compile(r"(?P<year>(19|20)\d\d)[-/](?P<month>\d\d?)"),
    re.compile(r"(?P<year>(19|20)\d\d)(?P<month>0[1-9]|1[0-2])(?P<day>[0-3]\d)"),
    re.compile(_DAY + _MONTH + _YEAR),
    re.compile(_MONTH + _DAY + _YEAR),
]
_RECENT_YEAR = re.compile(r"199\d|20[0-3]\d")
_PERIODS = ("day", "month", "year")
_NUMBERED_WORD = re.compile(r"([A-Z]?[a-z]+|[A-Z]+)[\W_]?(\d+|[A-Z](?![A-Za-z]))")  # plate3, Run_2 or batchA


def _has_word(text: str, words: re.Pattern[str]) -> bool:
    """'ScanDate', 'scan_date' and 'date2' all have the word 'date'."""
    spaced = names.plain(re.sub(r"(?<=[a-z])(?=[A-Z])|\d+", " ", text))
    return bool(re.search(rf"\b({words.pattern})\b", spaced))


def names_a_batch(text: str) -> bool:
    """Whether this speaks of where, when or with what the samples were processed."""
    return _has_word(text, _BATCH) and not _has_word(text, _CLINICAL)


def names_a_condition(text: str) -> bool:
    """Whether this speaks of something that unrelated patients share, such as an age or a treatment."""
    return _has_word(text, _CONDITION)


def batch_readings(name: str, cells: list[str]) -> Iterator[tuple[str | None, list[str]]]:
    """The ways to read a column as batches, finest first, each with its period. A title or a subtype gives none."""
    values = set(cells) - {""}
    if len(values) < 2:
        return
    # Where 3/4/2019 could be either month, the reading with fewer months is the likelier.
    readings = [[form.fullmatch(cell) for cell in cells] for form in _DATES if all(map(form.fullmatch, values))]
    if readings:
        dates = min(readings, key=lambda dates: len({date.group("year", "month") for date in dates if date}))
        periods = [period for period in _PERIODS if period in next(filter(None, dates)).groupdict()]
        for i, period in enumerate(periods):
            yield period, ["-".join(date[part] for part in reversed(periods[i:])) if date else "" for date in dates]
        return
    numbered = {re.sub(r"[\W_]*(\d+|\b[A-Z])$", "", value) for value in values}  # such as "run 1" and "run 2"
    are_years = all(map(_RECENT_YEAR.fullmatch, values)) and not _has_word(name, _CLINICAL)
    if are_years or names_a_batch(name) or (len(numbered) == 1 and names_a_batch(*numbered)):
        yield None, cells


def batches_in_ids(ids: list[str]) -> Iterator[tuple[str, list[str]]]:
    """Each word for a batch that every id numbers, as "plate" in "plate2_s14", and the batch of each id."""
    for word in filter(names_a_batch, dict(_NUMBERED_WORD.findall(ids[0]) if ids else [])):
        marks = [dict(_NUMBERED_WORD.findall(text)).get(word) for text in ids]
        if all(marks) and 1 < len(set(marks)) < len(ids):
            yield word, [f"{word} {mark}" for mark in marks]
