"""Bring another laboratory's raw values to a log scale like the model's, whatever kind of values they are."""

from dataclasses import replace

import numpy as np

from ..core.errors import RtldaError, listing
from ..core.spelling import command, flag
from ..data import missing
from ..data.arrays import Array, positions
from ..data.dataset import Dataset
from ..data.kinds import LARGEST_LOG
from ..steps import level, presets
from ..steps.base import FittedStep
from ..steps.collapse import Collapsed
from ..steps.preprocess import Preprocessed, transform_arrays
from ..steps.restore import HALF_A_READ

PANEL_GENES = 200  # so few do not show what kind of values they are


def logged(data: Dataset, steps: list[FittedStep], are_logs: bool, any_level: bool) -> Dataset:
    """The cohort, clipped and logged as its own values need. A gene that is mostly missing becomes wholly so.

    This comes before genes are matched, so that counts per million are of the whole library. Gaps take the cohort's
    own medians, since the training ones are on another scale. For a rule that takes `any_level`, they are left
    to `at_own_levels`.
    """
    measured = np.isnan(data.values).mean(axis=0) <= 0.5
    values = data.values.T[measured].T  # a copy
    if missing.has_missing(values) and not any_level:
        _refuse_empty(values, data.samples)
        missing.fill_in(values, missing.medians(values))
    if values.size and not (data.is_transformed or are_logs):
        own = [step for step in steps if isinstance(step, Preprocessed)]
        transform_arrays(values, (_recipe_at_any_level if any_level else _recipe)(values, own), data.samples)
    if measured.all():
        return replace(data, values=values)
    whole = np.full_like(data.values, np.nan)
    whole[:, measured] = values
    return replace(data, values=whole)


def _refuse_empty(values: Array, samples: list[str]) -> None:
    if (empty := np.isnan(values).mean(axis=1) > 0.5).any():
        named = listing(np.array(samples)[empty])
        raise RtldaError(f"Most genes have no value in sample {named}. Leave it out with {flag('--drop-sample')}.")


def at_own_levels(values: Array, trained: Array, samples: list[str]) -> Array:
    """`values` with each gap filled by the cohort's median, moved to the level of its sample."""
    if not missing.has_missing(values):
        return values
    _refuse_empty(values, samples)
    typical = missing.medians(values - level.of(values, trained))
    return np.where(np.isnan(values), typical + level.of(values, typical), values)


def cohort_values(data: Dataset, steps: list[FittedStep], genes: list[str]) -> tuple[Array, Array]:
    """Which of the rule's `genes` a `logged` cohort measured (their positions), and samples x those genes.

    They are standardized as the model's `steps` were. `data` may be overwritten, which spares copies of it.
    """
    data = _only(data, np.flatnonzero(~np.isnan(data.values).all(axis=0)))
    for step in steps:
        if isinstance(step, Collapsed):
            data = step.apply(data)
        elif isinstance(step, Preprocessed):
            data = _standardized(data, step)
    found = positions(genes, data.genes)
    present = np.flatnonzero(found >= 0)
    varies = np.fmax.reduce(data.values, axis=0) > np.fmin.reduce(data.values, axis=0)
    present = present[varies[found[present]]]
    return present, data.values.T[found[present]].T


def _only(data: Dataset, columns: Array) -> Dataset:
    """`take_genes`, without a copy if that would change nothing."""
    return data if np.array_equal(columns, np.arange(len(data.genes))) else data.take_genes(columns)


def _standardized(data: Dataset, step: Preprocessed) -> Dataset:
    """Those of the step's genes that the cohort has."""
    found = positions(step.genes, data.genes)
    present = found >= 0
    data = _only(data, found[present])
    values = data.values
    if step.recipe.standardize == "arrays" and present.any():
        if missing.has_missing(values):
            values[:] = at_own_levels(values, missing.medians(values), data.samples)
        values -= values.mean(axis=1, keepdims=True)
        spread = np.sqrt(np.einsum("ij,ij->i", values, values) / values.shape[1])
        values /= np.where(spread > 0, spread, 1.0)[:, None]
    if step.centre is not None and step.spread is not None:
        values -= step.centre[present]
        values /= step.spread[present]
    return data


def _recipe_at_any_level(values: Array, steps: list[Preprocessed]) -> presets.Recipe:
    """Logs are known by how close a sample's genes lie, since a large level would pass for raw intensities."""
    ranges = np.fmax.reduce(values, axis=1) - np.fmin.reduce(values, axis=1)
    is_panel = values.shape[1] <= PANEL_GENES
    if np.nanmedian(ranges) <= LARGEST_LOG and (is_panel or np.nanmax(values) > LARGEST_LOG):
        return presets.Recipe()
    if not is_panel:
        return _recipe(values, steps)
    return next((step.recipe for step in steps if step.recipe.log != "none"), presets.Recipe(HALF_A_READ, log="2"))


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
