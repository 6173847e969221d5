"""GenePattern's matrices: GCT 1.2 and 1.3, and RES."""

import re

import numpy as np

from .. import names
from ..data.arrays import Array
from ..data.dataset import Dataset, check_size
from . import body
from .grid import annotations
from .numbers import is_missing, is_number
from .options import Options
from .source import Line, Lines


def is_gct(head: list[str]) -> bool:
    return bool(re.fullmatch(r'"?#1\.\d"?[\s,;]*', head[0]))


def is_res(head: list[str]) -> bool:
    # The line of sample descriptions is often blank, and blank lines are skipped.
    counted = any(re.fullmatch(r"\d+\s*", line) for line in head[1:3])
    return counted and head[0].lower().split("\t")[1:2] == ["accession"]


def _read_rows(
    lines: Lines,
    options: Options,
    header: list[str],
    text: list[int],
    numeric: list[int],
    separator: str = "\t",
) -> tuple[list[list[str]], Array]:
    cells = [cell for line in lines.peek(5) for cell in body.split(line, separator)[numeric[0] :][:500]]
    decimal = options.decimal_for(cells, separator)
    return body.read(lines, body.Columns(lines.name, header, text, numeric, separator, decimal))


def _check_count(lines: Lines, declared: int, found: int) -> None:
    if declared != found:
        cause = "It may be cut off. If you removed genes" if found < declared else "If you added genes"
        raise lines.error(f"declares {declared:,} genes but has {found:,}. {cause}, correct the count at its top.")


def read_gct(lines: Lines, options: Options) -> Dataset:
    top = lines.take(3)
    version = top[0][1].strip('"')[1:4]
    counts = re.findall(r"[^\s,;]+", top[1][1]) if len(top) == 3 else []
    if version not in ("1.2", "1.3"):
        raise lines.error(f"is GCT {version}; rtlda reads 1.2 and 1.3.")
    if len(counts) not in (2, 4) or not all(re.fullmatch("[0-9]{1,30}", count) for count in counts):
        raise lines.error("a GCT file needs its counts of genes and samples on line 2, and then a header.")
    genes, samples, row_fields, column_fields = map(int, [*counts, "1", "0"][:4])
    check_size(samples, genes, lines.name)
    separator = max("\t,;", key=top[2][1].count)
    header = body.split(top[2][1], separator)
    while header and not header[-1]:
        header.pop()
    if not samples or len(header) != 1 + row_fields + samples:
        found = len(header) - 1 - row_fields
        raise lines.error(f"declares {samples:,} samples, but its header has {found:,}. Correct line 2.", top[2][0])
    first = 1 + row_fields
    fields, notes = _column_fields(lines, separator, first, len(header), min(column_fields, 10_000)), []
    if len(fields) != column_fields:
        notes = [f"{lines.name} declares {column_fields} sample fields but has {len(fields)}."]
    (ids, *texts), values = _read_rows(
        lines, options, header, list(range(first)), list(range(first, len(header))), separator
    )
    _check_count(lines, genes, len(ids))
    gene_info = annotations(list(zip(header[1:], texts)))
    return Dataset(values.T, header[first:], ids, annotations(fields), gene_info, notes=notes)


def _column_fields(lines: Lines, separator: str, first: int, width: int, declared: int) -> list[tuple[str, list[str]]]:
    """The rows that annotate samples. The declared count is only trusted until a row looks like a gene."""
    taken: list[Line] = lines.take(declared)
    fields = []
    for _, line in taken:
        cells = (body.split(line, separator) + [""] * width)[:width]
        corner = any(names.cell(cell) not in ("", "-666") for cell in cells[1:first])
        if corner and all(is_number(cell) or is_missing(cell) for cell in cells[first:]):
            break
        # -666 is the Broad's null in annotations, though not among the values.
        fields.append((cells[0], ["" if cell == "-666" else cell for cell in cells[first:]]))
    lines.put_back(taken[len(fields) :])
    return fields


def read_res(lines: Lines, options: Options) -> Dataset:
    header = body.split(lines.take(1)[0][1], "\t")
    samples = [name for name in header[2::2] if name]
    while not (line := lines.take(1)[0][1].strip()).isdecimal():
        pass  # the descriptions of the samples: scan names and scale factors
    check_size(len(samples), int(line[:30]), lines.name)
    if not samples:
        raise lines.error("names no samples on its first line.")
    columns = (header + [""])[: 2 + 2 * len(samples)]
    (descriptions, ids), values = _read_rows(lines, options, columns, [0, 1], np.arange(2, len(columns), 2).tolist())
    _check_count(lines, int(line[:30]), len(ids))
    return Dataset(values.T, samples, ids, gene_info={"description": descriptions})
