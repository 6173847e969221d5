"""How much better one rule is than another on the same folds, with an interval.

Each measure is a mean over samples, so its difference has a standard error from the patients' own differences. Folds
overlap, and two rules fitted on all samples differ by more than held-out samples show, so that error is enlarged.
"""

from dataclasses import dataclass

import numpy as np

from ..data.arrays import Array
from .held_out import HeldOut
from .interval import Interval
from .measures import Measures

Z_95, CHANCE_AUC = 1.96, 0.5
# Empirical, like the next; benchmarks/README.md has the coverage.
ERROR_INFLATION, AUC_INFLATION = 1.35, 1.2  # of the variance
LEAST_DISAGREEMENTS = 1.0  # patients; rules that agree on every held-out sample may still differ on new ones


@dataclass(frozen=True)
class Difference:
    """The first rule's measure less the second's."""

    balanced_error: float
    auc: float | None
    intervals: dict[str, Interval]
    better: int  # 1 if the first is clearly better, -1 if the second is, or else 0


def difference(first: Measures, second: Measures) -> Difference:
    held = first.held
    error = first.balanced_error - second.balanced_error
    wrong = [(one.held.calls != held.codes).astype(float) for one in (first, second)]
    intervals = {"balanced_error": _interval(held, error, wrong[0] - wrong[1], 1, ERROR_INFLATION)}
    if first.auc is None or second.auc is None:
        return Difference(error, None, intervals, _better(first, second, intervals))
    area = first.auc - second.auc
    gains = first.in_right_order - second.in_right_order
    intervals["auc"] = _interval(first.ranked, area, gains, 2, AUC_INFLATION)  # a pair counts for both its samples
    return Difference(error, area, intervals, _better(first, second, intervals))


def _better(first: Measures, second: Measures, intervals: dict[str, Interval]) -> int:
    """No rule is truly worse than chance, but held-out scores can be: in matched classes, whatever a fold holds out
    leaves the opposite in training. Beating such scores shows nothing, so the winner must then beat chance too.
    """
    sign = _side(intervals, 0, 0)
    winner, loser = (first, second) if sign > 0 else (second, first)
    chance = 1 - 1 / first.held.classes
    if sign and (loser.balanced_error > chance or (loser.auc is not None and loser.auc < CHANCE_AUC)):
        return sign if _side(winner.intervals, chance, CHANCE_AUC) > 0 else 0
    return sign


def _side(intervals: dict[str, Interval], error: float, auc: float) -> int:
    """1 if either measure is clearly better than these and neither is worse, -1 for the reverse, or else 0."""
    low, high = intervals["balanced_error"]
    signs = {int(high < error) - int(low > error)}
    if "auc" in intervals:
        low, high = intervals["auc"]
        signs.add(int(low > auc) - int(high < auc))
    return sum(signs)


def _interval(held: HeldOut, estimate: float, each: Array, influence: int, inflation: float) -> Interval:
    """`each` is repeats x samples, and the measure is `influence` times as sensitive to it as a balanced mean is.

    It is NaN where a sample has no part in the measure.
    """
    counted = ~np.isnan(each)
    sizes = np.bincount(held.codes, counted.mean(axis=0))
    means = np.bincount(held.codes, np.nan_to_num(each).mean(axis=0)) / sizes
    centred = np.nan_to_num(each - means[held.codes]) * influence / (held.classes * sizes[held.codes])
    by_patient = np.array([np.bincount(held.groups, repeat) for repeat in centred])
    # Repeats average out the luck of the folds, but a rule fitted on all samples has luck of its own.
    variance = ((by_patient**2).sum(axis=1).mean() + (by_patient.mean(axis=0) ** 2).sum()) / 2
    patients = np.array([held.patients(counted.any(axis=0) & (held.codes == code)) for code in range(held.classes)])
    least = LEAST_DISAGREEMENTS * np.mean(1 / (held.classes * patients) ** 2)
    reach = Z_95 * float(np.sqrt(inflation * variance + least))
    return max(-1.0, estimate - reach), min(1.0, estimate + reach)
