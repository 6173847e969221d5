"""Undo what `preprocess` did with all of a sample's genes, for a rule that must work from a few of them."""

from dataclasses import replace

import numpy as np

from ..core.errors import RtldaError
from ..core.spelling import command, flag
from ..data.arrays import Array, positions
from ..data.dataset import Dataset
from .collapse import uncollapsed
from .cycles import Expression
from .preprocess import MILLION, Preprocessed

HALF_A_READ = 0.5  # what a count of 0 is taken for, so that it has a log
LEAST_LIBRARY = 1000  # a smaller total is of proportions, for which half a read per million takes its place


def plain_logs(data: Dataset, option: str, only_arrays: bool = False) -> Dataset:
    """The table clipped and logged, but not standardized or in counts per million. `option` is what needs that.

    Samples stay at a common level. That keeps their brightness out of the ranking of genes, and changes no score of a
    rule whose weights sum to zero. With `only_arrays`, nothing but the standardizing of each array is undone.
    """
    if not only_arrays and any(isinstance(step, Expression) and step.references for step in data.steps):
        data = replace(data, steps=[Expression() if isinstance(step, Expression) else step for step in data.steps])
    own = [step for step in data.steps if isinstance(step, Preprocessed)]
    rescaling = [step for step in own if step.needs_all_genes or step.centre is not None]
    if only_arrays:
        rescaling = [step for step in own if step.recipe.standardize == "arrays"]
    if not rescaling:
        return data
    step = rescaling[0]
    if step is not own[-1]:
        raise RtldaError(f"{option} must undo the standardizing, so it cannot follow two runs of preprocess. Use one.")
    taken_out = data.taken_out if step.needs_all_genes else None
    if step.needs_all_genes and taken_out is None:
        raise RtldaError(
            f"{option} must undo what preprocess did to each array, and this table has no record of that, as in "
            f"earlier releases. Run {command('preprocess')} on the original files again, or give "
            f"{flag('--rule')} another value."
        )

    values, recipe = data.values, replace(step.recipe, standardize="none")
    if step.centre is not None and step.spread is not None:
        is_last = step is data.steps[-1]
        found = positions(data.genes if is_last else uncollapsed(data).genes, step.genes)
        values = values * step.spread[found] + step.centre[found]
    if taken_out is not None:
        library, mean, spread = taken_out
        values = values * spread + mean
        if recipe.counts and not only_arrays:
            total = float(step.fill.sum())
            floor = HALF_A_READ if total > LEAST_LIBRARY else HALF_A_READ * total / MILLION
            floor = max(floor, recipe.floor or 0)
            values = np.log2(np.maximum(_per_million(values, recipe.log) * library / MILLION, floor))
            recipe = replace(recipe, counts=False, floor=floor, log="2")
            mean = values.mean(axis=1, keepdims=True)
        if not only_arrays:
            values -= mean - mean.mean()
    plain = replace(step, recipe=recipe, centre=None, spread=None)
    steps = [plain if other is step else other for other in data.steps]
    return replace(data, values=values, steps=steps, array_scales={})


def _per_million(values: Array, log: str) -> Array:
    return values if log == "none" else float(log) ** values - 1
