"""One temperature that turns held-out scores into probabilities."""

import math
from itertools import combinations

import numpy as np

from ..data.arrays import Array

# Real scores have heavier tails than normal ones. So after n held-out samples, the odds of a typical sample of the
# closest two classes stay below (n + 1) to this power, however far apart they were.
MOST_CERTAINTY = 1.5
LEAST_Z = -5.0  # a gap further below 0 says no more, and the normal tail would underflow


def softmax(scores: Array) -> Array:
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


def temperature(scores: Array, codes: Array) -> float:
    """The T for which softmax(scores / T) are probabilities, from held-out `scores` (samples x classes).

    If the difference of two classes' scores is normal in both, with variance v and means a gap apart, the log odds
    are gap / v times that difference. 1/T is the mean of this slope over the pairs of classes.
    """
    slopes, limits = [], []
    for a, b in combinations(np.unique(codes).tolist(), 2):
        difference = scores[:, a] - scores[:, b]
        first, second = difference[codes == a], difference[codes == b]
        n = len(first) + len(second)
        variance = (len(first) * first.var() + len(second) * second.var()) / max(1, n - 2)
        gap = _positive_mean(first.mean() - second.mean(), math.sqrt(variance * (1 / len(first) + 1 / len(second))))
        if gap > 0:
            slopes.append(gap / variance if variance else math.inf)
            limits.append(2 * MOST_CERTAINTY * math.log(n + 1) / gap)
    return float(1 / min(np.mean(slopes), max(limits))) if slopes else 1.0


def _positive_mean(estimate: float, standard_error: float) -> float:
    """The expected true gap, given that it is not negative."""
    if not standard_error:
        return estimate
    z = max(estimate / standard_error, LEAST_Z)
    density, below = math.exp(-z * z / 2) / math.sqrt(2 * math.pi), math.erfc(-z / math.sqrt(2)) / 2
    return standard_error * (z + density / below)
