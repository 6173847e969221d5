"""Hyodo's ridge-type LDA, eq. (1.1), for any number of classes."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..core.errors import RtldaError
from ..core.settings import setting
from ..core.spelling import flag
from ..data.arrays import Array
from ..data.ranking import CentredMatrix, ClassSums
from . import rtlda_all_genes, rtlda_left_out
from .base import Fit, LeftOut, Samples, class_residuals, nonzero
from .covariance import SINGULAR, Scatter, default_ridge, scatters
from .linear import Linear, LinearRule


@dataclass(frozen=True)
class Rtlda(LinearRule):
    name = "rtlda"
    title = "Ridge-type LDA"
    citation = "Hyodo's (2009) ridge-type linear discriminant analysis"

    ridge: float | None = setting("The ridge. Hyodo's by default.", bounds=(0, math.inf), reported=False)

    @property
    def epmc_formulas(self) -> tuple[str, ...]:
        return ("hyodo", "rmt") if self.ridge is None else ("rmt",)

    def fit(self, train: Samples) -> Linear:
        sizes, means, R = class_residuals(train.values, train.labels)
        return solve(Scatter(R), means, sizes, self.ridge)

    @classmethod
    def fit_many(cls, train: Samples, new: Samples, trials: list[tuple[int, Self]]) -> Iterator[Fit]:
        sizes, means, R = class_residuals(train.values, train.labels)
        for (k, rule), scatter in zip(trials, scatters(R, [k for k, _ in trials])):
            yield solve(scatter, means[:, :k], sizes, rule.ridge), train.top(k), new.top(k)

    def on_all_genes(self, matrix: CentredMatrix, train: Array, codes: Array) -> Array | None:
        if matrix.genes <= len(matrix.values):  # then the samples x samples matrix is the larger one
            return None
        return rtlda_all_genes.scores(matrix.spectrum, matrix.genes, train, codes, self.ridge)

    def leave_one_out(self, sums: ClassSums, k: int, rows: Array) -> LeftOut | None:
        if len(sums.members) > 2:
            return None
        return rtlda_left_out.scores(sums, k, self.ridge, rows)


def solve(scatter: Scatter, means: Array, sizes: Array, ridge: float | None) -> Linear:
    """The nearest class mean in the metric of S + ridge I. For two classes, score 1 - score 2 = W_r.

    `scatter` is R'R, and `means` is classes x genes.
    """
    n = max(1, int(sizes.sum()) - len(sizes))
    middle = means.mean(axis=0)
    apart = means - middle
    if ridge is None:
        ridge = float(default_ridge(nonzero(scatter.trace, np.vdot(apart, apart)), n, means.shape[1]))
    elif ridge * n <= SINGULAR * scatter.trace and not scatter.has_full_rank:
        raise RtldaError(
            f"With {flag('--ridge', ridge)} the covariance is singular. "
            f"Raise {flag('--ridge')}, leave it out, or lower {flag('--k')}."
        )
    weights = n * scatter.solve(apart, n * ridge)
    intercept = -np.einsum("cj,cj->c", weights, middle + apart / 2)
    return Linear(weights, intercept, ridge)
