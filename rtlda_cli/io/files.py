"""Read files of values, each in whatever format its content shows, and join them."""

import os
from collections.abc import Sequence

import numpy as np

from .. import spelling
from ..data.dataset import MAX_CELLS, Dataset, numbered
from ..errors import RtldaError
from ..spelling import command, flag
from . import table, tidy
from .formats import cls, delimited, detect
from .options import Options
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


def read_tables(files: Sequence[PathLike], options: Options, cls_order: str | None, lenient: bool) -> Dataset:
    """The samples of all the files, or of standard input if there are none."""
    tables = [read_table(path, options, cls_order) for path in files or ["-"]]
    for path, one in zip(files or [STANDARD_INPUT], tables):
        if not one.genes and not (lenient and len(tables) == 1):
            raise RtldaError(
                f"{os.fspath(path)} has no columns of numbers. A label file goes after {flag('--labels')}."
            )
    return tidy.join(tables, [os.fspath(path) for path in files])
