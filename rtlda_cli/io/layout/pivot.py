"""Make a `Dataset` of a long table's columns: samples by genes, with what the other columns say of each."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ...core import names
from ...core.errors import RtldaError, count, listing
from ...data import wells
from ...data.arrays import Array
from ...data.dataset import Dataset, check_size
from ..annotations import Field, annotations
from ..numbers import Decimal, number, says_cycles
from ..objects import as_matrix, as_texts
from ..options import Options
from . import long, measures

_TASK = re.compile(r"task|content|((sample|well) )?type")
_TELLS_APART = re.compile(r"tissue|treatment|condition|group|diagnosis")  # the samples of one patient
_QUALITY = re.compile(r".*\b(qc|flags?|warning|amp|omit|task|content)\b.*")  # would pass for the class
_OMITTED = {"omit": "true", "omitted": "true", "outlier": "true", "include": "false"}  # a heading, and its cell


class Coded(NamedTuple):
    """A column of text, as each row's position in `levels`."""

    codes: Array
    levels: list[str]

    def where(self, test: Callable[[str], object]) -> Array:
        return np.array([bool(test(level)) for level in self.levels])[self.codes]

    def at(self, rows: Array) -> list[str]:
        return [self.levels[code] for code in self.codes[rows].tolist()]


def to_dataset(roles: long.Roles, text: dict[int, Coded], values: Array, are_cycles: bool, where: str) -> Dataset:
    """`text` has the columns other than the values, by position. `values` has one for each row."""
    are_cycles = are_cycles or measures.is_cycles(roles.choice.measure)
    kept, controls, notes = _rows_of_patients(roles, text, values, are_cycles)
    if not kept.any():
        raise RtldaError(f"{where}: no row has both a gene and a sample, other than controls and standards.")
    if not kept.all():
        text, values = {j: Coded(codes[kept], levels) for j, (codes, levels) in text.items()}, values[kept]
    columns, gene_rows = _numbered(text[roles.gene].codes)
    rows, sample_rows, ids = _samples(roles, text, columns)
    check_size(len(sample_rows), len(gene_rows), where)

    sample_fields: list[Field] = []
    gene_fields: list[Field] = []
    for j in [roles.sample] * (len(ids) > 1) + roles.others:
        name, codes = roles.header[j], text[j].codes
        is_flag = _QUALITY.fullmatch(names.plain(name)) or (roles.has_wells and {"Y", "N"} <= set(text[j].levels))
        if (is_flag or np.ptp(codes) == 0) and not names.has_role(name, *names.ANNOTATIONS):
            continue  # it describes the run
        if np.array_equal(codes, codes[sample_rows][rows]):
            sample_fields.append((name, text[j].at(sample_rows)))
        elif np.array_equal(codes, codes[gene_rows][columns]):
            gene_fields.append((name, text[j].at(gene_rows)))
    samples = [" ".join(parts) for parts in zip(*(text[j].at(sample_rows) for j in ids))]
    genes = text[roles.gene].at(gene_rows)
    empty = np.broadcast_to(np.nan, (len(samples), len(genes)))
    data = Dataset(empty, samples, genes, annotations(sample_fields), annotations(gene_fields))
    used = f"samples from {' and '.join(roles.header[j] for j in ids)}, and genes from {roles.header[roles.gene]}"
    data = roles.choice.recorded(data.noting(f"Read a long table, with {used}.", *notes))
    data = (wells.combined if are_cycles else _averaged)(data, values, rows * len(genes) + columns)
    of_one_gene = rows[columns == 0]
    if (np.diff(of_one_gene[_numbered(of_one_gene)[1]]) < 0).any():  # the file gives its samples no order
        data = data.take_samples(names.by_id(data.samples))
    return wells.without_controls(data, [name for name in controls if name not in samples])


