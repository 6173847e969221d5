"""Which column names the rows of a table."""

import re
from itertools import pairwise

from ... import names
from ..numbers import is_number
from .grid import Grid

SAMPLES_NUMBERED_NOTE = "The samples have no ids, so they are numbered in order."
GENES_NUMBERED_NOTE = "The genes have no ids, so they are numbered in order."

_NOT_IDS = ("description", "class", "outcome", "time", "nuisance", "position")
COUNTER_ROWS = 50  # enough whole numbers in a row to tell a counter from ids
MIN_RISING = 5  # fewer measurements than this often rise by chance
NEIGHBOURS = 19  # columns to the right that show whether the table's values are fractions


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
    if genes and (not usable or _is_counter(grid, usable[0])):
        return genes[0]
    return next(iter(usable + with_role(leading, "description")), None)


def _is_counter(grid: Grid, j: int) -> bool:
    """Whether a column holds the row numbers that R and pandas write."""
    return not grid.header[j] and all(cell.isdecimal() for cell in grid.text[j][:COUNTER_ROWS])


def numbers_are_ids(header: list[str], rows: list[list[str]], j: int) -> bool:
    """Whether column j, which comes first and looks numeric, names the rows. `rows` are some of them."""
    name, cells = header[j], [row[j] for row in rows]
    if names.has_role(name, "id") or re.search(r"(?i)(^|[\W_])id$", name):
        return True
    if header.count(name) > 1 or not all(cell.isdecimal() for cell in cells):
        return False
    if len(cells) >= MIN_RISING and all(int(a) < int(b) for a, b in pairwise(cells)):
        return True
    # Distinct whole numbers beside fractions are ids, unless the column is named like one of a series: S1, S2.
    others = [cell for row in rows for cell in row[j + 1 : j + 1 + NEIGHBOURS] if is_number(cell)]
    fractions = sum(not cell.lstrip("-").isdecimal() for cell in others)
    distinct = len(set(cells)) == len(cells) > 1
    return fractions > len(others) / 2 and distinct and not name[-1:].isdigit()
