"""A small table of text: a sample sheet, gene annotations or folds."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from operator import itemgetter

from ...core import names
from ...core.errors import RtldaError
from ...data.arrays import blocks
from ...data.dataset import MAX_GENES, MAX_SAMPLES
from ..formats import cls, detect, geo_series, parquet, top
from ..formulas import unguard
from ..layout import header
from ..lines import Lines
from ..source import PathLike, opened
from . import sdrf

HEAD_LINES = 200  # enough to be past the comments of a GEO platform table
# A sheet may list more samples or genes than the table has. These limits keep it within about 2 GB.
MAX_SAMPLE_ROWS = 10 * MAX_SAMPLES
MAX_GENE_ROWS = MAX_GENES + 500_000
MAX_SHEET_CELLS = 25_000_000
MAX_SHEET_CHARACTERS = 500_000_000
BATCH = 1000  # rows that are looked at together, which is quicker than one by one
_COMMENT_MARKS = ("#", "!", "^")


@dataclass
class Sheet:
    """`rows` all have one width. Which is the header is only known once the ids are matched."""

    where: str
    rows: list[list[str]]
    is_sdrf: bool = False

    def __post_init__(self) -> None:
        """Trim the cells, and drop comments and empty rows and columns."""
        rows = [row for block in blocks(len(self.rows), 1, BATCH) for row in _trimmed(self.rows[block])]
        width = max(map(len, rows), default=0)
        rows = [row for row in filter(any, rows) if len(row) == width or not row[0].startswith(_COMMENT_MARKS)]
        if not rows:
            raise RtldaError(f"{self.where} is empty.")
        rows = _from_the_header(rows)
        start, first = header.find(rows)
        if first:  # a row of several cells above it is no title, but a sample of which little is known
            rows = [*(row for row in rows[:start] if header.filled(row) > 1), first, *rows[start + 1 :]]
        used = [j for j in range(width) if any(j < len(row) and row[j] for row in rows)]
        is_full = len(used) == width == min(map(len, rows))
        self.rows = rows if is_full else [[row[j] if j < len(row) else "" for j in used] for row in rows]
        if sdrf.matches(self.rows[0]):
            self.rows, self.is_sdrf = sdrf.tidied(self.rows), True

    @property
    def columns(self) -> list[list[str]]:
        return [list(map(itemgetter(j), self.rows)) for j in range(len(self.rows[0]))]


def _trimmed(rows: list[list[str]]) -> list[list[str]]:
    cells = list(chain.from_iterable(rows))
    if cells == list(map(str.strip, cells)) and "\0'" not in "\0".join(["", *cells]):
        return rows
    return [[unguard(cell.strip()) for cell in row] for row in rows]


def _from_the_header(rows: list[list[str]]) -> list[list[str]]:
    """Without comments as wide as the table, such as cBioPortal's four. A header may itself start with '#'."""
    start = next((i for i, row in enumerate(rows) if not row[0].startswith("#")), 0)
    is_header = any(cell and names.has_role(cell, "sample", "subject", "gene", "class") for cell in rows[start])
    has_types = any(row[0] in ("#STRING", "#NUMBER") for row in rows[:start])
    return rows[start:] if is_header or has_types else rows


def read_sheet(
    path: PathLike, encoding: str | None = None, cls_order: str | None = None, most_rows: int = MAX_SAMPLE_ROWS
) -> Sheet | list[str]:
    """A table of text, or the labels of a CLS file."""
    with opened(path, encoding) as source:
        if source.start.startswith(parquet.SIGNATURE):
            return Sheet(source.name, parquet.rows_of(source, MAX_SHEET_CELLS))
        lines, _ = detect.lines_of(source, None)
        head = lines.peek(detect.HEAD_LINES)
        if cls.matches(head):
            return cls.read(lines, cls_order)
        if geo_series.matches(head):
            return _from_series(lines)
        lines.quoted = True
        return _parse(lines, lines.separator or _separator_of(lines.peek(HEAD_LINES)), most_rows)


def _from_series(lines: Lines) -> Sheet:
    series = geo_series.take_header(lines)
    columns = [[name, *cells] for name, cells in [("sample", series.accessions), *series.fields]]
    return Sheet(lines.name, [list(row) for row in zip(*columns)])


def _separator_of(head: list[str]) -> str:
    if head[0].startswith("^"):  # GEO's SOFT, whose comments may fill the head
        return "\t"
    separator = top.separator_of(head)
    # With spaces in some lines only, this is one column of labels such as "not treated".
    uneven = len({len(line.split()) for line in head[1:]}) > 1 and '"' not in head[-1]
    return "\t" if separator == " " and uneven else separator


def _within_limits(lines: Lines, separator: str, most_rows: int) -> Iterator[str]:
    width = characters = 0
    for rows, (_, text) in enumerate(lines, 1):
        if (cells := text.count(separator) + 1) > width:
            width = cells
        characters += len(text)
        if rows > most_rows or rows * width > MAX_SHEET_CELLS or characters > MAX_SHEET_CHARACTERS:
            raise lines.error(
                f"is past rtlda's limit for such a sheet, of {most_rows:,} rows, {MAX_SHEET_CELLS:,} cells and "
                f"{MAX_SHEET_CHARACTERS:,} characters. Cut it down to the rows and columns that you need."
            )
        yield text


def _parse(lines: Lines, separator: str, most_rows: int) -> Sheet:
    texts = list(_within_limits(lines, separator, most_rows))
    if separator == "\t":  # GEO platform tables are not quoted, so a quote is text unless it pairs up
        texts = [text.replace('"', "'") if '"' in text and text.count('"') % 2 else text for text in texts]
    try:
        return Sheet(lines.name, list(csv.reader(texts, delimiter=separator, skipinitialspace=True)))
    except csv.Error as error:
        raise lines.error(f"cannot be read as a table ({error}). Look for an unpaired quote.") from None