def _rows_of_patients(
    roles: long.Roles, text: dict[int, Coded], values: Array, are_cycles: bool
) -> tuple[Array, list[str], list[str]]:
    """Which rows to keep, the names of the controls among the others, and notes."""
    sample = text[roles.sample]
    sizes = np.bincount(sample.codes)[sample.codes]
    is_setting = np.isnan(values) & (sizes == 1) & (sizes.max() > 1)  # such as "Analysis Type,Singleplex"
    is_well = text[roles.gene].where(bool) & ~is_setting
    is_control = sample.where(lambda name: not names.cell(name) or (are_cycles and wells.is_control(name)))
    is_omitted = np.zeros(len(values), dtype=bool)
    for j in roles.others if are_cycles or roles.has_wells else []:
        heading = names.plain(roles.header[j])
        if _TASK.fullmatch(heading):
            is_control |= text[j].where(wells.is_control)
        elif word := _OMITTED.get(heading):
            is_omitted |= text[j].where({word, word.title(), word.upper()}.__contains__)
    dropped = {
        "with a value but no gene": ~is_well & ~np.isnan(values),
        "with no sample, as for controls and standards": is_well & ~sample.where(names.cell),
        "that the file marks as omitted": is_well & is_omitted,
    }
    notes = [f"Left out {count(int(rows.sum()), 'row')} {why}." for why, rows in dropped.items() if rows.any()]
    controls = list(dict.fromkeys(filter(names.cell, sample.at(is_well & is_control))))
    return is_well & ~is_control & ~is_omitted, controls, notes


def _numbered(codes: Array) -> tuple[Array, Array]:
    """As `arrays.number`, but quick for millions of small codes. Also gives the first row of each."""
    first = np.full(codes.max() + 1, len(codes))
    np.minimum.at(first, codes, np.arange(len(codes)))
    return first.argsort().argsort()[codes], np.sort(first[first < len(codes)])


def _samples(roles: long.Roles, text: dict[int, Coded], genes: Array) -> tuple[Array, Array, list[int]]:
    """Each row's sample, each sample's first row, and the columns that name them.

    A patient's rows for two visits or two tissues are two samples, and must not be averaged.
    """
    (rows, first), ids = _numbered(text[roles.sample].codes), [roles.sample]
    for j in roles.others:
        name, (codes, levels) = roles.header[j], text[j]
        may_split = names.has_role(name, "class", "time", "subject") or _TELLS_APART.fullmatch(names.plain(name))
        if may_split and not np.array_equal(codes, codes[first][rows]):
            parts, cells = np.unique(rows * len(levels) + codes, return_inverse=True)[1], rows * len(genes) + genes
            if len(np.unique(parts * len(genes) + genes)) > len(np.unique(cells)):  # or else it sorts the genes
                (rows, first), ids = _numbered(parts), [*ids, j]
    return rows, first, ids


def _averaged(table: Dataset, values: Array, cells: Array) -> Dataset:
    """As `wells.combined`, for other values than cycles."""
    seen = ~np.isnan(values)
    counts = np.bincount(cells[seen], minlength=table.values.size).reshape(table.values.shape)
    sums = np.bincount(cells[seen], values[seen], counts.size).reshape(counts.shape)
    table = replace(table, values=sums / np.where(counts, counts, np.nan))
    repeated = [table.samples[i] for i in np.flatnonzero((counts > 1).any(axis=1))]
    return table.noting(f"Averaged the rows that repeat a gene in {listing(repeated)}.") if repeated else table


def of_frame(frame: Any, options: Options, where: str) -> Dataset | None:
    """None if a DataFrame is not long."""
    if frame.shape[1] > long.MAX_COLUMNS:
        return None
    if all(frame.index.names) and set(frame.index.names).isdisjoint(frame.columns):
        frame = frame.reset_index()
    if all(dtype.kind == "f" for dtype in frame.dtypes):  # nothing could name the genes
        return None
    top = [as_texts(column) for _, column in frame.head(long.ROWS_SEEN).items()]
    if not (roles := long.roles(as_texts(frame.columns), list(map(list, zip(*top))), options, where)):
        return None
    text = {j: _coded(frame.iloc[:, j]) for j in [roles.sample, roles.gene, *roles.others]}
    column, are_cycles = frame.iloc[:, roles.value], options.ct
    if column.dtype.kind in "fiu":
        values = as_matrix(column.to_frame().to_numpy(dtype=float, na_value=np.nan), where)[:, 0]
    else:  # one Undetermined makes the whole column text
        codes, levels = _coded(column)
        try:
            values = np.array([number(level, Decimal()) for level in levels])[codes]
        except ValueError:
            raise RtldaError(f"{where}, column {roles.choice.measure} holds text among its values.") from None
        are_cycles = are_cycles or (any(map(says_cycles, levels)) and wells.are_measured(values))
    return to_dataset(roles, text, values, are_cycles, where)


def _coded(column: Any) -> Coded:
    codes, levels = column.factorize(use_na_sentinel=False)
    return Coded(codes, as_texts(levels))
