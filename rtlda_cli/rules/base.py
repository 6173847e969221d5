"""What every rule is given, and what it gives back."""

from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from ..data.arrays import Array
from ..steps.ranking import indicator


@dataclass(frozen=True, eq=False)
class Samples:
    """Samples in rows and genes in columns, best gene first, roughly centred.

    `codes` are class numbers, for training only. With `times`, each gene has one column for each time.
    `covariates` starts with a column of ones.
    """

    values: Array
    codes: Array | None = None
    covariates: Array | None = None
    times: Array | None = None

    @property
    def labels(self) -> Array:
        assert self.codes is not None
        return self.codes

    @property
    def design(self) -> Array:
        return np.ones((len(self.values), 1)) if self.covariates is None else self.covariates

    def top(self, k: int | None) -> "Samples":
        width = 1 if self.times is None else len(self.times)
        return self if k is None else replace(self, values=self.values[:, : k * width])


class Rule(Protocol):
    def scores(self, new: Samples) -> Array:
        """samples x classes: log densities, up to a constant for each sample."""

    def offsets(self, new: Samples, together: Array | None = None) -> Array:
        """What the rule's own cutoff adds to the scores. `together` is sets x samples, to sum them by."""


def class_residuals(values: Array, codes: Array) -> tuple[Array, Array, Array]:
    """Class sizes, class means (classes x genes), and residuals from them."""
    members = indicator(codes, codes.max() + 1)
    sizes = members.sum(axis=1)
    means = members @ values / sizes[:, None]
    fitted = (means.T @ members).T
    return sizes, means, np.subtract(values, fitted, out=fitted)


def nonzero(spread: float, separation: float) -> float:
    """`spread`, unless genes are constant within classes: scores must stay finite even then."""
    return spread if spread > 1e-14 * separation else 1e-6 * separation or 1.0
