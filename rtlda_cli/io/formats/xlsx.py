"""Excel workbooks, turned into the lines of a tab-separated file."""

import datetime
import warnings
from collections.abc import Iterator
from typing import Any

from ... import names
from ...errors import RtldaError, listing
from ...spelling import flag
from ..source import Line, Lines, Source

SIGNATURE = b"PK\x03\x04"  # that of any zip archive
OLD_SIGNATURE = b"\xd0\xcf\x11\xe0"  # .xls, and workbooks with a password


def lines_of(source: Source, sheet: str | None) -> tuple[Lines, list[str]]:
    """The lines of the chosen sheet, or else of the first, and a note when there are more."""
    book = _open(source)
    titles = [page.title for page in book.worksheets]
    title = names.find(sheet, titles) if sheet else next(iter(titles), None)
    if not title:
        raise RtldaError(
            f"{source.name} has no sheet {sheet!r}. {flag('--sheet')} takes one of: {listing(titles, 20)}."
        )
    others = [other for other in titles if other != title]
    hint = f" {flag('--sheet')} picks another: {listing(others)}." if others else ""
    name = f"{source.name} (sheet {title!r})" if others else source.name
    lines = Lines(_rows(book[title], source), name)
    if len(lines.peek(2)) < 2:
        raise RtldaError(f"{name} holds no table.{hint}")
    if others and not sheet:
        return lines, [f"Read the first sheet, {title!r}.{hint}"]
    return lines, []


def _open(source: Source) -> Any:
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            return openpyxl.load_workbook(source.seekable(), read_only=True, data_only=True)
    except Exception:  # zip, XML and openpyxl each raise their own kinds
        raise _damaged(source) from None


def _rows(page: Any, source: Source) -> Iterator[Line]:
    """The rows that are not blank, each as wide as the widest so far."""
    width = 0
    try:
        page.reset_dimensions()  # some programs declare the wrong size
        for number, row in enumerate(page.iter_rows(values_only=True), 1):
            cells = [_text(value) for value in row]
            while cells and not cells[-1]:
                cells.pop()
            width = max(width, len(cells))
            if cells:
                yield number, "\t".join(cells + [""] * (width - len(cells)))
    except Exception:
        raise _damaged(source) from None


def _text(value: Any) -> str:
    """A cell as a tab-separated file would hold it."""
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if value is None:
        return ""
    if isinstance(value, datetime.datetime):
        return f"{value.day}-{value:%b}"  # as Excel shows a gene that it took for a date
    if isinstance(value, str):
        text = " ".join(value.split())
        return '"' + text.replace('"', '""') + '"' if '"' in text else text
    return str(value)


def _damaged(source: Source) -> RtldaError:
    return RtldaError(f"{source.name} is a damaged workbook, or a zip archive. Unzip it, or save it again as .xlsx.")
