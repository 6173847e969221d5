"""Missing values: drop what is mostly missing, and fill the rest with training medians. No labels."""

import numpy as np

from ..errors import RtldaError, count, listing
from .arrays import Array, blocks
from .dataset import Dataset


def has_missing(values: Array) -> bool:
    return bool(np.isnan(values.sum()))


def drop_mostly_missing(data: Dataset) -> Dataset:
    """Drop genes, then samples, that lack more than half of their values."""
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
    return data if samples.all() else data.take_samples(np.flatnonzero(samples))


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
