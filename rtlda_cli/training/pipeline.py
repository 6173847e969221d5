"""The whole procedure that is learned from a training set: steps, a number of genes, a rule and a decision."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, get_args

from ..core.errors import RtldaError
from ..core.settings import check_choice, reported
from ..core.spelling import flag
from ..rules.base import Rule
from ..steps.base import Step

Cutoff = Literal["priors", "corrected", "balanced", "equal-error"]
Priors = str | Mapping[str, float] | Sequence[float]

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
    cutoff: Cutoff = "corrected"
    calibrate: bool = True
    seed: int = 0
    at_overall_mean: bool = False  # the corrected cutoff takes the whole gap for excess, as it is without signal
    batch: str | None = None  # the annotation whose batches are held out whole, each as a new laboratory
    clinical: tuple[str, ...] = ()  # the annotations that its scores are weighed against, and combined with

    @property
    def needs_tuning(self) -> bool:
        return self.k is None or bool(self.rule.open_settings)

    def trial(self, genes: int) -> tuple[int, Rule]:
        """How many of so many genes the rule is shown, and the rule to fit on them."""
        shown, rule = self.rule.at(min(self.k or genes, genes))
        return min(shown, genes), rule

    def check(self, classes: int) -> None:
        check_choice("--cutoff", self.cutoff, get_args(Cutoff))
        if self.cutoff == "balanced" and classes != 2:
            raise RtldaError(
                f"{flag('--cutoff', 'balanced')} is for two classes. Use {flag('--cutoff', 'equal-error')}."
            )
        check_seed(self.seed)

    def described(self, classes: list[str]) -> dict[str, Any]:
        """The settings that reports show."""
        priors = self.priors if isinstance(self.priors, str) else dict(zip(classes, self.priors))
        return {"rule": self.rule.name, **reported(self.rule), "priors": priors, "cutoff": self.cutoff}
