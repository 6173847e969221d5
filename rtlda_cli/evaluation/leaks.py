"""Signs that a table will flatter any classifier: twin samples, and genes already chosen with the labels."""

import numpy as np

from ..data.arrays import Array, blocks
from ..steps.ranking import chi_squared_quantile
from ..steps.scale import FEW_GENES, spaced
from .study import Study

TWIN = 0.01  # squared distance, as a share of that to the fourth-nearest sample
WINDOW = 1000


def close_pairs(new: Array, old: Array, same: bool = False) -> list[tuple[int, int]]:
    """Rows of `new` and `old` that are far closer than any true neighbours. Both must be centred alike."""
    rank = min(4, (len(old) - 1) // 2 + 1) - (not same)
    pairs, lengths = [], np.einsum("ij,ij->i", old, old)
    for block in blocks(len(new), len(old), 1 << 20):
        own = np.einsum("ij,ij->i", new[block], new[block])[:, None]
        distances = own + lengths - 2 * new[block] @ old.T
        usual = np.partition(distances, rank, axis=1)[:, rank, None]
        for i, j in np.argwhere((distances < TWIN * usual) & (usual > 1e-9 * lengths.mean())).tolist():
            if not same or block.start + i < j:
                pairs.append((block.start + i, j))
    return pairs


def twins(values: Array) -> list[tuple[int, int]]:
    """Pairs of samples that are copies of each other, up to rounding or a little noise."""
    some = values[:, spaced(values.shape[1], 256)]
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
    if study.genes < 10 or study.width > 1:
        return False
    z = 0.0 if study.genes >= 50 else 1.28  # the null's median, or its 90% point when there are few genes
    small = chi_squared_quantile(z, study.classes - 1) / (len(study.codes) - study.classes)
    return bool(np.mean(study.ratios < small) <= 0.01)
