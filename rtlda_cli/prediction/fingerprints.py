"""What a model remembers of its training samples: enough to notice a repeat, and no id."""

from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np

from ..core.errors import listing
from ..data.arrays import Array, flat, positions, spaced
from ..data.dataset import Dataset
from ..findings.twins import close_pairs
from ..rules.base import Samples
from ..steps import level

WATCHED_GENES = 256
SUMS = 16
LEAST_IN_A_SUM = 3  # values; a sum of fewer would come close to giving them away


@runtime_checkable
class Spanning(Protocol):
    """A fitted rule that knows the span of its training samples. Sums of its genes would place each one in it."""

    def spanned(self, new: Samples) -> Array: ...


@dataclass(frozen=True, eq=False)
class Fingerprints:
    """A few sums for each training sample: enough to recognize it, far too few to recover its values.

    `centre` and `spread` standardize each value of the watched `genes`. `sums` is samples x SUMS, or x 0. Its
    rows are sorted, so that their order says nothing about whose they are. `summed` is 1 for each value that
    enters them, and 0 for the rest.
    """

    genes: list[str]
    centre: Array
    spread: Array
    sums: Array
    summed: Array

    @classmethod
    def of(cls, data: Dataset, unsummed: set[str], any_level: bool = False) -> "Fingerprints":
        watched = data.take_genes(spaced(len(data.genes), WATCHED_GENES))
        values = level.removed(watched.values) if any_level else flat(watched.values)
        centre, spread = values.mean(axis=0), np.where(np.ptp(values, axis=0) > 0, values.std(axis=0), 1.0)
        summed = np.repeat([float(gene not in unsummed) for gene in watched.genes], len(centre) // len(watched.genes))
        enough = summed.sum() >= LEAST_IN_A_SUM * SUMS
        sums = _sums((values - centre) / spread, summed) if enough else np.empty((len(values), 0))
        return cls(watched.genes, centre, spread, in_order(sums), summed)

    def watched(self, data: Dataset, any_level: bool = False) -> Array | None:
        """The new samples' values for these genes, if they have them all."""
        found = positions(self.genes, data.genes)
        if found.min() < 0:
            return None
        values = flat(data.take_genes(found).values)
        if any_level:
            values = values - level.of(values, self.centre)
        return np.where(np.isnan(values), self.centre, values)

    def repeats(self, watched: Array) -> list[int]:
        """The rows of the new samples that repeat a training sample."""
        sums = _sums((watched - self.centre) / self.spread, self.summed)
        return sorted({i for i, _ in close_pairs(sums, self.sums)}) if self.sums.size else []


def repeat_warnings(samples: list[str], rows: list[int], source: str = "training") -> list[str]:
    named = listing(samples[i] for i in rows)
    return [f"Some new samples repeat a {source} sample, so they do not test the model: {named}."] if rows else []


def in_order(sums: Array) -> Array:
    return sums[np.argsort(sums.sum(axis=1))]


def _sums(values: Array, summed: Array) -> Array:
    values = values[:, summed > 0]
    return np.column_stack([values[:, start::SUMS].sum(axis=1) for start in range(SUMS)])
