"""The last stage: the cutoff and the priors. Only this makes a call."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..core.errors import RtldaError
from ..core.saved import Saved, array
from ..core.spelling import flag
from ..data.arrays import Array
from .base import Cases, FittedStage, Lesson, Scores, Stage
from .cutoffs import equal_error
from .priors import log_priors

NO_CALL = "no call"


@dataclass(frozen=True, eq=False)
class Decision(FittedStage):
    """p_c is proportional to exp(ratio_c + offset_c + log_prior_c)."""

    name = "decision"

    offsets: Array
    log_priors: Array
    min_probability: float = 0.0

    def apply(self, scores: Scores, cases: Cases) -> Scores:
        return scores.plus(cases.shares_of(self.offsets) + self.log_priors)

    def calls(self, scores: Scores) -> Array:
        """The class that each row leans to, from scores that it has been applied to."""
        return scores.ratios.argmax(axis=1)

    def is_doubtful(self, probabilities: Array) -> Array:
        """Which rows get no call."""
        return probabilities.max(axis=1) < self.min_probability

    @property
    def doubt(self) -> str:
        return f"no class has a probability of {self.min_probability:g}"

    def gene_weights(self, weights: Array) -> Array:
        return weights

    def describe(self) -> str:
        return "the most probable class, after the cutoff and the priors"

    @classmethod
    def load(cls, saved: Saved, classes: int, genes: int) -> Self:
        return cls(
            array(saved["offsets"], classes), array(saved["log_priors"], classes), float(saved["min_probability"])
        )


@dataclass(frozen=True)
class Decide(Stage):
    name = "decision"
    fitted = Decision

    priors: str | tuple[float, ...] = "equal"
    evens: bool = False
    min_probability: float = 0.0

    @property
    def needs_held_out(self) -> bool:
        return self.evens or self.min_probability > 0

    def learn(self, lesson: Lesson) -> Decision:
        priors = log_priors(self.priors, lesson.train.codes)
        offsets = (
            equal_error(lesson.scores.ratios, lesson.held.codes, len(priors)) if self.evens else np.zeros(len(priors))
        )
        return Decision(offsets, priors, self.min_probability)


def check_min_probability(value: float) -> float:
    if not 0 <= value < 1:
        raise RtldaError(f"{flag('--min-probability')} must be at least 0 and below 1, as in 0.9.")
    return float(value)
