"""Read the rows of any text table: a few text columns and many numeric ones. Every text format ends here."""

import csv
import os
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any

import numpy as np

from .. import progress
from ..data.arrays import Array
from ..data.dataset import MAX_CELLS, MAX_GENES
from ..errors import RtldaError, count, shorten
from . import numbers
from .source import Line

BLOCK = 1 << 21  # characters that are converted at a time


def split(line: str, separator: str, quote: str = '"') -> list[str]:
    """A line's cells, trimmed and unquoted."""
    if quote in line:
        try:
            cells = next(csv.reader([line], delimiter=separator, quotechar=quote, skipinitialspace=True))
            return [cell.strip() for cell in (cells if line[-1] != " " or separator != " " else cells[:-1])]
        except csv.Error:  # a cell past the module's size limit
            pass
    return line.split() if separator == " " else [cell.strip() for cell in line.split(separator)]


@dataclass
class Columns:
    """The layout of a table's rows. Columns that are neither `text` nor `numeric` are skipped."""

    where: str
    names: list[str]
    text: list[int]
    numeric: list[int]
    separator: str = "\t"
    decimal: numbers.Decimal | None = field(default_factory=numbers.Decimal)
    quote: str = '"'

    def cells(self, number: int, line: str, following: Iterator[Line]) -> list[str] | None:
        """Exactly one cell for each column, or None for a comment or an empty row."""
        width, cells = len(self.names), split(line, self.separator, self.quote)
        if not any(cells):
            return None
        raw = line.split(self.separator) if line.count(self.quote) % 2 else None
        if raw and (len(cells) < width or any(cell.startswith(self.quote) for cell in raw[width - 1 :])):
            # Either a quote that is only text, as in GCT descriptions, or a cell with line breaks in it.
            if len(cells) < width <= len(raw):
                cells = [cell.strip() for cell in raw]
            else:
                for _, more in islice(following, 20):
                    line += " " + more
                    if line.count(self.quote) % 2 == 0:
                        break
                else:
                    raise RtldaError(f"{self.where}, line {number} opens a quote that is never closed.")
                cells = split(line, self.separator, self.quote)
        if len(cells) >= width and not any(cells[width:]):
            return cells[:width]
        if line.startswith("#"):
            return None
        cause = "The file may be cut off, or have a note" if len(cells) < width else "Look for a stray separator"
        raise RtldaError(
            f"{self.where}, line {number} has {count(len(cells), 'cell')}, but the header has {width:,}. "
            f"{cause} on that line: {shorten(line, 40)!r}"
        )


def read(lines: Iterable[Line], columns: Columns) -> tuple[list[list[str]], Array]:
    """Each text column, and a matrix with one row for each line."""
    texts: list[list[str]] = []
    data = bytearray()  # grows in place, so the matrix is never held twice
    # Waiting for a pipe is the other command's progress, not ours.
    with progress.task("" if columns.where == "standard input" else f"Reading {columns.where}"):
        for values in _converted(_blocks(iter(lines), columns, texts), columns):
            data += values.data
    values = np.frombuffer(data).reshape(len(texts), len(columns.numeric))
    return [[row[i] for row in texts] for i in range(len(columns.text))], values


def _blocks(lines: Iterator[Line], columns: Columns, texts: list[list[str]]) -> Iterator[list[Line]]:
    """The numeric part of each line, in blocks. Text cells go to `texts`."""
    numeric, sep, quote, width = columns.numeric, columns.separator, columns.quote, len(columns.names)
    first, size = numeric[0] if numeric else 0, len(numeric)
    adjacent, after = bool(numeric) and numeric[-1] - first + 1 == size, width - first - size
    others = [i if i < first else i - size for i in columns.text]
    most_rows = min(MAX_GENES, MAX_CELLS // max(1, size))
    block: list[Line] = []
    length = 0
    for number, line in lines:
        # Most lines need no splitting: peel the text cells off the ends, and leave the rest to Arrow.
        whole = adjacent and line.count(sep) == width - 1
        if whole:
            *cells, middle = line.split(sep, first)
            if after:
                middle, *tail = middle.rsplit(sep, after)
                cells += tail
            if quote in line:
                whole = quote not in middle and all(cell.count(quote) % 2 == 0 for cell in cells)
                cells = [sep.join(split(cell, sep, quote)) if quote in cell else cell for cell in cells]
        if whole:
            texts.append([cells[i].strip() for i in others])
        elif (row := columns.cells(number, line, lines)) is not None:
            texts.append([row[i] for i in columns.text])
            # A separator inside a quoted cell, as in "1,5", is hidden until the cell is converted.
            middle = sep.join([row[i].replace(sep, "\0") for i in numeric])
        else:
            continue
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
    first = list(islice(blocks, 4))
    if len(first) < 4:
        yield from (_convert(block, columns) for block in first)
        return
    from concurrent.futures import ThreadPoolExecutor

    threads = min(4, os.cpu_count() or 1)
    with ThreadPoolExecutor(threads) as pool:
        waiting: deque[Any] = deque()
        for block in chain(first, blocks):
            waiting.append(pool.submit(_convert, block, columns))
            if len(waiting) > 2 * threads:
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)


def _convert(block: list[Line], columns: Columns) -> Array:
    sep, decimal, size = columns.separator, columns.decimal, len(columns.numeric)
    if not size:
        return np.empty(0)
    if decimal and decimal.mark != sep:
        values = numbers.bulk([text for _, text in block], sep, decimal, len(block) * size)
        if values is not None:
            return values
    found = []
    for number, text in block:
        for column, cell in zip(columns.numeric, text.split(sep)):
            cell = cell.replace("\0", sep)
            try:
                found.append(numbers.number(cell, decimal or numbers.Decimal("")))
            except ValueError as error:
                problem = (
                    "could have decimals or thousands. Name the decimal mark: --decimal point or --decimal comma."
                    if isinstance(error, numbers.Ambiguous)
                    else "is not a finite number of a usable size. Correct it, or empty the cell if it is missing."
                )
                raise RtldaError(
                    f"{columns.where}, line {number}, column {column + 1} ({shorten(columns.names[column])}): "
                    f"{shorten(cell.strip())!r} {problem}"
                ) from None
    return np.array(found, dtype=float)
