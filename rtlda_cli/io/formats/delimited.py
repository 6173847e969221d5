"""Delimited text: find the separator, show the first rows to `layout`, and read the rest as it says."""

from collections import Counter
from dataclasses import replace

import numpy as np

from ...core.errors import RtldaError
from ...core.spelling import flag
from ...data.dataset import MAX_GENES, MAX_SAMPLES, Dataset
from .. import body
from ..layout import arrange, header, ids, orientation
from ..layout.grid import Grid
from ..numbers import DECIMAL_COLUMNS, is_number
from ..options import Options
from ..source import Line, Lines

# The layout is judged by the top of the file, so that judging costs little beside reading.
SEPARATOR_LINES = 40  # enough for their later half to be past titles and comments
SEPARATOR_TRIALS = 8  # of these, the last ones are split with each separator
LINE_START = 2000  # characters of a line that show what kind of line it is
HEAD_STEP = 12  # lines taken at a time, and the fewest that are judged
HEAD_CELLS = 3000  # a narrow table gives more lines, up to this many cells...
HEAD_LINES = 200  # ...and this many lines
MAX_HEAD_LINES = 500  # where the search for the first rows of numbers gives up
TEXT_COLUMNS = 100  # room for ids and annotations beside the most genes allowed


def separator_of(lines: list[str]) -> str:
    """Tabs if there are any, or else the separator that cuts the later lines evenly, into the most numbers."""
    later = lines[len(lines) // 2 :][-SEPARATOR_TRIALS:]
    later = [line[:LINE_START] for line in later if not line.startswith("#")] or lines[-1:]
    if _merit(later, "\t"):
        return "\t"
    merits = {separator: merit for separator in ";,|" if (merit := _merit(later, separator))}
    if not merits:
        return " "
    best = max(merits, key=merits.__getitem__)
    # With spaces and decimal commas, only the header shows that commas do not separate.
    first = lines[0][:LINE_START]
    header_is_spaced = best not in first and len(first.split()) >= len(later[-1].split()) - 1
    if header_is_spaced and (spaces := _merit(later, " ")) and spaces[0] > merits[best][0]:
        return " "
    return best


def _merit(lines: list[str], separator: str) -> tuple[int, int] | None:
    """How many numbers a separator gives, and how many rows of one width. None unless it splits most lines."""
    rows = [row for line in lines if len(row := body.split(line.rstrip(), separator)) > 1]
    if len(rows) <= len(lines) / 2:
        return None
    return sum(is_number(cell) for row in rows for cell in row), max(Counter(map(len, rows)).values())


def read(lines: Lines, options: Options, separator: str | None = None) -> Dataset:
    separator = separator or separator_of(lines.peek(SEPARATOR_LINES))
    head = _take_head(lines, separator)
    try:
        top = header.find([body.split(text, separator) for _, text in head], options)
    except header.HeaderError as error:
        raise lines.error(str(error), None if error.row is None else head[error.row][0]) from None
    lines.put_back(head[top.end :])
    _refuse_too_many_samples(top, lines.name, options)
    cells = [row[j] for row in top.value_rows for j in top.numeric[:DECIMAL_COLUMNS]]
    decimal = options.decimal_for(cells, separator)
    texts, values = body.read(lines, body.Columns(lines.name, top.names, top.text, top.numeric, separator, decimal))
    grid = Grid(lines.name, top.names, dict(zip(top.text, texts)), top.numeric, values, top.above)
    data = arrange.to_dataset(grid, options).noting(*(f"Ignored {one.name}: {one.reason}." for one in top.skipped))
    return replace(data, set_aside=top.skipped + data.set_aside)


def _refuse_too_many_samples(top: header.Header, where: str, options: Options) -> None:
    """A header may name this many genes, but not this many samples. The first rows show which it is."""
    if len(top.numeric) <= MAX_SAMPLES or options.samples_in == "rows" or not top.value_rows:
        return
    text = {j: [row[j] for row in top.value_rows] for j in top.text}
    grid = Grid(where, top.names, text, top.numeric, np.zeros((len(top.value_rows), len(top.numeric))), top.above)
    if options.samples_in or not orientation.samples_in_rows(grid, ids.id_column(grid), options):
        raise RtldaError(
            f"{where}: its header names {len(top.numeric):,} samples, past rtlda's limit of {MAX_SAMPLES:,}. "
            f"If they are genes, give {flag('--samples-in', 'rows')}."
        )


def _take_head(lines: Lines, separator: str) -> list[Line]:
    """The first lines: enough that their later half is rows of values."""
    head = lines.take(HEAD_STEP)
    widest = max(text.count(separator) for _, text in head) + 1
    if widest > MAX_GENES + TEXT_COLUMNS:
        raise lines.error(f"{widest:,} columns is past rtlda's limit of {MAX_GENES:,} genes.")
    wanted = min(HEAD_LINES, HEAD_CELLS // widest)
    head += lines.take(max(0, wanted - len(head)))
    while len(head) < MAX_HEAD_LINES:
        _, middle = head[len(head) // 2]
        if header.looks_like_values(body.split(middle[:LINE_START], separator)):
            break
        if not (more := lines.take(HEAD_STEP)):
            break
        head += more
    return head
