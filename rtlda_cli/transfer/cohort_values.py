"""Bring another laboratory's raw values to a log scale like the model's, whatever kind of values they are."""

from dataclasses import replace

import numpy as np

from ..data import missing
from ..data.arrays import Array, positions
from ..data.dataset import Dataset
from ..errors import RtldaError, listing
from ..spelling import command
from ..steps import presets
from ..steps.base import FittedStep
from ..steps.preprocess import Preprocessed, transform_arrays


def cohort_values(data: Dataset, steps: list[FittedStep], genes: list[str]) -> tuple[Array, Array]:
    """Which of the rule's `genes` the cohort measured (their positions), and samples x those genes.

    The cohort is clipped and logged as its own values need, and then standardized as the model's `steps` were.
    Gaps take the cohort's own medians, since the training ones are on another scale.
    """
    own = [step for step in steps if isinstance(step, Preprocessed)]
    measured = np.isnan(data.values).mean(axis=0) <= 0.5
    values = data.values.T[measured].T  # a copy
    ids = [gene for gene, kept in zip(data.genes, measured) if kept]
    if missing.has_missing(values):
        if (empty := np.isnan(values).mean(axis=1) > 0.5).any():
            raise RtldaError(f"Most genes have no value in sample {listing(np.array(data.samples)[empty])}. Remove it.")
        missing.fill_in(values, missing.medians(values))
    if not data.is_transformed:
        transform_arrays(values, _recipe(values, own), data.samples)

    found = positions(genes, ids)
    present = np.flatnonzero(found >= 0)
    taken = values.T[found[present]].T
    for step in own:
        if step.recipe.standardize == "arrays" and len(present):
            shared = positions(step.genes, ids)
            on_shared = values.T[shared[shared >= 0]].T
            spread = on_shared.std(axis=1, keepdims=True)
            taken = (taken - on_shared.mean(axis=1, keepdims=True)) / np.where(spread > 0, spread, 1.0)
        if step.centre is not None and step.spread is not None:
            places = positions([genes[j] for j in present], step.genes)
            taken = (taken - step.centre[places]) / step.spread[places]
    varies = np.ptp(taken, axis=0) > 0
    return present[varies], taken[:, varies]


def _recipe(values: Array, steps: list[Preprocessed]) -> presets.Recipe:
    """The model's own way to log such values, if it had any, or else the usual one."""
    if presets.auto_preset(values) is None:
        raise RtldaError(
            f"The new values are not plainly intensities, counts or logs. Give them to {command('preprocess')} first."
        )
    preset, recipe = presets.resolve(values, "auto", {})
    if steps and steps[0].preset == preset and steps[0].recipe.log != "none" and recipe.log != "none":
        recipe = steps[0].recipe
    elif recipe.floor is not None:  # the lower floor keeps more of an unknown scanner's range
        recipe = presets.PRESETS["genepattern"]
    return replace(recipe, standardize="none")
