"""Samples that come from several batches or cohorts."""

from dataclasses import replace

import numpy as np

from ..core import names
from ..core.errors import RtldaError, listing
from ..core.spelling import flag
from . import missing
from .arrays import Array, number
from .dataset import Dataset
from .folds import group_table

# Within batches, the classes must be compared as precisely as by two samples of each, and with at least this share
# of the precision that the study would have without batches.
LEAST_INFORMATION, LEAST_INFORMATION_SHARE = 2.0, 0.1
LEAST_BATCH = 4  # samples; a batch's own level and spread cannot be told from fewer


def batches_of(data: Dataset, column: str) -> tuple[list[str], Array]:
    """The names of the batches, and each sample's number among them."""
    if column == names.FILE and names.find(column, list(data.sample_info)) is None:
        raise RtldaError(
            f"{flag('--batch', column)} takes each input file for a batch, and these samples came in one table. "
            "Give the first command all the files, or name the column that holds the batch."
        )
    cells = data.annotation(column, "--batch")
    if lacking := [sample for sample, cell in zip(data.samples, cells) if not cell]:
        raise RtldaError(f"{flag('--batch', column)}: there is no batch for {listing(lacking)}.")
    batch = number([names.same(cell) for cell in cells])
    return [cells[row] for row in np.unique(batch, return_index=True)[1]], batch


def information(table: Array) -> float:
    """How precisely batches x classes counts compare the classes within batches, for the worst comparison."""
    table = table[table.any(axis=1)]
    matrix = np.diag(table.sum(axis=0)) - table.T @ (table / table.sum(axis=1, keepdims=True))
    return float(np.linalg.eigvalsh(matrix)[1])


def can_tell_apart(codes: Array, batch: Array, classes: int) -> bool:
    """Whether differences between classes can be told from those between batches."""
    table = group_table(codes, batch)
    if table.shape[1] < classes:
        return False
    least = max(LEAST_INFORMATION, LEAST_INFORMATION_SHARE * information(table.sum(axis=0, keepdims=True)))
    return round(information(table), 9) >= least


def check_batches(data: Dataset, column: str, codes: Array) -> None:
    batch_names, batch = batches_of(data, column)
    option = flag("--batch", column)
    if len(batch_names) < 2:
        raise RtldaError(f"{option}: all samples are in one batch, {batch_names[0]!r}.")
    if small := [name for name, size in zip(batch_names, np.bincount(batch)) if size < LEAST_BATCH]:
        raise RtldaError(
            f"{option}: a batch needs {LEAST_BATCH} samples, and these have fewer: {listing(small)}. "
            f"Leave them out, or use {flag('--group', column)} instead."
        )
    if not can_tell_apart(codes, batch, len(data.classes)):
        raise RtldaError(
            f"{option}: batch and class are confounded, and cannot be told apart. Too few batches hold more than one "
            "class, so removing their differences would remove those of the classes too. No analysis can mend that."
        )


def refilled(data: Dataset, column: str) -> Dataset:
    """Cells that were imputed take their own batch's median, since the overall one may be on another scale."""
    if missing.IMPUTED not in data.gene_info:
        return data
    imputed, batch = missing.imputed_cells(data), batches_of(data, column)[1]
    values, genes = data.values.copy(order="K"), np.flatnonzero(imputed.any(axis=0))
    for one in range(batch.max() + 1):
        cells = np.ix_(batch == one, genes)
        medians = missing.medians(np.where(imputed[cells], np.nan, values[cells]))
        values[cells] = np.where(imputed[cells] & ~np.isnan(medians), medians, values[cells])
    return replace(data, values=values)
