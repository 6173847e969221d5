"""What GEO's series matrix and SOFT files share: a table that ends at a marker."""

import re
from collections.abc import Iterator

from ..lines import Line, Lines

MARKER_LENGTH = 40  # longer than any marker, so that whole rows of values need not be put in lower case
_ENTRY = re.compile(r"![a-z]+_|\^[a-z]+ *=|#[^\t=]+=")


def cells_of(line: str) -> list[str]:
    """GEO puts quotes around a cell, but escapes nothing inside it: only a tab ends a cell."""
    return [_unquoted(cell.strip()) for cell in line.split("\t")]


def _unquoted(cell: str) -> str:
    is_quoted = len(cell) > 1 and cell[0] == cell[-1] == '"'
    return cell[1:-1].strip() if is_quoted else cell


def take_entries(lines: Lines, last: str) -> Iterator[str]:
    """The header's lines, up to the one that starts with `last`, which is the final one if it is there.

    Each starts with a mark. A line without one is the rest of a cell that held a line break.
    """
    parts: list[str] = []
    for _, line in lines:
        start = line[:MARKER_LENGTH].replace('"', "").lower()
        if parts and (_ENTRY.match(start) or start.startswith(last)):
            yield " ".join(parts)
            parts = []
        parts.append(line)
        if start.startswith(last):
            break
    yield " ".join(parts)


def whole_rows(rows: Iterator[Line], width: int) -> Iterator[Line]:
    """Join each short line to the next ones, as long as together they have no more than `width` cells."""
    parts: list[str] = []
    start = tabs = 0
    for number, line in rows:
        more = line.count("\t")
        if parts and tabs + more >= width:
            yield start, " ".join(parts)
            parts, tabs = [], 0
        if not parts:
            start = number
        parts.append(line)
        tabs += more
        if tabs >= width - 1:
            yield start, " ".join(parts)
            parts, tabs = [], 0
    if parts:
        yield start, " ".join(parts)


def rows_until(lines: Lines, marker: str, required: bool) -> Iterator[Line]:
    """The lines before `marker`. If it is `required`, a file without it is cut off."""
    for number, line in lines:
        if line[:MARKER_LENGTH].lstrip('"').lower().startswith(marker):
            for _ in lines:  # to the end, where gzip checks its sum
                pass
            return
        yield number, line
    if required:
        raise lines.error(f"is cut off: its table has no {marker} line. Download it again.")
