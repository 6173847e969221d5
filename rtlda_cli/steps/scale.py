"""Notice new samples that are on another scale than the training samples."""

import numpy as np

from ..core.errors import OtherLaboratory, count, listing
from ..core.spelling import flag
from ..data.arrays import Array, flat, spaced

FEW_GENES = 20  # below this, one sample says little about its scale
LEVEL_GENES = 2000
OTHER_SCALE = 2.5  # a factor that no sample of the same scale reaches, and that log2 against log10 (3.3) does


def levels(values: Array) -> Array:
    """2 x samples: each sample's mean absolute value and its spread, over evenly spaced genes."""
    columns = flat(values)
    some = columns[:, spaced(columns.shape[1], LEVEL_GENES)]
    return np.array([np.abs(some).mean(axis=1), some.std(axis=1)])


def level_range(values: Array) -> list[list[float]]:
    """The least and the greatest of `levels` over training samples."""
    found = levels(values)
    return [found.min(axis=1).tolist(), found.max(axis=1).tolist()]


def off_scale(values: Array, trained: list[list[float]], factor: float = OTHER_SCALE) -> Array:
    """Which samples lie outside the training range by more than `factor`."""
    found, (low, high) = levels(values), np.array(trained)[:, :, None]
    if flat(values).shape[1] < FEW_GENES:
        return found[0] > 4 * factor * high[0]
    return np.any((found * factor < low) | (found > high * factor), axis=0)


def refusal(samples: list[str], evidence: str) -> OtherLaboratory:
    """For a file in which every sample is off."""
    return OtherLaboratory(
        f"All {count(len(samples), 'new sample')} ({listing(samples)}) seem to be on another scale: {evidence}. The "
        "likely cause is another base of the log, or that only one set was logged or normalized. Give the values as "
        f"training received them, or insist with {flag('--any-scale', True)}."
    )
