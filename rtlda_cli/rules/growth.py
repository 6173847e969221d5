"""The growth-curve rule (Shim & Yim eq. 6-9): RDA whose class means are polynomials in time.

Class c has mean X alpha_c F_c. P projects each gene's visits on the polynomials X.
Subjects are rows here, so each matrix is the transpose of the paper's.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from typing import Self

import numpy as np

from ..core.errors import RtldaError
from ..core.saved import Saved, expect
from ..core.settings import setting
from ..core.spelling import command, flag
from ..data import covariates, missing
from ..data.arrays import Array, flat
from ..data.dataset import Dataset
from ..data.labels import class_codes
from ..data.visits import Visits
from ..steps.select import split_last
from ..steps.visits import ArrangedVisits, ArrangeVisits
from .base import Curves, Fit, Samples, Shape
from .covariance import Covariance, Scatter, compress
from .rda import Quadratic, Rda, pool, shrink

NO_LENGTH = 1e-10  # a singular value this small beside the data is rounding noise


@dataclass(frozen=True, eq=False)
class FittedGrowth(Quadratic):
    """The variables are each gene's visits, gene by gene."""

    times: tuple[float, ...] = ()
    degree: int = 1
    terms: tuple[str, ...] = ()

    def scores(self, new: Samples) -> Array:
        """A subject with missing cells is scored by the marginal densities of the others."""
        if not missing.has_missing(new.values):
            return super().scores(new)
        values, means = flat(new.values), new.design @ self.coefficients
        seen = ~np.isnan(values)
        d = np.empty((len(values), len(means)))
        for pattern in np.unique(seen, axis=0):
            rows = (pattern == seen).all(axis=1)
            for code, C in enumerate(self.covariances):
                part = Covariance(Scatter(C.scatter.rows[:, pattern]), C.scale, C.ridge, int(pattern.sum()))
                d[rows, code] = part.distances((values - means[code])[rows][:, pattern]) + part.log_det
        return d / -2

    def curves(self, centre: Array, most: int) -> Curves:
        means = self.coefficients.reshape(*self.coefficients.shape[:2], -1, len(self.times))[:, :, :most].copy()
        means[:, 0] += centre[:most]
        powers = np.polynomial.polynomial.polyfit(self.times, means.reshape(-1, len(self.times)).T, self.degree)
        return Curves(self.times, list(self.terms), means, powers.T.reshape(*means.shape[:-1], -1))


