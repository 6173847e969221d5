"""For weights that sum to zero, a sample's level (its mean log value) says nothing. These functions ignore it too."""

import numpy as np

from ..core.spelling import flag
from ..data.arrays import Array
from .scale import OTHER_SCALE, refusal

ROUNDING = 1e-9  # of the weights' absolute sum
ODD_SAMPLE = 2 * OTHER_SCALE  # one sample's spread over a few genes varies more than over an array
LEAST_GENES = 5  # with fewer, the genes of a sample may be nearly equal by chance


def is_ignored_by(weights: Array | None) -> bool:
    """`weights` is classes x genes, or None for a rule that is not linear."""
    if weights is None or weights.shape[1] < 2 or not weights.any():
        return False
    return bool(np.abs(weights.sum(axis=1)).max() <= ROUNDING * np.abs(weights).sum())


def removed(values: Array) -> Array:
    return values - values.mean(axis=1, keepdims=True)


def of(values: Array, typical: Array) -> Array:
    """samples x 1: how far each sample's measured genes lie above their `typical` values."""
    seen = ~np.isnan(values)
    return np.sum(values - typical, axis=1, where=seen, keepdims=True) / seen.sum(axis=1, keepdims=True).clip(1)


def check_spread(values: Array, trained: list[list[float]], samples: list[str]) -> None:
    """Refuse another log base, or unlogged values, by how far each sample's genes lie apart.

    `trained` is a `scale.level_range`. The more samples there are, the closer to it their median must be.
    """
    spreads, low, high = values.std(axis=1), trained[0][1], trained[1][1]
    if values.shape[1] < LEAST_GENES:
        low = 0
    off = (spreads > ODD_SAMPLE * high) | (spreads * ODD_SAMPLE < low)
    margin = 1 + (OTHER_SCALE - 1) / len(values)
    if not low / margin <= np.median(spreads) <= high * margin:
        off[:] = True
    if off.any():
        evidence = (
            f"the model's genes have a spread of about {np.median(spreads[off]):.3g} in them, against "
            f"{trained[0][1]:.3g} to {high:.3g} in training. The likely cause is another base of the log, or that "
            f"only one set was logged. Cycles from qPCR need {flag('--ct', True)}."
        )
        raise refusal(off, samples, evidence)
