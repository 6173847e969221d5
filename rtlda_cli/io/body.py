"""Read the rows of any text table: a few text columns and many numeric ones. Every text format ends here."""

import csv
import os
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, dropwhile, islice
from typing import Any

import numpy as np

from ..core import progress
from ..core.errors import RtldaError, count, shorten
from ..core.spelling import flag
from ..data.arrays import Array
from ..data.dataset import MAX_CELLS, MAX_GENES, MAX_VALUE
from . import numbers
from .lines import Line, Lines, StoredRow
from .objects import as_text
from .source import STANDARD_INPUT

BLOCK = 1 << 21  # characters that are converted at a time
MIN_THREADED_BLOCKS = 4  # fewer are converted before threads would pay for themselves
MAX_THREADS = 4  # more would only wait for the one thread that reads
BLOCKS_PER_THREAD = 2  # waiting at a time: enough to keep each busy, without holding the file as text
_HIDDEN = "\0"  # stands for a separator inside a quoted cell, as in "1,5"; no line holds one


def split(line: str, separator: str) -> list[str]:
    """A line's cells, trimmed and unquoted."""
    if '"' in line:
        try:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        except csv.Error:  # a cell past the module's size limit
            pass
        else:
            if separator == " " and line.endswith(" "):
                cells.pop()  # a space at the end does not start a cell
            return [cell.strip() for cell in cells]
    return line.split() if separator == " " else [cell.strip() for cell in line.split(separator)]


@dataclass
class Columns:
    """The layout of a table's rows. Columns that are neither `text` nor `numeric` are skipped.

    A `decimal` of None means that the mark is unknown, so that a cell such as 1,234 is refused.
    """

    where: str
    names: list[str]
    text: list[int]
    numeric: list[int]
    separator: str = "\t"
    decimal: numbers.Decimal | None = field(default_factory=numbers.Decimal)
    says_cycles: bool = False  # set once a cell such as Undetermined has been read

    def cells(self, number: int, line: str) -> list[str] | None:
        """Exactly one cell for each column, or None for a comment or an empty row."""
        width, cells = len(self.names), split(line, self.separator)
        if not any(cells):
            return None
        if line.count('"') % 2:
            cells = self._with_open_quote(number, line, cells)
        if len(cells) >= width and not any(cells[width:]):
            return cells[:width]
        if line.startswith("#"):
            return None
        cause = "The file may be cut off, or have a note" if len(cells) < width else "Look for a stray separator"
        raise RtldaError(
            f"{self.where}, line {number} has {count(len(cells), 'cell')}, but the header has {width:,}. "
            f"{cause} on that line: {shorten(line, 40)!r}"
        )

    def _with_open_quote(self, number: int, line: str, cells: list[str]) -> list[str]:
        """The cells of a line with an odd number of quotes. `Lines` has already joined the lines of a quoted cell."""
        width, unquoted = len(self.names), line.split(self.separator)
        if len(cells) < width <= len(unquoted):  # the quote is only text, as in GCT descriptions
            return [cell.strip() for cell in unquoted]
        opens_last_cell = any(cell.startswith('"') for cell in unquoted[width - 1 :])
        if line.startswith("#") or (len(cells) >= width and not opens_last_cell):
            return cells
        raise RtldaError(f"{self.where}, line {number} opens a quote that is never closed.")


class _Peeler:
    """The quick route for most lines: peel the text cells off both ends, and leave the numbers unsplit for Arrow."""

    def __init__(self, columns: Columns) -> None:
        numeric, size = columns.numeric, len(columns.numeric)
        self.separator, self.width = columns.separator, len(columns.names)
        self.before = numeric[0] if numeric else 0
        self.after = self.width - self.before - size
        self.adjacent = bool(numeric) and numeric[-1] - self.before + 1 == size
        self.text = [j if j < self.before else j - size for j in columns.text]  # positions among the peeled cells
        self.only_id = (self.before, self.after, self.text) == (1, 0, [0])  # the usual table

    def peel(self, line: str) -> tuple[list[str], str] | None:
        """A line's text cells and its run of numbers. None if it has to be split cell by cell."""
        separator = self.separator
        if not self.adjacent or line.count(separator) != self.width - 1:
            return None
        if self.only_id and '"' not in line:
            name, _, middle = line.partition(separator)
            return [name.strip()], middle
        *cells, middle = line.split(separator, self.before)
        if self.after:
            middle, *tail = middle.rsplit(separator, self.after)
            cells += tail
        if '"' in line:
            if '"' in middle or any(cell.count('"') % 2 for cell in cells):
                return None
            cells = [separator.join(split(cell, separator)) if '"' in cell else cell for cell in cells]
        return [cells[j].strip() for j in self.text], middle


def read(lines: Iterable[Line], columns: Columns) -> tuple[list[list[str]], Array]:
    """Each text column, and a matrix with one row for each line."""
    texts: list[list[str]] = []
    data = bytearray()  # grows in place, so the matrix is never held twice
    if isinstance(lines, Lines) and lines.stored:
        start = min((number for number, _ in lines.take(1)), default=np.inf)
        blocks = _from_workbook(dropwhile(lambda row: row[0] < start, lines.stored()), columns, texts)
    else:
        blocks = _converted(_unless_thousands(_blocks(iter(lines), columns, texts), columns), columns)
    # Waiting for a pipe is the other command's progress, not ours.
    with progress.task("" if columns.where == STANDARD_INPUT else f"Reading {columns.where}"):
        for values in blocks:
            data += values.data
    values = np.frombuffer(data).reshape(len(texts), len(columns.numeric))
    return [[row[i] for row in texts] for i in range(len(columns.text))], values


