"""Whether a table is long, with a row for each sample and gene, and which column is which, whoever wrote it."""

import re
from dataclasses import dataclass

from ...core import names
from ...core.errors import RtldaError, as_choices
from ...core.spelling import flag
from ..numbers import is_missing, is_number
from ..options import Options
from . import columns, measures

MAX_COLUMNS = 100  # more than any instrument writes
ROWS_SEEN = 1000
FEW_NUMBERS = 3  # columns; a table with more may well have a gene in each

# Headings, best first. Others are known only by what they hold.
_NAME = r"( ?(names?|ids?|symbol))?"
_SAMPLES = [rf"samples?{_NAME}|specimen{_NAME}|well name", rf"(subject|patient|individual|donor|animal){_NAME}"]
_GENES = [
    r"gen(es?)?( ?id)?",
    r"(gene|target|detector|assay) ?name|(gene ?)?symbol|target|detector",
    rf"(targets?|assay|probe( ?set)?|feature|transcript|primers?|mirna|protein|analyte|marker){_NAME}",
    r"(fam|vic|sybr|evagreen)( \w+)? name|variable",  # Fluidigm heads them by their dye, and R's melt as variables
]
_WELL = re.compile(r"well( ?(id|position))?|pos(ition)?|chamber( id)?|address")


@dataclass(frozen=True)
class Roles:
    """Positions in `header`. `others` may describe samples, genes or wells."""

    header: list[str]
    sample: int
    gene: int
    value: int
    others: list[int]
    choice: measures.Choice
    has_wells: bool


def roles(header: list[str], rows: list[list[str]], options: Options, where: str) -> Roles | None:
    """None if the table is not long. `rows` are its first, with a cell for each column."""
    if len(header) > MAX_COLUMNS or not rows:
        return None
    if all("." in name for name in header):  # as in ThroughHole.Ct
        header = [name.partition(".")[2] for name in header]
    cells = dict(enumerate(zip(*rows)))
    wells = [j for j in cells if _WELL.fullmatch(names.plain(header[j]))]
    free = [j for j in cells if j not in wells and any(cells[j]) and not _is_spoken_for(header[j], options)]
    numeric = [j for j in free if _holds_values(header[j], cells[j])]
    text = [j for j in free if j not in numeric and not columns.mostly_numbers(cells[j])]
    has_cycles = any(measures.is_cycles(name) for name in header)
    is_plate = bool(wells) and has_cycles

    def crosses(one: int, other: int) -> bool:
        """Whether some value of one column comes with several of the other."""
        return len(set(zip(cells[one], cells[other]))) > len(set(cells[one]))

    if options.long:
        sample, gene = _named(header, options.long, where)
    else:
        sample, gene = _headed(header, cells, _SAMPLES), _headed(header, cells, _GENES)
    numeric = [j for j in numeric if j not in (sample, gene)]
    is_narrow = 0 < len(numeric) <= FEW_NUMBERS
    has_amount = has_cycles or any(measures.is_amount(header[j]) for j in numeric)
    if sample is None or gene is None:
        may_be_long = (len(numeric) == 1 or (is_narrow and has_amount)) and not _has_visits(header)
        keys = [j for j in (sample, gene) if j is not None] or text
        crossing = [j for j in text if any(crosses(j, key) and crosses(key, j) for key in keys)]
        if is_plate:  # where any column of flags would cross the samples
            crossing = [j for j in crossing if names.plain(header[j]) == "name" and sample is None and gene is not None]
        elif not (crossing and may_be_long and (has_amount or len(text) <= 2)):
            return None
        if len(crossing) != 1:
            raise _untold(header, gene, where)
        sample, gene = (crossing[0] if j is None else j for j in (sample, gene))
    elif not (options.long or is_plate):
        # One sign is not enough: "target" may head the classes of a wide table, and CP is a gene.
        is_crossed = crosses(sample, gene) and (sample in text or crosses(gene, sample))
        if sum([is_crossed, is_narrow, has_amount]) < 2:
            return None

    # A number that stays the same for each sample, such as its weight, describes it.
    varying = [j for j in numeric if crosses(sample, j) or measures.is_amount(header[j]) or not crosses(sample, gene)]
    choice = _choice({header[j]: {"": j} for j in varying or numeric}, header, options, where)
    value = choice.columns[""]
    unused = {sample, gene, value, *varying, *wells}
    others = [j for j in cells if j not in unused and not names.has_role(header[j], "counter")]
    return Roles(header, sample, gene, value, others, choice, bool(wells))


def _is_spoken_for(name: str, options: Options) -> bool:
    if names.same(name) == names.same(options.measure or "\0"):
        return False
    is_about_samples = names.has_role(name, "class", "outcome", "time", "nuisance", "counter")
    return is_about_samples or names.same(name) in options.named


def _holds_values(name: str, cells: tuple[str, ...]) -> bool:
    return measures.is_cycles(name) or (any(map(is_number, cells)) and columns.mostly_numbers(cells))


def _has_visits(header: list[str]) -> bool:
    """A table of visits also repeats its subjects, but has a gene in each column of numbers."""
    return any(names.has_role(name, "time") for name in header)


def _headed(header: list[str], cells: dict[int, tuple[str, ...]], patterns: list[str]) -> int | None:
    """The column with the best of these headings, among those that hold names."""
    for pattern in patterns:
        for j, name in enumerate(header):
            if re.fullmatch(pattern, names.plain(name)) and not all(map(is_missing, cells[j])):
                return j
    return None


def _named(header: list[str], setting: str, where: str) -> tuple[int | None, int | None]:
    found = [names.find(name, header) for name in setting.split(",")]
    if len(found) != 2 or found[0] == found[1] or not (found[0] and found[1]):
        raise RtldaError(
            f"{flag('--long', setting)} must name the column of samples and that of genes. {where} has:",
            as_choices(filter(None, header), MAX_COLUMNS),
        )
    return header.index(found[0]), header.index(found[1])


def _untold(header: list[str], gene: int | None, where: str) -> RtldaError:
    return RtldaError(
        f"{where} has a row for each well or value, but no column is known to name the "
        f"{'genes' if gene is None else 'samples'}. Add those names, or if two of these columns hold the samples and "
        f"the genes, give {flag('--long', 'SAMPLE,GENE')}:",
        as_choices(filter(None, header), MAX_COLUMNS),
    )


def _choice(found: measures.Measures, header: list[str], options: Options, where: str) -> measures.Choice:
    """Each well's own cycle comes before whatever an instrument has worked out from it."""
    if not found:
        raise RtldaError(f"{where} names samples and genes, but has no values. Its columns are:", as_choices(header))
    best = [name for name in found if measures.is_cycles(name, as_measured=True)]
    best = best or [name for name in found if measures.is_cycles(name)]
    return measures.choose(found, options.measure or (best[0] if len(best) == 1 else None), where)
