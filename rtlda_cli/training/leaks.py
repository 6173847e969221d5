"""Signs that a table will flatter any classifier: samples seen before, and genes already chosen with the labels."""

import numpy as np

from ..data.arrays import Array, blocks
from ..data.ranking import LARGEST, chi_squared_quantile
from ..findings.twins import NO_DISTANCE, TWIN
from .study import Study

# A whole array has half of its genes below the null's median. With few genes, its 90% point is used instead.
LEAST_GENES, MANY_GENES, NINETY_PERCENT_Z, FEW_BELOW = 10, 50, 1.28, 0.01
TAIL = 0.02  # the ends of the genes' strengths are taken this far in, so that no stray gene decides
NEAR_ZERO = 0.2  # of the median strength; no selection keeps genes that are so weak
GENES_FOR_A_SHAPE = 100  # fewer cannot show whether they pile up, so the warning is given
LONGEST_LIST = 600  # more genes are seldom a selection, and need stronger evidence
# The lower half of the strengths over the upper half, in length: near 1 in a whole table, near 0.25 after selecting
# by the BW ratio, and up to 0.7 after selecting by a related statistic.
PILED_IN_A_LIST, PILED_IN_A_TABLE = 0.7, 0.45
BEST_OF_NOISE_Z = 4.0  # the best hundred of a whole array of noise stay below this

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
    """Whether the genes that say nothing about the classes are missing, and seem to have been cut away.

    A strong signal in a whole table also leaves few such genes. There the ratios thin out toward the bottom, while
    selection piles them up just above its threshold.
    """
    if study.genes < LEAST_GENES or study.matrix.gene_shape:
        return False

    def without_signal(z: float) -> float:
        """The ratio at this normal quantile."""
        return chi_squared_quantile(z, study.classes - 1) / (len(study.codes) - study.classes)

    if np.mean(study.ratios < without_signal(0.0 if study.genes >= MANY_GENES else NINETY_PERCENT_Z)) > FEW_BELOW:
        return False
    # On Fisher's z scale, the noise in a gene's correlation with the class is symmetric.
    low, middle, high = np.quantile(np.arcsinh(np.sqrt(study.ratios.clip(max=LARGEST))), [TAIL, 0.5, 1 - TAIL])
    if low < NEAR_ZERO * middle:
        return False
    if study.genes < GENES_FOR_A_SHAPE:
        return True
    if study.genes > LONGEST_LIST:
        return bool(middle - low < PILED_IN_A_TABLE * (high - middle))
    could_be_noise = np.sinh(middle) ** 2 < without_signal(BEST_OF_NOISE_Z)
    return bool(could_be_noise or middle - low < PILED_IN_A_LIST * (high - middle))
