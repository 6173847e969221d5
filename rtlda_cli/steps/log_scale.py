"""Take some genes' values back through the recorded steps, to the log2 scale where that can be known."""

import math
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from ..data.arrays import Array, flat, positions, spaced
from ..data.dataset import Dataset
from ..data.kinds import UNLOGGED, kind_of
from .base import FittedStep
from .collapse import Collapsed
from .cycles import Expression
from .preprocess import MILLION, Preprocessed

Scale = Literal[
    "log2",  # a recorded step took the log, or the values were cycles
    "logged per million",  # the values came logged, and their totals tell the base
    "presumed log2",  # the values came logged, and have a range that only log2 intensities have
    "unlogged",
    "unknown base",  # the values came logged, or are no abundances at all
    "unknown",  # a step cannot be undone
]

# A 16-bit scanner ends at 16 in log2, but at 11.1 in natural logs and at 4.8 in log10. Values that were floored at 1
# start at 0, and qPCR cycles and logged protein intensities start above 9.
LOG2_DIMMEST, LOG2_BRIGHTEST = (0, 9), (12, 21)  # the 1% and the 99.9% point of the values
GENES_TO_JUDGE = 200  # fewer do not show the range of an array
SAMPLES_TO_JUDGE, CELLS_TO_JUDGE = 3, 20_000
PER_MILLION = (0.8, 1.03)  # of a million: what a sample adds up to, if some genes have been dropped
NO_READS = 1e-6  # the log of 1 plus nothing, which an array of intensities does not have


class Undone(NamedTuple):
    values: Array  # rows x genes, and x times for visits
    scale: Scale


def on_log2_scale(data: Dataset, genes: Array, learned: list[FittedStep]) -> Undone:
    """The values of `genes`, with standardizing undone. `learned` are deferred steps that `data` has been through.

    The result is in log2 if the base of a log is known. Otherwise it is in the units of the input.
    """
    undone = _undone(data, genes, learned, same_level=True)
    if undone.scale != "unknown base":
        return undone
    rows = spaced(len(data.samples), max(SAMPLES_TO_JUDGE, CELLS_TO_JUDGE // len(data.genes)))
    few = replace(data, values=data.values[rows], samples=[data.samples[i] for i in rows])
    as_read = flat(_undone(few, np.arange(len(data.genes)), learned, same_level=False).values)
    if kind_of(as_read) in (*UNLOGGED, "unlogged ratios"):  # brightness is a factor, which no common level takes out
        return Undone(_undone(data, genes, learned, same_level=False).values, "unlogged")
    if as_read.shape[1] < GENES_TO_JUDGE:
        return undone
    if base := _base_of_per_million(as_read):
        return Undone(undone.values * math.log2(base), "logged per million")
    return Undone(undone.values, "presumed log2") if _spans_log2_intensities(as_read) else undone


def _undone(data: Dataset, genes: Array, learned: list[FittedStep], same_level: bool) -> Undone:
    """With `same_level`, arrays keep the common mean that standardizing gave them, so brightness is no change."""
    values, ids = data.values[:, genes].astype(float, copy=False), [data.genes[j] for j in genes]
    arrays = _taken_out(data, learned)
    steps = [*data.steps, *learned]
    while steps:
        step = steps.pop()
        if isinstance(step, Collapsed):
            ids = step.raw_ids(ids)
        elif isinstance(step, Expression):
            return Undone(values, "log2")
        elif isinstance(step, Preprocessed):
            if step.centre is not None and step.spread is not None:
                found, by_gene = positions(ids, step.genes), (-1, *[1] * (values.ndim - 2))
                if found.min() < 0:  # a wide table's times have become one gene
                    break
                values *= step.spread[found].reshape(by_gene)
                values += step.centre[found].reshape(by_gene)
            if step.recipe.standardize == "arrays":
                if arrays is None:
                    break
                _, mean, spread = arrays
                values *= spread
                values += mean.mean() if same_level else mean
            if step.needs_all_genes:
                arrays = None  # only the last such step leaves its record
            if step.recipe.log != "none":
                if not all(map(_keeps_ratios, steps)):
                    break
                values *= math.log2(float(step.recipe.log))
                return Undone(values, "log2")
            if step.recipe.counts:
                return Undone(values, "unlogged")
        elif not _keeps_units(step):
            break
    else:
        return Undone(values, "unknown base")
    return Undone(data.values[:, genes], "unknown")


def _keeps_units(step: FittedStep) -> bool:
    """Besides dropping genes, a step may gather visits, or even out the training samples."""
    return not step.changes_values or bool(step.gene_shape) or step.is_for_training_only


def _keeps_ratios(step: FittedStep) -> bool:
    if isinstance(step, Preprocessed):
        return step.recipe.log == "none" and step.recipe.standardize == "none"
    return _keeps_units(step)


def _taken_out(data: Dataset, learned: list[FittedStep]) -> Array | None:
    """`Dataset.taken_out`, or its mean where a row's own will not do."""
    # A subject has several arrays, and an array's own spread would bring back a batch that has been removed.
    if data.array_scales and (data.values.ndim > 2 or any(step.is_for_training_only for step in learned)):
        return np.mean(list(data.array_scales.values()), axis=0)
    return data.taken_out


def _base_of_per_million(values: Array) -> float | None:
    """The base in which the values are log(1 + CPM) or log(1 + TPM). Any other misses the total by far."""
    if np.nanmax(values) > LOG2_BRIGHTEST[1]:
        return None
    for base in (2, math.e, 10):
        totals = np.nansum(base**values - 1, axis=1) / MILLION
        if np.all((PER_MILLION[0] < totals) & (totals < PER_MILLION[1])) and np.nanmin(values) < NO_READS:
            return base
    return None


def _spans_log2_intensities(values: Array) -> bool:
    dimmest, brightest = np.nanquantile(values, [0.01, 0.999])
    return bool(LOG2_DIMMEST[0] <= dimmest < LOG2_DIMMEST[1] and LOG2_BRIGHTEST[0] < brightest < LOG2_BRIGHTEST[1])
