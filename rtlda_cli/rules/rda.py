"""Friedman's regularized QDA (Shim & Yim eq. 2-5), and their balanced cutoff (eq. 10-16).

A_c is the scatter matrix of class c, and A their sum.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import groupby
from typing import Any, Self

import numpy as np

from ..core.errors import RtldaError
from ..core.saved import Saved, array, expect
from ..core.settings import setting
from ..core.spelling import flag
from ..data.arrays import Array, flat, indicator
from ..data.dataset import Dataset
from .base import Fit, FittedRule, Rule, Samples, Shape, class_residuals, nonzero
from .covariance import SINGULAR, Covariance, Rotated, Scatter, compress, held_out_distances

NO_SHRINKAGE = 1e-12  # a nu below this leaves a singular covariance singular
NO_DIVERGENCE = 1e-10  # for each variable; less is rounding noise between classes that are the same
ROOM_OFF_SPAN = 1.25  # variables for each sample; a new sample then lies a fifth of a typical eigenvalue off the span
IN_SPAN = 0.02  # a squared distance, as a share of that eigenvalue
LEAST_FREEDOM = 2  # in a class's own scatter; with less, its mean plus or minus its factor is its samples


def pool(residuals: Array, codes: Array, lam: float) -> list[Scatter]:
    """Eq. (2) and (3): T_c = ((1 - lambda) A_c + lambda A) / ((1 - lambda) N_c + lambda N)."""

    def of_class(code: int) -> Scatter:
        weights = np.where(codes == code, 1.0, lam)
        rows = residuals[weights > 0]
        rows *= np.sqrt(weights[weights > 0] / weights.sum())[:, None]
        return Scatter(rows)

    classes = codes.max() + 1
    return [of_class(0)] * classes if lam == 1 else [of_class(code) for code in range(classes)]


def shrink(pooled: list[Scatter], nu: float, p: int, means: Array) -> list[Covariance]:
    """Eq. (4): C_c = (1 - nu) T_c + nu tr(T_c)/p I."""
    if nu < NO_SHRINKAGE and not all(T.has_full_rank for T in pooled):
        raise RtldaError(
            f"With {flag('--nu', nu)} a class's covariance is singular: there are too few samples for {p:,} "
            f"variables, or some are constant. Give {flag('--nu')} a value above 0, such as 0.25, or leave it out."
        )
    separation = float(((means - means.mean(axis=0)) ** 2).sum())
    return [Covariance(T, 1 - nu, nu * nonzero(T.trace, separation) / p, p) for T in pooled]


def factor(residuals: Array) -> Array:
    """F, shaped like R, with F'F = R'R. Its rows are the principal axes, so R'R alone determines it."""
    scatter, out = Scatter(residuals), np.zeros(residuals.shape)
    values, vectors = scatter.spectrum
    axes = vectors.T @ residuals if scatter.wide else (vectors * np.sqrt(values)).T
    axes *= np.sign(axes[np.arange(len(axes)), np.abs(axes).argmax(axis=1)])[:, None]
    out[: len(axes)] = axes[::-1]
    return out


def factors(residuals: Array, codes: Array, lam: float) -> Saved:
    """What `pool` needs, without the samples: a factor of each A_c in turn, or of A alone when lambda is 1."""
    sizes = np.bincount(codes)
    parts = [residuals] if lam == 1 else [residuals[codes == code] for code in range(len(sizes))]
    return {"factors": np.vstack([factor(part) for part in parts]), "sizes": sizes}


@dataclass(eq=False)
class Pooled:
    """The slow parts of a fit, which the rules that differ only in nu share. Each is filled in when first needed."""

    scatters: list[Scatter] = field(default_factory=list)  # T_c
    training: list[Rotated] = field(default_factory=list)  # the residuals, on the axes of each T_c
    new: Samples | None = None  # those that a fold holds out
    tested: list[Rotated] = field(default_factory=list)  # the same less each class's mean, on its axes


