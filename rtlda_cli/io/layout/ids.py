"""Which column names the rows of a table, and which of its cells name nothing."""

import re
from collections import Counter
from itertools import pairwise

from ...core import names
from ..numbers import is_number
from .evidence import MIN_RISING
from .grid import Grid

SAMPLES_NUMBERED_NOTE = "The samples have no ids, so they are numbered in order."
GENES_NUMBERED_NOTE = "The genes have no ids, so they are numbered in order."

_NOT_IDS = ("description", "class", "outcome", "time", "nuisance", "position")
NEIGHBOURS = 19  # columns to the right that show whether the table's values are fractions
MAX_ROW_NUMBER = 100_000  # of a table that was cut from a longer one; Entrez ids go far beyond
MIN_DISTINCT = 0.5  # share of a column's cells, for it to hold ids; symbols repeat, and some are missing

_NO_LETTERS = re.compile(r"(?m)^[^\w\n]+$|^_+$")
_WORD_FOR_NONE = re.compile(
    r"n ?a|nan|null|none|nil|0|unknown|missing|empty|blank|undefined|un(assigned|annotated|mapped|named)"
    r"|no ?(gene|symbol|name|id|match|hit|annotation|value)( \w+)?|not (available|applicable|found|annotated|assigned)"
)


def id_column(grid: Grid) -> int | None:
    """The position of the text column that holds the ids, if there is one."""

    def with_role(columns: list[int], *roles: str) -> list[int]:
        return [j for j in columns if names.has_role(grid.header[j], *roles)]

    # A sample's id beats any other, such as its patient's.
    if samples := with_role(list(grid.text), "sample"):
        return samples[0]
    first_number = grid.numeric[0] if grid.numeric else len(grid.header)
    leading = [j for j in grid.text if j < first_number]
    usable = [j for j in leading if not names.has_role(grid.header[j], *_NOT_IDS)]
    genes = with_role(list(grid.text), "gene")
    if not usable:
        return next(iter(genes + with_role(leading, "description")), None)
    if grid.index_is_ids or not holds_row_numbers(grid, usable[0]):
        return usable[0]
    better = genes + with_role(list(grid.text), "symbol")
    if names.has_role(grid.header[usable[0]], "counter"):  # "id" yields only to a column that is named for genes
        better += [j for j in usable[1:] if _could_be_ids(grid, j)]
    return next(iter(better), usable[0])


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


def numbers_are_ids(name: str, cells: list[str], beside: list[str], *, name_repeats: bool) -> bool:
    """Whether a column that comes first and looks numeric names the rows. `beside` are cells of the next columns."""
    if names.has_role(name, "id") or re.search(r"(?i)(^|[\W_])id$", name):
        return True
    if name_repeats or not all(cell.isdecimal() for cell in cells):
        return False
    if len(cells) >= MIN_RISING and all(int(a) < int(b) for a, b in pairwise(cells)):
        return True
    # Distinct whole numbers beside fractions are ids, unless the column is named like one of a series: S1, S2.
    others = list(filter(is_number, beside))
    fractions = sum(not cell.lstrip("-").isdecimal() for cell in others)
    distinct = len(set(cells)) == len(cells) > 1
    return fractions > len(others) / 2 and distinct and not name[-1:].isdigit()


def placeholders(genes: list[str]) -> set[str]:
    """The ids that mean "none". A word such as NA counts only if it repeats, since one gene may be called that."""
    found = set(_NO_LETTERS.findall("\n".join(genes)))
    if len(set(genes)) < len(genes):
        repeated = (gene for gene, times in Counter(genes).items() if times > 1)
        found.update(gene for gene in repeated if _WORD_FOR_NONE.fullmatch(names.plain(gene)))
    return found | {""}
