"""Impute, clip, filter, log and standardize (Dudoit et al. 2002). Nothing here sees labels."""

import math
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from ..data.arrays import Array
from ..data.dataset import Dataset, Step
from ..errors import RtldaError, count, listing
from ..settings import check_choice
from . import missing, scale


@dataclass(frozen=True)
class Recipe:
    floor: float | None = None
    ceiling: float | None = None
    min_fold: float | None = None
    min_range: float | None = None
    inclusive: bool = False  # whether a gene exactly at min_fold or min_range stays
    counts: bool = False  # filter on, and convert to, counts per million
    log: str = "none"
    standardize: str = "none"


PRESETS = {
    "dudoit": Recipe(100, 16000, min_fold=5, min_range=500, log="10", standardize="arrays"),
    "genepattern": Recipe(20, 20000, 3, 100, inclusive=True, log="2", standardize="arrays"),
    "logged": Recipe(min_range=0, standardize="arrays"),
    "counts": Recipe(counts=True, log="2", standardize="arrays"),
    "none": Recipe(),
}


def recipe_for(preset: str, **overrides: float | str | None) -> Recipe:
    """The preset with each given setting in place of its own. "none" turns a setting off."""
    check_choice("--preset", preset, tuple(PRESETS))
    changes: dict[str, Any] = {}
    for name, value in overrides.items():
        if value is None:
            continue
        if name in ("log", "standardize"):
            changes[name] = str(value)
        else:
            changes[name] = None if value == "none" else float(value)
            if value != "none" and not math.isfinite(changes[name]):
                raise RtldaError(f"--{name.replace('_', '-')} must be a finite number, or none.")
    recipe = replace(PRESETS[preset], **changes)
    check_choice("--log", recipe.log, ("10", "2", "none"))
    check_choice("--standardize", recipe.standardize, ("arrays", "genes", "none"))
    if recipe.floor is not None and recipe.ceiling is not None and recipe.floor >= recipe.ceiling:
        raise RtldaError(f"--floor {recipe.floor:g} must be below --ceiling {recipe.ceiling:g}.")
    return recipe


def run(data: Dataset, preset: str = "dudoit", **overrides: float | str | None) -> Dataset:
    """Learn the step on `data` and apply it."""
    if data.selection:
        raise RtldaError(
            "preprocess cannot follow select: it would bake in genes chosen with every sample's label. "
            "Run preprocess first."
        )
    recipe = recipe_for(preset, **overrides)
    data = missing.drop_mostly_missing(data)
    _refuse_wrong_preset(data.values, preset, recipe, overrides)
    fill = missing.medians(data.values)
    kept, tally = _filter(data.values, fill, recipe)
    data = data.take_genes(kept)  # a copy, so the rest can work in place
    imputed = missing.fill_in(data.values, fill[kept])
    step: Step = {
        "step": "preprocess",
        "preset": preset,
        "recipe": asdict(recipe),
        "changes_values": replace(recipe, min_fold=None, min_range=None, inclusive=False) != Recipe(),
        "kept": tally,
        "imputed": imputed,
        "levels": scale.level_range(data.values),
        "genes": data.genes,
        "fill": fill[kept].tolist(),
    }
    _transform(data.values, recipe, data.samples)
    if recipe.standardize == "genes":
        spread = data.values.std(axis=0, ddof=1) if len(data.samples) > 1 else np.ones(len(kept))
        step["centre"] = data.values.mean(axis=0).tolist()
        step["spread"] = np.where(np.ptp(data.values, axis=0) > 0, spread, 1.0).tolist()
        _standardize_genes(data.values, step)
    notes = [f"Filled {count(imputed, 'missing value')} with each gene's median."] if imputed else []
    return replace(data, steps=[*data.steps, step]).noting(*notes)


def replay(step: Step, values: Array, samples: list[str]) -> None:
    """Apply a learned step in place. `values` has the step's genes, in its order, with none missing."""
    recipe = Recipe(**step["recipe"])
    _transform(values, recipe, samples)
    if recipe.standardize == "genes":
        _standardize_genes(values, step)


def complete(data: Dataset) -> Dataset:
    """Impute, for commands that were given missing values without `preprocess`."""
    return run(data, "none") if missing.has_missing(data.values) else data


def summary(step: Step) -> str:
    recipe, parts = Recipe(**step["recipe"]), []
    if step["imputed"]:
        parts.append(f"{count(step['imputed'], 'missing value')} imputed")
    if recipe.floor is not None:
        parts.append(f"floor {recipe.floor:g}")
    if recipe.ceiling is not None:
        parts.append(f"ceiling {recipe.ceiling:g}")
    parts += [f"{name}: {count(number, 'gene')}" for name, number in step["kept"].items()]
    if recipe.log != "none":
        parts.append(f"log{recipe.log}" + ("(1 + counts per million)" if recipe.counts else ""))
    if recipe.standardize != "none":
        parts.append(f"{recipe.standardize} standardized")
    return f"preset {step['preset']}; " + "; ".join(parts)


