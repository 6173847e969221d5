"""Whether a table is long, with a row for each sample and gene, and which column is which, whoever wrote it."""

import re
from dataclasses import dataclass

from ...core import names
from ...core.errors import RtldaError, as_choices
from ...core.spelling import flag
from ..numbers import is_missing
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


class _Head:
    """The first rows of a table, by column."""

    def __init__(self, header: list[str], rows: list[list[str]], options: Options) -> None:
        self.header, self.cells = header, list(zip(*rows))
        self.wells = [j for j, name in enumerate(header) if _WELL.fullmatch(names.plain(name))]
        free = [j for j, name in enumerate(header) if j not in self.wells and not _is_spoken_for(name, options)]
        free = [j for j in free if not all(map(is_missing, self.cells[j])) or measures.is_cycles(header[j])]
        self.text = [j for j in free if names.has_role(header[j], "id") or not columns.mostly_numbers(self.cells[j])]
        self.numeric = [j for j in free if j not in self.text]

    def repeats(self, j: int) -> bool:
        return len(set(self.cells[j])) < len(self.cells[j])

    def crosses(self, one: int, other: int) -> bool:
        """Whether some value of one column comes with several of the other."""
        return len(set(zip(self.cells[one], self.cells[other]))) > len(set(self.cells[one]))

    def headed(self, patterns: list[str]) -> int | None:
        """The column with the best of these headings, among those that are not empty."""
        for pattern in patterns:
            for j, name in enumerate(self.header):
                if re.fullmatch(pattern, names.plain(name)) and not all(map(is_missing, self.cells[j])):
                    return j
        return None


def roles(header: list[str], rows: list[list[str]], options: Options, where: str) -> Roles | None:
    """None if the table is not long. `rows` are its first, with a cell for each column."""
    if len(header) > MAX_COLUMNS or not rows:
        return None
    if all("." in name for name in header):  # as in ThroughHole.Ct
        header = [name.partition(".")[2] for name in header]
    head = _Head(header, rows, options)
    if not (keys := _named(header, options.long, where) if options.long else _keys(head, where)):
        return None
    sample, gene = keys
    numeric = [j for j in head.numeric if j not in keys]
    # A number that stays the same for each sample, such as its weight, describes it.
    varying = [j for j in numeric if head.crosses(sample, j) or measures.is_amount(header[j])] or numeric
    choice = _choice({header[j]: {"": j} for j in varying}, header, options, where)
    unused = {*keys, *varying, *head.wells}
    others = [j for j, name in enumerate(header) if j not in unused and not names.has_role(name, "counter")]
    return Roles(header, sample, gene, choice.columns[""], others, choice, bool(head.wells))


def _keys(head: _Head, where: str) -> tuple[int, int] | None:
    """The columns that name the samples and the genes. None if the table is wide."""
    header, sample, gene = head.header, head.headed(_SAMPLES), head.headed(_GENES)
    known = [j for j in (sample, gene) if j is not None]
    numeric = [header[j] for j in head.numeric if j not in known]
    is_narrow, has_cycles = 0 < len(numeric) <= FEW_NUMBERS, any(map(measures.is_cycles, numeric))
    has_amount = has_cycles or any(map(measures.is_amount, numeric))
    if sample is not None and gene is not None:
        # One sign is not enough: "target" may head the classes of a wide table, and CP is a gene.
        is_crossed = head.crosses(sample, gene) and (sample in head.text or head.crosses(gene, sample))
        return (sample, gene) if sum([is_crossed, is_narrow, has_amount, bool(head.wells)]) > 1 else None

    # A table of visits repeats its subjects too, but its numbers are genes.
    has_visits = any(names.has_role(name, "time") for name in header)
    has_one_value = (is_narrow and has_amount) or (len(numeric) == 1 and len(head.text) <= 2)
    is_plate = has_cycles and (bool(head.wells) or (is_narrow and any(map(head.repeats, known or head.text[:1]))))
    found = [j for j in head.text if any(head.crosses(j, key) and head.crosses(key, j) for key in known or head.text)]
    if not is_plate and not (found and has_one_value and not has_visits):
        return None
    if head.wells:  # where any column of flags would cross the others
        found = [j for j in head.text if names.plain(header[j]) == "name" and gene is not None]
    if len(found) != 1 or not known:
        raise RtldaError(
            f"{where} has a row for each well or value, but no column is known to name the "
            f"{'genes' if gene is None else 'samples'}. Add those names, or if two of these columns hold the samples "
            f"and the genes, give {flag('--long', 'SAMPLE,GENE')}:",
            as_choices(filter(None, header), MAX_COLUMNS),
        )
    return (found[0], known[0]) if sample is None else (sample, found[0])


def _is_spoken_for(name: str, options: Options) -> bool:
    """Whether a column cannot hold values or ids, going by its heading."""
    if options.measure and names.same(name) == names.same(options.measure):
        return False
    is_about_samples = names.has_role(name, "class", "outcome", "time", "nuisance", "counter")
    return is_about_samples or names.same(name) in options.named


def _named(header: list[str], setting: str, where: str) -> tuple[int, int]:
    found = [names.find(name, header) for name in setting.split(",")]
    if len(found) != 2 or found[0] == found[1] or not (found[0] and found[1]):
        raise RtldaError(
            f"{flag('--long', setting)} must name the column of samples and that of genes. {where} has:",
            as_choices(filter(None, header), MAX_COLUMNS),
        )
    return header.index(found[0]), header.index(found[1])


def _choice(found: measures.Measures, header: list[str], options: Options, where: str) -> measures.Choice:
    """Each well's own cycle comes before whatever an instrument has worked out from it."""
    if not found:
        raise RtldaError(f"{where} names samples and genes, but has no values. Its columns are:", as_choices(header))
    best = [name for name in found if measures.is_cycles(name, as_measured=True)]
    best = best or [name for name in found if measures.is_cycles(name)]
    return measures.choose(found, options.measure or (best[0] if len(best) == 1 else None), where)
