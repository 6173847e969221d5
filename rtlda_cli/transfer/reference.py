"""What a model remembers of its training laboratory. These are summaries of classes, never of one sample."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..data.arrays import Array
from ..rules.base import Samples, class_residuals
from ..saved import Saved, array, expect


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


@dataclass(frozen=True, eq=False)
class Reference:
    """For the rule's genes: `means` (classes x genes) and `spread`, the standard deviation within classes."""

    means: Array
    spread: Array
    units: int  # independent samples or patients
    held_out: HeldOutSummary | None

    @classmethod
    def of(cls, train: Samples, centre: Array, held_out: HeldOutSummary | None) -> Self:
        sizes, means, R = class_residuals(train.values, train.labels)
        spread = np.sqrt(np.einsum("ij,ij->j", R, R) / max(1, len(R) - len(sizes)))
        units = len(R) if train.groups is None else len(set(train.groups.tolist()))
        return cls(means + centre, spread, units, held_out)

    @property
    def middle(self) -> Array:
        """The mean of the class means."""
        return self.means.mean(axis=0)

    @classmethod
    def load(cls, saved: Saved, classes: int, genes: int) -> Self:
        held_out = saved["held_out"]
        if held_out is not None:
            held_out = HeldOutSummary(*(array(held_out[name], classes, classes) for name in ("means", "covariance")))
        expect(saved["units"] > 0)
        return cls(array(saved["means"], classes, genes), array(saved["spread"], genes), saved["units"], held_out)
