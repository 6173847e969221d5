"""Tell a file's format by its content, since a pipe has no name and suffixes lie."""

import re
from collections.abc import Callable
from itertools import takewhile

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
# Kinds of delimited table. Each has `read(lines, top, options)`, which gives None for another kind and takes no line.
TABLE_KINDS = [one_sample, measured]
_SECTION = re.compile(r"\[[\w ]+\][\t,; ]*")  # Illumina's [Header], [Sample Probe Profile], ...


def read_text(lines: Lines, options: Options) -> Dataset:
    head = lines.peek(HEAD_LINES)
    for module in TEXT_FORMATS:
        if module.matches(head):
            return module.read(lines, options)
    if head[0].startswith("[Header]"):
        lines = _first_section(lines)
    start = top.find(lines)
    for module in TABLE_KINDS:
        if data := module.read(lines, start, options):
            return data
    return delimited.read(lines, start, options)


def _first_section(lines: Lines) -> Lines:
    """The first table of an Illumina report."""
    lines.take(1)
    if not any(_SECTION.fullmatch(text) for _, text in lines) or not lines.peek(1):
        raise lines.error("has no table after its [Header] section. It may be cut off.")
    section = Lines(takewhile(lambda line: not _SECTION.fullmatch(line[1]), lines), lines.name)
    section.separator = lines.separator
    return section


def binary_reader(source: Source) -> BinaryReader | None:
    return next((module.read for module in BINARY_FORMATS if source.start.startswith(module.SIGNATURE)), None)


def lines_of(source: Source, sheet: str | None) -> tuple[Lines, list[str]]:
    """The lines of a text file or a workbook, and notes."""
    if source.start.startswith((xlsx.SIGNATURE, xlsx.OLD_SIGNATURE)):
        return xlsx.lines_of(source, sheet)
    r_data.refuse(source)
    return source.lines(), []
