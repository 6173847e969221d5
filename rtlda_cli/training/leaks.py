"""Signs that a table will flatter any classifier: samples seen before, and genes already chosen with the labels."""

import numpy as np

from ..data.arrays import Array, blocks
from ..data.ranking import chi_squared_quantile
from ..findings.twins import NO_DISTANCE, TWIN
from .study import Study

# A whole array has half of its genes below the null's median. With few genes, its 90% point is used instead.
LEAST_GENES, MANY_GENES, NINETY_PERCENT_Z, FEW_BELOW = 10, 50, 1.28, 0.01

PRESELECTED = (
    "Almost every gene in this table differs between the classes. If the genes were selected using these "
    "samples' labels, the estimated error is too low (optimistic). Start from the table of all genes."
)


def close_pairs(new: Array, old: Array) -> list[tuple[int, int]]:
    """Rows of `new` and `old` that are far closer than any true neighbours. Both must be centred alike."""
    rank = min(4, (len(old) - 1) // 2 + 1) - 1
    pairs, lengths = [], np.einsum("ij,ij->i", old, old)
    for block in blocks(len(new), len(old), 1 << 20):
        own = np.einsum("ij,ij->i", new[block], new[block])[:, None]
        distances = own + lengths - 2 * new[block] @ old.T
        usual = np.partition(distances, rank, axis=1)[:, rank, None]
        for i, j in np.argwhere((distances < TWIN * usual) & (usual > NO_DISTANCE * lengths.mean())).tolist():
            pairs.append((block.start + i, j))
    return pairs


def looks_preselected(study: Study) -> bool:
    """Whether the genes that say nothing about the classes are missing. A whole array has many of them."""
    if study.genes < LEAST_GENES or study.matrix.gene_shape:
        return False
    z = 0.0 if study.genes >= MANY_GENES else NINETY_PERCENT_Z
    small = chi_squared_quantile(z, study.classes - 1) / (len(study.codes) - study.classes)
    return bool(np.mean(study.ratios < small) <= FEW_BELOW)
