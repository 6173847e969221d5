"""A linear rule with nothing to choose: the sum of several ridge-type fits on reweighted genes.

Nobody knows whether few genes or many carry the signal. Half of the blend averages over that question, with
fits on the best 20, 50, ... genes. The other half estimates the answer, by empirical Bayes.
Scaling a gene up before a ridge fit is the same as giving its weight a wider prior.
"""

from collections.abc import Iterator

import numpy as np

from ..data.arrays import Array
from ..method import Method
from ..steps.ranking import between_sums, chi_squared_quantile
from .base import Samples, class_residuals, nonzero
from .covariance import Scatter
from .cutoffs import median
from .rtlda import Linear, scatters, solve

SIZES = (20, 50, 150, 500, 1500)
PRIOR_DF = 4  # how many samples' worth of the typical variance each gene borrows
INFLATIONS = np.array([1, 1.5, 2, 4, 8, 16, 32, 64])  # of a gene's statistic, by its signal; 1 is none


def signal_share(statistic: Array, df: int) -> Array:
    """The share of each gene's class differences that is expected to be real.

    The statistics are taken as a mixture of scaled chi-squared variables, whose weights EM finds.
    """
    if len(statistic) >= 100:  # correlated genes widen or narrow the null; its median shows by how much
        statistic = statistic * chi_squared_quantile(0, df) / (median(statistic) or 1)
    exponent = np.outer(1 / INFLATIONS[-1] - 1 / INFLATIONS, statistic / 2)
    likelihood = np.exp(exponent.clip(-500)) * INFLATIONS[:, None] ** (-df / 2)
    mixture = np.full(len(INFLATIONS), 1 / len(INFLATIONS))
    for _ in range(100):
        mixture *= likelihood @ (1 / (mixture @ likelihood)) / len(statistic)
    return (mixture * (1 - 1 / INFLATIONS)) @ likelihood / (mixture @ likelihood)


def fit(train: Samples, method: Method) -> Linear:
    sizes, means, R = class_residuals(train.values, train.labels)
    (K, p), n = means.shape, max(1, len(R) - len(sizes))
    between, variance = between_sums(means, sizes), np.einsum("ij,ij->j", R, R) / n
    typical = nonzero(median(variance[variance > 1e-14 * variance.max()]) if variance.any() else 0, between.mean())
    ratio = between / (n * variance + PRIOR_DF * typical)  # BW with a moderated variance
    sd = np.sqrt((variance + typical) / 2)  # halfway between each gene's own scale and a common one
    weights, intercept = np.zeros((K, p)), np.zeros(K)

    def add(scatter: Scatter, scaling: Array, vote: int) -> None:
        k = len(scaling)
        scaled = means[:, :k] * scaling
        # A ridge of the mean variance shrinks S halfway to a sphere.
        part = solve(scatter, scaled, sizes, nonzero(scatter.trace, np.vdot(scaled, scaled)) / n / k, True)
        w, b = part.weights * scaling, part.intercept + part.correction
        spread = (train.values[:, :k] @ w.T + b - b.mean()).std() or 1.0
        weights[:, :k] += vote * w / spread
        intercept[:] += vote * (b - b.mean()) / spread

    ks = [*(k for k in SIZES if k < p), p]
    by_strength = np.sqrt(ratio + 1e-12) / sd
    R *= by_strength
    for k, scatter in zip(ks, scatters(R, ks)):
        add(scatter, by_strength[:k], 1)
    by_share = np.sqrt(signal_share((n + PRIOR_DF) * np.log1p(ratio), K - 1) + 1e-6) / sd
    R *= by_share / by_strength
    add(Scatter(R), by_share, len(ks))
    return Linear(weights, intercept, np.zeros(K))


def trials(train: Samples, new: Samples, methods: list[Method]) -> Iterator[tuple[Linear, Samples]]:
    return ((fit(train.top(method.k), method), new.top(method.k)) for method in methods)