def _refuse_wrong_preset(values: Array, preset: str, recipe: Recipe, overrides: dict[str, Any]) -> None:
    cells = scale.glimpse(values)

    def span() -> str:
        return f"values run from {np.nanmin(values):.4g} to {np.nanmax(values):.4g}"

    if recipe.counts and np.nanmin(values) < 0:
        raise RtldaError(f"--preset counts needs counts, but some are negative ({span()}). Try --preset logged.")
    if recipe.floor is not None and overrides.get("floor") is None:
        if scale.kind_of(values) == "counts":
            raise RtldaError(
                f"These look like read counts (whole numbers, many zeros), which --preset {preset} would "
                f"damage. Use --preset counts, or --floor {recipe.floor:g} if they are intensities."
            )
        if np.mean(cells > recipe.floor) < 0.05 or cells.max() < 100:
            raise RtldaError(
                f"--preset {preset} is for raw intensities, and its floor of {recipe.floor:g} would flatten "
                f"this data ({span()}). Use --preset logged for logged values, --preset none --log 2 for "
                "unlogged ratios, or --preset none to leave it as it is."
            )
    if recipe.ceiling and overrides.get("ceiling") is None and np.mean(cells > recipe.ceiling) > 0.5:
        raise RtldaError(
            f"The ceiling of {recipe.ceiling:g} in --preset {preset} would flatten this data ({span()}). "
            "Use --ceiling none, or --preset none --log 2."
        )


def _filter(values: Array, fill: Array, recipe: Recipe) -> tuple[Array, dict[str, int]]:
    """The genes that pass, and how many were left after each test."""
    low, high = np.fmin.reduce(values, axis=0), np.fmax.reduce(values, axis=0)
    _clip(low, recipe)
    _clip(high, recipe)
    passes, sign = (np.greater_equal, ">=") if recipe.inclusive else (np.greater, ">")
    tests = {"read": np.ones(len(fill), dtype=bool)}
    if recipe.counts:
        depth = np.sum(values, axis=1, where=~np.isnan(values), keepdims=True)
        seen = ((values >= depth / 1e6) & (values > 0)).sum(axis=0)
        tests["1 count per million in a tenth of the samples"] = seen * 10 >= len(values)
    if recipe.min_fold is not None:
        tests[f"max/min {sign} {recipe.min_fold:g}"] = passes(high, recipe.min_fold * low)
    if recipe.min_range is not None:
        tests[f"max - min {sign} {recipe.min_range:g}"] = passes(high - low, recipe.min_range)
    keep = np.logical_and.accumulate(list(tests.values()))
    tally = dict(zip(tests, keep.sum(axis=1).tolist()))
    if not keep[-1].any():
        left = "; ".join(f"{name}: {number:,}" for name, number in tally.items())
        raise RtldaError(f"No gene passes the filter ({left}). Lower --min-fold and --min-range.")
    return np.flatnonzero(keep[-1]), tally


def _clip(values: Array, recipe: Recipe) -> None:
    if recipe.floor is not None or recipe.ceiling is not None:
        np.clip(values, recipe.floor, recipe.ceiling, out=values)


def _transform(values: Array, recipe: Recipe, samples: list[str]) -> None:
    """Everything that is done to each array on its own."""

    def refuse(bad: Array, problem: str) -> None:
        if bad.any():
            raise RtldaError(f"Sample {listing(samples[i] for i in np.flatnonzero(bad))}: {problem}")

    _clip(values, recipe)
    if recipe.counts:
        depth = values.sum(axis=1)
        refuse((depth <= 0) | (values.min(axis=1) < 0), "counts are all zero, or negative. Remove the sample.")
        values *= 1e6 / depth[:, None]
        values += recipe.log != "none"
    if recipe.log != "none":
        refuse(values.min(axis=1) <= 0, "values of 0 or less have no log. Use --floor, or --log none.")
        (np.log10 if recipe.log == "10" else np.log2)(values, out=values)
    if recipe.standardize == "arrays":
        refuse(
            np.ptp(values, axis=1) == 0,
            "all kept genes have the same value, so the array cannot be standardized. "
            "Remove the sample, or use --standardize none.",
        )
        values -= values.mean(axis=1, keepdims=True)
        values /= np.sqrt(np.einsum("ij,ij->i", values, values) / (values.shape[1] - 1))[:, None]


def _standardize_genes(values: Array, step: Step) -> None:
    values -= np.array(step["centre"])
    values /= np.array(step["spread"])
