"""A rule for single samples from other laboratories. docs/methods.md gives the method.

Another laboratory adds its own offset to every gene. The rule takes that offset for noise, and so prefers genes whose
differences are large beside it. The part of the offsets that follows a gene's level or spread cancels altogether.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..data.arrays import Array
from ..data.dataset import MAX_GENES
from .base import Samples, class_residuals, nonzero
from .linear import Linear, LinearRule

OFFSET_VARIANCE = 1.0  # of a gene's offset, as a share of the variance among the genes of one sample
GENES_PER_TREND = 5


@dataclass(frozen=True)
class Portable(LinearRule):
    name = "portable"
    title = "Portable rule"
    citation = "a diagonal linear discriminant that allows for another laboratory's offsets"
    default_k = 200
    least_k = 2
    drift = 0.6
    k_grid = (50, 100, 200, 400)

    size: int = 200

    def at(self, k: int) -> tuple[int, Self]:
        return MAX_GENES, replace(self, size=k)

    def fit(self, train: Samples) -> Linear:
        sizes, means, R = class_residuals(train.values, train.labels)
        spread = np.sqrt(np.einsum("ij,ij->j", R, R) / max(1, len(R) - len(sizes)))
        middle = means.mean(axis=0)
        level = middle if train.centre is None else middle + train.centre
        apart, variance = means - middle, (spread**2 + np.median(spread**2)) / 2

        # Each difference is shrunk by the share of its square that sampling alone would give.
        squares, by_chance = (apart**2).sum(axis=0), variance * (1 / sizes).sum() * (1 - 1 / len(sizes))
        real = np.clip(1 - by_chance / np.where(squares > 0, squares, np.inf), 0, 1) * apart
        of_a_sample = level.var() + np.mean(spread**2) + squares.mean() / len(sizes)
        noise = variance + OFFSET_VARIANCE * nonzero(float(of_a_sample), 0.0)
        chosen = np.lexsort((-squares / noise, -(real**2).sum(axis=0) / noise))[: self.size]

        weights = without_trends((real / noise)[:, chosen], level[chosen], spread[chosen])
        intercept = -np.einsum("cj,cj->c", weights, (middle + apart / 2)[:, chosen])
        return Linear(weights, intercept, used=chosen)


def without_trends(rows: Array, level: Array, spread: Array) -> Array:
    """`rows` (any x genes), less all that a constant and the genes' training `level` and `spread` explain."""
    terms = [np.ones(len(level)), level - level.mean(), spread - spread.mean()]
    trends = np.column_stack(terms[: max(1, len(level) // GENES_PER_TREND)])
    return rows - (trends @ np.linalg.lstsq(trends, rows.T, rcond=None)[0]).T
