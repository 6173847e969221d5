"""Missed visits: which times can be compared, and a way to fill gaps that does not show who had them."""

import numpy as np

from .arrays import Array, indicator, number
from .ranking import chi_squared_quantile

MOST_ABSENT = 0.5  # of a class at one time; with more, most of its values there would be made up
MOST_UNEVEN = 0.25  # between the classes' shares of absent subjects; one subject in four is a gap, not dropout
BEYOND_CHANCE_Z = 2.58  # the upper 0.5% point: a large study shows dropout at smaller shares than that


def shared_times(attended: Array, labels: list[str]) -> Array:
    """Which times every class attended about equally, and mostly. `attended` is subjects x times."""
    codes = number(labels)
    members = indicator(codes, codes.max() + 1)
    sizes, overall = members.sum(axis=1), 1 - attended.mean(axis=0)
    absent = members @ ~attended / sizes[:, None]
    limit = chi_squared_quantile(BEYOND_CHANCE_Z, max(len(sizes) - 1, 1))
    by_chance = sizes @ (absent - overall) ** 2 <= limit * overall * (1 - overall)  # Pearson's test
    even = np.ptp(absent, axis=0).round(9) <= MOST_UNEVEN
    return (absent.max(axis=0) <= MOST_ABSENT) & even & by_chance


def came_enough(attended: Array) -> Array:
    """Which subjects came to at least half of the visits."""
    return 2 * attended.sum(axis=1) >= attended.shape[1]


def filled(values: Array, unseen: Array, times: Array) -> Array:
    """subjects x genes x times. A gap takes the subject's z-score at its nearest visit, on the scale of its own time.

    So filled cells have the mean and the spread of the measured ones, whatever the trend. No labels are used.
    """
    seen = np.maximum((~unseen).sum(axis=0), 1)
    mean = np.where(unseen, 0, values).sum(axis=0) / seen
    deviations = np.where(unseen, 0, values - mean)
    spread = np.sqrt((deviations**2).sum(axis=0) / seen)
    z = np.divide(deviations, spread, out=np.zeros(values.shape), where=spread > 0)

    out = values.copy()
    for t, time in enumerate(times):
        subjects, genes = np.nonzero(unseen[:, :, t])
        nearest = np.where(unseen[subjects, genes], np.inf, np.abs(times - time)).argmin(axis=1)
        out[subjects, genes, t] = mean[genes, t] + spread[genes, t] * z[subjects, genes, nearest]
    return out
