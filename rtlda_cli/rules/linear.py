"""The fitted form that all linear rules share."""

from dataclasses import dataclass, replace
from typing import Any, Self

from ..core.saved import Saved, array
from ..data.arrays import Array, inner_products
from .base import FittedRule, Rule, Samples, Shape


@dataclass(frozen=True, eq=False)
class Linear(FittedRule):
    """scores = x weights' + intercept. `weights` is classes x genes."""

    weights: Array
    intercept: Array
    ridge: float | None = None
    used: Array | None = None  # the positions of its genes, if it was shown others too

    def scores(self, new: Samples) -> Array:
        values = new.values if self.used is None else new.values[:, self.used]
        return inner_products(values, self.weights) + self.intercept

    def narrowed(self) -> tuple[Array | None, Self]:
        return self.used, replace(self, used=None)

    def facts(self, covariates: Array | None = None) -> dict[str, Any]:
        return {} if self.ridge is None else {"ridge": self.ridge}

    def gene_weights(self) -> Array:
        return self.weights

    def saved(self) -> Saved:
        return {"weights": self.weights, "intercept": self.intercept, "ridge": self.ridge}


@dataclass(frozen=True)
class LinearRule(Rule):
    """A rule whose `fit` returns `Linear`."""

    is_linear = True

    def load(self, saved: Saved, shape: Shape) -> Linear:
        intercept = array(saved["intercept"], shape.classes)
        ridge = None if saved["ridge"] is None else float(saved["ridge"])
        return Linear(array(saved["weights"], shape.classes, shape.genes), intercept, ridge)
