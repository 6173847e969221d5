"""A boundary that is locked at a sensitivity or a specificity. docs/methods.md gives the reasons."""

import math
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Self

import numpy as np

from ..core.errors import RtldaError
from ..core.saved import Saved, expect
from ..core.settings import setting
from ..core.spelling import flag
from ..data.arrays import Array
from .base import Cases, FittedStage, Lesson, Scores, Stage

RATES = ("sensitivity", "specificity")
TRAINING_SHARE = 0.8  # about how much of a study each fold trains on, at least


@dataclass(frozen=True, eq=False)
class Boundary(FittedStage):
    """The class `positive` is called when its lead over the best other class is above `threshold`.

    That was `distance` standard deviations beyond the mean of the samples whose `rate` is to be `wanted`. In another
    laboratory the classes lie closer, so there it is this distance that is kept.
    """

    name = "boundary"

    rate: str
    wanted: float
    positive: int
    threshold: float
    distance: float

    def apply(self, scores: Scores, cases: Cases) -> Scores:
        threshold: Array | float = self.threshold
        if scores.gaps is not None:  # a class's log ratios have the mean gap^2 / 2 and the standard deviation gap
            threshold = _side(self.rate) * scores.gaps * (scores.gaps / 2 - self.distance)
        return scores.plus(-np.multiply.outer(threshold, np.arange(scores.ratios.shape[1]) == self.positive))

    def gene_weights(self, weights: Array) -> Array:
        return weights

    def describe(self) -> str:
        return f"placed for a {self.rate} of {self.wanted:g}"

    @classmethod
    def load(cls, saved: Saved, classes: int, genes: int) -> Self:
        expect(saved["rate"] in RATES and saved["positive"] in range(classes))
        numbers = (float(saved[name]) for name in ("threshold", "distance"))
        return cls(saved["rate"], float(saved["wanted"]), int(saved["positive"]), *numbers)


@dataclass(frozen=True)
class Target(Stage):
    name = "boundary"
    fitted = Boundary

    sensitivity: float | None = setting("Put the boundary where new patients have this sensitivity.", metavar="S")
    specificity: float | None = setting("Put the boundary where new patients have this specificity.", metavar="S")
    positive: int = 0

    def __post_init__(self) -> None:
        if self.sensitivity is not None and self.specificity is not None:
            raise RtldaError(
                f"One boundary fixes one rate, so give {flag('--sensitivity')} or {flag('--specificity')}. The report "
                "says what the other then is."
            )
        if not 0 < self.wanted < 1:
            raise RtldaError(f"{flag('--' + self.rate)} must be above 0 and below 1, as in 0.9.")

    @property
    def rate(self) -> str:
        return RATES[self.sensitivity is None]

    @property
    def wanted(self) -> float:
        return getattr(self, self.rate)

    def for_detecting(self, positive: int) -> Self:
        return replace(self, positive=positive)

    def learn(self, lesson: Lesson) -> Boundary:
        """A new patient falls beyond the r-th lowest of m held-out ones with the probability r / (m + 1)."""
        held, side = lesson.held, _side(self.rate)
        ratios = lesson.scores.ratios
        leads = side * (ratios[:, self.positive] - np.delete(ratios, self.positive, axis=1).max(axis=1))
        own = (held.codes == self.positive) == (side > 0)
        patients = len(set(held.groups[own].tolist()))
        self._require_enough(patients)
        rank = (patients + 1) * (1 - self.wanted)
        edge = float(np.quantile(leads[own], np.clip((rank - 0.5) / patients, 0, 1), method="hazen"))
        spread = math.sqrt(np.mean([leads[part].var() for part in (own, ~own) if part.any()]))
        distance = (leads[own].mean() - edge) / spread if spread else NormalDist().inv_cdf(self.wanted)
        return Boundary(self.rate, self.wanted, self.positive, side * edge, float(distance))

    def _require_enough(self, patients: int) -> None:
        least = math.ceil(round(max(self.wanted, 1 - self.wanted) / min(self.wanted, 1 - self.wanted), 9))
        if patients < max(2, least):
            who = "cases" if self.rate == "sensitivity" else "controls"
            raise RtldaError(
                f"{flag('--' + self.rate, self.wanted)} cannot be placed with {patients} {who} in training. It takes "
                f"{max(2, least)} to fit a model, and about {math.ceil(max(2, least) / TRAINING_SHARE)} to evaluate "
                "one, since folds train on fewer. Counts are of patients."
            )


def _side(rate: str) -> int:
    """The sign of the positive class's lead in the samples that the rate is about."""
    return 1 if rate == "sensitivity" else -1
