"""Missing values: drop what is mostly missing, and fill the rest with training medians. No labels."""

from dataclasses import replace

import numpy as np

from ..core.errors import RtldaError, count, listing
from .arrays import Array, blocks
from .dataset import Dataset

MOSTLY_MISSING = "mostly missing"  # the reason that a table gives for a sample that was dropped here
IMPUTED = "imputed in"  # a gene annotation: the samples that had no value, with tabs between them


def has_missing(values: Array) -> bool:
    return bool(np.isnan(values.sum()))


def drop_mostly_missing(data: Dataset) -> Dataset:
    """Drop genes, then samples, that lack more than half of their values. Mark the gaps that are left."""
    if not has_missing(data.values):
        return data
    missing = np.isnan(data.values)
    # An empty array must not count against every gene.
    filled = ~missing.all(axis=1)
    genes = missing[filled].sum(axis=0) * 2 <= filled.sum()
    samples = missing[:, genes].sum(axis=1) * 2 <= genes.sum()
    genes &= ~missing[samples].all(axis=0)
    if not genes.any() or not samples.any():
        raise RtldaError("Nearly all values are missing. Check what was read with: rtlda inspect")
    for keep, ids, noun in [(genes, data.genes, "gene"), (samples, data.samples, "sample")]:
        if dropped := [ids[i] for i in np.flatnonzero(~keep)]:
            data = data.noting(f"Dropped {count(len(dropped), noun)}, mostly missing: {listing(dropped)}.")
    data = data if genes.all() else data.take_genes(np.flatnonzero(genes))
    data = data.without_samples({data.samples[i]: MOSTLY_MISSING for i in np.flatnonzero(~samples)})
    return marking(data, np.isnan(data.values) | imputed_cells(data))


def marking(data: Dataset, cells: Array) -> Dataset:
    """Record that these cells were not measured, so that a rule over time can tell them from those that were."""
    if not cells.any():
        return data
    samples = np.array(data.samples, dtype=object)
    return replace(data, gene_info=data.gene_info | {IMPUTED: ["\t".join(samples[gaps]) for gaps in cells.T]})


def imputed_cells(data: Dataset) -> Array:
    """samples x genes: the cells that `marking` recorded."""
    cells = np.zeros(data.values.shape, dtype=bool)
    row = {sample: i for i, sample in enumerate(data.samples)}
    for j, listed in enumerate(data.gene_info.get(IMPUTED, [])):
        cells[[row[sample] for sample in listed.split("\t") if sample in row], j] = True
    return cells


def medians(values: Array) -> Array:
    """Each column's median over the cells that are there. Several times quicker than np.nanmedian."""
    out = np.empty(values.shape[1])
    for block in blocks(len(out), len(values)):
        ordered = np.sort(values.T[block], axis=1)  # NaN sorts last
        present, rows = (~np.isnan(ordered)).sum(axis=1), np.arange(len(ordered))
        out[block] = (ordered[rows, (present - 1) // 2] + ordered[rows, present // 2]) / 2
    return out


def fill_in(values: Array, fill: Array) -> int:
    """Replace missing cells in place, and count them."""
    if not has_missing(values):
        return 0
    missing = np.isnan(values)
    np.copyto(values, fill, where=missing)
    return int(missing.sum())
