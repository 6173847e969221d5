"""Which column names the rows of a table, and which of its cells name nothing."""

import re
from collections import Counter
from itertools import pairwise

from ...core import names
from ..numbers import is_list, is_number
from . import wording
from .evidence import MAX_LEVELS, MIN_RISING
from .grid import Grid

SAMPLES_NUMBERED_NOTE = "The samples have no ids, so they are numbered in order."
GENES_NUMBERED_NOTE = "The genes have no ids, so they are numbered in order."

_NOT_IDS = ("description", "class", "outcome", "time", "nuisance", "position")
NEIGHBOURS = 19  # columns to the right that show whether the table's values are fractions
MAX_ROW_NUMBER = 100_000  # of a table that was cut from a longer one; Entrez ids go far beyond
MIN_DISTINCT = 0.5  # share of a column's cells, for it to hold ids; symbols repeat, and some are missing
NEARLY_ALL = 0.9  # the same share, for a column whose heading does not vouch for it
MIN_NAMES = 3  # two rows with two labels are two classes

_HEADING = re.compile(r"(.* )?(ids?|names?|symbols?|ref|genes?|probes?)|v1")
_NO_LETTERS = re.compile(r"(?m)^[^\w\n]+$|^_+$")
_WORD_FOR_NONE = re.compile(
    r"n ?a|nan|null|none|nil|0|unknown|missing|empty|blank|undefined|un(assigned|annotated|mapped|named)"
    r"|no ?(gene|symbol|name|id|match|hit|annotation|value)( \w+)?|not (available|applicable|found|annotated|assigned)"
)


def has_role(grid: Grid, j: int, *roles: str) -> bool:
    """Whether a text column has one of these roles. Names that all differ are no classes, whatever their heading."""
    heading = grid.header[j]
    if names.has_role(heading, "class", "outcome") and are_names(grid.text[j]):
        return False
    return names.has_role(heading, *roles)


def is_heading(cell: str) -> bool:
    """Whether a cell names a column of ids, and is not an id itself."""
    return names.has_role(cell, "id", *names.GENE_FIELDS) or bool(_HEADING.fullmatch(names.plain(cell)))


def are_names(cells: list[str]) -> bool:
    """Whether the cells name their rows, and do not group or measure them."""
    distinct = set(cells) - {""}
    needed = MIN_DISTINCT * len(cells) if len(distinct) > MAX_LEVELS else max(MIN_NAMES, len(cells))
    return len(distinct) >= needed and not all(map(is_number, distinct))


def id_column(grid: Grid) -> int | None:
    """The position of the text column that holds the ids, if there is one."""

    def with_role(columns: list[int], *roles: str) -> list[int]:
        return [j for j in columns if has_role(grid, j, *roles)]

    # A sample's id beats any other, such as its patient's.
    if samples := with_role(list(grid.text), "sample"):
        return samples[0]
    first_number = grid.numeric[0] if grid.numeric else len(grid.header)
    leading = [j for j in grid.text if j < first_number]
    usable = [j for j in leading if not has_role(grid, j, *_NOT_IDS)]
    genes, descriptions = with_role(list(grid.text), "gene"), with_role(leading, "description")
    if not usable:
        return next(iter(genes + descriptions), None)
    first, named = usable[0], genes + with_role(list(grid.text), "symbol")
    if grid.index_is_ids:
        return first
    if holds_row_numbers(grid, first):
        # "id" yields only to a column that is named for genes.
        others = usable[1:] if has_role(grid, first, "counter") else []
        first = next(iter(named + [j for j in others if _could_be_ids(grid, j)]), first)
    if has_role(grid, first, "subject") or with_role(list(grid.text), "time"):
        return first  # it repeats once for each visit
    trailing = [j for j in grid.text if j > first_number and not has_role(grid, j, *_NOT_IDS)]
    return _unless_categories(
        grid, first, [*with_role(usable, "id", "gene", "symbol"), *named, *usable, *trailing, *descriptions]
    )


def _unless_categories(grid: Grid, first: int, others: list[int]) -> int:
    """Column `first`, unless it lumps together rows that one of the `others` tells apart."""
    others = [j for j in others if j != first and not has_role(grid, j, "subject")]
    if not others:
        return first
    share = MIN_DISTINCT if has_role(grid, first, "id", "gene", "symbol") else NEARLY_ALL
    own = len(set(grid.text[first]))
    finer = (j for j in others if own < share * len(set(grid.text[j])))
    return next((j for j in finer if _could_be_ids(grid, j) or are_names(grid.text[j])), first)


def holds_row_numbers(grid: Grid, j: int) -> bool:
    """Whether a text column holds the row numbers that R, pandas and people write, even once sorted or filtered."""
    name, cells = grid.header[j], grid.text[j]
    if not cells or not all(cell.isdecimal() and len(cell) < len(str(MAX_ROW_NUMBER)) + 2 for cell in cells):
        return False
    if names.has_role(name, "counter"):
        return max(map(int, cells)) <= max(MAX_ROW_NUMBER, len(cells))
    return names.are_positions(cells) and not names.has_role(name, "gene", "subject")


def _could_be_ids(grid: Grid, j: int) -> bool:
    cells = grid.text[j]
    if names.has_role(grid.header[j], "subject") or holds_row_numbers(grid, j):
        return False
    # A short table may have samples in rows, and their ids must all differ.
    needed = MIN_DISTINCT * len(cells) if len(cells) > len(grid.numeric) else len(cells)
    return len(set(cells) - {""}) >= needed


def lists_ids(name: str, cells: list[str]) -> bool:
    """Whether a column holds numeric ids wherever it stands: its heading says so, or some cell has several."""
    filled = [cell for cell in cells if names.plain(names.cell(cell))]
    if not all(cell.isdecimal() or is_list(cell) for cell in filled):
        return False
    headed = wording.words(name)[-1:] in (["id"], ["ids"]) and "0" not in filled
    return (headed or any(map(is_list, filled))) and len(set(filled)) >= MIN_DISTINCT * len(filled)


def numbers_are_ids(name: str, cells: list[str], beside: list[str]) -> bool:
    """Whether a column that comes first and looks numeric names the rows. `beside` are cells of the next columns."""
    if names.has_role(name, "id") or wording.words(name)[-1:] == ["id"]:
        return True
    if len(cells) >= MIN_RISING and all(map(str.isdecimal, cells)) and all(int(a) < int(b) for a, b in pairwise(cells)):
        return True
    return not name[-1:].isdigit() and stand_out(cells, beside)  # S1 and S2 are samples


def stand_out(cells: list[str], beside: list[str]) -> bool:
    """Whether the cells are distinct whole numbers, and those `beside` them are mostly fractions."""
    others = list(filter(is_number, beside))
    fractions = sum(not cell.lstrip("-").isdecimal() for cell in others)
    return all(map(str.isdecimal, cells)) and len(set(cells)) == len(cells) > 1 and fractions > len(others) / 2


def placeholders(genes: list[str]) -> set[str]:
    """The ids that mean "none". A word such as NA counts only if it repeats, since one gene may be called that."""
    found = set(_NO_LETTERS.findall("\n".join(genes)))
    if len(set(genes)) < len(genes):
        repeated = (gene for gene, times in Counter(genes).items() if times > 1)
        found.update(gene for gene in repeated if _WORD_FOR_NONE.fullmatch(names.plain(gene)))
    return found | {""}
