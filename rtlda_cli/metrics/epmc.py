"""Three estimators of each class's expected probability of misclassification (EPMC).

The two formulas take R, the residuals, as a `Scatter`, and d = mean 1 - mean 2 as a one-row matrix.
Both may be stacks, as in a simulation. They return one error for each class, on the last axis.
"""

import math
from statistics import NormalDist
from typing import Any, Literal

import numpy as np

from ..data.arrays import Array, robust_sd
from ..rules.base import NO_SPREAD, class_residuals
from ..rules.covariance import Scatter, theta
from .errors import margins

EpmcMethod = Literal["smoothed", "hyodo", "rmt"]

# For n normal values: the variance of their median over s^2 / n, and the standard error of log(MAD) times sqrt(n).
MEDIAN_VARIANCE, LOG_MAD_ERROR = math.pi / 2, 1.17
KERNEL_VARIANCE = 0.25  # as a share of the margins' own
SPREADS_TRIED = 15
NO_WIDTH = 1e-12  # beside the median, a smaller spread is rounding noise

_erfc = np.vectorize(math.erfc, otypes=[float])


def phi(z: Any) -> Array:
    return _erfc(-np.asarray(z) / math.sqrt(2)) / 2


def _square(vectors: Array) -> Array:
    return (vectors**2).sum(axis=(-2, -1))


def normal_approximation(p: int, u: Any, v: Any, sizes: Array) -> Array:
    """Eq. (2.3): Phi(-sqrt(p) u_0 / (2 sqrt(v_0))), where u_0 = u + (N1 - N2)/(N1 N2) for class 1."""
    imbalance = (sizes - sizes[::-1]) / sizes.prod()
    return phi(-np.sqrt(p) * (u[..., None] + imbalance) / (2 * np.sqrt(v[..., None])))


def hyodo(scatter: Scatter, d: Array, sizes: Array) -> Array:
    """Eq. (2.4). The two terms in a2-hat cancel in v-hat, so it is never needed."""
    p, n = d.shape[-1], sizes.sum() - 2
    a1 = scatter.trace / n / p
    u = _square(d) / p / a1 - (1 / sizes).sum()
    v = _square(d @ scatter.rows.mT) / n / (p * a1**2)
    return normal_approximation(p, u, v, sizes)


def rmt(scatter: Scatter, d: Array, sizes: Array, ridge: Any) -> Array:
    """The random-matrix estimator of Zollanvari and co-authors."""
    n = sizes.sum() - 2
    w = n * scatter.solve(d, n * ridge)
    t = theta(scatter, n, ridge)
    spread = (1 + t / n) * np.sqrt(_square(w @ scatter.rows.mT) / n)
    return phi((t[..., None] / sizes - (d * w).sum(axis=-1) / 2) / spread[..., None])


def by_formula(name: str, values: Array, codes: Array, ridge: float | None) -> Array:
    """`hyodo` or `rmt` for one training set (samples x genes)."""
    sizes, means, R = class_residuals(values, codes)
    scatter, d = Scatter(R), means[:1] - means[1:]
    if not d.any():
        return np.full(2, 0.5)
    if scatter.trace <= NO_SPREAD * np.vdot(d, d):
        return np.zeros(2)
    return hyodo(scatter, d, sizes) if name == "hyodo" else rmt(scatter, d, sizes, ridge)


def smoothed(scores: Array, codes: Array, patients: Array | None = None) -> Array:
    """Held-out errors counted through a normal kernel that keeps the margins' variance.

    Given each class's number of `patients`, it averages over the medians and spreads that so few leave plausible.
    """
    margin, wrong = margins(scores, codes), scores.argmax(axis=1) != codes
    errors = []
    for code in range(scores.shape[1]):
        m = margin[codes == code]
        M, s = float(np.median(m)), robust_sd(m)
        if s > NO_WIDTH * abs(M):
            errors.append(_share_below_zero(M / s, (m - M) / s, math.inf if patients is None else patients[code]))
        else:
            errors.append(float(wrong[codes == code].mean()))
    return np.array(errors)


def _share_below_zero(median: float, deviations: Array, n: float) -> float:
    """Of margins in units of their spread, from n patients. With infinitely many, this is the plain kernel."""
    z = np.array([NormalDist().inv_cdf((i + 0.5) / SPREADS_TRIED) for i in range(SPREADS_TRIED)])
    medians = median * np.exp(LOG_MAD_ERROR / math.sqrt(n) * z)  # in units of each plausible spread
    centres = medians[:, None] + math.sqrt(1 - KERNEL_VARIANCE) * deviations
    return float(phi(-centres / math.sqrt(KERNEL_VARIANCE + MEDIAN_VARIANCE / n)).mean())
