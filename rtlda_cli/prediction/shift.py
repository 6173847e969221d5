"""Notice new samples whose laboratory differs from the training one by enough to change calls."""

from dataclasses import dataclass

import numpy as np

from ..data.arrays import Array
from ..stages.reference import Reference
from ..steps import level

# A mean of n samples is off by 1/n variances by chance. An odd array, or genes chosen for a small spread, give more.
NEW_CHANCE, TRAINING_CHANCE = 3.5, 2.0
CHANCE_ERRORS = 2.0  # standard errors of a mean square, which matter when few genes carry the rule
LEAST_SHIFT = 0.5  # standard deviations; two batches of one laboratory differ by this much
DOUBT_PER_SHIFT = 3.0  # genes shift together, so their sum moves further than if they did not
HARMLESS = 0.04  # of the distance between two classes' training scores


@dataclass(frozen=True)
class Shift:
    size: float  # of a typical gene of the rule, in its standard deviations, beyond what chance would give
    reach: float  # how far that could move the scores, as a share of the distance between the closest classes

    @property
    def changes_calls(self) -> bool:
        return self.size > LEAST_SHIFT and self.reach > HARMLESS


def measure(reference: Reference, weights: Array | None, values: Array, patients: int) -> Shift:
    """`values` is samples x the rule's genes. A rule without `weights` is judged by those of independent genes.

    The shift is what no mix of the training classes explains, so samples that are all of one class have none.
    """
    if level.is_ignored_by(weights):
        reference, values = reference.relative_to(slice(None)), level.removed(values)
    apart = reference.means - reference.middle
    spread = np.sqrt((reference.spread**2 + np.median(reference.spread) ** 2) / 2)
    if not spread.all() or not apart.any():
        return Shift(0.0, 0.0)
    w = apart / spread**2 if weights is None else weights - weights.mean(axis=0)
    importance = ((w * spread) ** 2).sum(axis=0)
    if not importance.any():  # no value changes a score
        return Shift(0.0, 0.0)
    share = importance / importance.sum()

    z, classes = (values.mean(axis=0) - reference.middle) / spread, apart / spread
    mix = np.linalg.lstsq((classes * np.sqrt(share)).T, z * np.sqrt(share), rcond=None)[0]
    mix = (mix - mix.mean() + 1 / len(mix)).clip(0)
    squared = share @ (z - mix @ classes / mix.sum()) ** 2

    by_chance = NEW_CHANCE / patients + TRAINING_CHANCE / reference.units
    allowed = by_chance * (1 + CHANCE_ERRORS * np.sqrt(2 * share @ share))
    size = float(np.sqrt(max(0.0, squared - allowed)))

    scores = w @ apart.T
    pairs = np.triu_indices(len(scores), 1)
    gaps = (scores.diagonal()[:, None] + scores.diagonal() - scores - scores.T)[pairs]
    lengths = np.array([np.linalg.norm((w[a] - w[b]) * spread) for a, b in zip(*pairs)])
    reach = np.divide(DOUBT_PER_SHIFT * size * lengths, gaps, out=np.full(len(gaps), np.inf), where=gaps > 0)
    return Shift(size, float(reach.max()))
