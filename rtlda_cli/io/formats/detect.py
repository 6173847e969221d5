"""Tell a file's format by its content, since a pipe has no name and suffixes lie."""

from collections.abc import Callable

from ...data.dataset import Dataset
from ...errors import RtldaError
from ..options import Options
from ..source import Lines, Source
from . import arff, gct, geo_series, geo_soft, h5ad, parquet, res, xlsx

TextReader = Callable[[Lines, Options], Dataset]
BinaryReader = Callable[[Source, Options], Dataset]

HEAD_LINES = 5  # what a text format's `matches` is shown

# Each has `matches(head)` and `read(lines, options)`. Text that matches none is read as delimited.
TEXT_FORMATS = [gct, res, geo_series, geo_soft, arff]
# Each has a `SIGNATURE`, which its files start with, and `read(source, options)`.
BINARY_FORMATS = [parquet, h5ad]


def text_reader(head: list[str]) -> TextReader | None:
    return next((module.read for module in TEXT_FORMATS if module.matches(head)), None)


def binary_reader(source: Source) -> BinaryReader | None:
    return next((module.read for module in BINARY_FORMATS if source.start.startswith(module.SIGNATURE)), None)


def lines_of(source: Source, sheet: str | None) -> tuple[Lines, str | None, list[str]]:
    """The lines of a text file or a workbook, their separator if it is known, and notes."""
    if source.start.startswith(xlsx.OLD_SIGNATURE):
        raise RtldaError(f"{source.name} is an old .xls or a password-protected workbook. Save it as .xlsx or CSV.")
    if source.start.startswith(xlsx.SIGNATURE):
        lines, notes = xlsx.lines_of(source, sheet)
        return lines, "\t", notes
    return source.lines(), None, []
