"""Tell a file's format by its content, since a pipe has no name and suffixes lie."""

import os
import re
from collections.abc import Callable
from itertools import takewhile

from ...core.errors import RtldaError
from ...data.dataset import Dataset
from ..lines import Lines
from ..options import Options
from ..source import Source
from . import (
    arff,
    delimited,
    gct,
    geo_series,
    geo_soft,
    h5ad,
    long,
    measured,
    nanostring,
    no_table,
    one_sample,
    orange,
    parquet,
    res,
    top,
    xlsx,
)

BinaryReader = Callable[[Source, Options], Dataset]

HEAD_LINES = 5  # what a text format's `matches` is shown

# Each has `matches(head)` and `read(lines, options)`. Text that matches none is read as delimited.
TEXT_FORMATS = [gct, res, orange]
OWN_QUOTES = [geo_series, geo_soft, arff]  # the same, for formats whose quotes do not work as in CSV
# Each has a `SIGNATURE`, which its files start with, and `read(source, options)`.
BINARY_FORMATS = [parquet, h5ad]
# Kinds of delimited table. Each has `read(lines, top, options)`, which gives None for another kind and takes no line.
TABLE_KINDS = [nanostring, one_sample, measured]
_R_READERS = {".rdata": 'get(load("{}")[1])', ".rda": 'get(load("{}")[1])', ".rds": 'readRDS("{}")'}
_PACKERS = {"xz": b"\xfd7zXZ\0", "bzip2": b"BZh", "zstd": b"\x28\xb5\x2f\xfd"}
_SECTION = re.compile(r'"?(\[[\w ]+\]|</?\w+>)["\t,; ]*')  # such as [Header] or <Header>
_RESULTS = re.compile(r'(?i)"?(\[Results\]|<Code_Summary>)')  # the section that matters in qPCR's and in RCC files


def read_text(lines: Lines, options: Options) -> Dataset:
    for module in [*OWN_QUOTES, *TEXT_FORMATS]:
        lines.quoted = module not in OWN_QUOTES
        if module.matches(lines.peek(HEAD_LINES)):
            return module.read(lines, options)
    if options.may_be_list and (genes := no_table.gene_list(lines)):
        return genes
    no_table.refuse_unsupported(lines)
    lines = _section(lines)
    # An instrument's settings may outnumber its rows, so a long table finds its own header.
    if not options.samples_in and (data := long.read(lines, options)):
        return data
    start = top.find(lines)
    for module in TABLE_KINDS:
        if data := module.read(lines, start, options):
            return data
    return delimited.read(lines, start, options)


def _section(lines: Lines) -> Lines:
    """The table in a report of several sections: the results, or in Illumina's the first. Other text is left whole."""
    first = lines.peek(1)[0]
    if first.startswith("[Header]"):
        lines.take(1)
        any(_SECTION.fullmatch(text) for _, text in lines)  # up to the table's own heading
    elif first.startswith(("* ", "[", "<")) and any(map(_SECTION.fullmatch, lines.peek(long.SETTING_LINES))):
        passed = []
        for line in lines:
            if _RESULTS.match(line[1]):
                break
            passed.append(line)
        else:
            lines.put_back(passed)
            return lines
    else:
        return lines
    section = Lines(takewhile(lambda line: not _SECTION.fullmatch(line[1]), lines), lines.name, lines.separator)
    if not section.peek(1):
        raise lines.error("has no table after its header section. It may be cut off.")
    if stored := lines.stored:
        section.put_back(taken := list(section))
        section.stored = lambda: takewhile(lambda row: row[0] <= taken[-1][0], stored())
    return section


def binary_reader(source: Source) -> BinaryReader | None:
    return next((module.read for module in BINARY_FORMATS if source.start.startswith(module.SIGNATURE)), None)


def lines_of(source: Source, sheet: str | None) -> tuple[Lines, list[str]]:
    """The lines of a text file or a workbook, and notes."""
    if source.start.startswith((xlsx.SIGNATURE, xlsx.OLD_SIGNATURE)):
        return xlsx.lines_of(source, sheet)
    _refuse_unreadable(source)
    return source.lines(), []


def _refuse_unreadable(source: Source) -> None:
    """R's own files hold objects of any kind, so rtlda says how to export the table."""
    if reader := _R_READERS.get(os.path.splitext(source.name)[1].lower()):
        path = source.name.replace("\\", "/").replace('"', '\\"')
        raise RtldaError(
            f"{source.name} is in R's own format. Export the table in R: x <- {reader.format(path)}; "
            'write.csv(x, "data.csv") If x is not the matrix itself, write the part that is, such as x$x, exprs(x) or '
            "assay(x)."
        )
    for packer, signature in _PACKERS.items():
        if source.start.startswith(signature):
            raise RtldaError(f"{source.name} is compressed with {packer}. Unpack it, or pipe it in with {packer} -dc.")
