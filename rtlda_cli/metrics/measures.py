"""Every measure of one set of held-out scores, with its interval."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from ..data.arrays import Array
from . import auc, errors
from .held_out import HeldOut


@dataclass(frozen=True, eq=False)
class Measures:
    """`ranked` has the scores for the AUC, from folds in which the classes meet. For a cohort it is `held` itself.

    Sensitivity and specificity are for telling the class `positive` from all the others.
    """

    held: HeldOut
    ranked: HeldOut
    positive: int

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

    def to_dict(self, classes: list[str]) -> dict[str, Any]:
        return {
            "error": self.error,
            "balanced_error": self.balanced_error,
            "sensitivity": self.sensitivity,
            "specificity": self.specificity,
            "auc": self.auc,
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
