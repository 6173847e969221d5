"""The fitted form that all linear rules share."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..data.arrays import Array
from ..saved import Saved, array
from .base import FittedRule, Rule, Samples, Shape


@dataclass(frozen=True, eq=False)
class Linear(FittedRule):
    """scores = x weights' + intercept. `weights` is classes x genes; `correction` is the cutoff's, for each class."""

    weights: Array
    intercept: Array
    correction: Array
    ridge: float | None = None

    def scores(self, new: Samples) -> Array:
        return new.values @ self.weights.T + self.intercept

    def offsets(self, new: Samples, together: Array | None = None) -> Array:
        sizes = np.ones(len(new.values)) if together is None else together.sum(axis=1)
        return sizes[:, None] * self.correction

    def facts(self, covariates: Array | None = None) -> dict[str, Any]:
        return {} if self.ridge is None else {"ridge": self.ridge}

    def gene_weights(self) -> Array:
        return self.weights

    def saved(self) -> Saved:
        return vars(self)


@dataclass(frozen=True)
class LinearRule(Rule):
    """A rule whose `fit` returns `Linear`."""

    def load(self, saved: Saved, shape: Shape) -> Linear:
        intercept, correction = (array(saved[name], shape.classes) for name in ("intercept", "correction"))
        ridge = None if saved["ridge"] is None else float(saved["ridge"])
        return Linear(array(saved["weights"], shape.classes, shape.genes), intercept, correction, ridge)
