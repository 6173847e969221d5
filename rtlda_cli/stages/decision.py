"""The last stage: the cutoff and the priors. Only this makes a call."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..core.saved import Saved, array
from ..data.arrays import Array
from .base import Cases, FittedStage, Lesson, Scores, Stage
from .cutoffs import equal_error
from .priors import log_priors


@dataclass(frozen=True, eq=False)
class Decision(FittedStage):
    """p_c is proportional to exp(ratio_c + offset_c + log_prior_c)."""

    name = "decision"

    offsets: Array
    log_priors: Array

    def apply(self, scores: Scores, cases: Cases) -> Scores:
        return scores.plus(cases.shares_of(self.offsets) + self.log_priors)

    def calls(self, scores: Scores) -> Array:
        """Each row's class, from scores that it has been applied to."""
        return scores.ratios.argmax(axis=1)

    def gene_weights(self, weights: Array) -> Array:
        return weights

    def describe(self) -> str:
        return "the most probable class, after the cutoff and the priors"

    @classmethod
    def load(cls, saved: Saved, classes: int, genes: int) -> Self:
        return cls(array(saved["offsets"], classes), array(saved["log_priors"], classes))


@dataclass(frozen=True)
class Decide(Stage):
    name = "decision"
    fitted = Decision

    priors: str | tuple[float, ...] = "equal"
    evens: bool = False

    @property
    def needs_held_out(self) -> bool:
        return self.evens

    def learn(self, lesson: Lesson) -> Decision:
        priors = log_priors(self.priors, lesson.train.codes)
        if self.evens:
            return Decision(equal_error(lesson.scores.ratios, lesson.held.codes, len(priors)), priors)
        return Decision(np.zeros(len(priors)), priors)
