"""The whole procedure that is learned from a training set: steps, a number of genes, a rule and a chain of stages."""

from dataclasses import dataclass, replace
from typing import Any, Self

from ..core.errors import RtldaError
from ..core.settings import reported
from ..core.spelling import flag
from ..rules.base import Rule
from ..stages.base import Stage
from ..stages.calibration import Calibrate
from ..stages.clinical import Combine
from ..stages.cutoffs import CORRECTED, Cutoff
from ..stages.decision import Decide, check_min_probability
from ..stages.target import Target
from ..steps.base import Step

TUNING_FOLDS = 5
CALIBRATION_FOLDS = 10  # many, since a cutoff depends on the training set's size; the corrected one allows for that
MAX_SEED = 2**64 - 1  # the largest whole number that reports and models can hold in JSON


def check_seed(seed: int) -> None:
    if not 0 <= seed <= MAX_SEED:
        raise RtldaError(f"{flag('--seed')} must be 0 or more, and at most {MAX_SEED}.")


@dataclass(frozen=True)
class Pipeline:
    """A `k` of None is chosen by an inner cross-validation, like the rule's open settings.

    `steps` are the table's deferred steps. `priors` is "equal", "sample", or one weight for each class.
    """

    rule: Rule
    k: int | None = None
    steps: tuple[Step, ...] = ()
    priors: str | tuple[float, ...] = "equal"
    cutoff: Cutoff = CORRECTED
    calibrate: bool = True
    seed: int = 0
    at_overall_mean: bool = False  # the corrected cutoff takes the whole gap for excess, as it is without signal
    batch: str | None = None  # the annotation whose batches are held out whole, each as a new laboratory
    min_probability: float = 0.0
    stages: tuple[Stage, ...] = ()  # those that were asked for, between the calibration and the decision

    @property
    def chain(self) -> list[Stage]:
        return [
            Calibrate(self.calibrate, self.cutoff.evens),
            *self.stages,
            Decide(self.priors, self.cutoff.evens, self.min_probability),
        ]

    @property
    def plain(self) -> Self:
        """Without the stages that were asked for. Pipelines that differ only in those share one fit of the rule."""
        return replace(self, stages=()) if self.stages else self

    @property
    def clinical(self) -> tuple[str, ...]:
        """The annotations that its scores are combined with."""
        return tuple(name for stage in self.stages if isinstance(stage, Combine) for name in stage.clinical)

    @property
    def target(self) -> Target | None:
        return next((stage for stage in self.stages if isinstance(stage, Target)), None)

    @property
    def is_steady(self) -> bool:
        """Whether its boundary lies near the middle. One that priors or a target put elsewhere swings far more."""
        return self.priors == "equal" and not self.target

    @property
    def needs_held_out(self) -> bool:
        """Whether its calls rest on an inner split. With equal priors, a temperature changes no call."""
        return any(stage.needs_held_out for stage in self.chain) or (self.calibrate and self.priors != "equal")

    @property
    def inner_folds(self) -> int:
        return TUNING_FOLDS if self.cutoff.corrects else CALIBRATION_FOLDS

    @property
    def needs_tuning(self) -> bool:
        return self.k is None or bool(self.rule.open_settings)

    def trial(self, genes: int) -> tuple[int, Rule]:
        """How many of so many genes the rule is shown, and the rule to fit on them."""
        shown, rule = self.rule.at(min(self.k or genes, genes))
        return min(shown, genes), rule

    def check(self, classes: int) -> None:
        if self.cutoff.by_rule and classes != 2:
            raise RtldaError(
                f"{flag('--cutoff', 'balanced')} is for two classes. Use {flag('--cutoff', 'equal-error')}."
            )
        if self.target and (self.priors != "equal" or self.cutoff.evens):
            raise RtldaError(
                f"{flag('--' + self.target.rate)} places the boundary, which {flag('--priors')} and "
                f"{flag('--cutoff', 'equal-error')} would move again. For predictive values in a population, "
                f"use {flag('--prevalence')}."
            )
        check_seed(self.seed)
        check_min_probability(self.min_probability)

    def described(self, classes: list[str]) -> dict[str, Any]:
        """The settings that reports show."""
        priors = self.priors if isinstance(self.priors, str) else dict(zip(classes, self.priors))
        target = {"target": {self.target.rate: self.target.wanted}} if self.target else {}
        return {"rule": self.rule.name, **reported(self.rule), "priors": priors, "cutoff": self.cutoff.name, **target}
