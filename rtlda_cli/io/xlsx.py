"""Excel workbooks, turned into the lines of a tab-separated file."""

import datetime
import warnings
from collections.abc import Iterator
from typing import Any

from .. import names
from ..errors import RtldaError, listing
from .source import Line, Lines, Source


def _text(value: Any) -> str:
    if isinstance(value, datetime.datetime):
        return f"{value.day}-{value:%b}"  # as Excel shows a gene that it took for a date
    if isinstance(value, str):
        return '"' + " ".join(value.replace('"', '""').split()) + '"' if '"' in value else " ".join(value.split())
    return "" if value is None else repr(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _damaged(source: Source) -> RtldaError:
    return RtldaError(f"{source.name} is a damaged workbook, or a zip archive. Unzip it, or save it again as .xlsx.")


def lines_of(source: Source, sheet: str | None) -> tuple[Lines, list[str]]:
    """The lines of the chosen sheet, or else of the first, and a note when there are more."""
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            book = openpyxl.load_workbook(source.seekable(), read_only=True, data_only=True)
    except Exception:  # zip, XML and openpyxl each raise their own kinds
        raise _damaged(source) from None
    titles = [page.title for page in book.worksheets]
    if not (title := names.find(sheet, titles) if sheet else next(iter(titles), None)):
        raise RtldaError(f"{source.name} has no sheet {sheet!r}. --sheet takes one of: {listing(titles, 20)}.")

    def numbered() -> Iterator[Line]:
        width = 0
        try:
            book[title].reset_dimensions()  # some programs declare the wrong size
            for number, row in enumerate(book[title].iter_rows(values_only=True), 1):
                cells = [_text(value) for value in row]
                while cells and not cells[-1]:
                    cells.pop()
                width = max(width, len(cells))
                if cells:
                    yield number, "\t".join(cells + [""] * (width - len(cells)))
        except Exception:
            raise _damaged(source) from None

    others = [other for other in titles if other != title]
    hint = f" --sheet picks another: {listing(others)}." if others else ""
    lines = Lines(numbered(), f"{source.name} (sheet {title!r})" if others else source.name)
    if len(lines.peek(2)) < 2:
        raise RtldaError(f"{lines.name} holds no table.{hint}")
    return lines, [f"Read the first sheet, {title!r}.{hint}"] if others and not sheet else []
