"""The one input of every metric and figure."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..data.arrays import Array


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Scores of samples that the rule had not seen, from folds or from another cohort.

    `scores` is repeats x samples x classes, with the cutoff and the priors added: the largest is the call.
    `folds` (repeats x samples) says which samples one fitted rule scored; a cohort is all fold 0.
    `codes` and `groups` number each sample's true class and its patient.
    """

    scores: Array
    codes: Array
    groups: Array
    folds: Array

    @property
    def classes(self) -> int:
        return self.scores.shape[-1]

    @property
    def repeats(self) -> int:
        return len(self.scores)

    @property
    def units(self) -> int:
        """How many independent samples or patients there are."""
        return len(set(self.groups.tolist()))

    @property
    def pooled_scores(self) -> Array:
        """(repeats x samples) x classes."""
        return self.scores.reshape(-1, self.classes)

    @cached_property
    def pooled_codes(self) -> Array:
        return np.tile(self.codes, self.repeats)

    @cached_property
    def calls(self) -> Array:
        """repeats x samples."""
        return self.scores.argmax(axis=-1)

    @cached_property
    def confusion(self) -> Array:
        """True classes in rows and calls in columns, summed over the repeats."""
        cells = self.pooled_codes * self.classes + self.calls.ravel()
        return np.bincount(cells, minlength=self.classes**2).reshape(self.classes, self.classes)
