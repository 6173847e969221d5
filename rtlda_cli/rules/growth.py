"""The growth-curve rule (Shim & Yim eq. 6-9): RDA whose class means are polynomials in time.

Class c has mean X alpha_c F_c. P projects each gene's visits on the polynomials X.
Subjects are rows here, so each matrix is the transpose of the paper's.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import groupby

import numpy as np

from ..data.arrays import Array
from ..method import Method
from .base import Samples
from .covariance import Scatter, compress
from .rda import Quadratic, pool, quadratic, shrink


def basis(times: Array, degree: int) -> Array:
    """times x times, orthonormal. The first degree + 1 columns span the polynomials."""
    scaled = (times - times.mean()) / np.ptp(times)
    return np.linalg.qr(np.vander(scaled, degree + 1, increasing=True), mode="complete")[0]


def _by_gene(values: Array, matrix: Array) -> Array:
    """Multiply each gene's visits by `matrix`."""
    return (values.reshape(-1, len(matrix)) @ matrix).reshape(len(values), -1)


def _split(train: Samples, method: Method) -> list[Array]:
    """Bases of the curves, and of what is left over."""
    assert train.times is not None and method.degree is not None
    return np.hsplit(basis(train.times, method.degree), [method.degree + 1])


def _fit(train: Samples, project: Callable[[Array], Array], method: Method, dimension: int) -> Quadratic:
    assert method.lam is not None and method.nu is not None
    Y, F, codes = train.values, train.design, train.labels
    members = [codes == code for code in range(codes.max() + 1)]

    def residuals(coefficients: Array) -> Array:
        out = Y.copy()
        for own, coefficient in zip(members, coefficients):
            out[own] -= F[own] @ coefficient
        return out

    B = np.array([np.linalg.pinv(F[own]) @ Y[own] for own in members])
    fitted = []
    for B_c, Q in zip(B, shrink(pool(residuals(B), codes, method.lam), method.nu, dimension, B)):
        # Generalized least squares under Q = a I + L'L: with H = L - LP, the mean is
        # (B - B (a I + H'H)^-1 H'L) P. Only B's part off the curves matters to the correction.
        L = Q.scatter.rows * np.sqrt(Q.scale)
        H, off_curve = L - project(L), B_c - project(B_c)
        if Q.ridge:
            pull = Scatter(H).solve(off_curve, Q.ridge) @ H.T
        else:  # the limit as a goes to 0; H is singular, and its null space holds only rounding noise
            U, s, Vt = np.linalg.svd(H, full_matrices=False)
            real = s > 1e-10 * np.abs(L).max()
            pull = off_curve @ Vt[real].T / s[real] @ U[:, real].T
        fitted.append(project(B_c - pull @ L))
    return quadratic(np.array(fitted), residuals(np.array(fitted)), codes, method, dimension)


def fit(train: Samples, method: Method) -> Quadratic:
    curves = _split(train, method)[0]
    return _fit(train, partial(_by_gene, matrix=curves @ curves.T), method, train.values.shape[1])


def trials(train: Samples, new: Samples, methods: list[Method]) -> Iterator[tuple[Quadratic, Samples]]:
    n = len(train.values)
    for k, same_k in groupby(methods, key=lambda method: method.k):
        top, new_top = (np.ascontiguousarray(samples.top(k).values) for samples in (train, new))
        # In these coordinates P keeps the first block of columns and zeroes the second.
        on, off = (compress(_by_gene(top, part), _by_gene(new_top, part)) for part in _split(train, methods[0]))
        both = np.hstack([on, off])
        project = partial(np.multiply, np.arange(both.shape[1]) < on.shape[1])
        reduced = Samples(both[:n], train.codes, train.covariates)
        for method in same_k:
            yield _fit(reduced, project, method, top.shape[1]), Samples(both[n:], covariates=new.covariates)


def polynomials(means: Array, times: Array, degree: int) -> Array:
    """Coefficients of 1, t, t^2, ... for curves whose values at `times` are the last axis of `means`."""
    fitted = np.polynomial.polynomial.polyfit(times, means.reshape(-1, len(times)).T, degree)
    return fitted.T.reshape(*means.shape[:-1], degree + 1)