def _from_workbook(rows: Iterator[StoredRow], columns: Columns, texts: list[list[str]]) -> Iterator[Array]:
    """The values of each row. Text cells go to `texts`. No decimal mark applies to a stored number."""
    width, dotted = len(columns.names), []
    for number, row in rows:
        is_ragged = len(row) < width or set(row[width:]) - {""}
        if is_ragged and not columns.cells(number, "\t".join(map(as_text, row))):
            continue
        texts.append([as_text(row[j]) for j in columns.text])
        cells = [row[j] for j in columns.numeric]
        if str in map(type, cells) and any("." in cell for cell in cells if isinstance(cell, str)):
            dotted.append((number, "\t".join(map(as_text, cells))))
        values = np.array([np.nan if type(cell) is str else cell for cell in cells])
        for i in np.flatnonzero(~(np.abs(values) <= MAX_VALUE)):
            values[i] = _number(as_text(cells[i]), number, columns.numeric[i], columns)
        yield values
    list(_unless_thousands(iter([dotted] if dotted else []), columns))


def _unless_thousands(blocks: Iterator[list[Line]], columns: Columns) -> Iterator[list[Line]]:
    """The same blocks, refused at the end if their dots may as well separate thousands."""
    watch = numbers.DotWatch(columns.separator, len(columns.numeric))
    for block in blocks:
        if columns.decimal and columns.decimal.assumed:
            watch.see(block)
        yield block
    if watch.suspect:
        number, cell = watch.suspect
        raise RtldaError(
            f"{columns.where}, line {number}: {cell!r} among whole numbers {_problem(cell, numbers.Ambiguous())}"
        )


def _parts(number: int, line: str, columns: Columns) -> tuple[list[str], str] | None:
    """What `_Peeler.peel` gives, cell by cell. None for a line that is no row."""
    if (row := columns.cells(number, line)) is None:
        return None
    middle = columns.separator.join([row[j].replace(columns.separator, _HIDDEN) for j in columns.numeric])
    return [row[j] for j in columns.text], middle


def _blocks(lines: Iterator[Line], columns: Columns, texts: list[list[str]]) -> Iterator[list[Line]]:
    """The numeric part of each line, in blocks. Text cells go to `texts`."""
    peeler = _Peeler(columns)
    most_rows = min(MAX_GENES, MAX_CELLS // max(1, len(columns.numeric)))
    block: list[Line] = []
    length = 0
    for number, line in lines:
        if not (parts := peeler.peel(line) or _parts(number, line, columns)):
            continue
        text, middle = parts
        texts.append(text)
        if len(texts) > most_rows:
            raise RtldaError(
                f"{columns.where} is past rtlda's limit of {MAX_GENES:,} rows and {MAX_CELLS:,} values. "
                "Cut it down without looking at the classes."
            )
        block.append((number, middle))
        length += len(middle) + 1
        if length > BLOCK:
            yield block
            block, length = [], 0
    if block:
        yield block


def _converted(blocks: Iterator[list[Line]], columns: Columns) -> Iterator[Array]:
    """Convert blocks in order. For a large table, threads convert while this one reads on."""
    first = list(islice(blocks, MIN_THREADED_BLOCKS))
    if len(first) < MIN_THREADED_BLOCKS:
        yield from (convert(block, columns) for block in first)
        return
    from concurrent.futures import ThreadPoolExecutor

    threads = min(MAX_THREADS, os.cpu_count() or 1)
    with ThreadPoolExecutor(threads) as pool:
        waiting: deque[Any] = deque()
        for block in chain(first, blocks):
            waiting.append(pool.submit(convert, block, columns))
            if len(waiting) > BLOCKS_PER_THREAD * threads:
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)


def convert(block: list[Line], columns: Columns) -> Array:
    """The block's values, row after row."""
    separator, decimal, size = columns.separator, columns.decimal, len(columns.numeric)
    if not size:
        return np.empty(0)
    if decimal and decimal.mark != separator:
        values = numbers.bulk([text for _, text in block], separator, decimal, len(block) * size)
        if values is not None:
            return values
    # The slow route reads unusual spellings, and can say where a bad cell is.
    found = [
        _number(cell.replace(_HIDDEN, separator), number, column, columns)
        for number, text in block
        for column, cell in zip(columns.numeric, text.split(separator))
    ]
    return np.array(found, dtype=float)


def _number(cell: str, line: int, column: int, columns: Columns) -> float:
    columns.says_cycles = columns.says_cycles or numbers.says_cycles(cell)
    try:
        return numbers.number(cell, columns.decimal or numbers.Decimal(mark=""))
    except ValueError as error:
        raise RtldaError(
            f"{columns.where}, line {line}, column {column + 1} ({shorten(columns.names[column])}): "
            f"{shorten(cell.strip())!r} {_problem(cell, error)}"
        ) from None


def _problem(cell: str, error: ValueError) -> str:
    if numbers.is_list(cell.strip()):
        return "is several numbers. Correct it, or if the column holds ids, end its heading with ' id'."
    if isinstance(error, numbers.Ambiguous):
        marks = f"{flag('--decimal', 'point')} or {flag('--decimal', 'comma')}"
        return f"could have decimals or thousands. Name the decimal mark: {marks}."
    return "is not a finite number of a usable size. Correct it, or empty the cell if it is missing."
