"""Signs that a table will flatter any classifier: twin samples, and genes already chosen with the labels."""

import numpy as np

from ..data.arrays import Array, blocks, spaced
from ..data.ranking import chi_squared_quantile
from ..steps.scale import FEW_GENES
from .study import Study

TWIN = 0.01  # squared distance, as a share of that to the fourth-nearest sample
WINDOW = 1000  # samples that are compared with each other at once
TWIN_GENES = 256
NO_DISTANCE = 1e-9  # beside the samples' own lengths, this is rounding noise
# A whole array has half of its genes below the null's median. With few genes, its 90% point is used instead.
LEAST_GENES, MANY_GENES, NINETY_PERCENT_Z, FEW_BELOW = 10, 50, 1.28, 0.01

PRESELECTED = (
    "Almost every gene in this table differs between the classes. If the genes were selected using these "
    "samples' labels, the estimated error is too low (optimistic). Start from the table of all genes."
)


def close_pairs(new: Array, old: Array, same: bool = False) -> list[tuple[int, int]]:
    """Rows of `new` and `old` that are far closer than any true neighbours. Both must be centred alike."""
    rank = min(4, (len(old) - 1) // 2 + 1) - (not same)
    pairs, lengths = [], np.einsum("ij,ij->i", old, old)
    for block in blocks(len(new), len(old), 1 << 20):
        own = np.einsum("ij,ij->i", new[block], new[block])[:, None]
        distances = own + lengths - 2 * new[block] @ old.T
        usual = np.partition(distances, rank, axis=1)[:, rank, None]
        for i, j in np.argwhere((distances < TWIN * usual) & (usual > NO_DISTANCE * lengths.mean())).tolist():
            if not same or block.start + i < j:
                pairs.append((block.start + i, j))
    return pairs


def twins(values: Array) -> list[tuple[int, int]]:
    """Pairs of samples that are copies of each other, up to rounding or a little noise."""
    some = values[:, spaced(values.shape[1], TWIN_GENES)]
    some = some[:, np.ptp(some, axis=0) > 0]
    if some.shape[1] < FEW_GENES:
        return []
    some = (some - some.mean(axis=0)) / some.std(axis=0)
    # Twins have nearly the same sum, so overlapping windows in that order find them without N^2 distances.
    order, pairs = np.argsort(some.sum(axis=1)), set()
    for start in range(0, max(1, len(order) - WINDOW // 2), WINDOW // 2):
        rows = np.sort(order[start : start + WINDOW])
        pairs |= {(int(rows[i]), int(rows[j])) for i, j in close_pairs(some[rows], some[rows], same=True)}
    return sorted(pairs)


def looks_preselected(study: Study) -> bool:
    """Whether the genes that say nothing about the classes are missing. A whole array has many of them."""
    if study.genes < LEAST_GENES or study.matrix.gene_shape:
        return False
    z = 0.0 if study.genes >= MANY_GENES else NINETY_PERCENT_Z
    small = chi_squared_quantile(z, study.classes - 1) / (len(study.codes) - study.classes)
    return bool(np.mean(study.ratios < small) <= FEW_BELOW)
