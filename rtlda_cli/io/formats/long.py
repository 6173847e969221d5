"""Long tables as text, with a row for each sample and gene. An instrument's settings may stand above and below."""

from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from ...data import wells
from ...data.arrays import Array
from ...data.dataset import Dataset, check_size
from .. import body, numbers
from ..layout import header, long, pivot
from ..lines import Line, Lines
from ..options import Options

SETTING_LINES = 100  # that may come before the header
MAX_LINE = 3000  # characters; a table with a longer line is wide
MIN_COLUMNS = 3
BLOCK = 100_000  # lines that are converted at a time


def read(lines: Lines, options: Options) -> Dataset | None:
    """None, with no line taken, if the table is not long."""
    head: list[Line] = []
    for line in islice(lines, SETTING_LINES + long.ROWS_SEEN):
        head.append(line)
        if len(line[1]) > MAX_LINE:
            break
    texts = [text for _, text in head]
    for i, text in enumerate(texts[: min(SETTING_LINES, len(texts) - 1)]):
        separator = lines.separator or max(" \t;,|", key=lambda mark: text.count(mark) if mark != " " else 0.5)
        if not (names := _header(texts, i, separator)):
            continue
        rows = [row for line in texts[i + 1 :] if header.filled(row := body.split(line, separator)) > 1]
        rows = [(row + [""] * len(names))[: len(names)] for row in rows if len(row) >= MIN_COLUMNS and row != names]
        if roles := long.roles(names, rows, options, lines.name):
            lines.put_back(head[i + 1 :])
            decimal = options.decimal_for(rows, [roles.value], separator)
            layout = body.Columns(lines.name, names, [], [roles.value], "\t", decimal)
            return _read_rows(lines, roles, layout, separator, options)
    lines.put_back(head)
    return None


def _header(texts: list[str], i: int, separator: str) -> list[str] | None:
    """The names of the columns, if line i has words alone and the next has a value."""
    row, below = (body.split(text, separator) for text in texts[i : i + 2])
    if header.filled(row) < MIN_COLUMNS or any(map(numbers.is_number, row)) or len(below) < MIN_COLUMNS:
        return None
    if separator == " " and len(below) - len(row) not in (0, 1):
        return None  # a sentence
    above = body.split(texts[i - 1], separator) if i else []
    if len(above) == len(row) == header.filled(above) > len(set(row)):  # as Fluidigm writes Sample above Name
        row = [f"{upper} {lower}" for upper, lower in zip(above, row)]
    if not any(numbers.is_number(cell) or numbers.is_missing(cell) for cell in below):
        return None
    return ["", *row] if len(below) == len(row) + 1 and below[-1] else row  # R leaves out the name of its row names


def _read_rows(lines: Lines, roles: long.Roles, layout: body.Columns, separator: str, options: Options) -> Dataset:
    levels: dict[int, dict[str, int]] = {j: {} for j in [roles.sample, roles.gene, *roles.others]}
    codes: dict[int, list[Array]] = {j: [] for j in levels}
    values = []
    while block := lines.take(BLOCK):
        table = _as_table(block, roles, layout, separator)
        for j, known in levels.items():
            column = table[str(j)].combine_chunks().dictionary_encode()
            places = [known.setdefault(cell.strip(), len(known)) for cell in column.dictionary.to_pylist()]
            codes[j].append(np.array(places, dtype=np.int32)[np.from_dlpack(column.indices).astype(int)])
        values.append(_numbers(block, table[str(roles.value)].to_pylist(), layout))
        check_size(len(levels[roles.sample]), len(levels[roles.gene]), lines.name)
    text = {j: pivot.Coded(np.concatenate(codes[j]), list(known)) for j, known in levels.items()}
    joined = np.concatenate(values)
    are_cycles = options.ct or (layout.says_cycles and wells.are_measured(joined))
    return pivot.to_dataset(roles, text, joined, are_cycles, lines.name)


def _as_table(block: list[Line], roles: long.Roles, layout: body.Columns, separator: str) -> Any:
    """An Arrow table of text, with a row for each line. Its columns are named by their positions."""
    import pyarrow as pa
    from pyarrow import csv

    names = list(map(str, range(len(layout.names))))

    def parse(texts: list[str], options: Any) -> Any:
        return csv.read_csv(
            pa.py_buffer("\n".join([*texts, ""]).encode()),
            csv.ReadOptions(column_names=names, use_threads=False),
            options,
            csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )

    with suppress(pa.ArrowInvalid):  # rows of other widths take the slow route
        table = parse([text for _, text in block], csv.ParseOptions(delimiter=separator))
        if len(table) == len(block):
            return table
    needed = max(roles.sample, roles.gene, roles.value) + 1
    rows = [[cell.replace("\t", " ") for cell in body.split(text, separator)] for _, text in block]
    for i, (row, (number, text)) in enumerate(zip(rows, block)):
        # Settings are parted from the table by an empty line, and a row that was cut off is not.
        is_cut = 0 < i == len(rows) - 1 and len(row) < needed and any(rows[i - 1]) and block[i - 1][0] == number - 1
        if is_cut or any(row[len(names) :]):
            replace(layout, separator=separator).cells(number, text)  # says what is wrong, unless it is a comment
        rows[i] = (row * (len(row) >= needed) + [""] * len(names))[: len(names)]
    return parse(["\t".join(row) for row in rows], csv.ParseOptions(delimiter="\t", quote_char=False))


def _numbers(block: list[Line], cells: list[str], layout: body.Columns) -> Array:
    """A value for each line. Words for a missing one, and a header that is repeated, are put aside first."""
    if layout.decimal and (values := numbers.bulk(cells, "\t", layout.decimal, len(cells))) is not None:
        return values
    words = {cell for cell in set(cells) if cell[:1].isalpha()}
    words = {word for word in words if numbers.is_missing(word) or word == layout.names[layout.numeric[0]]}
    layout.says_cycles = layout.says_cycles or any(map(numbers.says_cycles, words))
    return body.convert([(line[0], "" if cell in words else cell) for line, cell in zip(block, cells)], layout)