@dataclass(frozen=True)
class Growth(Rda):
    name = "growth"
    title = "Growth-curve rule"
    citation = "Shim and Yim's regularized growth-curve rule"

    degree: int = setting("Degree of the curves. 1 by default.", 1, metavar="N", bounds=(0, math.inf))
    time: str | None = setting("When each sample was taken.", metavar="COLUMN", column=True, reported=False)
    covariates: tuple[str, ...] = setting(
        "A subject covariate. Repeatable.", (), metavar="COLUMN", name="covariate", column=True, reported=False
    )
    # From the table:
    times: tuple[float, ...] = ()
    terms: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        listed = (self.covariates,) if isinstance(self.covariates, str) else tuple(self.covariates)
        object.__setattr__(self, "covariates", listed)

    def arrange(self, data: Dataset, subject: str | None) -> Visits:
        if others := split_last(data.deferred)[0]:
            raise RtldaError(f"The growth rule classifies subjects, so it cannot follow {command(others[0].name)}.")
        return ArrangeVisits(subject, self.time, self.covariates).run(data)

    def suited_to(self, data: Dataset) -> Self:
        assert isinstance(data, Visits)
        if self.degree >= len(data.times):
            most = len(data.times) - 1
            raise RtldaError(f"{flag('--degree', self.degree)} is too high for {most + 1} times. The most is {most}.")
        _check_covariates(data)
        terms = tuple(covariates.terms(data.covariate_levels))
        return replace(super().suited_to(data), degree=int(self.degree), times=data.times, terms=terms)

    def fit(self, train: Samples) -> FittedGrowth:
        on_curves = self._bases()[0]
        project = partial(_by_gene, matrix=on_curves @ on_curves.T)
        Y = flat(train.values)
        return self._with_curves(self._fit(replace(train, values=Y), project, Y.shape[1]))

    @classmethod
    def fit_many(cls, train: Samples, new: Samples, trials: list[tuple[int, Self]]) -> Iterator[Fit]:
        """The parts on and off the curves are compressed apart. P then keeps the first and zeroes the second."""
        for (k, _), same_curves in groupby(trials, key=lambda trial: (trial[0], trial[1].degree)):
            rules = [rule for _, rule in same_curves]
            own, others = (np.ascontiguousarray(flat(samples.top(k).values)) for samples in (train, new))
            on, off = (compress(_by_gene(own, basis), _by_gene(others, basis)) for basis in rules[0]._bases())
            reduced = replace(train, values=np.hstack([on[0], off[0]]))
            reduced_new = replace(new, values=np.hstack([on[1], off[1]]))
            project = partial(np.multiply, np.arange(reduced.values.shape[1]) < on[0].shape[1])
            for rule in rules:
                yield rule._fit(reduced, project, own.shape[1]), reduced, reduced_new

    def load(self, saved: Saved, shape: Shape) -> FittedGrowth:
        visits = shape.steps[-1]
        if not isinstance(visits, ArrangedVisits):
            raise ValueError
        expect(isinstance(self.degree, int) and self.degree < len(visits.times))
        rule = replace(self, times=visits.times, terms=tuple(covariates.terms(visits.levels)))
        return rule._with_curves(
            self.load_quadratic(saved, shape.classes, len(rule.terms), shape.genes * len(rule.times))
        )

    def _bases(self) -> list[Array]:
        """Orthonormal columns that span the polynomials at the times, and those that span what is left over."""
        times = np.array(self.times)
        scaled = (times - times.mean()) / np.ptp(times)
        basis = np.linalg.qr(np.vander(scaled, self.degree + 1, increasing=True), mode="complete")[0]
        return np.hsplit(basis, [self.degree + 1])

    def _with_curves(self, fitted: Quadratic) -> FittedGrowth:
        learned = {name: getattr(fitted, name) for name in Quadratic.__dataclass_fields__}
        return FittedGrowth(**learned, times=self.times, degree=self.degree, terms=self.terms)

    def _fit(self, train: Samples, project: Callable[[Array], Array], dimension: int) -> Quadratic:
        """`train.values` is subjects x variables, and `project` multiplies such rows by P."""
        assert self.lam is not None and self.nu is not None
        Y, F, codes = train.values, train.design, train.labels
        members = [codes == code for code in range(codes.max() + 1)]

        def residuals(coefficients: Array) -> Array:
            out = Y.copy()
            for own, coefficient in zip(members, coefficients):
                out[own] -= F[own] @ coefficient
            return out

        B = np.array([np.linalg.pinv(F[own]) @ Y[own] for own in members])
        Q = shrink(pool(residuals(B), codes, self.lam), self.nu, dimension, B)
        fitted = np.array([_nearest_curves(B_c, Q_c, project) for B_c, Q_c in zip(B, Q)])
        return self.quadratic(fitted, residuals(fitted), codes, dimension)


def _nearest_curves(B: Array, Q: Covariance, project: Callable[[Array], Array]) -> Array:
    """Generalized least squares under Q = a I + L'L. With H = L - LP, that is (B - B (a I + H'H)^-1 H'L) P."""
    L = Q.scatter.rows * np.sqrt(Q.scale)
    H, off_curve = L - project(L), B - project(B)  # only B's part off the curves matters to the correction
    if Q.ridge:
        pull = Scatter(H).solve(off_curve, Q.ridge) @ H.T
    else:  # the limit as a goes to 0; H is singular, and its null space holds only rounding noise
        U, s, Vt = np.linalg.svd(H, full_matrices=False)
        real = s > NO_LENGTH * np.abs(L).max()
        pull = off_curve @ Vt[real].T / s[real] @ U[:, real].T
    return project(B - pull @ L)


def _by_gene(values: Array, matrix: Array) -> Array:
    """Multiply each gene's visits by `matrix`."""
    return (values.reshape(-1, len(matrix)) @ matrix).reshape(len(values), -1)


def _check_covariates(data: Visits) -> None:
    if (F := data.design) is None:
        return
    codes = class_codes(data)
    for code, name in enumerate(data.classes):
        own = F[codes == code]
        if np.linalg.matrix_rank(own) < own.shape[1] or len(own) <= own.shape[1]:
            raise RtldaError(
                f"In class {name!r} the covariates are constant, repeat each other, or are too many for its "
                f"{len(own)} subjects. Give fewer with {flag('--covariate')}."
            )