@dataclass(frozen=True, eq=False)
class Quadratic(FittedRule):
    """Normal classes. A subject with covariates f has mean f coefficients[c] in class c."""

    spreads_differ = True

    coefficients: Array  # classes x covariate terms x variables
    residuals: Array  # samples x variables; in a model, `factors` stands in for them
    codes: Array
    lam: float
    nu: float
    dimension: int  # p, even if `compress` has left fewer variables
    balanced: bool
    pooled: Pooled

    def __post_init__(self) -> None:
        if self.nu < NO_SHRINKAGE:
            _ = self.covariances  # refuse a singular one now, not when it is first used

    @cached_property
    def covariances(self) -> list[Covariance]:
        if not self.pooled.scatters:
            self.pooled.scatters = pool(self.residuals, self.codes, self.lam)
        return shrink(self.pooled.scatters, self.nu, self.dimension, self.coefficients)

    def scores(self, new: Samples) -> Array:
        """-d_c / 2 of eq. (5), without its prior."""
        values, pooled = flat(new.values), self.pooled
        rotated: Iterable[Rotated] = (
            C.scatter.rotated(values - new.design @ own) for C, own in zip(self.covariances, self.coefficients)
        )
        if new is pooled.new:
            rotated = pooled.tested = pooled.tested or list(rotated)
        return np.array([C.distances(z) + C.log_det for C, z in zip(self.covariances, rotated)]).T / -2

    def training_scores(self, train: Samples) -> Array:
        """Each sample's residual is measured as if its patient had not helped to shape the covariances."""
        codes, rotated = train.labels, self.pooled.training
        groups = np.arange(len(codes)) if train.groups is None else train.groups
        if not rotated:
            centred = class_residuals(self.residuals, codes)[2]  # those from a growth curve do not average to 0
            rotated += [C.scatter.rotated(centred) for C in self.covariances]
        terms = flat(indicator(codes, len(rotated)).T[:, :, None] * train.design[:, None])
        d = []
        for code, C in enumerate(self.covariances):
            weights = np.where(codes == code, 1.0, self.lam)
            held_out = held_out_distances(C, rotated[code], weights / weights.sum(), codes, groups)
            # From this class's mean, a sample lies at its residual r plus a = terms @ apart: (2r + a)' C^-1 a further.
            apart = np.vstack(list(self.coefficients - self.coefficients[code]))
            solved = C.solve(apart).T
            further = ((2 * (self.residuals @ solved) + terms @ (apart @ solved)) * terms).sum(axis=1)
            d.append(held_out + further + C.log_det)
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
        distinct = kl.min(axis=1) >= NO_DIVERGENCE * self.dimension * q
        odds = np.divide(kl[:, 0], kl[:, 1], out=np.ones(len(kl)), where=distinct)  # q2/q1, as q1 = M1/M2
        return {"M1": M1, "M2": M2, "q1": 1 / (1 + odds), "cutoff": 2 * np.log(odds)}

    def offsets(self, new: Samples, together: Array | None = None) -> Array | float:
        if not self.balanced:
            return 0.0
        # The cutoff is on d_2 - d_1, which is twice a difference of scores. Each class takes half of that.
        return self.balance(new.design, together)["cutoff"][:, None] * np.array([-0.25, 0.25])

    def facts(self, covariates: Array | None = None) -> dict[str, Any]:
        design = np.ones((1, 1)) if covariates is None else covariates[None]
        if not self.balanced or design.shape[1] != self.coefficients.shape[1]:
            return {}
        return {"balance": {name: float(value[0]) for name, value in self.balance(design).items()}}

    def spanned(self, new: Samples) -> Array:
        """Which samples lie in the span of the training samples. Among many variables, only a repeat does."""
        values, means = flat(new.values), new.design @ self.coefficients
        if self.dimension < ROOM_OFF_SPAN * len(self.residuals):
            return np.zeros(len(values), dtype=bool)
        lengths, vectors = Scatter(self.residuals).spectrum
        real = lengths > SINGULAR * lengths[-1]
        off = [
            (z**2).sum(axis=1) - (z @ self.residuals.T @ vectors[:, real]) ** 2 @ (1 / lengths[real])
            for z in (values - mean for mean in means)
        ]
        return np.min(off, axis=0) < IN_SPAN * np.median(lengths)

    def saved(self) -> Saved:
        smallest = np.bincount(self.codes).min()
        if self.lam < 1 and smallest - self.coefficients.shape[1] < LEAST_FREEDOM:
            raise RtldaError(
                f"A class has only {smallest} members, so with {flag('--lambda', self.lam)} the model would give "
                f"their values away. Give {flag('--lambda', 1)}, which pools the classes, or leave it out."
            )
        return {"coefficients": self.coefficients, **factors(self.residuals, self.codes, self.lam)}


