"""A published signature as people type it: genes with weights, or genes marked up and down."""

import math
import os
import re
from typing import Any

from ...core import names
from ...core.errors import RtldaError, shorten
from ...core.spelling import flag
from ...rules.signature import Terms
from .sheet import Sheet, read_sheet

DIRECTIONS = {
    "up": re.compile(r"(?i)\+|↑|up([ _-]?regulated)?([ _]genes)?:?"),
    "down": re.compile(r"(?i)[-−–]|↓|(down|dn)([ _-]?regulated)?([ _]genes)?:?"),
}
HEADING = re.compile(r"(?i)(weight|coef|beta|direction|sign\b|regulation)")
INTERCEPT = re.compile(r"(?i)\(?(intercept|constant)\)?")
CUT_AT_THE_COMMA = re.compile(r"(\S+) +([-+−]?\d,\d+)")  # GBP5 0,5 looks like a line of CSV
USAGE = "Give each gene a line with its weight, or with up or down, as in: GBP5,up"


def terms_of(given: Any) -> Terms:
    """From a file, or from a mapping or a Series."""
    if isinstance(given, str | os.PathLike):
        if not isinstance(sheet := read_sheet(given), Sheet):
            raise RtldaError(f"{os.fspath(given)} holds labels, and not a signature. {USAGE}")
        where, pairs = sheet.where, _pairs(sheet)
    elif hasattr(given, "items") and not hasattr(given, "columns"):
        where, pairs = flag("--signature"), [(str(gene), str(cell)) for gene, cell in given.items()]
    else:
        raise RtldaError(f"{flag('--signature')} takes a path, or a mapping or a Series from genes to weights.")

    terms = []
    for gene, cell in pairs:
        if (mark := _mark(cell)) is None or not gene:
            raise RtldaError(f"{where}: {shorten(gene)!r} with {shorten(cell)!r} cannot be read. {USAGE}")
        if mark and not INTERCEPT.fullmatch(gene):  # training places the boundary
            terms.append((gene, mark))
    if len({type(mark) for _, mark in terms}) != 1:
        raise RtldaError(f"{where} {'mixes weights with up and down' if terms else 'has no weights'}. {USAGE}")
    return tuple(terms)


def _mark(cell: str) -> float | str | None:
    """A weight, "up" or "down". None if the cell holds none of these."""
    try:
        weight = float(re.sub("[−–]", "-", cell).replace(",", "."))
    except ValueError:
        return next((way for way, pattern in DIRECTIONS.items() if pattern.fullmatch(cell)), None)
    return weight if math.isfinite(weight) else None


def _pairs(sheet: Sheet) -> list[tuple[str, str]]:
    """Each gene, with the cell that should hold its mark."""
    columns = sheet.columns
    if all(cut := [CUT_AT_THE_COMMA.fullmatch(",".join(row)) for row in sheet.rows]):
        return [(match[1], match[2]) for match in cut if match]
    for lists in (columns, sheet.rows):  # a list of genes headed up, and one headed down
        if len(lists) == 2 and {_mark(one[0]) for one in lists} == set(DIRECTIONS):
            return [(gene, one[0]) for one in lists for gene in one[1:] if gene]

    marked = [one for one in columns if 2 * sum(_mark(cell) is not None for cell in one[1:] or one) >= len(one) - 1]
    # A first column of numbers is taken for ids, unless no other can be the weights.
    marked = [one for one in marked if HEADING.match(one[0])] or [one for one in marked if one != columns[0]] or marked
    if len(marked) != 1 or len(columns) < 2:
        problem = "has several columns that could be the weights. Keep one" if marked[1:] else "has no weights"
        raise RtldaError(f"{sheet.where} {problem}. {USAGE}")
    pairs = list(zip(columns[1] if marked[0] is columns[0] else columns[0], marked[0]))
    gene, cell = pairs[0]
    # A first gene whose mark is mistyped must not pass for a header.
    is_like_a_gene = (gene.isupper() or any(map(str.isdigit, gene))) and not names.has_role(
        gene, "gene", "symbol", "id"
    )
    is_heading = any(map(str.isalpha, cell)) and (bool(HEADING.match(cell)) or not is_like_a_gene)
    return pairs[not gene or (_mark(cell) is None and is_heading) :]
