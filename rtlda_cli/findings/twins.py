"""Samples that are copies of each other, up to rounding or a little noise."""

import numpy as np

from ..data.arrays import Array, flat, spaced
from ..data.dataset import Dataset
from ..steps.scale import FEW_GENES
from .partitions import joined, members

TWIN = 0.01  # squared distance, as a share of that to the fourth-nearest sample that is not a copy
NEIGHBOUR = 4
WINDOW = 1000  # samples that are compared with each other at once
GENES = 256
NO_DISTANCE = 1e-9  # beside the samples' own lengths, this is rounding noise


def find_twins(data: Dataset) -> list[Array]:
    """The rows of each set of copies. Labels are not used."""
    values = flat(data.values)
    some = values[:, spaced(values.shape[1], GENES)]
    some = some[:, np.ptp(some, axis=0) > 0]  # which also drops genes with a missing cell
    if some.shape[1] < FEW_GENES:
        return []
    some = (some - some.mean(axis=0)) / some.std(axis=0)
    # Twins have nearly the same sum, so overlapping windows in that order find them without N^2 distances.
    order = np.argsort(some.sum(axis=1))
    links = []
    for start in range(0, max(1, len(order) - WINDOW // 2), WINDOW // 2):
        rows = np.sort(order[start : start + WINDOW])
        first = _first_twin(some[rows])
        links += [rows[[first[i], i]] for i in np.flatnonzero(first != np.arange(len(rows)))]
    return members(joined(np.arange(len(values)), links))


def _first_twin(values: Array) -> Array:
    """For each row of standardized genes, the first row that it is a copy of, or else itself."""
    lengths = np.einsum("ij,ij->i", values, values)
    distances = lengths[:, None] + lengths - 2 * values @ values.T
    average = 2 * values.shape[1]
    # Each tight clump counts as one neighbour, so that copies cannot hide each other.
    distinct = np.argmax(distances < TWIN * average, axis=1) == np.arange(len(values))
    if distinct.sum() > NEIGHBOUR:
        usual = np.partition(distances[:, distinct], NEIGHBOUR, axis=1)[:, NEIGHBOUR]
    else:  # so few clumps may be the classes
        rank = min(NEIGHBOUR, (len(values) + 1) // 2)
        usual = np.partition(distances, rank, axis=1)[:, rank]
    return np.argmax(distances < np.maximum(TWIN * usual, NO_DISTANCE * average)[:, None], axis=1)