@dataclass(frozen=True)
class Rda(Rule):
    name = "rda"
    title = "Regularized QDA"
    citation = "Friedman's (1989) regularized quadratic discriminant analysis"
    score_scale = 2.0  # d_2 - d_1
    has_balanced_cutoff = True

    # Each grid starts with its most regularized value.
    lam: float | None = setting(
        "Pooling of the classes. Tuned if left out.",
        metavar="0..1",
        name="lambda",
        bounds=(0, 1),
        grid=(1.0, 0.75, 0.5, 0.25, 0.0),
    )
    nu: float | None = setting(
        "Shrinkage toward a sphere. Tuned if left out.",
        metavar="0..1",
        bounds=(0, 1),
        grid=(1.0, 0.75, 0.5, 0.25, 0.1, 0.01),
    )
    balanced: bool = False

    def with_cutoff(self, cutoff: str) -> Self:
        return replace(self, balanced=cutoff == "balanced")

    def suited_to(self, data: Dataset) -> Self:
        """A class that is too small for a covariance of its own settles an open lambda."""
        terms = 1 if data.design is None else data.design.shape[1]
        too_small = min(data.class_sizes.values()) - terms < LEAST_FREEDOM
        return replace(self, lam=1.0) if self.lam is None and too_small else self

    def can_fit(self, class_sizes: Array, columns: int) -> bool:
        degrees_of_freedom = (class_sizes - 1).sum() if self.lam else class_sizes.min() - 1
        return bool(self.nu or degrees_of_freedom >= columns)

    def fit(self, train: Samples) -> Quadratic:
        _, means, R = class_residuals(train.values, train.labels)
        return self.quadratic(means[:, None], R, train.labels, R.shape[1])

    @classmethod
    def fit_many(cls, train: Samples, new: Samples, trials: list[tuple[int, Self]]) -> Iterator[Fit]:
        """For each k, the data is compressed once, and each lambda is decomposed once for every nu."""
        codes = train.labels
        for k, same_k in groupby(trials, key=lambda trial: trial[0]):
            own, others = compress(train.top(k).values, new.top(k).values)
            _, means, R = class_residuals(own, codes)
            reduced, tested = replace(train, values=own), Samples(others)
            pooled: dict[float | None, Pooled] = defaultdict(partial(Pooled, new=tested))
            for _, rule in same_k:
                yield rule.quadratic(means[:, None], R, codes, k, pooled[rule.lam]), reduced, tested

    def quadratic(
        self, coefficients: Array, R: Array, codes: Array, dimension: int, pooled: Pooled | None = None
    ) -> Quadratic:
        assert self.lam is not None and self.nu is not None
        return Quadratic(coefficients, R, codes, self.lam, self.nu, dimension, self.balanced, pooled or Pooled())

    def load(self, saved: Saved, shape: Shape) -> Quadratic:
        return self.load_quadratic(saved, shape.classes, 1, shape.genes)

    def load_quadratic(self, saved: Saved, classes: int, terms: int, p: int) -> Quadratic:
        sizes, rows = array(saved["sizes"], classes).astype(int), array(saved["factors"], -1, p)
        expect(sizes.min() > 0 and sizes.sum() == len(rows) and not self.open_settings)
        coefficients = array(saved["coefficients"], classes, terms, p)
        return self.quadratic(coefficients, rows, np.arange(classes).repeat(sizes), p)
