"""Hyodo's ridge-type LDA, eq. (1.1), for any number of classes.

N samples, K classes, p genes, n = N - K. R holds the residuals from the class means, and S = R'R/n.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..data.arrays import Array
from ..errors import RtldaError
from ..method import Method
from .base import Samples, class_residuals, nonzero
from .covariance import Scatter, Singular


@dataclass(frozen=True, eq=False)
class Linear:
    """score = x weights' + intercept, with one row of weights for each class."""

    weights: Array
    intercept: Array
    correction: Array
    ridge: float | None = None

    def scores(self, new: Samples) -> Array:
        return new.values @ self.weights.T + self.intercept

    def offsets(self, new: Samples, together: Array | None = None) -> Array:
        sizes = np.ones(len(new.values)) if together is None else together.sum(axis=1)
        return sizes[:, None] * self.correction


def default_ridge(trace: Any, n: int, p: int) -> Any:
    """tr(S) / (n sqrt(p)), from `trace` = tr(R'R)."""
    return trace / n / (n * np.sqrt(p))


def theta(scatter: Scatter, n: int, ridge: Any) -> Any:
    """The mean squared distance that estimating a class mean from one sample would add."""
    s = scatter.eigenvalues / n
    df = (s / (s + np.asarray(ridge)[..., None])).sum(axis=-1)
    return df / np.maximum(1 - df / n, 1e-12)


def scatters(residuals: Array, ks: list[int]) -> Iterator[Scatter]:
    """R'R over the first k columns, for each k. RR' grows with k instead of starting again."""
    gram: Any = 0.0
    used = 0
    for k in ks:
        if k <= len(residuals):
            yield Scatter(residuals[:, :k])
            continue
        if k < used:
            gram, used = 0.0, 0
        added = residuals[:, used:k]
        gram, used = gram + added @ added.T, k
        yield Scatter(residuals[:, :k], gram)


def solve(scatter: Scatter, means: Array, sizes: Array, ridge: float | None, corrected: bool) -> Linear:
    """The nearest class mean in the metric of S + ridge I. For two classes, score 1 - score 2 = W_r."""
    n = max(1, int(sizes.sum()) - len(sizes))
    middle = means.mean(axis=0)
    apart = means - middle
    if ridge is None:
        ridge = float(default_ridge(nonzero(scatter.trace, np.vdot(apart, apart)), n, means.shape[1]))
    elif ridge * n <= 1e-13 * scatter.trace:
        try:
            scatter.require_full_rank()
        except Singular:
            raise RtldaError(
                f"With --ridge {ridge:g} the covariance is singular. Raise --ridge, leave it out, or lower --k."
            ) from None
    weights = n * scatter.solve(apart, n * ridge)
    intercept = -np.einsum("cj,cj->c", weights, middle + apart / 2)
    correction = theta(scatter, n, ridge) / (2 * sizes) if corrected else np.zeros(len(sizes))
    return Linear(weights, intercept, correction, ridge)


def trials(train: Samples, new: Samples, methods: list[Method]) -> Iterator[tuple[Linear, Samples]]:
    sizes, means, residuals = class_residuals(train.values, train.labels)
    ks = [method.k or means.shape[1] for method in methods]
    for method, k, scatter in zip(methods, ks, scatters(residuals, ks)):
        yield solve(scatter, means[:, :k], sizes, method.ridge, method.cutoff == "corrected"), new.top(k)


def fit(train: Samples, method: Method) -> Linear:
    return next(trials(train, train, [method]))[0]
