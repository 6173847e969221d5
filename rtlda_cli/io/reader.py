"""Read any supported file, known by its content, and attach labels and gene annotations."""

import codecs
import os
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from .. import names
from ..data.dataset import MAX_CELLS, Dataset
from ..errors import RtldaError, count
from ..settings import check_choice
from . import arff, cls, delimited, frames, gct, geo, grid, table, tidy, xlsx
from . import labels as labelling
from .options import Options
from .sheet import Sheet, key
from .source import Lines, PathLike, Source, opened

ZIP, OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
BINARY_FORMATS = {b"PAR1": frames.read_parquet, b"\x89HDF": frames.read_h5ad}
TEXT_FORMATS: list[tuple[Callable[[list[str]], bool], Callable[[Lines, Options], Dataset]]] = [
    (gct.is_gct, gct.read_gct),
    (gct.is_res, gct.read_res),
    (geo.is_series, geo.read_series),
    (geo.is_soft, geo.read_soft),
    (arff.is_arff, arff.read),
]


def _lines(source: Source, sheet: str | None) -> tuple[Lines, str | None, list[str]]:
    """The lines of a text file or a workbook, their separator if it is known, and notes."""
    if source.start.startswith(OLD_EXCEL):
        raise RtldaError(f"{source.name} is an old .xls or a password-protected workbook. Save it as .xlsx or CSV.")
    if source.start.startswith(ZIP):
        lines, notes = xlsx.lines_of(source, sheet)
        return lines, "\t", notes
    return source.lines(), None, []


def read_table(path: PathLike, options: Options, cls_order: str | None = None) -> Dataset:
    with opened(path, options.encoding) as source:
        if reader := BINARY_FORMATS.get(source.start[:4]):
            return tidy.tidy(reader(source, options), source.name)
        lines, separator, notes = _lines(source, options.sheet)
        head = lines.peek(5)
        if table.is_table(head):
            return table.read(lines)
        if cls.is_cls(head):
            found = cls.read(lines, cls_order)
            return Dataset(np.empty((len(found), 0)), grid.numbered(len(found)), [], {"class": found})
        if source.is_json:
            raise RtldaError(f"{source.name} is JSON, not a table. A model goes first in: rtlda predict MODEL FILE")
        _refuse_huge(path, lines)
        text_reader = next((read for is_format, read in TEXT_FORMATS if is_format(head)), None)
        try:
            data = text_reader(lines, options) if text_reader else delimited.read(lines, options, separator)
        except RtldaError as error:  # the table may be on another sheet
            raise RtldaError(" ".join([str(error), *notes])) from None
        return tidy.tidy(data, lines.name).noting(*notes)


def _refuse_huge(path: PathLike, lines: Lines) -> None:
    """Refuse a file that is plainly past the limit without first reading up to it."""
    if path != "-" and (size := os.path.getsize(path)) > 2 * MAX_CELLS:
        line = max(lines.peek(20), key=len)
        cells = size * max(map(line.count, "\t,;")) // len(line)
        if cells > 1.5 * MAX_CELLS and len(line) > 1000:
            raise lines.error(f"holds about {cells:,} values, past rtlda's limit of {MAX_CELLS:,}.")


def read_sheet(path: PathLike, encoding: str | None = None, cls_order: str | None = None) -> Sheet | list[str]:
    """A table of text, or the labels of a CLS file."""
    with opened(path, encoding) as source:
        lines, separator, _ = _lines(source, None)
        head = lines.peek(200)
        if cls.is_cls(head):
            return cls.read(lines, cls_order)
        if geo.is_series(head):
            accessions, fields, _ = geo.series_header(lines)
            columns = [["sample", *accessions], *([name, *cells] for name, cells in fields)]
            return Sheet(lines.name, [list(row) for row in zip(*columns)])
        separator = separator or delimited.separator_of(head)
        # With spaces in some lines only, this is one column of labels such as "not treated".
        spaced = len({len(line.split()) for line in head[1:]}) > 1 and '"' not in head[-1]
        return Sheet.parse(lines, "\t" if separator == " " and spaced else separator)


