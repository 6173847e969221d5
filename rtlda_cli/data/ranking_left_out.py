"""The best k genes of every leave-one-out fold of two classes, without ranking all genes in each.

Leaving out sample i of class c, with r its residuals, f = 1/(N_c - 1), and e = +1 or -1 for class 1 or 2:

    d_i = d - e f r        within_i = within - (1 + f) r^2

where d = mean 1 - mean 2. Bounds on these settle most genes for all folds at once.
"""

from dataclasses import dataclass

import numpy as np

from . import ranking
from .arrays import Array, blocks
from .ranking import ClassSums

# Slack in the bounds, which keeps in the contest the genes that tie to ten digits, or at either end of the scale.
RELATIVE_SLACK, WITHIN_SLACK, LEAST_BOUND, GREATEST_BOUND = 1e-6, 1e-9, 1e-12, 1e12
PICK_CELLS = 1 << 15  # several arrays of this size are alive at once, and should stay in the cache


class Folds:
    """One fold for each of `rows`. `d` and `within` have a value for each gene, and `e` and `f` for each fold."""

    def __init__(self, sums: ClassSums, rows: Array) -> None:
        self.sums, self.rows = sums, rows
        sizes, codes = np.bincount(sums.codes), sums.codes[rows]
        self.means = sums.totals / sizes[:, None]
        self.d, self.within = self.means[0] - self.means[1], sums.sums_of_squares()[1]
        self.e, self.f = 1.0 - 2 * codes, 1 / (sizes[codes] - 1.0)

    def residuals(self, genes: Array) -> Array:
        """genes x all samples."""
        matrix = self.sums.matrix
        R = matrix.values.T[genes]
        for block in blocks(len(genes), R.shape[1]):
            R[block] -= matrix.centre[genes[block], None]
            R[block] -= self.means[:, genes[block]].T @ self.sums.members
        return R


@dataclass(frozen=True, eq=False)
class FoldGenes:
    """Each fold has the `usual` genes, with a few of `swapped` added or removed.

    `signs` is folds x swapped: +1 where the fold adds the gene, -1 where it removes it, and 0 elsewhere.
    """

    usual: Array
    swapped: Array
    signs: Array

    def total(self, of_genes: Array) -> Array:
        """For each fold, the sum over its genes."""
        return of_genes[self.usual].sum() + self.signs @ of_genes[self.swapped]

    def counts(self, genes: int, counted: Array) -> Array:
        """For each gene, how many of the `counted` folds use it."""
        counts = np.zeros(genes, dtype=int)
        counts[self.usual] = counted.sum()
        counts[self.swapped] += self.signs[counted].sum(axis=0).astype(int)
        return counts


def best_genes(folds: Folds, k: int) -> FoldGenes:
    sure, contested = _screen(folds, k)
    picked = _pick(folds, contested, k - len(sure))
    share = picked.mean(axis=0)
    is_usual, varies = share > 0.5, (share > 0) & (share < 1)
    signs = picked[:, varies] - is_usual[varies].astype(float)
    return FoldGenes(np.concatenate([sure, contested[is_usual]]), contested[varies], signs)


def _screen(folds: Folds, k: int) -> tuple[Array, Array]:
    """Genes that every fold chooses, and genes that some fold might, from bounds on d_i^2 / within_i."""
    d, within, f = np.abs(folds.d), folds.within, folds.f.max()
    if k >= len(d):
        return np.arange(len(d)), np.arange(0)
    r = np.minimum(folds.sums.matrix.reach + np.abs(folds.means).max(axis=0), np.sqrt(within))  # at most
    high = ranking.ratio((d + f * r) ** 2, (within * (1 - WITHIN_SLACK) - (1 + f) * r**2).clip(0))
    low = ranking.ratio((d - f * r).clip(0) ** 2, within)
    high, low = high * (1 + RELATIVE_SLACK) + LEAST_BOUND, np.minimum(low, GREATEST_BOUND)
    sure = low > np.partition(high, -k - 1)[-k - 1]
    return np.flatnonzero(sure), np.flatnonzero(~sure & (high >= np.partition(low, -k)[-k]))


def _pick(folds: Folds, genes: Array, k: int) -> Array:
    """folds x genes: whether the gene is among the fold's best k of these."""
    sums, rows, e, f = folds.sums, folds.rows, folds.e, folds.f
    picked = np.zeros((len(rows), len(genes)), dtype=bool)
    if k == 0:
        return picked
    N, R, d, within = len(sums.codes), folds.residuals(genes), folds.d[genes], folds.within[genes]
    weight = (1 / f) * (N - 1 - 1 / f) / (N - 1)  # between_i = weight d_i^2
    too_small = ranking.CANCELLED * sums.matrix.squares[genes]
    for some in blocks(len(rows), len(genes), PICK_CELLS):
        r = np.ascontiguousarray(R.take(rows[some], axis=1).T)
        between = weight[some, None] * (d - (e * f)[some, None] * r) ** 2
        left = within - (1 + f)[some, None] * r**2
        # A gene that is constant but for this sample must come out as exactly constant.
        doubtful = left < too_small
        for i in np.flatnonzero(doubtful.any(axis=1)):
            train, redo = np.delete(np.arange(N), rows[some][i]), doubtful[i]
            between[i, redo], left[i, redo] = sums.exact(train, genes[redo])
        keys = ranking.sort_keys(ranking.ratio(between, left), genes)
        picked[some] = keys >= np.partition(keys, -k, axis=1)[:, -k, None]
    return picked
