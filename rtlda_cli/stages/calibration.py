"""The first stage: from a rule's scores to log-likelihood ratios, by a shift and one temperature."""

import math
from dataclasses import dataclass
from itertools import combinations
from typing import Self

import numpy as np

from ..core.saved import Saved, array, expect
from ..data.arrays import Array
from .base import Cases, FittedStage, Lesson, Scores, Stage

# Real scores have heavier tails than normal ones. So after n held-out samples, the odds of a typical sample of the
# closest two classes stay below (n + 1) to this power, however far apart they were.
MOST_CERTAINTY = 1.5
LEAST_Z = -5.0  # a gap further below 0 says no more, and the normal tail would underflow


@dataclass(frozen=True, eq=False)
class Calibration(FittedStage):
    """ratios = (scores + offsets) / temperature. The offsets put the boundary midway between new samples' classes."""

    name = "calibration"

    offsets: Array
    temperature: float = 1.0

    def apply(self, scores: Scores, cases: Cases) -> Scores:
        scores, T = scores.plus(cases.shares_of(self.offsets)), self.temperature
        return Scores(scores.ratios / T, scores.added / T, scores.unit * T)

    def gene_weights(self, weights: Array) -> Array:
        return weights / self.temperature

    def describe(self) -> str:
        return f"temperature {self.temperature:.6g}"

    @classmethod
    def load(cls, saved: Saved, classes: int, genes: int) -> Self:
        expect(saved["temperature"] > 0)
        return cls(array(saved["offsets"], classes), float(saved["temperature"]))


@dataclass(frozen=True)
class Calibrate(Stage):
    """`centres` measures the middle on the held-out scores, in place of the corrected cutoff's estimate of it."""

    name = "calibration"
    fitted = Calibration

    scales: bool = True
    centres: bool = False

    @property
    def needs_held_out(self) -> bool:
        return self.centres

    def learn(self, lesson: Lesson) -> Calibration:
        scores, codes, offsets = lesson.scores.ratios, lesson.held.codes, lesson.lean
        if self.centres and lesson.holds_every_class:
            middle = np.mean([scores[codes == code].mean(axis=0) for code in range(len(offsets))], axis=0)
            offsets = middle.mean() - middle
        return Calibration(offsets, temperature(scores, codes) if self.scales else 1.0)

    def passed_on(self, fitted: FittedStage, lesson: Lesson) -> Scores:
        scores = fitted.apply(lesson.scores, lesson.held.cases)
        return Scores.of(scores.ratios * lesson.stretch[:, None], scores.unit)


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
