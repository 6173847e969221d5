"""What a laboratory's samples are like, and how far a new one is from them. docs/methods.md gives the method.

These are summaries of classes, never of one sample.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..core.saved import Saved, array, expect, texts
from ..data import folds
from ..data.arrays import Array, blocks, columns_of, flat, picked, positions, robust_sd, variances
from ..data.dataset import Dataset
from ..data.ranking import best
from ..rules.base import class_residuals, nonzero
from ..stages.mixture import USUAL_GAIN
from ..stages.site import LEAST_FOR_SPREADS, PRIOR_SAMPLES, stretch_of
from ..steps import level
from ..steps.scale import OTHER_SCALE
from ..training.pipeline import TUNING_FOLDS
from ..training.study import Study

VARIABLE_GENES, BEST_GENES = 300, 200
MOST_OWN_GENES = 100  # a rule with more is not measured on its own genes alone
ENOUGH_GENES = 30  # of a view, for a sample that lacks others
FACTORS = 5  # directions in which a laboratory's own samples differ most, and which do not count
VALUES_PER_FACTOR, SAMPLES_PER_FACTOR = 20, 4  # with fewer samples, the factors would give them away

# A sample is unlike when its log distance, or its contrast, is this many held-out spreads from the usual one.
LIMITS = np.array([3.0, 4.0])
LEAST_SPREADS = np.array([0.12, 0.05])  # a smaller difference changes no call
SMALL_STUDY = 6.0  # patients; the spreads are widened by this many over the number that they were measured on
UNMEASURED = np.array([[0.0, 0.0], [0.4, 0.15]])  # `View.usual`, where no held-out samples could show it
OTHER_CONTRAST = 0.2  # natural logs in place of log2 give 0.3


@dataclass(frozen=True, eq=False)
class View:
    """Some `genes`: their `means` (classes, or 1, x values) and `spread`, and the `factors` of their residuals.

    `usual` is the median and the spread (rows) of held-out samples' two `measures`. A view that `is_spare` is of the
    rule's own genes, for samples that have no others.
    """

    genes: list[str]
    means: Array
    spread: Array
    factors: Array
    usual: Array
    is_spare: bool = False

    @classmethod
    def of(cls, genes: list[str], values: Array, codes: Array) -> Self:
        sizes, means, R = class_residuals(values, codes)
        df = max(1, len(R) - len(sizes))
        spread = moderated(np.sqrt((R**2).sum(axis=0) / df), means)
        factors = min(FACTORS, values.shape[1] // VALUES_PER_FACTOR, df // SAMPLES_PER_FACTOR)
        return cls(genes, means, spread, np.linalg.svd(R / spread, full_matrices=False)[2][:factors], UNMEASURED)

    def measures(self, values: Array, any_level: bool) -> Array:
        """samples x 2: the log of the mean squared distance to the nearest class, and the contrast.

        The contrast is by what share a sample's values are stretched beside that class's. NaN is a missing value.
        """
        seen = ~np.isnan(values)
        free = np.vstack([self.factors, 1 / self.spread[None] / np.linalg.norm(1 / self.spread)])
        free = free if any_level else free[:-1]
        patterns = seen[:1] if seen.all() else seen  # without gaps, one inverse serves all samples
        inverses = np.linalg.pinv(np.einsum("aj,bj,ij->iab", free, free, patterns, optimize=True), hermitian=True)
        squares = []
        for mean in self.means:
            z = np.where(seen, values - mean, 0) / self.spread
            along = z @ free.T
            squares.append((z**2).sum(axis=1) - np.einsum("ia,iab,ib->i", along, inverses, along))
        distance = np.min(squares, axis=0) / (seen.sum(axis=1) - len(free)).clip(1)

        nearest = self.means[np.argmin(squares, axis=0)]
        origin = level.of(np.where(seen, nearest, np.nan), np.zeros(1)) if any_level else 0
        pattern = np.where(seen, nearest - origin, 0)
        length = (pattern**2).sum(axis=1) + seen @ self.spread**2 / 2  # genes of one level show no contrast
        contrast = (np.where(seen, values - nearest, 0) * pattern).sum(axis=1) / length
        return np.column_stack([np.log(distance.clip(np.finfo(float).eps)), contrast])

    def judged(self, values: Array, any_level: bool) -> tuple[Array, Array]:
        """Which samples are unlike, and which of those seem to be on another scale."""
        measures = self.measures(values, any_level)
        (distance, contrast), (far, steep) = (measures - self.usual[0]).T, LIMITS * self.usual[1]
        is_steep = np.minimum(np.abs(contrast), np.abs(measures[:, 1])) > max(steep, OTHER_CONTRAST)
        # Another tissue flattens the pattern too. Another scale is either gross, or all that is wrong.
        factor = np.abs(1 + contrast[is_steep, None]).clip(1 / OTHER_SCALE)
        is_off_scale = is_steep.copy()
        is_mended = self.measures(values[is_steep] / factor, any_level=True)[:, 0] - self.usual[0, 0] <= far
        is_off_scale[is_steep] = is_mended | (np.abs(np.log(factor[:, 0])) >= np.log(OTHER_SCALE))
        return (distance > far) | is_steep, is_off_scale

    def values_in(self, data: Dataset) -> Array:
        """samples x values, with NaN for the genes that the table lacks."""
        found = positions(self.genes, data.genes)
        values = columns_of(data.values, found)
        if found.min() < 0:
            values[:, found < 0] = np.nan
        return flat(values)

    def suits(self, values: Array) -> Array:
        """Which samples have enough of its genes."""
        return (~np.isnan(values)).sum(axis=1) >= min(ENOUGH_GENES, (values.shape[1] + 1) // 2)

    def moved(self, data: Dataset, codes: Array, any_level: bool, parts: list[Array]) -> "View | None":
        """The view in the laboratory of these samples, which have no gaps. None if they lack its genes.

        Each of the `parts` of their rows is held out in turn, to show what is usual there.
        """
        values = self.values_in(data)
        if not self.suits(values).all():
            return None
        kept = np.flatnonzero(~np.isnan(values[0]))
        values, means, spread = columns_of(values, kept), self.means[:, kept], self.spread[kept]
        if any_level:
            values, means = level.removed(values), level.removed(means)
        stretch = stretch_of(variances(values), len(values) - 1, np.sqrt(spread**2 + means.var(axis=0)))
        apart = USUAL_GAIN * stretch * (means - means.mean(axis=0))
        # How far each gene's classes lie apart here is hardly known, so such genes count for less.
        expected = (stretch * spread) ** 2 + 4 * apart.var(axis=0)
        factors = np.vstack([self.factors[:, kept], apart[1:] / np.sqrt(expected)])[: len(kept) // 4]

        def fitted(rows: Array) -> "View":
            own, centre, scatter = codes[rows] % len(apart), np.empty(len(kept)), np.empty(len(kept))
            for block in blocks(len(kept), len(rows)):
                residuals = values[rows, block] - apart[own, block]
                centre[block], scatter[block] = residuals.mean(axis=0), len(rows) * residuals.var(axis=0)
            variance = (scatter + 2 * PRIOR_SAMPLES * expected) / (len(rows) - 1 + 2 * PRIOR_SAMPLES)
            spread = np.sqrt(variance if len(values) >= LEAST_FOR_SPREADS else expected)
            return replace(self, genes=picked(self.genes, kept), means=centre + apart, spread=spread, factors=factors)

        rows = np.arange(len(values))
        held = [fitted(np.delete(rows, part)).measures(values[part], any_level) for part in parts]
        return replace(fitted(rows), usual=_usual(np.vstack(held), len(rows), self.usual[1])) if held else fitted(rows)

    @classmethod
    def load(cls, saved: Saved, classes: int, each: int) -> Self:
        """`each` is the number of values of one gene."""
        genes = texts(saved["genes"])
        width = len(genes) * each
        means, spread, usual = (
            array(saved["means"], -1, width),
            array(saved["spread"], width),
            array(saved["usual"], 2, 2),
        )
        expect(len(means) in (1, classes) and spread.min() > 0)
        return cls(
            genes,
            means,
            spread,
            array(np.reshape(saved["factors"], (-1, width)), -1, width),
            usual,
            bool(saved["is_spare"]),
        )


def moderated(spread: Array, means: Array) -> Array:
    """Halfway to the typical gene's, so that a gene that happened to be flat in training decides nothing."""
    varying = spread[spread > 0]
    typical = nonzero(float(np.median(varying)) ** 2 if len(varying) else 0.0, float(means.var()))
    return np.sqrt((spread**2 + typical) / 2)


