"""A centre and a spread that a few wild samples cannot move."""

import numpy as np

from ..data.arrays import Array, robust_sd

NO_SPREAD = 1e-9  # stands in for a spread of 0, so that it can be divided by


def nonzero_sd(values: Array) -> float:
    return max(robust_sd(values), NO_SPREAD)


def robust_z(values: Array, reference: Array) -> Array:
    """How many robust standard deviations each value lies above the median of `reference`."""
    return (values - np.median(reference)) / nonzero_sd(reference)
