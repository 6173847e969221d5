"""Friedman's regularized QDA (Shim & Yim eq. 2-5), and their balanced cutoff (eq. 10-16).

A_c is the scatter matrix of class c, A their sum, N_c its size and p the number of columns.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby

import numpy as np

from ..data.arrays import Array
from ..errors import RtldaError
from ..method import Method
from .base import Samples, class_residuals, nonzero
from .covariance import Covariance, Scatter, Singular, compress

NO_SHRINKAGE = 1e-12


def pool(residuals: Array, codes: Array, lam: float) -> list[Scatter]:
    """Eq. (2) and (3): T_c = ((1 - lambda) A_c + lambda A) / ((1 - lambda) N_c + lambda N)."""
    classes = codes.max() + 1
    pooled = []
    for code in range(1 if lam == 1 else classes):
        weights = np.where(codes == code, 1.0, lam)
        rows = residuals[weights > 0]
        rows *= np.sqrt(weights[weights > 0] / weights.sum())[:, None]
        pooled.append(Scatter(rows))
    return pooled * classes if lam == 1 else pooled


def shrink(pooled: list[Scatter], nu: float, p: int, means: Array) -> list[Covariance]:
    """Eq. (4): C_c = (1 - nu) T_c + nu tr(T_c)/p I."""
    try:
        for scatter in pooled if nu < NO_SHRINKAGE else ():
            scatter.require_full_rank()
    except Singular:
        raise RtldaError(
            f"With --nu {nu:g} a class's covariance is singular: there are too few samples for {p:,} "
            "variables, or some are constant. Give --nu a value above 0, such as 0.25, or leave it out."
        ) from None
    separation = float(((means - means.mean(axis=0)) ** 2).sum())
    return [Covariance(T, 1 - nu, nu * nonzero(T.trace, separation) / p, p) for T in pooled]


@dataclass(frozen=True, eq=False)
class Quadratic:
    """Normal classes. A subject with covariates f has mean f coefficients[c] in class c."""

    coefficients: Array  # classes x covariates x columns
    residuals: Array
    codes: Array
    lam: float
    nu: float
    dimension: int
    balanced: bool
    pooled: list[Scatter] | None = None  # shared by the rules that differ only in nu

    @cached_property
    def covariances(self) -> list[Covariance]:
        pooled = self.pooled or pool(self.residuals, self.codes, self.lam)
        return shrink(pooled, self.nu, self.dimension, self.coefficients)

    def scores(self, new: Samples) -> Array:
        """-d_c / 2 of eq. (5), without its prior."""
        means = new.design @ self.coefficients
        d = [C.distances(new.values - mean) + C.log_det for C, mean in zip(self.covariances, means)]
        return np.array(d).T / -2

    def divergences(self, design: Array) -> Array:
        """subjects x 2: KL(1||2) and KL(2||1)."""
        D = design @ (self.coefficients[0] - self.coefficients[1])
        pairs = [self.covariances, self.covariances[::-1]]
        twice = [b.trace_against(a) - a.dimension + b.log_det - a.log_det + b.distances(D) for a, b in pairs]
        return np.array(twice).T / 2

    def balance(self, design: Array, together: Array | None = None) -> dict[str, Array]:
        """Eq. (11)-(16), for each subject or each set of q subjects."""
        kl, q = self.divergences(design), np.ones(len(design))
        if together is not None:
            kl, q = together @ kl, together @ q
        M1, M2 = -2 * kl[:, 1], -2 * kl.sum(axis=1)
        distinct = kl.min(axis=1) >= 1e-10 * self.dimension * q
        odds = np.divide(kl[:, 0], kl[:, 1], out=np.ones(len(kl)), where=distinct)  # q2/q1, as q1 = M1/M2
        return {"M1": M1, "M2": M2, "q1": 1 / (1 + odds), "cutoff": 2 * np.log(odds)}

    def balance_at(self, covariates: Array) -> dict[str, float]:
        """`balance` for one subject."""
        return {name: float(value[0]) for name, value in self.balance(covariates[None]).items()}

    def offsets(self, new: Samples, together: Array | None = None) -> Array:
        if not self.balanced:
            return np.zeros((len(new.values if together is None else together), len(self.coefficients)))
        return self.balance(new.design, together)["cutoff"][:, None] * np.array([-0.25, 0.25])


def quadratic(means: Array, residuals: Array, codes: Array, method: Method, dimension: int) -> Quadratic:
    assert method.lam is not None and method.nu is not None
    rule = Quadratic(means, residuals, codes, method.lam, method.nu, dimension, method.cutoff == "balanced")
    if method.nu < NO_SHRINKAGE:
        _ = rule.covariances  # refuse a singular one now, not when it is first used
    return rule


def fit(train: Samples, method: Method) -> Quadratic:
    _, means, residuals = class_residuals(train.values, train.labels)
    return quadratic(means[:, None], residuals, train.labels, method, means.shape[1])


def trials(train: Samples, new: Samples, methods: list[Method]) -> Iterator[tuple[Quadratic, Samples]]:
    n, codes = len(train.values), train.labels
    for k, same_k in groupby(methods, key=lambda method: method.k):
        top = train.top(k).values
        both = compress(top, new.top(k).values)
        _, means, residuals = class_residuals(both[:n], codes)
        pooled: dict[float, list[Scatter]] = {}
        for method in same_k:
            rule = quadratic(means[:, None], residuals, codes, method, top.shape[1])
            if rule.lam not in pooled:
                pooled[rule.lam] = pool(residuals, codes, rule.lam)
            yield replace(rule, pooled=pooled[rule.lam]), Samples(both[n:])
