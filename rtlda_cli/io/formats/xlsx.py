"""Excel workbooks. Values are taken as they are stored, and other rows are shown as tab-separated lines."""

import datetime
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

from ...core import names
from ...core.errors import RtldaError, as_choices, listing
from ...core.spelling import flag
from ..formulas import in_quotes
from ..lines import Line, Lines, StoredRow
from ..objects import as_text
from ..source import Source
from . import xlsx_checks

SIGNATURE = b"PK\x03\x04"  # that of any zip archive
OLD_SIGNATURE = b"\xd0\xcf\x11\xe0"  # .xls, and workbooks with a password

IDS_PER_DATE = 4  # with more distinct texts than this for each date, a row or a column holds names
_DAMAGED = "is a damaged or password-protected workbook, or a zip archive. Unzip it, or save it again as .xlsx."
Corner = tuple[int, int]  # a row and a column, from 0


def lines_of(source: Source, sheet: str | None) -> tuple[Lines, list[str]]:
    """The lines of the chosen sheet, or else of the first that is not hidden, and a note when there are more."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    file, is_zip = source.seekable(), source.start.startswith(SIGNATURE)
    with source.unless_damaged(_DAMAGED):
        parts = xlsx_checks.sheet_parts(file, source.name) if is_zip else {}
        if not is_zip:
            xlsx_checks.check_xls(file, source.name)
        file.seek(0)
        book = CalamineWorkbook.from_filelike(file)
        pages = [page for page in book.sheets_metadata if page.typ == SheetTypeEnum.WorkSheet]
        titles = [page.name for page in sorted(pages, key=lambda page: page.visible != SheetVisibleEnum.Visible)]
        title = names.find(sheet, titles) if sheet else titles[0]
        if not title:
            raise RtldaError(
                f"{source.name} has no sheet {sheet!r}. {flag('--sheet')} takes one of:", as_choices(titles)
            )
        others = [other for other in titles if other != title]
        name = f"{source.name} (sheet {title!r})" if others else source.name
        if is_zip:
            xlsx_checks.check_sheet(file, parts[title], name)
        stored = partial(_stored, book.get_sheet_by_name(title, load_merged_cells=True), source)
    lines = Lines(map(_line, stored()), name, "\t")
    lines.stored = stored
    hint = f" {flag('--sheet')} picks another: {listing(others)}." if others else ""
    if len(lines.peek(2)) < 2:
        raise RtldaError(f"{name} holds no table.{hint}")
    if others and not sheet:
        which = "first" if title == pages[0].name else "first visible"
        return lines, [f"Read the {which} sheet, {title!r}.{hint}"]
    return lines, []


def _stored(page: Any, source: Source) -> Iterator[StoredRow]:
    """The rows that are not blank, with text for each cell that is no number."""
    genes = cache(partial(_genes_as_dates, page))  # only looked for once there is a date
    with source.unless_damaged(_DAMAGED):
        for number, row in _rows(page):
            if row.count("") < len(row):
                cells = [value if type(value) is float else _text(value, genes) for value in row]
                if cells.count("") < len(cells):
                    yield number, cells


def _rows(page: Any) -> Iterator[tuple[int, list[Any]]]:
    """Each row from column A on, with its number. A merged cell's value is in every cell that it covers."""
    if page.start is None:
        return
    width = page.end[1] + 1
    waiting: list[tuple[Corner, Corner]] = sorted(page.merged_cell_ranges, reverse=True)
    merged: list[tuple[int, slice, Any]] = []  # the last row, the columns and the value
    for i, cells in enumerate(page.iter_rows(preserve_errors=True)):
        row = [""] * (width - len(cells)) + cells
        merged = [block for block in merged if block[0] >= i]
        filled = width - row.count("") if waiting else 0
        while waiting and waiting[-1][0][0] <= i:
            (_, left), (bottom, right) = waiting.pop()
            is_title = filled == 1 and right > left
            if left < width and not is_title:
                merged.append((bottom, slice(left, right + 1), row[left]))
        for _, columns, value in merged:
            row[columns] = [value] * len(row[columns])
        yield i + 1, row


def _genes_as_dates(page: Any) -> set[datetime.date]:
    """The dates that Excel made of names such as SEPT2: a few, of one year, down or across a long run of names."""
    columns: dict[int, set[Any]] = {}
    runs: list[set[Any]] = []
    for row in page.iter_rows():
        cells = {j: value for j, value in enumerate(row) if type(value) is not float and value != ""}
        for j, value in cells.items():
            columns.setdefault(j, set()).add(value)
        if len(cells) == len(row) - (row[0] == "") and not runs:  # the header
            runs.append(set(cells.values()))
    genes: set[datetime.date] = set()
    for run in [*runs, *columns.values()]:
        dates = {value for value in run if isinstance(value, datetime.date)}
        if len(run) - len(dates) > IDS_PER_DATE * len(dates) and len({date.year for date in dates}) == 1:
            genes |= dates
    return genes


def _line(row: StoredRow) -> Line:
    number, cells = row
    return number, "\t".join(in_quotes(text) if '"' in text else text for text in map(as_text, cells))


def _text(value: Any, genes: Callable[[], set[datetime.date]]) -> str:
    if isinstance(value, str):
        return " ".join(value.replace("\0", " ").split())
    if isinstance(value, datetime.date):
        return f"{value.day}-{value:%b}" if value in genes() else str(value).removesuffix(" 00:00:00")
    return str(getattr(value, "value", value))  # an error, such as #DIV/0!, has its text there
