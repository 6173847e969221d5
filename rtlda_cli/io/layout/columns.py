"""Which columns of a table hold text, which hold values, and which are skipped, whatever holds the table."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import filterfalse

from ...core import names
from ..numbers import is_list, is_missing, is_number
from ..options import Options
from . import ids, wording
from .evidence import EDGE

_DIGIT = re.compile("[0-9]")
_CALLS = re.compile(r"(?i)call|detect")
_P_VALUES = re.compile(r"(?i)detection.?p|(^|[\W_])p.?val(ue)?$")

Column = Callable[[int], list[str]]  # gives some cells of the column at a position


def of_text(header: list[str], rows: list[list[str]], options: Options) -> tuple[list[int], list[int]]:
    """As `sort`, for a text table, in which only the cells of some `rows` tell text from numbers."""
    half = len(rows) // 2  # the earlier rows may be annotations...
    # ...but a cell with several ids says what its column is, however early it comes.
    rows = [row for row in rows[:half] if sum(map(is_list, row[:EDGE] + row[EDGE:][-EDGE:])) == 1] + rows[half:]

    def column(j: int) -> list[str]:
        return [row[j] for row in rows]

    return sort(header, column, lambda j: not mostly_numbers(column(j)), options)


def mostly_numbers(cells: Sequence[str]) -> bool:
    """A few bad cells are reported later, by line."""
    filled = _filled(cells)
    return sum(map(is_number, filled)) >= len(filled) / 2


def sort(
    header: list[str], column: Column, holds_text: Callable[[int], bool], options: Options
) -> tuple[list[int], list[int]]:
    """The positions of the text columns and of the numeric ones. Numbers are weighed again once all are read."""
    text: list[int] = []
    numeric: list[int] = []
    corner = next(filter(None, header[:2]), "")
    repeats, roles = Counter(header), _text_roles(corner)
    is_first = True  # blank columns do not count
    wordy = filterfalse(_DIGIT.search, header)  # no name with one of these roles has a digit
    notable = {"", *(name for name in wordy if names.has_role(name, *roles)), *naming_calls(header)}
    notable.update(name for name in (header if options.named else []) if names.same(name) in options.named)
    last = len(header) - EDGE
    for j, name in enumerate(header):
        if numeric and j < last and name not in notable and not holds_text(j):  # nearly all of a wide table
            numeric.append(j)
            continue
        if numeric and _is_detection(name, column, j):
            continue
        # A name that repeats is a class name over a sample, whatever it says.
        is_single = repeats[name] == 1 or not name
        by_name = names.same(name) in options.named or (is_single and names.has_role(name, *roles))
        is_blank = not name and not _filled(column(j))
        is_text = by_name or is_blank or holds_text(j)
        if not is_text and is_single and is_first:
            is_text = ids.numbers_are_ids(name, column(j), _beside(header, column, j))
        if not is_text and is_single and (not numeric or j >= last):
            looks_so = ids.lists_ids(name, column(j)) or (not numeric and _leads(header, column, j, text, corner))
            is_text = looks_so and not wording.in_a_series(header)[j]  # S1 and S2 are samples
        (text if is_text else numeric).append(j)
        is_first = is_first and is_blank
    return text, numeric


def _leads(header: list[str], column: Column, j: int, text: list[int], corner: str) -> bool:
    """Whether the first column of numbers comes before the values: codes in front of the ids, or ids themselves."""
    cells = column(j)
    has_ids = any(len(set(column(i))) > ids.MIN_DISTINCT * len(cells) for i in text)
    if not has_ids and j + 2 < len(header) and all(map(str.isdecimal, cells)) and ids.are_names(column(j + 1)):
        return True
    expects_ids = names.has_role(corner, "gene", "symbol") or (bool(text) and not has_ids)
    return expects_ids and ids.stand_out(cells, _beside(header, column, j))


def _filled(cells: Sequence[str]) -> list[str]:
    return [cell for cell in cells if not is_missing(cell)]


def _text_roles(corner: str) -> tuple[str, ...]:
    """The roles that make a column text by its name alone."""
    if names.has_role(corner, "gene"):  # beside a column of genes, "Day" or "Response" names a sample
        return ("class", *names.GENE_FIELDS)
    return (*names.ANNOTATIONS, *names.GENE_FIELDS)


def naming_calls(header: list[str]) -> list[str]:
    """The names that a column of calls or p-values could have."""
    text = "".join(header).casefold()
    if not any(word in text for word in ("call", "detect", "val")):
        return []
    return [name for name in header if _CALLS.search(name) or _P_VALUES.search(name)]


def _is_detection(name: str, column: Column, j: int) -> bool:
    """Whether a column holds present/absent calls or detection p-values, which follow a sample's values."""
    if not name or _CALLS.search(name):
        filled = _filled(column(j))
        if filled and set(filled) <= {"A", "P", "M"}:
            return True
    return bool(_P_VALUES.search(name))


def _beside(header: list[str], column: Column, j: int) -> list[str]:
    return [cell for i in range(j + 1, min(len(header), j + 1 + ids.NEIGHBOURS)) for cell in column(i)]