def learn(study: Study, own: Array, any_level: bool, seed: int) -> list[View]:
    """The views of a study, whose rule takes the genes `own`. Each fold chooses its best genes again."""
    variable = best(study.matrix.by_gene(study.matrix.squares), VARIABLE_GENES)
    views = [_measured(study, lambda train: variable, any_level, seed)]
    if study.genes > VARIABLE_GENES:
        views.append(_measured(study, lambda train: study.best_genes(train, BEST_GENES), any_level, seed))
    if len(own) <= min(MOST_OWN_GENES, study.genes - 1):
        views.append(replace(_measured(study, lambda train: own, any_level, seed), is_spare=True))
    return views


def _measured(study: Study, choose: Callable[[Array], Array], any_level: bool, seed: int) -> View:
    def values(rows: Array, genes: Array) -> Array:
        found = flat(study.matrix.take(rows, genes) + study.matrix.centre_of(genes))
        return level.removed(found) if any_level else found

    def fitted(train: Array) -> tuple[View, Array]:
        genes = np.sort(choose(train))
        return View.of([study.data.genes[j] for j in genes], values(train, genes), study.codes[train]), genes

    held = []
    for _, test in folds.held_out_rows(folds.inner(study.codes, study.groups, TUNING_FOLDS, seed)):
        view, genes = fitted(np.delete(study.rows, test))
        held.append(view.measures(values(test, genes), any_level))
    view = fitted(study.rows)[0]
    return replace(view, usual=_usual(np.vstack(held), study.groups.max() + 1)) if held else view


def _usual(held: Array, patients: int, earlier: Array | None = None) -> Array:
    """From held-out measures. Few samples lean on the `earlier` spreads, which training showed."""
    centres = np.median(held, axis=0)
    spreads = np.array([robust_sd(column) for column in (held - centres).T])
    if earlier is not None:
        spreads = np.sqrt((patients * spreads**2 + SMALL_STUDY * earlier**2) / (patients + SMALL_STUDY))
    return np.array([centres, np.maximum(spreads, LEAST_SPREADS) * np.sqrt(1 + SMALL_STUDY / patients)])
