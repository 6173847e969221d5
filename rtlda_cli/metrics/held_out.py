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

    def patients(self, members: Array | None = None) -> float:
        """The effective number of patients among these samples (a mask), or all: fewer if some have most arrays."""
        arrays = np.bincount(self.groups if members is None else self.groups[members])
        return float(arrays.sum() ** 2 / (arrays**2).sum())

    @cached_property
    def class_patients(self) -> Array:
        return np.array([self.patients(self.codes == code) for code in range(self.classes)])

    @cached_property
    def fold_count(self) -> int:
        """In one repeat. 1 for a cohort."""
        return len(set(self.folds[0].tolist()))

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