def join_sheet(path: PathLike, ids: list[str], noun: str, encoding: str | None) -> list[tuple[str, list[str]]]:
    sheet = read_sheet(path, encoding)
    if isinstance(sheet, list):
        raise RtldaError(f"{os.fspath(path)} is a CLS file, which goes after --labels.")
    if (columns := sheet.join(ids, noun)) is None:
        raise sheet.mismatch(ids, noun)
    return columns


def read_folds(path: PathLike, samples: list[str], encoding: str | None) -> list[dict[str, str]]:
    """For each repeat, the fold of each sample."""
    columns = join_sheet(path, samples, "sample", encoding)
    repeats = [(name, cells) for name, cells in columns if not names.has_role(name, "class", "outcome", "subject")]
    if not repeats:
        raise RtldaError(f"{os.fspath(path)} has no column of fold numbers.")
    return [dict(zip(samples, map(key, cells))) for _, cells in repeats]


def _add_genes(data: Dataset, path: PathLike, encoding: str | None) -> Dataset:
    info = tidy.gene_annotations(grid.annotations(join_sheet(path, data.genes, "gene", encoding)))
    known: dict[str, list[str]] = {name: info[name] for name in ("symbol", "description") if name in info}
    known = known or dict(zip(("symbol", "description")[len(info) == 1 :], info.values()))
    described = sum(map(any, zip(*known.values())))
    note = f"{os.fspath(path)} describes {described:,} of {count(len(data.genes), 'gene')}."
    return replace(data, gene_info={**data.gene_info, **known}).noting(note)


def _as_list(value: PathLike | Sequence[PathLike] | None) -> list:
    return [] if value is None else [value] if isinstance(value, str | os.PathLike) else list(value)


def read(
    *files: PathLike,
    labels: PathLike | Sequence[PathLike] | None = None,
    label_column: str | None = None,
    label_pattern: str | None = None,
    cls_order: str | None = None,
    classes: Sequence[str] = (),
    drop_classes: Sequence[str] = (),
    merge: Sequence[str] = (),
    drop_unlabelled: bool = False,
    samples_in: str | None = None,
    sheet: str | None = None,
    genes: PathLike | None = None,
    annotations: Sequence[str] = (),
    decimal: str | None = None,
    encoding: str | None = None,
    expect_genes: Sequence[str] = (),
    lenient: bool = False,
) -> Dataset:
    """Read and join files ("-" is standard input). The settings are those of the flags with these names.

    `expect_genes` helps to tell which way round a table is. `lenient` accepts a file of labels alone, and a
    sheet with several possible label columns.
    """
    check_choice("--samples-in", samples_in, (None, "rows", "columns"))
    check_choice("--decimal", decimal, (None, "point", "comma"))
    check_choice("--cls-order", cls_order, (None, "index", "appearance"))
    try:
        "".encode(codecs.lookup(encoding or "utf-8").name)
    except LookupError:
        raise RtldaError(f"--encoding {encoding}: no such encoding. Try cp1252 or mac-roman.") from None
    found = [read_sheet(path, encoding, cls_order) for path in _as_list(labels)]
    sheets = [one for one in found if isinstance(one, Sheet)]
    listed = [label for one in found if isinstance(one, list) for label in one]
    named = [name for name in (label_column, *_as_list(annotations)) if name]
    ids = {key(cell) for one in sheets for row in one.rows for cell in row if cell}
    options = Options(samples_in, sheet, encoding, decimal, named, ids, len(listed), set(expect_genes))

    tables = [read_table(path, options, cls_order) for path in files or ["-"]]
    for path, one in zip(files or ["standard input"], tables):
        if not one.genes and not (lenient and len(tables) == 1):
            raise RtldaError(f"{os.fspath(path)} has no columns of numbers. A label file goes after --labels.")
    data = tidy.join(tables, [os.fspath(path) for path in files])
    if genes:
        data = _add_genes(data, genes, encoding)
    data, added = labelling.attach_sheets(data, sheets)
    if listed:
        data, added = labelling.attach_list(data, listed), ["class"]
    data = data.lift(*named)

    data = labelling.choose(data, added, _as_list(annotations), label_column, label_pattern, lenient)
    return labelling.edit_classes(data, _as_list(merge), _as_list(classes), _as_list(drop_classes), drop_unlabelled)
