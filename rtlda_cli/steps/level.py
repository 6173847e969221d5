"""For weights that sum to zero, a sample's level (its mean log value) says nothing. These functions ignore it too."""

import numpy as np

from ..data.arrays import Array

ROUNDING = 1e-9  # of the weights' absolute sum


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
