"""Tell a file's format by its content, since a pipe has no name and suffixes lie."""

from collections.abc import Callable

from ...core.errors import RtldaError
from ...core.spelling import flag
from ...data.dataset import Dataset
from ..options import Options
from ..source import Lines, Source
from . import (
    arff,
    delimited,
    gct,
    geo_series,
    geo_soft,
    h5ad,
    measured,
    one_sample,
    orange,
    parquet,
    r_data,
    res,
    top,
    xlsx,
)

BinaryReader = Callable[[Source, Options], Dataset]

HEAD_LINES = 5  # what a text format's `matches` is shown

# Each has `matches(head)` and `read(lines, options)`. Text that matches none is read as delimited.
TEXT_FORMATS = [gct, res, geo_series, geo_soft, arff, orange]
# Each has a `SIGNATURE`, which its files start with, and `read(source, options)`.
BINARY_FORMATS = [parquet, h5ad]


def read_text(lines: Lines, options: Options, separator: str | None) -> Dataset:
    head = lines.peek(HEAD_LINES)
    for module in TEXT_FORMATS:
        if module.matches(head):
            return module.read(lines, options)
    lines = top.first_table(lines)
    start = None if options.samples_in == "rows" else top.find(lines, separator)
    if start and (data := one_sample.read(lines, start, options) or measured.read(lines, start, options)):
        return data
    if options.measure:
        raise RtldaError(f"{flag('--measure', options.measure)}: {lines.name} has no measure of that name.")
    data = delimited.read(lines, options, separator)
    if start and start.was_a_gene(data):
        raise lines.error("the first row holds counts, not names. Add a header row that names the samples.")
    return data


def binary_reader(source: Source) -> BinaryReader | None:
    return next((module.read for module in BINARY_FORMATS if source.start.startswith(module.SIGNATURE)), None)


def lines_of(source: Source, sheet: str | None) -> tuple[Lines, str | None, list[str]]:
    """The lines of a text file or a workbook, their separator if it is known, and notes."""
    if source.start.startswith((xlsx.SIGNATURE, xlsx.OLD_SIGNATURE)):
        lines, notes = xlsx.lines_of(source, sheet)
        return lines, "\t", notes
    r_data.refuse(source)
    lines = source.lines()
    return lines, lines.separator, []
