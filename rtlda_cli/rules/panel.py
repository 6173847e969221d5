"""A few genes that work together, with weights that sum to zero. docs/methods.md gives the method.

The best genes by BW ratio repeat each other. So genes are added one at a time, each time the one that most improves a
ridge regression of the classes. As the weights sum to zero, a constant added to all of a sample's log values, such as
the amount of RNA in a well, changes no score.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..core.spelling import flag
from ..data.arrays import Array, indicator
from ..data.dataset import Dataset
from ..steps.restore import plain_logs
from .base import Fit, FittedRule, Samples
from .blend import LEAST_RATIO, moderated
from .linear import Linear, LinearRule

POOL = 1000  # the genes to choose from, by BW ratio
MOST_GENES = 100
RIDGE = 0.7  # of the variance of a gene as strong as the panel's mean; weaker genes get more
AMOUNT = 30  # how much more the amount of RNA is taken to vary than a gene, while genes are being chosen


@dataclass(frozen=True)
class Panel(LinearRule):
    name = "panel"
    title = "Gene panel"
    citation = "a linear discriminant on a small panel of genes, chosen by forward selection"
    default_k = 10
    least_k = 2  # one weight that sums to zero is zero
    most_k = MOST_GENES
    k_grid = (3, 5, 7, 10, 15, 20, 30, 50)
    prefers_few_genes = True

    size: int = 10

    def restored(self, data: Dataset) -> Dataset:
        return plain_logs(data, flag("--rule", self.name))

    def at(self, k: int) -> tuple[int, Self]:
        return POOL, replace(self, size=k)

    def fit(self, train: Samples) -> FittedRule:
        return next(self.fit_many(train, train, [(POOL, self)]))[0]

    @classmethod
    def fit_many(cls, train: Samples, new: Samples, trials: list[tuple[int, Self]]) -> Iterator[Fit]:
        """Each size has its own search, since the ridge depends on it. They share the genes' statistics."""
        genes = moderated(train.values, train.labels)
        for _, rule in trials:
            size = min(rule.size, len(genes.ratio))
            strength = (genes.ratio + LEAST_RATIO) / (np.sort(genes.ratio)[-size:].mean() + LEAST_RATIO)
            penalties = RIDGE * genes.sd**2 / strength
            chosen = forward_selection(train, penalties, AMOUNT * np.median(genes.sd), size)
            R = genes.residuals[:, chosen]
            covariance = R.T @ R / genes.df + np.diag(penalties[chosen])
            yield replace(zero_sum_discriminant(genes.means[:, chosen], covariance), used=chosen), train, new


def forward_selection(train: Samples, penalties: Array, amount: float, size: int) -> Array:
    """Positions of `size` genes, in the order in which they were added. `penalties` is each gene's ridge.

    Z holds the centred genes, scaled so that each has the ridge N, and Y the class indicators. With
    M = (N I + the sum of zz' over the chosen genes)^-1, adding z lowers the loss as |z'MY|^2 / (1 + z'Mz).
    One more row of Z stands for a sample that differs only in its `amount` of RNA, which must not change the score.
    """
    N, members = len(train.values), indicator(train.labels, train.labels.max() + 1).T
    Y = (members - members.mean(axis=0)) / np.sqrt(members.sum(axis=0))
    Z = np.vstack([train.values - train.values.mean(axis=0), np.full(len(penalties), amount * np.sqrt(N))])
    Z /= np.sqrt(penalties)

    zMY, zMz = Z[:N].T @ Y / N, np.einsum("ij,ij->j", Z, Z) / N
    updates = np.empty((len(Z), size))  # M = I/N - updates updates'
    chosen = [0]  # alone, no gene can meet the constraint, so the search starts from the best by BW ratio
    for step in range(size - 1):
        added, earlier = Z[:, chosen[-1]], updates[:, :step]
        root = np.sqrt(1 + zMz[chosen[-1]])
        updates[:, step] = (added / N - earlier @ (earlier.T @ added)) / root
        overlap = updates[:, step] @ Z
        zMY -= np.outer(overlap, zMY[chosen[-1]] / root)
        zMz -= overlap**2
        gains = (zMY**2).sum(axis=1) / (1 + zMz)
        gains[chosen] = -np.inf
        chosen.append(int(gains.argmax()))
    return np.array(chosen)


def zero_sum_discriminant(means: Array, covariance: Array) -> Linear:
    """LDA on the differences between genes. `means` is classes x genes."""
    middle = means.mean(axis=0)
    *free, ones = np.linalg.solve(covariance, np.vstack([means - middle, np.ones(len(middle))]).T).T
    weights = np.array(free) - np.outer(np.sum(free, axis=1), ones / ones.sum())
    return Linear(weights, -np.einsum("cj,cj->c", weights, (means + middle) / 2))
