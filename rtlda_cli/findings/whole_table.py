"""Signs that a table is not fit to train on: genes chosen with the labels, and values that were never logged."""

from collections.abc import Iterator

import numpy as np

from ..core.spelling import command, flag
from ..data.arrays import Array
from ..data.dataset import Dataset
from ..data.kinds import UNLOGGED, kind_of
from ..data.ranking import LARGEST, ClassSums, chi_squared_quantile
from ..steps.base import kind_before
from ..steps.preprocess import may_be_cycles
from ..steps.presets import MOST_PROBES
from ..steps.scale import FEW_GENES
from .finding import Finding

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

PRESELECTED = Finding(
    "table",
    [],
    "Almost every gene in this table differs between the classes. If the genes were selected using these "
    "samples' labels, the estimated error is too low (optimistic). Start from the table of all genes.",
)


def unlogged(data: Dataset) -> Iterator[Finding]:
    if kind_before(data.steps) or len(data.genes) < FEW_GENES:
        return
    if (kind := kind_of(data.values)) in UNLOGGED:
        cure = f"Pipe them through {command('preprocess')} first."
        yield Finding("table", [], f"The values look like {kind}, but preprocess was skipped. {cure}")


def unmarked_cycles(data: Dataset) -> Iterator[Finding]:
    """Logged intensities of proteins have the same level, so only the user can tell."""
    is_assay = data.known_kind != "cycles" and data.values.ndim == 2 and LEAST_GENES <= len(data.genes) <= MOST_PROBES
    if is_assay and may_be_cycles(data.steps, data.values):
        cure = f"If they are cycles, give the first command {flag('--ct', True)}, or every direction is reversed."
        yield Finding("table", [], f"The values are at the level of qPCR cycles, but were taken for expression. {cure}")


def looks_preselected(sums: ClassSums, ratios: Array) -> bool:
    """Whether the genes that say nothing about the classes are missing, and seem to have been cut away.

    A strong signal in a whole table also leaves few such genes. There the ratios thin out toward the bottom, while
    selection piles them up just above its threshold.
    """
    genes, classes = len(ratios), len(sums.members)
    if genes < LEAST_GENES or sums.matrix.gene_shape:
        return False

    def without_signal(z: float) -> float:
        """The ratio at this normal quantile."""
        return chi_squared_quantile(z, classes - 1) / (len(sums.codes) - classes)

    if np.mean(ratios < without_signal(0.0 if genes >= MANY_GENES else NINETY_PERCENT_Z)) > FEW_BELOW:
        return False
    # On Fisher's z scale, the noise in a gene's correlation with the class is symmetric.
    low, middle, high = np.quantile(np.arcsinh(np.sqrt(ratios.clip(max=LARGEST))), [TAIL, 0.5, 1 - TAIL])
    if low < NEAR_ZERO * middle:
        return False
    if genes < GENES_FOR_A_SHAPE:
        return True
    if genes > LONGEST_LIST:
        return bool(middle - low < PILED_IN_A_TABLE * (high - middle))
    could_be_noise = np.sinh(middle) ** 2 < without_signal(BEST_OF_NOISE_Z)
    return bool(could_be_noise or middle - low < PILED_IN_A_LIST * (high - middle))
