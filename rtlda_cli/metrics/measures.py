"""Every measure of one set of held-out scores, with its interval."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from ..data.arrays import Array
from . import auc, errors, interval
from .held_out import HeldOut
from .interval import Interval

# At chance the AUC has variance (1/n1 + 1/n2) / 12, and the balanced error (1/n1 + 1/n2) / 16.
AUC_PRECISION = 12 / 16


@dataclass(frozen=True, eq=False)
class Measures:
    """`ranked` has the scores for the AUC, from folds in which the classes meet. For a cohort it is `held` itself.

    Sensitivity and specificity are for telling the class `positive` from all the others.
    With one fold, `held` is an independent cohort and the intervals are binomial. Every class must be present.
    """

    held: HeldOut
    ranked: HeldOut
    positive: int
    equal_priors: bool = True

    @property
    def error(self) -> float:
        return errors.error(self.held.confusion)

    @property
    def class_errors(self) -> Array:
        return errors.class_errors(self.held.confusion)

    @property
    def balanced_error(self) -> float:
        return float(self.class_errors.mean())

    @property
    def sensitivity(self) -> float:
        return float(errors.sensitivities(self.held.confusion)[self.positive])

    @property
    def specificity(self) -> float:
        return float(errors.specificities(self.held.confusion)[self.positive])

    @cached_property
    def auc(self) -> float | None:
        return auc.auc(self.ranked)

    @cached_property
    def in_right_order(self) -> Array:
        """repeats x samples: each sample's part in the AUC."""
        return auc.in_right_order(self.ranked)

    @property
    def better_than_chance(self) -> bool:
        """Whether the balanced error is below 1 - 1/K. Fractions are exact, so that a tie is never a win."""
        rows = self.held.confusion.tolist()
        return sum(Fraction(row[c], sum(row)) for c, row in enumerate(rows)) > 1

    @property
    def misclassified(self) -> Array:
        """The rows that were wrong in at least half of the repeats."""
        times_wrong = (self.held.calls != self.held.codes).sum(axis=0)
        return np.flatnonzero(2 * times_wrong >= self.held.repeats)

    @cached_property
    def intervals(self) -> dict[str, Interval]:
        """For each measure, 95% bounds on its true value for the fitted rule. They always contain the estimate."""
        found = {
            "error": self._error_interval(),
            "balanced_error": self._balanced_interval(),
            "sensitivity": self._share_right_interval(self.sensitivity, self.held.codes == self.positive),
            "specificity": self._share_right_interval(self.specificity, self.held.codes != self.positive),
        }
        return found if self.auc is None else found | {"auc": self._auc_interval(self.auc)}

    def _error_interval(self) -> Interval:
        held = self.held
        chance = interval.chance_error(held.confusion, self.equal_priors)
        # With classes of unequal size, a boundary that leans a little moves the plain error.
        leaning = interval.LEAN * float(np.ptp(np.bincount(held.codes))) / len(held.codes)
        return _bounds(held, self.error, held.patients(), chance, leaning)

    def _balanced_interval(self) -> Interval:
        patients = interval.patients_in_mean(self.class_errors, self.held.class_patients)
        return _bounds(self.held, self.balanced_error, patients, chance=1 - 1 / self.held.classes)

    def _share_right_interval(self, share: float, members: Array) -> Interval:
        # Priors act through a temperature, whose noise swings the class errors far more than their mean.
        bounds = _bounds(self.held, 1 - share, self.held.patients(members), steady=self.equal_priors)
        return _complement(bounds, share)

    def _auc_interval(self, area: float) -> Interval:
        """1 - AUC is taken as an error rate: the share of pairs that are in the wrong order.

        Only patients who were compared with another class count.
        """
        ranked = self.ranked
        compared = auc.compared(ranked).any(axis=(0, 2))
        by_class = np.array([ranked.patients(compared & (ranked.codes == code)) for code in range(ranked.classes)])
        patients = AUC_PRECISION * interval.patients_in_mean(np.full(ranked.classes, 0.5), by_class)
        if ranked.fold_count > 1:
            patients *= interval.PAIRS_IN_FOLDS
        return _complement(_bounds(ranked, 1 - area, patients, chance=0.5), area)

    def to_dict(self, classes: list[str]) -> dict[str, Any]:
        return {
            "error": self.error,
            "balanced_error": self.balanced_error,
            "sensitivity": self.sensitivity,
            "specificity": self.specificity,
            "auc": self.auc,
            "intervals": {name: list(bounds) for name, bounds in self.intervals.items()},
            "better_than_chance": self.better_than_chance,
            "by_class": {name: self._of_class(c) for c, name in enumerate(classes)},
            "confusion": [[self._samples(calls) for calls in row] for row in self.held.confusion],
        }

    def _of_class(self, c: int) -> dict[str, float]:
        table = self.held.confusion
        return {
            "size": self._samples(table[c].sum()),
            "errors": self._samples(table[c].sum() - table[c, c]),
            "error": float(self.class_errors[c]),
            "sensitivity": float(errors.sensitivities(table)[c]),
            "specificity": float(errors.specificities(table)[c]),
        }

    def _samples(self, calls: int) -> float:
        """A count over all repeats, as the mean of one repeat. A whole number stays an int."""
        whole, rest = divmod(int(calls), self.held.repeats)
        return int(calls) / self.held.repeats if rest else whole


def _bounds(
    held: HeldOut, rate: float, patients: float, chance: float = 1.0, leaning: float = 0.0, steady: bool = True
) -> Interval:
    if held.fold_count == 1:
        return interval.binomial(rate, patients)
    worth = interval.worth(held) if steady else interval.UNSTEADY
    trials = patients * worth * interval.size_discount(held.units)
    ceiling = chance + interval.PAST_CHANCE + leaning
    return interval.from_folds(held, rate, trials, ceiling, chance)


def _complement(bounds: Interval, estimate: float) -> Interval:
    """From bounds on 1 - estimate. The subtraction may round, and must not push the estimate out."""
    low, high = bounds
    return min(1 - high, estimate), max(1 - low, estimate)
