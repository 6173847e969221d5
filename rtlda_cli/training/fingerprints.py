"""What a model remembers of its training samples: enough to notice a repeat, and no id."""

import re
from dataclasses import dataclass

import numpy as np

from ..data.arrays import Array, flat, positions, spaced
from ..data.dataset import Dataset
from ..errors import listing, shorten
from ..steps import scale
from .leaks import close_pairs

WATCHED_GENES = 256
SUMS = 16
LEAST_IN_A_SUM = 3  # values; a sum of fewer would come close to giving them away


@dataclass(frozen=True, eq=False)
class Fingerprints:
    """A few sums for each training sample: enough to recognize it, far too few to recover its values.

    `centre` and `spread` standardize each value of the watched `genes`. `sums` is samples x SUMS, or x 0. Its
    rows are sorted, so that their order says nothing about whose they are.
    """

    genes: list[str]
    centre: Array
    spread: Array
    sums: Array
    levels: list[list[float]]

    @classmethod
    def of(cls, data: Dataset) -> "Fingerprints":
        watched = data.take_genes(spaced(len(data.genes), WATCHED_GENES))
        values = flat(watched.values)
        centre, spread = values.mean(axis=0), np.where(np.ptp(values, axis=0) > 0, values.std(axis=0), 1.0)
        enough = values.shape[1] >= LEAST_IN_A_SUM * SUMS
        sums = _sums((values - centre) / spread) if enough else np.empty((len(values), 0))
        return cls(watched.genes, centre, spread, in_order(sums), scale.level_range(values))

    def watched(self, data: Dataset) -> Array | None:
        """The new samples' values for these genes, if they have them all."""
        found = positions(self.genes, data.genes)
        if found.min() < 0:
            return None
        values = flat(data.take_genes(found).values)
        return np.where(np.isnan(values), self.centre, values)

    def repeats(self, watched: Array, samples: list[str]) -> list[str]:
        """A warning, if any of the new samples repeats a training sample."""
        pairs = close_pairs(_sums((watched - self.centre) / self.spread), self.sums) if self.sums.size else []
        if not pairs:
            return []
        named = listing(dict.fromkeys(samples[i] for i, _ in pairs))
        return [f"Some new samples repeat a training sample, so they do not test the model: {named}."]


def in_order(sums: Array) -> Array:
    return sums[np.argsort(sums.sum(axis=1))]


def without_ids(warning: str, samples: list[str]) -> str:
    """The warning as far as its first list of samples, which follows a colon or a bracket."""
    starts = {shorten(sample).removesuffix("...") for sample in samples}
    named = "|".join(re.escape(start) for start in starts if start in warning)
    found = re.search(rf"(: | \()({named})([.,;)]| and )", warning) if named else None
    return warning[: found.start()] + "." if found else warning


def _sums(values: Array) -> Array:
    return np.column_stack([values[:, start::SUMS].sum(axis=1) for start in range(SUMS)])
