"""Samples that are copies of each other, up to rounding or a little noise."""

from collections.abc import Iterator

import numpy as np

from ..core.errors import listing
from ..data.arrays import Array, blocks, flat, spaced
from ..data.dataset import Dataset
from ..steps.scale import FEW_GENES
from .finding import Finding, drop
from .partitions import joined, members
from .profiles import NO_SPREAD, squared_distances

TWIN = 0.01  # squared distance, as a share of that to the fourth-nearest sample that is not a copy
NEIGHBOUR = 4
WINDOW = 1000  # samples that are compared with each other at once
GENES = 256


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
    distances, average = squared_distances(values, values), 2 * values.shape[1]
    # Each tight clump counts as one neighbour, so that copies cannot hide each other.
    distinct = np.argmax(distances < TWIN * average, axis=1) == np.arange(len(values))
    if distinct.sum() > NEIGHBOUR:
        usual = np.partition(distances[:, distinct], NEIGHBOUR, axis=1)[:, NEIGHBOUR]
    else:  # so few clumps may be the classes
        rank = min(NEIGHBOUR, (len(values) + 1) // 2)
        usual = np.partition(distances, rank, axis=1)[:, rank]
    return np.argmax(distances < np.maximum(TWIN * usual, NO_SPREAD * average)[:, None], axis=1)


def close_pairs(new: Array, old: Array) -> list[tuple[int, int]]:
    """Rows of `new` and `old` that are far closer than any true neighbours. Both must be centred alike."""
    rank = min(NEIGHBOUR, (len(old) + 1) // 2) - 1
    pairs, lengths = [], np.einsum("ij,ij->i", old, old)
    for block in blocks(len(new), len(old), 1 << 20):
        distances = squared_distances(new[block], old)
        usual = np.partition(distances, rank, axis=1)[:, rank, None]
        for i, j in np.argwhere((distances < TWIN * usual) & (usual > NO_SPREAD * lengths.mean())).tolist():
            pairs.append((block.start + i, j))
    return pairs


def twin_findings(data: Dataset, twins: list[Array]) -> Iterator[Finding]:
    """One for each set."""
    for rows in twins:
        samples, labels = [data.samples[row] for row in rows], sorted({data.labels[row] for row in rows} - {""})
        named = " and ".join(samples) if len(samples) == 2 else listing(samples)
        differ = f", though their labels differ ({listing(labels)})" if len(labels) > 1 else ""
        yield Finding(
            "twins",
            samples,
            f"{named} have nearly identical values{differ}. They are held out together unless you give "
            f"folds of your own. If one is a copy, leave it out with {drop(samples[-1])}.",
        )


def all_twins(data: Dataset, twins: list[Array], effect: str) -> Finding:
    """One finding about every set. `effect` says what they do to the result."""
    sets = [[data.samples[row] for row in rows] for rows in twins]
    named = listing(" and ".join(own) if len(own) == 2 else f"({listing(own, 5)})" for own in sets)
    message = f"These samples are twins, with nearly identical values: {named}. {effect}."
    return Finding("twins", [sample for own in sets for sample in own], message)
