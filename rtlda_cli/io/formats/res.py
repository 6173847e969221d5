"""RES files: a description and an id for each gene, and then a value and a call for each sample."""

import re

from ...data.dataset import Dataset, check_size
from .. import body
from ..lines import Lines
from ..options import Options
from .gct import MAX_DIGITS, read_rows


def matches(head: list[str]) -> bool:
    # The line of sample descriptions is often blank, and blank lines are skipped.
    counted = any(re.fullmatch(r"\d+\s*", line) for line in head[1:3])
    return counted and head[0].lower().split("\t")[1:2] == ["accession"]


def read(lines: Lines, options: Options) -> Dataset:
    header = body.split(lines.take(1)[0][1], "\t")
    samples = [name for name in header[2::2] if name]
    # Before the count come the descriptions of the samples: scan names and scale factors.
    genes = next(int(line.strip()[:MAX_DIGITS]) for _, line in lines if line.strip().isdecimal())
    check_size(len(samples), genes, lines.name)
    if not samples:
        raise lines.error("names no samples on its first line.")
    width = 2 + 2 * len(samples)
    header = [*header, ""][:width]  # the last column of calls may have no heading
    columns = body.Columns(lines.name, header, [0, 1], list(range(2, len(header), 2)))
    (descriptions, ids), values = read_rows(lines, options, columns, genes)
    return Dataset(values.T, samples, ids, gene_info={"description": descriptions})
