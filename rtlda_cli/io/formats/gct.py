"""GCT 1.2 and 1.3: a version, a line of counts, a header, any rows of sample fields, and a row for each gene."""

import re
from dataclasses import replace

from ...core import names
from ...data.arrays import Array
from ...data.dataset import Dataset, check_size
from .. import body
from ..annotations import Field, annotations
from ..lines import Line, Lines
from ..numbers import is_missing, is_number
from ..options import Options

MAX_SAMPLE_FIELDS = 10_000  # so that a damaged count does not pull the whole file into memory as text
_NULL = "-666"  # the Broad's null in annotations, though not among the values
MAX_DIGITS = 30  # a longer count is past every limit, and int() refuses very long ones
DECIMAL_LINES = 5  # rows that show the decimal mark


def matches(head: list[str]) -> bool:
    return bool(re.fullmatch(r'"?#1\.\d"?[\s,;]*', head[0]))


def read(lines: Lines, options: Options) -> Dataset:
    top = lines.take(3)
    genes, samples, gene_fields, sample_fields = _counts(top, lines)
    check_size(samples, genes, lines.name)
    number, line = top[2]
    separator = max("\t,;", key=line.count)
    header = body.split(line, separator)
    while header and not header[-1]:
        header.pop()
    first = 1 + gene_fields  # the first column of values
    if not samples or len(header) - first != samples:
        raise lines.error(
            f"declares {samples:,} samples, but its header has {len(header) - first:,}. Correct line 2.", number
        )
    fields = _take_sample_fields(lines, separator, first, len(header), sample_fields)
    columns = body.Columns(lines.name, header, list(range(first)), list(range(first, len(header))), separator)
    (ids, *texts), values = read_rows(lines, options, columns, genes)
    data = Dataset(values.T, header[first:], ids, annotations(fields), annotations(list(zip(header[1:], texts))))
    if len(fields) != sample_fields:
        return data.noting(f"{lines.name} declares {sample_fields} sample fields but has {len(fields)}.")
    return data


def _counts(top: list[Line], lines: Lines) -> list[int]:
    """The declared numbers of genes, samples, gene fields and sample fields, from the first three lines."""
    version = top[0][1].strip('"')[1:4]
    if version not in ("1.2", "1.3"):
        raise lines.error(f"is GCT {version}; rtlda reads 1.2 and 1.3.")
    cells = re.findall(r"[^\s,;]+", top[1][1]) if len(top) == 3 else []
    if len(cells) not in (2, 4) or not all(re.fullmatch(f"[0-9]{{1,{MAX_DIGITS}}}", cell) for cell in cells):
        raise lines.error("a GCT file needs its counts of genes and samples on line 2, and then a header.")
    counts = [int(cell) for cell in cells]
    if len(counts) == 2:
        counts += [1, 0]  # version 1.2 has a description for each gene, and no sample fields
    return counts


def _take_sample_fields(lines: Lines, separator: str, first: int, width: int, declared: int) -> list[Field]:
    """The rows that annotate samples. The declared count is only trusted until a row looks like a gene."""
    taken = lines.take(min(declared, MAX_SAMPLE_FIELDS))
    fields = []
    for _, line in taken:
        cells = (body.split(line, separator) + [""] * width)[:width]
        has_gene_fields = any(names.cell(cell) not in ("", _NULL) for cell in cells[1:first])
        if has_gene_fields and all(is_number(cell) or is_missing(cell) for cell in cells[first:]):
            break
        fields.append((cells[0], ["" if cell == _NULL else cell for cell in cells[first:]]))
    lines.put_back(taken[len(fields) :])
    return fields


def read_rows(lines: Lines, options: Options, columns: body.Columns, genes: int) -> tuple[list[list[str]], Array]:
    """Each text column, and the values as genes x samples, of a GCT or RES file that declares so many `genes`."""
    rows = [body.split(line, columns.separator) for line in lines.peek(DECIMAL_LINES)]
    decimal = options.decimal_for(rows, columns.numeric, columns.separator)
    texts, values = body.read(lines, replace(columns, decimal=decimal))
    if len(values) != genes:
        cause = "It may be cut off. If you removed genes" if len(values) < genes else "If you added genes"
        raise lines.error(f"declares {genes:,} genes but has {len(values):,}. {cause}, correct the count at its top.")
    return texts, values
