"""The numbers that resampling works on. A fold is a list of rows; the matrix is never split."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..data.arrays import Array
from ..data.dataset import gene_columns
from ..method import Method
from ..rules.base import Samples
from ..steps.ranking import Centred, Ranker, best


@dataclass(frozen=True, eq=False)
class Study:
    """Values are centred on all samples, which leaks nothing: no rule's scores change under a shift.

    `codes` and `groups` number each row's class and the unit that it is held out with.
    """

    ranker: Ranker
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
        ranker = Ranker(Centred(values, 1 if times is None else len(times)), codes)
        return cls(ranker, np.arange(len(codes)) if groups is None else groups, times, covariates)

    def relabelled(self, codes: Array) -> "Study":
        return replace(self, ranker=Ranker(self.matrix, codes))

    @property
    def codes(self) -> Array:
        return self.ranker.codes

    @property
    def matrix(self) -> Centred:
        return self.ranker.matrix

    @property
    def width(self) -> int:
        return self.matrix.width

    @property
    def genes(self) -> int:
        return len(self.matrix.centre) // self.width

    @property
    def classes(self) -> int:
        return len(self.ranker.members)

    @property
    def rows(self) -> Array:
        return np.arange(len(self.codes))

    @cached_property
    def ratios(self) -> Array:
        return self.ranker.ratios()

    def bytes_to_fit(self, methods: list[Method]) -> int:
        """About what one fold needs: its values and their residuals."""
        return 16 * len(self.codes) * self.width * max(method.k or self.genes for method in methods)

    def best_genes(self, train: Array, k: int) -> Array:
        return best(self.ranker.ratios(train), k)

    def columns(self, genes: Array) -> Array:
        return gene_columns(genes, self.width)

    def samples(self, rows: Array, genes: Array, labelled: bool = True) -> Samples:
        return Samples(
            self.matrix.take(rows, self.columns(genes)),
            self.codes[rows] if labelled else None,
            None if self.covariates is None else self.covariates[rows],
            self.times,
        )
