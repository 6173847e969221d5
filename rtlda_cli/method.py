"""The settings of a classification method, as the user gives them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, get_args

from .errors import RtldaError
from .settings import check_choice

RuleName = Literal["rtlda", "rda", "growth", "blend"]
Cutoff = Literal["priors", "corrected", "balanced", "equal-error"]
EpmcMethod = Literal["smoothed", "hyodo", "rmt"]
Priors = str | Mapping[str, float]
GeneCount = int | str | None  # a number, "all", "auto", or None for select's k


@dataclass(frozen=True)
class Method:
    """A `k`, `lam` or `nu` of None is chosen by an inner cross-validation, where the rule uses it.

    `priors` is "equal", "sample", or one weight for each class.
    """

    rule: RuleName = "rtlda"
    k: int | None = None
    ridge: float | None = None
    lam: float | None = None
    nu: float | None = None
    degree: int | None = None
    priors: str | tuple[float, ...] = "equal"
    cutoff: Cutoff = "priors"
    calibrate: bool = True
    seed: int = 0

    @property
    def quadratic(self) -> bool:
        return self.rule in ("rda", "growth")

    @property
    def tuned(self) -> bool:
        return self.k is None or (self.quadratic and None in (self.lam, self.nu))

    @property
    def score_scale(self) -> float:
        """Scores are log densities. The papers print their difference as W_r, or twice it as d_2 - d_1."""
        return 2.0 if self.quadratic else 1.0

    def check(self, classes: int) -> None:
        check_choice("--rule", self.rule, get_args(RuleName))
        check_choice("--cutoff", self.cutoff, get_args(Cutoff))
        for flag, value, rules, top in [
            ("--ridge", self.ridge, ["rtlda"], math.inf),
            ("--lambda", self.lam, ["rda", "growth"], 1),
            ("--nu", self.nu, ["rda", "growth"], 1),
            ("--degree", self.degree, ["growth"], math.inf),
        ]:
            if value is not None and self.rule not in rules:
                raise RtldaError(f"{flag} belongs to --rule {' or '.join(rules)}, not {self.rule}.")
            if value is not None and not (0 <= value <= top and math.isfinite(value)):
                raise RtldaError(f"{flag} must be {'between 0 and 1' if top == 1 else '0 or more'}.")
        if self.cutoff == "corrected" and self.quadratic:
            raise RtldaError("--cutoff corrected is for the linear rules. Use --cutoff equal-error.")
        if self.cutoff == "balanced" and classes != 2:
            raise RtldaError("--cutoff balanced is for two classes. Use --cutoff equal-error.")
        if self.seed < 0:
            raise RtldaError("--seed must be 0 or more.")
