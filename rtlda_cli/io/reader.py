"""Read any supported file, known by its content, and attach labels and gene annotations."""

import codecs
import os
from collections.abc import Sequence

import numpy as np

from .. import names, spelling
from ..data.dataset import MAX_CELLS, Dataset, numbered
from ..errors import RtldaError
from ..settings import check_choice
from ..spelling import command, flag
from . import table, tidy
from .formats import cls, delimited, detect
from .options import Options
from .sheets import attach, join
from .sheets.classes import edit_classes
from .sheets.labels import choose
from .sheets.matching import key
from .sheets.sheet import Sheet, read_sheet
from .source import STANDARD_INPUT, Lines, PathLike, opened

# A file's number of values is estimated from its size and its longest early line.
MIN_CELL_BYTES = 2  # a digit and a separator
ESTIMATE_LINES = 20  # enough to be past titles
MIN_ESTIMATE_LENGTH = 1000  # a shorter line says too little about the others
ESTIMATE_MARGIN = 1.5  # so that a file within the limit is not refused on a rough estimate


def read_table(path: PathLike, options: Options, cls_order: str | None = None) -> Dataset:
    """One file, in any format, before sheets are joined and classes are chosen."""
    with opened(path, options.encoding) as source:
        if read_binary := detect.binary_reader(source):
            return tidy.tidy(read_binary(source, options), source.name)
        lines, separator, notes = detect.lines_of(source, options.sheet)
        head = lines.peek(detect.HEAD_LINES)
        if table.is_table(head):
            return table.read(lines)
        if cls.matches(head):
            return _labels_alone(cls.read(lines, cls_order))
        if source.is_json:
            raise _not_a_table(source.name)
        _refuse_huge(path, lines)
        read_text = detect.text_reader(head)
        try:
            data = read_text(lines, options) if read_text else delimited.read(lines, options, separator)
        except RtldaError as error:  # the table may be on another sheet
            raise RtldaError(" ".join([str(error), *notes])) from None
        return tidy.tidy(data, lines.name).noting(*notes)


def _labels_alone(labels: list[str]) -> Dataset:
    return Dataset(np.empty((len(labels), 0)), numbered(len(labels)), [], {"class": labels}, samples_numbered=True)


def _not_a_table(name: str) -> RtldaError:
    if spelling.on_command_line:
        advice = f"A model goes first in: {command('predict')} MODEL FILE"
    else:
        advice = f"Open a model with {command('load_model')}."
    return RtldaError(f"{name} is JSON, not a table. {advice}")


def _refuse_huge(path: PathLike, lines: Lines) -> None:
    """Refuse a file that is plainly past the limit without first reading up to it."""
    if path == "-" or (size := os.path.getsize(path)) <= MIN_CELL_BYTES * MAX_CELLS:
        return
    line = max(lines.peek(ESTIMATE_LINES), key=len)
    cells = size * max(map(line.count, "\t,;")) // len(line)
    if cells > ESTIMATE_MARGIN * MAX_CELLS and len(line) > MIN_ESTIMATE_LENGTH:
        raise lines.error(f"holds about {cells:,} values, past rtlda's limit of {MAX_CELLS:,}.")


def read_folds(path: PathLike, samples: list[str], encoding: str | None) -> list[dict[str, str]]:
    """For each repeat, the fold of each sample."""
    sheet = join.read_joinable(path, encoding)
    if (fields := join.join_samples(sheet, samples)) is None:
        raise join.mismatch(sheet, samples, "sample")
    repeats = [cells for name, cells in fields if not names.has_role(name, "class", "outcome", "subject")]
    if not repeats:
        raise RtldaError(f"{os.fspath(path)} has no column of fold numbers.")
    return [dict(zip(samples, map(key, cells))) for cells in repeats]


def _as_list(value: PathLike | Sequence[PathLike] | None) -> list:
    if value is None:
        return []
    return [value] if isinstance(value, str | os.PathLike) else list(value)


def _check_encoding(encoding: str | None) -> None:
    try:
        "".encode(codecs.lookup(encoding or "utf-8").name)  # also refuses codecs that are not for text, such as hex
    except LookupError:
        raise RtldaError(f"{flag('--encoding', encoding)}: no such encoding. Try cp1252 or mac-roman.") from None


def _read_label_files(
    paths: list[PathLike], encoding: str | None, cls_order: str | None
) -> tuple[list[Sheet], list[str]]:
    """The sheets, and the labels of all CLS files end to end."""
    sheets, cls_labels = [], []
    for path in paths:
        found = read_sheet(path, encoding, cls_order)
        if isinstance(found, Sheet):
            sheets.append(found)
        else:
            cls_labels += found
    return sheets, cls_labels


def _read_tables(files: Sequence[PathLike], options: Options, cls_order: str | None, lenient: bool) -> Dataset:
    """The samples of all the files, or of standard input if there are none."""
    tables = [read_table(path, options, cls_order) for path in files or ["-"]]
    for path, one in zip(files or [STANDARD_INPUT], tables):
        if not one.genes and not (lenient and len(tables) == 1):
            raise RtldaError(
                f"{os.fspath(path)} has no columns of numbers. A label file goes after {flag('--labels')}."
            )
    return tidy.join(tables, [os.fspath(path) for path in files])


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
    _check_encoding(encoding)
    # Labels first: they are evidence on which way round the tables are.
    sheets, cls_labels = _read_label_files(_as_list(labels), encoding, cls_order)
    named = [name for name in (label_column, *_as_list(annotations)) if name]
    options = Options(
        samples_in=samples_in,
        sheet=sheet,
        encoding=encoding,
        decimal=decimal,
        annotations=named,
        sample_ids={key(cell) for one in sheets for row in one.rows for cell in row if cell},
        label_count=len(cls_labels),
        gene_ids=set(expect_genes),
    )
    data = _read_tables(files, options, cls_order, lenient)
    if genes:
        data = attach.gene_sheet(data, genes, encoding)
    data, added = attach.sample_sheets(data, sheets)
    if cls_labels:
        data, added = attach.cls_labels(data, cls_labels), ["class"]
    data = choose(data.lift(*named), added, _as_list(annotations), label_column, label_pattern, lenient)
    return edit_classes(data, _as_list(merge), _as_list(classes), _as_list(drop_classes), drop_unlabelled)
