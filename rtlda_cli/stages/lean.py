"""The corrected cutoff: a boundary that does not lean toward the larger class. docs/methods.md derives it.

A rule's own training samples lie further from each boundary than new samples will, because it has fitted their noise
and has chosen genes by it. The excess is greater for a class whose mean is noisier, as a small class's is. So a
boundary midway between the training classes is not midway between new ones.

Arrays here are classes x classes. Entry [a, c] is about the margin score_a - score_c of the samples of class a.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..data.arrays import Array, indicator, robust_sd
from ..metrics.errors import margins

# Among three or more classes, one that errs more than the others gets this many spreads for each unit of error.
# That about halves the difference. Removing it would add more errors than it spares.
EVENING = 0.65
BOUNDARY_ERROR = 0.05  # spreads; a boundary that is off by this much adds next to no errors
HELD_OUT_AT_LEAST, HELD_OUT_TO_EVEN = 8, 40  # samples of each class
LEAST_GAP = 1e-3  # of the widest gap; a narrower one would get all the weight


@dataclass(frozen=True, eq=False)
class Correction:
    """What held-out samples say of a rule's training gaps. It has no units, so it carries over to another fit."""

    excess: float = 0.5  # the share that new samples will not show; unmeasured, this is never wrong by more than half
    evening: Array | float = 0.0  # what to add to each class's score, as a share of the narrowest gap

    def with_more_samples(self, growth: float) -> "Correction":
        """For a rule with `growth` times as many samples. Its noise shrinks, and its signal stays."""
        noise = self.excess / growth
        return Correction(noise / (noise + 1 - self.excess), self.evening)


@dataclass(frozen=True, eq=False)
class Separation:
    """How a fitted rule separates its own training samples."""

    margins: Array  # their means
    noise: Array  # each mean's excess is theta times this: 1/N_a for independent samples
    sides: Array  # the share of the gap that lies on class a's side of the boundary

    @classmethod
    def of(cls, scores: Array, codes: Array, noise: Array, spreads_differ: bool) -> "Separation":
        """`scores` is training samples x classes. Where spreads may differ, the wider class gets more of the gap."""
        members = indicator(codes, len(noise))
        averaging = members / members.sum(axis=1, keepdims=True)
        own = margins_over_each(scores, codes)
        means = averaging @ own
        sides = np.full(means.shape, 0.5)
        if spreads_differ and members.sum(axis=1).min() > 2:
            spread = np.sqrt(averaging @ (own - means[codes]) ** 2)
            np.divide(spread, spread + spread.T, out=sides, where=spread * spread.T > 0)
        return cls(means, noise, sides)

    @classmethod
    def midway(cls, noise: Array) -> "Separation":
        """That of a linear rule whose gaps are 1, with each boundary midway between the training means."""
        return cls((1 - np.eye(len(noise))) / 2, noise, np.full(noise.shape, 0.5))

    @property
    def gaps(self) -> Array:
        """The distance between the two classes' mean scores."""
        return self.margins + self.margins.T

    @property
    def mean_gap(self) -> float:
        """The scale of the rule's scores."""
        return float(self.gaps[~np.eye(len(self.margins), dtype=bool)].mean())

    @property
    def narrowest_gap(self) -> float:
        return max(0.0, float(self.gaps[~np.eye(len(self.margins), dtype=bool)].min()))

    @property
    def is_symmetric(self) -> bool:
        """Whether the excess is the same on both sides of every boundary, so that its size does not matter."""
        return bool(np.allclose(self.noise, self.noise.T) and (self.sides == 0.5).all())

    def offsets(self, correction: Correction) -> Array:
        """What to add to each class's score."""
        pairs = ~np.eye(len(self.margins), dtype=bool)
        if self.gaps.max() <= 0:
            return np.zeros(len(pairs))
        gaps = np.maximum(self.gaps, LEAST_GAP * self.gaps.max())
        theta = correction.excess / np.mean(((self.noise + self.noise.T) / gaps)[pairs])
        expected = self.margins - theta * self.noise
        wanted = self.sides * (expected + expected.T) - expected  # offset_a - offset_c

        # More than two classes cannot all have their way. Least squares favours the close pairs, where errors occur.
        weights = pairs * (gaps[pairs].min() / gaps) ** 2
        laplacian = np.diag(weights.sum(axis=1)) - weights
        offsets = np.linalg.solve(laplacian + 1, (weights * wanted).sum(axis=1))  # the + 1 makes them sum to 0
        return offsets + correction.evening * self.narrowest_gap


