"""The numbers that resampling works on. A fold is a list of rows; the matrix is never split."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..dataset import Array, gather
from ..rules.base import Samples
from ..steps.ranking import Ranker, best, centred


@dataclass(frozen=True, eq=False)
class Study:
    """`values` is centred on all samples, which leaks nothing: no rule's scores change under a shift.

    `codes` and `groups` number each row's class and the unit that it is held out with.
    """

    values: Array
    centre: Array
    reach: Array  # each column's largest absolute value
    ranker: Ranker
    codes: Array
    groups: Array
    times: Array | None = None
    covariates: Array | None = None

    @classmethod
    def of(
        cls,
        values: Array,
        codes: Array,
        groups: Array | None = None,
        times: Array | None = None,
        covariates: Array | None = None,
    ) -> "Study":
        width = 1 if times is None else len(times)
        values, centre = centred(values, width)
        reach = np.maximum(values.max(axis=0), -values.min(axis=0))
        groups = np.arange(len(codes)) if groups is None else groups
        return cls(values, centre, reach, Ranker(values, codes, width), codes, groups, times, covariates)

    def relabelled(self, codes: Array) -> "Study":
        return replace(self, codes=codes, ranker=Ranker(self.values, codes, self.width, self.ranker.squares))

    @property
    def width(self) -> int:
        return self.ranker.width

    @property
    def genes(self) -> int:
        return self.values.shape[1] // self.width

    @property
    def classes(self) -> int:
        return len(self.ranker.members)

    @property
    def rows(self) -> Array:
        return np.arange(len(self.codes))

    @cached_property
    def ratios(self) -> Array:
        return self.ranker.ratios()

    def best_genes(self, train: Array, k: int) -> Array:
        return best(self.ranker.ratios(train), k)

    def columns(self, genes: Array) -> Array:
        return (genes[:, None] * self.width + np.arange(self.width)).ravel()

    def samples(self, rows: Array, genes: Array, labelled: bool = True) -> Samples:
        return Samples(
            gather(self.values, rows, self.columns(genes)),
            self.codes[rows] if labelled else None,
            None if self.covariates is None else self.covariates[rows],
            self.times,
        )
