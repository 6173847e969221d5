"""Which columns of a table hold text, which hold values, and which are skipped, whatever holds the table."""

import re
from collections import Counter
from typing import Protocol

from ...core import names
from ..numbers import is_missing, is_number
from ..options import Options
from . import ids, wording
from .evidence import EDGE

_CALLS = re.compile(r"(?i)call|detect")
_P_VALUES = re.compile(r"(?i)detection.?p|(^|[\W_])p.?val(ue)?$")


class Cells(Protocol):
    """Some rows of a table, as its container shows them."""

    def column(self, j: int) -> list[str]: ...

    def holds_text(self, j: int) -> bool: ...


class TextCells:
    """Rows of a text table, in which only the cells themselves tell text from numbers."""

    def __init__(self, rows: list[list[str]]) -> None:
        self.rows = rows

    def column(self, j: int) -> list[str]:
        return [row[j] for row in self.rows]

    def holds_text(self, j: int) -> bool:
        """Whether most cells are not numbers. A few bad cells are reported later, by line."""
        filled = _filled(self.column(j))
        return sum(map(is_number, filled)) < len(filled) / 2


def classify(header: list[str], rows: list[list[str]], options: Options) -> tuple[list[int], list[int]]:
    """The positions of a text table's text columns and of its numeric ones, judged by some `rows` of values."""
    return sort(header, TextCells(rows), options)


def sort(header: list[str], cells: Cells, options: Options) -> tuple[list[int], list[int]]:
    """The positions of the text columns and of the numeric ones. Numbers are weighed again once all are read."""
    text: list[int] = []
    numeric: list[int] = []
    corner = next(filter(None, header[:2]), "")
    repeats, roles = Counter(header), _text_roles(corner)
    is_first = True  # blank columns do not count
    for j, name in enumerate(header):
        if numeric and _is_detection(name, cells, j):
            continue
        # A name that repeats is a class name over a sample, whatever it says.
        is_single = repeats[name] == 1 or not name
        by_name = names.same(name) in options.named or (is_single and names.has_role(name, *roles))
        is_blank = not name and not _filled(cells.column(j))
        is_text = by_name or is_blank or cells.holds_text(j)
        if not is_text and is_single and is_first:
            is_text = ids.numbers_are_ids(name, cells.column(j), _beside(header, cells, j))
        if not is_text and is_single and (not numeric or j >= len(header) - EDGE):
            is_text = _holds_more_ids(header, cells, j, names.has_role(corner, "gene", "symbol") and not numeric)
        (text if is_text else numeric).append(j)
        is_first = is_first and is_blank
    return text, numeric


def _filled(cells: list[str]) -> list[str]:
    return [cell for cell in cells if not is_missing(cell)]


def _text_roles(corner: str) -> tuple[str, ...]:
    """The roles that make a column text by its name alone."""
    if names.has_role(corner, "gene"):  # beside a column of genes, "Day" or "Response" names a sample
        return ("class", *names.GENE_FIELDS)
    return (*names.ANNOTATIONS, *names.GENE_FIELDS)


def names_calls(name: str) -> bool:
    """Whether a column of calls or p-values could have this name."""
    return bool(_CALLS.search(name) or _P_VALUES.search(name))


def _is_detection(name: str, cells: Cells, j: int) -> bool:
    """Whether a column holds present/absent calls or detection p-values, which follow a sample's values."""
    if not name or _CALLS.search(name):
        filled = _filled(cells.column(j))
        if filled and set(filled) <= {"A", "P", "M"}:
            return True
    return bool(_P_VALUES.search(name))


def _beside(header: list[str], cells: Cells, j: int) -> list[str]:
    return [cell for i in range(j + 1, min(len(header), j + 1 + ids.NEIGHBOURS)) for cell in cells.column(i)]


def _holds_more_ids(header: list[str], cells: Cells, j: int, after_genes: bool) -> bool:
    """Whether a column at either end of the numbers holds ids. One of a series, such as S1 and S2, does not."""
    column = cells.column(j)
    looks_so = ids.lists_ids(header[j], column) or (after_genes and ids.stand_out(column, _beside(header, cells, j)))
    return looks_so and not wording.in_a_series(header)[j]