def margins_over_each(scores: Array, codes: Array) -> Array:
    """samples x classes: each sample's own-class score less each class's."""
    return scores[np.arange(len(codes)), codes][:, None] - scores


def mean_noise(table: Array, likeness: float) -> Array:
    """`Separation.noise`, from groups x classes counts. Samples of one group have the correlation `likeness`."""
    sizes = table.sum(axis=0)
    covariance = likeness * (table.T @ table) / np.outer(sizes, sizes) + (1 - likeness) * np.diag(1 / sizes)
    return covariance.diagonal()[:, None] - covariance


def folds_needed(noise: Array, folds: int) -> int:
    """How many inner folds place the boundary well enough. In a large or nearly balanced study, one does."""
    pairs = noise + noise.T
    variance = np.divide((noise - noise.T) ** 2, 4 * pairs, out=np.zeros_like(pairs), where=pairs > 0).max()
    # Evening needs each class's error, and an excess needs some samples of each class at all.
    for_classes = noise.max() * (HELD_OUT_TO_EVEN if len(noise) > 2 else HELD_OUT_AT_LEAST)
    return min(folds, math.ceil(folds * max(variance / BOUNDARY_ERROR**2, for_classes)))


class InnerFold(NamedTuple):
    separation: Separation
    scores: Array  # of the samples that it held out: samples x classes
    codes: Array


def measure(folds: list[InnerFold]) -> Correction:
    """The correction for rules like those of these folds."""
    excess = _excess(folds) if folds else None
    if excess is None:
        return Correction()
    if len(folds[0].separation.margins) == 2:
        return Correction(excess)
    return Correction(excess, _evening(folds, Correction(excess)))


def _excess(folds: list[InnerFold]) -> float | None:
    """The share of the training gaps that the held-out samples did not show, averaged over pairs of classes."""
    classes = len(folds[0].separation.margins)
    shortfall, sizes = np.zeros((classes, classes)), np.zeros(classes)
    for separation, scores, codes in folds:
        members = indicator(codes, classes)
        shortfall += members @ (separation.margins[codes] - margins_over_each(scores, codes))
        sizes += members.sum(axis=1)
    gaps = np.mean([fold.separation.gaps for fold in folds], axis=0)
    shortfall /= np.maximum(sizes, 1)[:, None]
    measured, whole = (np.outer(sizes, sizes) > 0) & (gaps > 0), shortfall + shortfall.T
    if not measured.any():
        # A class of one cannot be held out. The other's shortfall is a known part of the whole, and stands for it.
        noise = folds[0].separation.noise
        measured = (sizes[:, None] > 0) & (gaps > 0) & (noise > 0)
        whole = shortfall * (noise + noise.T) / np.where(measured, noise, 1)
    return float(np.clip(np.mean(whole[measured] / gaps[measured]), 0, 1)) if measured.any() else None


def _evening(folds: list[InnerFold], correction: Correction) -> Array | float:
    """A large class loses to several noisy rivals at once, even when each boundary is fair on its own."""
    codes = np.concatenate([fold.codes for fold in folds])
    margin = margins(np.vstack([fold.scores + fold.separation.offsets(correction) for fold in folds]), codes)
    sizes = np.bincount(codes, minlength=len(folds[0].separation.margins))
    gap = np.mean([fold.separation.narrowest_gap for fold in folds])
    if not sizes.all() or not gap:
        return 0.0
    errors = np.bincount(codes, margin < 0) / sizes
    spread = robust_sd(margin - (np.bincount(codes, margin) / sizes)[codes])
    return EVENING * min(spread / gap, 1.0) * (errors - errors.mean())
