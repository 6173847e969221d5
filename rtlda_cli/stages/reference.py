"""What a model remembers of its training laboratory. These are summaries of classes, never of one sample."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..core.saved import Saved, array, expect
from ..data.arrays import Array
from ..rules.base import Samples, class_residuals


@dataclass(frozen=True, eq=False)
class HeldOutSummary:
    """Scores of training samples that inner folds held out, each less its mean over the classes."""

    means: Array  # true classes x scores
    covariance: Array  # scores x scores, within a class

    @classmethod
    def of(cls, scores: Array, codes: Array) -> Self | None:
        """None if the training set was too small to hold out some of every class."""
        classes = scores.shape[1]
        if len(codes) <= classes or not np.bincount(codes, minlength=classes).all():
            return None
        _, means, residuals = class_residuals(scores - scores.mean(axis=1, keepdims=True), codes)
        return cls(means, residuals.T @ residuals / (len(codes) - classes))

    @property
    def temperature(self) -> float:
        """Their variance over their gap: how many of their units make one of log odds."""
        gap = self.means.trace()
        return float(self.covariance.trace() / gap) if gap > 0 else 1.0


@dataclass(frozen=True, eq=False)
class Reference:
    """For the rule's genes: `means` (classes x genes) and `spread`, the standard deviation within classes.

    `relative_spread` is that of each gene less the sample's mean over the rule's genes.
    """

    means: Array
    spread: Array
    relative_spread: Array
    units: int  # independent samples or patients
    held_out: HeldOutSummary | None = None

    @classmethod
    def of(cls, train: Samples, centre: Array) -> Self:
        sizes, means, R = class_residuals(train.values, train.labels)
        spread = np.sqrt(np.einsum("ij,ij->j", R, R) / max(1, len(R) - len(sizes)))
        R -= R.mean(axis=1, keepdims=True)
        relative = np.sqrt(np.einsum("ij,ij->j", R, R) / max(1, len(R) - len(sizes)))
        units = len(R) if train.groups is None else len(set(train.groups.tolist()))
        return cls(means + centre, spread, relative, units)

    def relative_to(self, genes: Array | slice) -> Self:
        """For values from which each sample's mean over these genes has been taken."""
        return replace(self, means=self.means - self.means[:, genes].mean(axis=1)[:, None], spread=self.relative_spread)

    @property
    def middle(self) -> Array:
        """The mean of the class means."""
        return self.means.mean(axis=0)

    @property
    def apart(self) -> Array:
        return self.means - self.middle

    @classmethod
    def load(cls, saved: Saved, classes: int, genes: int) -> Self:
        held_out = saved["held_out"]
        if held_out is not None:
            held_out = HeldOutSummary(*(array(held_out[name], classes, classes) for name in ("means", "covariance")))
        expect(saved["units"] > 0)
        spread, relative = (array(saved[name], genes) for name in ("spread", "relative_spread"))
        return cls(array(saved["means"], classes, genes), spread, relative, saved["units"], held_out)
