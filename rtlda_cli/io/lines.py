"""The numbered lines of a file, in which a row whose quoted cells hold line breaks can come as one."""

import csv
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from ..core.errors import RtldaError

Line = tuple[int, str]
StoredRow = tuple[int, list[float | str]]  # a workbook's row, with its number

MIN_ROW_SEPARATORS = 4  # the lines of a cell do not each hold this many, and equally many, by chance
_AS_COMMAS = str.maketrans("\t;| ", ",,,,")  # since the separator is not known yet


class Lines:
    """Lines without their endings, which can be looked at before they are taken."""

    def __init__(self, lines: Iterable[Line], name: str, separator: str | None = None) -> None:
        self._lines, self.name = iter(lines), name
        self._waiting: deque[Line] = deque()
        self.separator = separator  # if the file says which
        self.quoted = False  # whether quotes work as in CSV
        self.stored: Callable[[], Iterator[StoredRow]] | None = None  # a workbook's cells, from its first row

    def __iter__(self) -> Iterator[Line]:
        waiting, lines = self._waiting, self._lines
        while line := (waiting.popleft() if waiting else next(lines, None)):
            number, text = line
            if self.quoted and '"' in text and (text.count('"') % 2 or '\\"' in text):
                line = number, self._whole_row(text)
            yield line

    def _ahead(self, first: str) -> Iterator[str]:
        """`first` and the lines after it, which stay where they are."""
        yield first
        yield from [text for _, text in self._waiting]
        for line in self._lines:
            self._waiting.append(line)
            yield line[1]

    def _whole_row(self, first: str) -> str:
        """The row that starts at a line, with its quotes doubled and spaces for its breaks.

        If no reading makes every quote part of a quoted cell, the quotes are only text and the row is the line.
        """
        for escape in ('""', '\\"'):  # the second is R's
            size = _lines_in_row(text.replace(escape, '""') for text in self._ahead(first))
            parts = list(islice(self._ahead(first), size))
            if parts and '"' in first.replace(escape, "") and not _are_whole_rows(parts):
                for _ in parts[1:]:
                    self._waiting.popleft()
                return " ".join(parts).replace(escape, '""')
        return first

    def take(self, most: int) -> list[Line]:
        return list(islice(self, most))

    def put_back(self, lines: list[Line]) -> None:
        self._waiting.extendleft(reversed(lines))

    def peek(self, most: int) -> list[str]:
        lines = self.take(most)
        self.put_back(lines)
        return [text for _, text in lines]

    def error(self, problem: str, number: int | None = None) -> RtldaError:
        where = f"{self.name}, line {number}" if number else self.name
        return RtldaError(f"{where}: {problem}")


def _lines_in_row(texts: Iterator[str]) -> int:
    """How many lines the first row takes. 0 if some quote neither opens nor closes a cell."""
    reader = csv.reader((text.translate(_AS_COMMAS).replace('""', "") for text in texts), strict=True)
    try:
        return 0 if '"' in "".join(next(reader)) else reader.line_num
    except csv.Error:
        return 0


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
