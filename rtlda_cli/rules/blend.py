"""A linear rule with nothing to choose: the sum of several ridge-type fits on reweighted genes.

Nobody knows whether few genes or many carry the signal. Half of the blend averages over that question, with
fits on the best 20, 50, ... genes. The other half estimates the answer, by empirical Bayes.
Scaling a gene up before a ridge fit is the same as giving its weight a wider prior.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..data.arrays import Array, inner_products
from ..data.ranking import between_sums, chi_squared_quantile
from .base import NO_SPREAD, Samples, class_residuals, nonzero
from .covariance import Scatter, scatters, theta
from .linear import Linear, LinearRule
from .rtlda import solve

SIZES = (20, 50, 150, 500, 1500)
PRIOR_DF = 4  # how many samples' worth of the typical variance each gene borrows
INFLATIONS = np.array([1, 1.5, 2, 4, 8, 16, 32, 64])  # of a gene's statistic, by its signal; 1 is none
EM_ITERATIONS = 100
GENES_FOR_NULL = 100  # with fewer, the median statistic is not that of genes without signal
LEAST_EXPONENT = -500  # exp() of less would underflow
LEAST_RATIO, LEAST_SHARE = 1e-12, 1e-6  # no gene is scaled to exactly 0, so a scaling can be undone


@dataclass(frozen=True)
class Blend(LinearRule):
    name = "blend"
    title = "Blended LDA"
    citation = "a blend of ridge-type linear discriminants on reweighted genes"

    def fit(self, train: Samples) -> Linear:
        sizes, means, R, n, ratio, sd = moderated(train.values, train.labels)
        classes, p = means.shape

        # One half: the best k genes, each weighted by its own ratio. R is rescaled in place, to spare a copy.
        ks = [*(k for k in SIZES if k < p), p]
        by_ratio = np.sqrt(ratio + LEAST_RATIO) / sd
        R *= by_ratio
        parts = [_part(train, means, sizes, scatter, by_ratio[:k]) for k, scatter in zip(ks, scatters(R, ks))]

        # The other half: all genes, each weighted by how much of its difference is likely to be real.
        share = signal_share((n + PRIOR_DF) * np.log1p(ratio), classes - 1)
        by_share = np.sqrt(share + LEAST_SHARE) / sd
        R *= by_share / by_ratio
        weights, intercept = _part(train, means, sizes, Scatter(R), by_share)

        weights, intercept = len(parts) * weights, len(parts) * intercept
        for k, (part_weights, part_intercept) in zip(ks, parts):
            weights[:, :k] += part_weights
            intercept += part_intercept
        return Linear(weights, intercept)


class Moderated(NamedTuple):
    """Statistics of each gene, whose variance has borrowed from that of the typical gene."""

    sizes: Array
    means: Array  # classes x genes
    residuals: Array
    df: int
    ratio: Array  # BW
    sd: Array  # halfway between each gene's own scale and a common one


def moderated(values: Array, codes: Array) -> Moderated:
    sizes, means, R = class_residuals(values, codes)
    n = max(1, len(R) - len(sizes))
    between, variance = between_sums(means, sizes), np.einsum("ij,ij->j", R, R) / n
    varying = variance[variance > NO_SPREAD * variance.max()]
    typical = nonzero(float(np.median(varying)) if len(varying) else 0.0, between.mean())
    return Moderated(
        sizes, means, R, n, between / (n * variance + PRIOR_DF * typical), np.sqrt((variance + typical) / 2)
    )


def _part(train: Samples, means: Array, sizes: Array, scatter: Scatter, scaling: Array) -> tuple[Array, Array]:
    """The weights and intercept of RTLDA on the first genes times `scaling`, whose R'R is `scatter`.

    They apply to the unscaled genes, and give the training scores a spread of 1, so that parts can be added.
    """
    k, n = len(scaling), max(1, len(train.values) - len(sizes))
    scaled = means[:, :k] * scaling
    mean_variance = nonzero(scatter.trace, np.vdot(scaled, scaled)) / n / k  # as a ridge: halfway to a sphere
    fitted = solve(scatter, scaled, sizes, mean_variance)
    weights, intercept = fitted.weights * scaling, fitted.intercept + theta(scatter, n, mean_variance) / (2 * sizes)
    intercept -= intercept.mean()
    spread = (inner_products(train.values[:, :k], weights) + intercept).std() or 1.0
    return weights / spread, intercept / spread


def signal_share(statistic: Array, df: int) -> Array:
    """For each gene, the share of its class differences that is expected to be real.

    The statistics are taken as a mixture of scaled chi-squared variables, whose weights EM finds.
    """
    if len(statistic) >= GENES_FOR_NULL:  # correlated genes widen or narrow the null; its median shows by how much
        statistic = statistic * chi_squared_quantile(0, df) / (np.median(statistic) or 1)
    exponent = np.outer(1 / INFLATIONS[-1] - 1 / INFLATIONS, statistic / 2)
    likelihood = np.exp(exponent.clip(LEAST_EXPONENT)) * INFLATIONS[:, None] ** (-df / 2)  # inflations x genes
    mixture = np.full(len(INFLATIONS), 1 / len(INFLATIONS))
    for _ in range(EM_ITERATIONS):
        mixture *= likelihood @ (1 / (mixture @ likelihood)) / len(statistic)
    return (mixture * (1 - 1 / INFLATIONS)) @ likelihood / (mixture @ likelihood)
