"""Quoted cells in delimited text, which may hold line breaks, and quotes that are doubled or escaped as R does."""

import re
from collections.abc import Iterator
from itertools import chain, tee

MAX_BROKEN_ROW = 1 << 17  # characters after a line break; the csv module allows no longer cell
MIN_ROW_SEPARATORS = 4  # the lines of a cell do not each hold this many, and equally many, by chance

# The separator is not known yet, so a quoted cell is one that has any of them, or nothing, on both sides.
_QUOTED = r'(?<![^\t,;| ])"(?:[^"]++|"")*+"(?![^\t,;| ])'
_WELL_QUOTED = re.compile(rf'(?:[^"]*+{_QUOTED})*+[^"]*+')


def in_quotes(text: str) -> str:
    """The text as a quoted cell, with its own quotes doubled."""
    return '"' + text.replace('"', '""') + '"'


def is_unusual(line: str) -> bool:
    """Whether a line that has quotes may go on, or have escapes."""
    return bool(line.count('"') % 2) or ("\\" in line and not _WELL_QUOTED.fullmatch(line))


def row_from(line: str, following: Iterator[str]) -> tuple[str, int]:
    """The row that starts at `line`, with its quotes doubled and spaces for its breaks, and how many lines it has.

    If no reading makes every quote part of a quoted cell, the quotes are only text and the row is the line.
    """
    doubled, escaped = tee(chain([line], following))
    for reading in (doubled, (text.replace('\\"', '""') for text in escaped)):
        parts = _until_closed(reading)
        row = " ".join(parts)
        if _WELL_QUOTED.fullmatch(row) and not _are_whole_rows(parts):
            return row, len(parts)
    return line, 1


def _until_closed(lines: Iterator[str]) -> list[str]:
    parts = [next(lines)]
    quotes, length = parts[0].count('"'), 0
    while quotes % 2 and length < MAX_BROKEN_ROW and (line := next(lines, None)) is not None:
        parts.append(line)
        quotes += line.count('"')
        length += len(line)
    return parts


def _are_whole_rows(parts: list[str]) -> bool:
    """Whether two stray quotes, in a file that does not quote, would swallow the rows between them."""
    if len(parts) < 2:
        return False
    inside = parts[0].rpartition('"')[2] + "".join(parts[1:-1]) + parts[-1].partition('"')[0]
    for separator in "\t,;|":
        fewest = 1 if separator == "\t" else MIN_ROW_SEPARATORS
        each = min(part.count(separator) for part in parts)
        is_even = separator == "\t" or each == max(part.count(separator) for part in parts)
        if each >= fewest and is_even and inside.count(separator) >= each * (len(parts) - 1):
            return True
    return False
