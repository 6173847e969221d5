"""The top of a delimited file: its separator, its first row and some more. Each kind of table is known by these."""

from collections import Counter
from dataclasses import dataclass

from ...data.dataset import MAX_GENES
from .. import body
from ..layout import header
from ..layout.header import Row
from ..lines import Line, Lines
from ..numbers import is_missing, is_number

# The layout is judged by the top of the file, so that judging costs little beside reading.
SEPARATOR_LINES = 40  # enough for their later half to be past titles and comments
SEPARATOR_TRIALS = 8  # of these, the last ones are split with each separator
LINE_START = 2000  # characters of a line that show what kind of line it is
HEAD_STEP = 12  # lines taken at a time, and the fewest that are judged
HEAD_CELLS = 3000  # a narrow table gives more lines, up to this many cells...
HEAD_LINES = 200  # ...and this many lines
MAX_HEAD_LINES = 500  # where the search for the first rows of numbers gives up
TEXT_COLUMNS = 100  # room for ids and annotations beside the most genes allowed


@dataclass(frozen=True)
class Top:
    number: int  # of the line that holds `first`
    separator: str
    first: Row  # the header, unless it turns out to hold values
    below: list[Row]  # the next lines

    @property
    def rows(self) -> list[Row]:
        """Those below that have a cell for each column."""
        return [row for row in self.below if len(row) >= len(self.first) and any(row)]


def find(lines: Lines) -> Top:
    """Take any titles and comments off `lines`, which then start at the first row."""
    separator = lines.separator or separator_of(lines.peek(SEPARATOR_LINES))
    head = _take_head(lines, separator)
    rows = [body.split(text, separator) for _, text in head]
    start, first = header.find(rows)
    if not first:
        raise lines.error("found no header row. The first row of the table must name its columns.")
    lines.put_back(head[start:])
    top = Top(head[start][0], separator, first, rows[start + 1 :])
    if top.below and not top.rows:
        raise lines.error(
            f"the header has {len(first):,} cells, but the rows below it have {len(top.below[-1]):,}. The file may be "
            "cut off, or have a stray separator.",
            top.number,
        )
    if not top.rows:
        raise lines.error("found a header but no rows of values that match it. The file may be cut off.")
    if len(first) < 2:
        raise lines.error("found only one column. Cells must be separated by tabs, commas, semicolons or spaces.")
    return top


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
        if _looks_like_values(body.split(middle[:LINE_START], separator)):
            break
        if not (more := lines.take(HEAD_STEP)):
            break
        head += more
    return head


def _looks_like_values(row: Row) -> bool:
    """Whether a row has two or more cells, and at least half of them are numbers or missing."""
    return header.filled(row) > 1 and sum(is_number(cell) or is_missing(cell) for cell in row) >= len(row) / 2
