"""Read files of values, each in whatever format its content shows, name their samples, and join them."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate
from pathlib import PurePath

import numpy as np

from ..core import spelling
from ..core.errors import RtldaError
from ..core.names import FILE
from ..core.spelling import command, flag
from ..data import wells
from ..data.dataset import MAX_CELLS, Dataset, numbered
from . import table, tidy
from .formats import cls, detect, nanostring
from .formats.one_sample import UNNAMED
from .layout import measures, totals
from .lines import Lines
from .options import Options
from .sheets.genes import with_symbols_named
from .source import BUFFER, MAX_LINES, STANDARD_INPUT, PathLike, opened

# A file's number of values is estimated from its size and its longest early line.
MIN_CELL_BYTES = 2  # a digit and a separator
ESTIMATE_LINES = 20  # enough to be past titles
MIN_ESTIMATE_LENGTH = 1000  # a shorter line says too little about the others
ESTIMATE_MARGIN = 1.5  # so that a file within the limit is not refused on a rough estimate
# What programs add to a sample's name.
_ENDING = re.compile(
    r"(?i)([._-](gz|txt|[tc]sv|tab|out|xlsx?|sf|rcc|htseq|star|rsem|genes|isoforms|results)"
    r"|(^|[._-])(quant|abundance|counts?)|[._-]?ReadsPerGene)$"
)


def read_table(path: PathLike, options: Options, cls_order: str | None = None) -> Dataset:
    """One file, in any format, before sheets are joined and classes are chosen."""
    with opened(path, options.encoding) as source:
        if read_binary := detect.binary_reader(source):
            return _tidied(read_binary(source, options), options, source.name)
        lines, notes = detect.lines_of(source, options.sheet)
        head = lines.peek(detect.HEAD_LINES)
        if table.is_table(head):
            return wells.as_cycles(table.read(lines)) if options.ct else table.read(lines)
        if cls.matches(head):
            return _labels_alone(cls.read(lines, cls_order))
        if source.is_json:
            raise _not_a_table(source.name)
        _refuse_huge(path, lines)
        try:
            data = detect.read_text(lines, options)
        except RtldaError as error:  # the table may be on another sheet
            raise RtldaError(" ".join([str(error), *notes])) from None
        return _tidied(data, options, lines.name).noting(*notes)


def _tidied(data: Dataset, options: Options, where: str) -> Dataset:
    data = nanostring.without_controls(data)
    if options.samples_in != "rows":
        data = measures.of_dataset(data, options.measure, where)
    return tidy.tidy(totals.without_tallies(data, keep=options.gene_ids), where, options.ct)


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
    if path == "-" or (size := os.path.getsize(path)) <= MIN_CELL_BYTES * MAX_LINES:
        return
    line = max(lines.peek(ESTIMATE_LINES), key=len)
    if 2 * size > MAX_LINES * len(line):  # counting is a hundred times quicker than reading
        with open(path, "rb") as file:
            so_far = accumulate(piece.count(b"\n") for piece in iter(partial(file.read, BUFFER), b""))
            if any(total > MAX_LINES for total in so_far):
                raise RtldaError(f"{lines.name} is past rtlda's limit of {MAX_LINES:,} lines.")
    cells = size * max(map(line.count, "\t,;")) // len(line)
    if cells > ESTIMATE_MARGIN * MAX_CELLS and len(line) > MIN_ESTIMATE_LENGTH:
        raise lines.error(f"holds about {cells:,} values, past rtlda's limit of {MAX_CELLS:,}.")


def read_tables(
    files: Sequence[PathLike],
    options: Options,
    cls_order: str | None,
    lenient: bool,
    to_symbols: Callable[[Dataset], Dataset] | None = None,
) -> Dataset:
    """The samples of all the files, or of standard input if there are none.

    Files of different platforms each go through `to_symbols` first. Those of one must keep the same probes.
    """
    paths = [os.fspath(path) for path in files or ["-"]]
    tables = [read_table(paths[0], options, cls_order)]
    tables += [_sharing_ids(read_table(path, options, cls_order), tables[0]) for path in paths[1:]]
    for path, one in zip(files or [STANDARD_INPUT], tables):
        if not one.genes and not (lenient and len(tables) == 1):
            raise RtldaError(
                f"{os.fspath(path)} has no columns of numbers. A label file goes after {flag('--labels')}."
            )
    tables = _with_files(_named(tables, paths), paths)
    if to_symbols and not tidy.share_ids(tables):
        tables = list(map(to_symbols, tables))
    return with_symbols_named(tidy.join(tables, paths))


def _sharing_ids(data: Dataset, first: Dataset) -> Dataset:
    """Hold the ids once if they are the first file's. In a file of one sample, they far outweigh the values."""
    if data.genes == first.genes and data.gene_info == first.gene_info:
        return replace(data, genes=first.genes, gene_info=first.gene_info)
    return data


def _named(tables: list[Dataset], paths: Sequence[str]) -> list[Dataset]:
    """Name each lone sample that its file's content does not name, or that every file names alike."""
    alike = len(tables) > 1 and all(len(one.samples) == 1 and one.samples == tables[0].samples for one in tables)
    alike = alike and not any(one.samples_numbered or one.is_transformed for one in tables)
    places = [i for i, one in enumerate(tables) if alike or one.samples == [UNNAMED]]
    tables = list(tables)
    for i, name in zip(places, _sample_names([paths[i] for i in places])):
        if paths[i] == "-":
            tables[i] = replace(tables[i], samples=["1"], samples_numbered=True)
        else:
            tables[i] = replace(tables[i], samples=[name])
    return tables


def _stem(name: str) -> str:
    while ending := _ENDING.search(name):
        name = name[: ending.start()]
    return name


def _sample_names(paths: list[str]) -> list[str]:
    """The files' names without their endings, or else the nearest folders that tell the files apart."""
    parts = [PurePath(os.path.abspath(path)).parts for path in paths]
    choices = [[_stem(part[-1]) for part in parts]]
    choices += [list(folders) for folders in zip(*(part[-2:0:-1] for part in parts))]
    distinct = (names for names in choices if all(names) and len(set(names)) == len(names))
    return next(distinct, _short(paths))


def _short(paths: Sequence[str]) -> list[str]:
    """The files' names, with their folders if names repeat."""
    bare = [os.path.basename(path) for path in paths]
    return bare if len(set(bare)) == len(bare) else list(paths)


def _with_files(tables: list[Dataset], paths: Sequence[str]) -> list[Dataset]:
    """Annotate each sample of several files with its file, unless its table has such an annotation."""
    if len(tables) == 1:
        return tables
    return [
        replace(one, sample_info={FILE: [name] * len(one.samples)} | one.sample_info)
        for one, name in zip(tables, _short(paths))
    ]
