"""Small array helpers, written so that a large matrix is never copied whole by accident."""

from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]  # each docstring gives the shape

CACHE_CELLS = 1 << 17  # a megabyte of values, which stays in a core's cache
BATCH_CELLS = 1 << 20  # of whole samples: little beside a large table, and enough that a call's own cost is lost
GLIMPSE_CELLS, GLIMPSE_GENES = 200_000, 200  # a glimpse has about this many cells, and at least this many genes
MAD_TO_SD = 1.4826  # for a normal distribution


def blocks(total: int, cells_each: int, cells: int = CACHE_CELLS) -> Iterator[slice]:
    """Slices of range(total) that hold about `cells` values, when each entry has `cells_each`."""
    step = max(1, cells // max(1, cells_each))
    return (slice(start, min(start + step, total)) for start in range(0, total, step))


def spaced(total: int, most: int) -> Array:
    """At most `most` positions, spread evenly over range(total)."""
    taken = min(total, most)
    return np.arange(taken) * total // max(1, taken)


def glimpse(values: Array) -> Array:
    """The cells of evenly spaced genes that are not missing: enough to judge a scale by."""
    cells = values[:, spaced(values.shape[1], max(GLIMPSE_GENES, GLIMPSE_CELLS // len(values)))].ravel(order="K")
    return cells[~np.isnan(cells)]


def positions(wanted: Sequence[str], genes: Sequence[str]) -> Array:
    """Where each wanted gene is in `genes`, which are distinct, or -1."""
    if wanted == genes:
        return np.arange(len(genes))
    index = dict(zip(genes, range(len(genes))))
    return np.fromiter(map(index.get, wanted, repeat(-1)), dtype=int, count=len(wanted))


def picked(cells: Sequence[str], places: Sequence[int] | Array) -> list[str]:
    return [cells[j] for j in np.asarray(places, dtype=int).tolist()]  # NumPy's integers index a list slowly


def number(values: Sequence[object] | Array) -> Array:
    """0, 1, 2, ... for distinct values, in order of first appearance."""
    seen: dict[object, int] = {}
    listed = values.tolist() if isinstance(values, np.ndarray) else values
    return np.array([seen.setdefault(value, len(seen)) for value in listed], dtype=int)


def indicator(codes: Array, classes: int) -> Array:
    """classes x samples: 1 where the sample is in the class, and 0 elsewhere."""
    return (np.arange(classes)[:, None] == codes).astype(float)


def flat(values: Array) -> Array:
    """rows x columns. Where a gene has several values in a row, such as visits, they become adjacent columns."""
    return values.reshape(len(values), int(np.prod(values.shape[1:])))


def inner_products(rows: Array, vectors: Array) -> Array:
    """rows @ vectors', for a few long vectors. BLAS is twice as quick this way round when columns are contiguous."""
    return (vectors @ rows.mT).mT


def gather(values: Array, rows: Array, columns: Array, less: Array | None = None) -> Array:
    """(values - less)[rows][:, columns], with no other copy on the way. Each column stays contiguous."""
    out = np.empty((len(columns), len(rows)))
    for block in blocks(len(columns), len(values)):
        values.T[columns[block]].take(rows, axis=1, out=out[block], mode="clip")
        if less is not None:
            out[block] -= less[columns[block], None]
    return out.T


def columns_of(values: Array, columns: Array) -> Array:
    """values[:, columns], which is `values` itself when that is all of them."""
    return values if np.array_equal(columns, np.arange(values.shape[1])) else values[:, columns]


def moved_to_front(values: Array, columns: Array) -> Array:
    """values[:, columns], written over the first columns of `values`, which must be no fewer."""
    front = values[:, : len(columns)]
    for rows in blocks(len(values), values.shape[1], BATCH_CELLS):
        front[rows] = values[rows, columns]
    return front


def variances(values: Array) -> Array:
    """Of each column, about its mean."""
    return np.concatenate([values[:, block].var(axis=0, ddof=1) for block in blocks(values.shape[1], len(values))])


def robust_sd(values: Array) -> float:
    """The standard deviation that the median absolute deviation implies."""
    return MAD_TO_SD * float(np.median(np.abs(values - np.median(values))))
