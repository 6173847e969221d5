"""Remove the differences between batches. That needs the labels, since batches may differ in their mix of classes."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..core import names
from ..core.saved import Saved
from ..data.arrays import Array, indicator, number, positions, spaced
from ..data.dataset import Dataset
from ..data.labels import class_codes
from .base import FittedStep, Step

SPREAD_GENES = 1000  # enough for a median
LEAST_DF = 3  # a batch with fewer keeps its spread


@dataclass(frozen=True, eq=False)
class RemovedBatches(FittedStep):
    """A known batch is moved from its `levels` (batches x genes) to their mean, and multiplied by its `scales`."""

    name = "batches"
    is_for_training_only = True

    column: str
    genes: list[str]
    batches: list[str]
    levels: Array
    scales: Array

    def apply(self, data: Dataset) -> Dataset:
        own = [names.same(cell) for cell in data.annotation(self.column, "--batch")]
        batch = positions(own, self.batches)
        scales, members = np.where(batch >= 0, self.scales[batch], 1.0), indicator(batch, len(self.batches))
        values = data.values
        values *= scales[:, None]
        values += ((self.levels.mean(axis=0) - self.scales[:, None] * self.levels).T @ members).T
        return data

    def describe(self) -> str:
        return f"level and spread of the {len(self.batches)} batches in {self.column} made equal"

    def saved(self) -> Saved:
        raise TypeError("a model leaves this step out")

    @classmethod
    def load(cls, saved: Saved) -> Self:
        raise TypeError("a model leaves this step out")


@dataclass(frozen=True)
class RemoveBatches(Step):
    name = "batches"
    fitted = RemovedBatches
    uses_labels = True
    is_command = False

    column: str

    def learn(self, data: Dataset) -> RemovedBatches:
        """Each gene is fitted as a batch's level plus a class's effect, where the effects sum to 0."""
        cells = [names.same(cell) for cell in data.annotation(self.column, "--batch")]
        batch, codes = number(cells), class_codes(data)
        scales = _scales(data.values[:, spaced(len(data.genes), SPREAD_GENES)], batch, codes)
        classes = len(data.classes)
        design = np.vstack([indicator(batch, len(scales)), indicator(codes, classes) - 1 / classes]).T
        # The class effects are common to the batches once those have been scaled.
        levels = (np.linalg.pinv(design)[: len(scales)] * scales[batch]) @ data.values / scales[:, None]
        return RemovedBatches(self.column, data.genes, list(dict.fromkeys(cells)), levels, scales)


def _scales(values: Array, batch: Array, codes: Array) -> Array:
    """For each batch, what brings its median standard deviation within classes to the batches' mean."""
    spreads = np.full(batch.max() + 1, np.nan)
    for one in range(len(spreads)):
        cells = [values[(batch == one) & (codes == code)] for code in np.unique(codes[batch == one])]
        if (df := sum(len(cell) - 1 for cell in cells)) >= LEAST_DF:
            squares = np.sum([len(cell) * cell.var(axis=0) for cell in cells], axis=0)
            spreads[one] = np.median(np.sqrt(squares / df)) or np.nan
    if np.isnan(spreads).all():
        return np.ones(len(spreads))
    return np.nan_to_num(np.nanmean(spreads) / spreads, nan=1.0)
