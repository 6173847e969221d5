"""The recipes of `preprocess`, which one fits some values, and which would ruin them."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..core.errors import RtldaError
from ..core.settings import check_choice
from ..core.spelling import flag
from ..data.arrays import Array, glimpse, spaced
from ..data.kinds import LARGEST_LOG, UNLOGGED, Kind, kind_of
from .scale import FEW_GENES

LEAST_ABOVE_FLOOR = 0.05  # of the cells; with fewer, the floor flattens the data
LEAST_KEPT = 0.05  # of the genes; a filter that keeps fewer was made for brighter arrays
LEAST_TO_STANDARDIZE = 10  # genes; the mean and the spread of fewer are signal, not the array's brightness
TRIAL_GENES = 2000
MOST_PROBES = 1000  # of a targeted assay; any array has more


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

    def __post_init__(self) -> None:
        check_choice("--log", self.log, ("10", "2", "none"))
        check_choice("--standardize", self.standardize, ("arrays", "genes", "none"))
        if self.floor is not None and self.ceiling is not None and self.floor >= self.ceiling:
            raise RtldaError(f"{flag('--floor', self.floor)} must be below {flag('--ceiling', self.ceiling)}.")

    @property
    def changes_values(self) -> bool:
        return replace(self, min_fold=None, min_range=None, inclusive=False) != Recipe()


PRESETS = {
    "dudoit": Recipe(100, 16000, min_fold=5, min_range=500, log="10", standardize="arrays"),
    "genepattern": Recipe(20, 20000, 3, 100, inclusive=True, log="2", standardize="arrays"),
    "logged": Recipe(min_range=0, standardize="arrays"),
    "counts": Recipe(counts=True, log="2", standardize="arrays"),
    "none": Recipe(),
}


def recipe_for(preset: str, overrides: dict[str, float | str]) -> Recipe:
    """The preset with each given setting in place of its own. "none" turns a setting off."""
    changes: dict[str, Any] = {}
    for name, value in overrides.items():
        if name in ("log", "standardize"):
            changes[name] = str(value)
        elif value == "none":
            changes[name] = None
        elif math.isfinite(float(value)):
            changes[name] = float(value)
        else:
            raise RtldaError(f"{flag('--' + name.replace('_', '-'))} must be a finite number, or none.")
    return replace(PRESETS[preset], **changes)


Overrides = dict[str, float | str]


def resolve(values: Array, preset: str, overrides: Overrides, kind: Kind | None = None) -> tuple[str, Recipe]:
    """The preset's name and its recipe, for samples x genes `values`. Without a `kind`, they tell their own."""
    kind = kind or kind_of(values)
    check_choice("--preset", preset, ("auto", *PRESETS))
    if kind == "cycles":
        _refuse_for_cycles(recipe_for("none" if preset == "auto" else preset, overrides))
    if preset != "auto":
        _refuse_wrong_preset(values, kind, preset, overrides)
    elif "floor" in overrides:  # only intensities have one
        preset = "dudoit"
    elif picked := _pick(values, kind):
        preset, overrides = picked[0], picked[1] | overrides
    else:
        raise RtldaError(
            f"These are not plainly intensities, counts, ratios or logged values ({_span(values)}). "
            f"Name a {flag('--preset')}:",
            PRESETS,
        )
    return preset, recipe_for(preset, overrides)


def auto_preset(values: Array, kind: Kind | None = None) -> str | None:
    """What "auto" would pick, or None if it cannot tell."""
    picked = _pick(values, kind or kind_of(values))
    return picked[0] if picked else None


def _pick(values: Array, kind: Kind) -> tuple[str, Overrides] | None:
    if kind == "counts" or (kind == "raw intensities" and _are_counted_probes(values)):
        return "counts", {}
    if kind == "cycles":  # their own step has evened out the samples, and no dead well can move that
        return "none", {}
    if kind == "unlogged ratios":
        return "none", {"log": "2"}
    if kind in ("logged or ratios", "standardized"):
        return ("logged" if values.shape[1] >= LEAST_TO_STANDARDIZE else "none"), {}
    if kind == "unknown":
        return None
    for preset in ("dudoit", "genepattern"):
        if _suits_intensities(values, PRESETS[preset]):
            return preset, {}
    # Intensities that are too alike or too bright for either filter.
    return ("logged", {"log": "2"}) if np.nanmin(values) > 0 else None


def _are_counted_probes(values: Array) -> bool:
    """As NanoString's are. Its genes were chosen to be measured, so a filter for whole arrays must not drop them."""
    cells = glimpse(values)
    return FEW_GENES <= values.shape[1] <= MOST_PROBES and bool(cells.min() >= 0 and np.all(cells == np.round(cells)))


def _suits_intensities(values: Array, recipe: Recipe) -> bool:
    some = np.clip(values[:, spaced(values.shape[1], TRIAL_GENES)], recipe.floor, recipe.ceiling)
    low, high = np.fmin.reduce(some, axis=0), np.fmax.reduce(some, axis=0)
    kept = (high > (recipe.min_fold or 0) * low) & (high - low > (recipe.min_range or 0))
    return bool(kept.mean() >= LEAST_KEPT and np.mean(some == recipe.ceiling) < 0.5)


def _span(values: Array) -> str:
    return f"values run from {np.nanmin(values):.4g} to {np.nanmax(values):.4g}"


def _refuse_for_cycles(recipe: Recipe) -> None:
    if Recipe(recipe.floor, recipe.ceiling, recipe.min_fold, counts=recipe.counts, log=recipe.log) != Recipe():
        raise RtldaError(
            "qPCR cycles are logs already, so they take no floor, ceiling, fold filter or log. "
            f"Leave those out, and use {flag('--preset', 'auto')}."
        )


def _refuse_wrong_preset(values: Array, kind: Kind, preset: str, overrides: Overrides) -> None:
    """A floor, a ceiling or a log that the user gave is taken on trust."""
    recipe = recipe_for(preset, overrides)
    named, logged, unchanged = (flag("--preset", name) for name in (preset, "logged", "none"))
    only_log = f"{unchanged} {flag('--log', 2)}"
    for_others = f"Use {logged} for logged values, {only_log} for unlogged ratios, or {unchanged} to leave it as it is."

    if recipe.counts and np.nanmin(values) < 0:
        raise RtldaError(f"{named} needs counts, but some are negative ({_span(values)}). Use {logged}.")
    if recipe.counts and "log" not in overrides and kind == "logged or ratios" and _could_be_logs(values):
        raise RtldaError(f"{named} would log values that look logged already ({_span(values)}). {for_others}")
    if preset == "logged" and "log" not in overrides and kind in UNLOGGED:
        fitting = flag("--preset", "counts" if kind == "counts" else "auto")
        raise RtldaError(
            f"{named} is for logged values, but these look like {kind} ({_span(values)}). "
            f"Use {fitting}, or insist with {flag('--log', 'none')}."
        )

    cells = glimpse(values)
    if recipe.floor is not None and "floor" not in overrides:
        if kind == "counts":
            raise RtldaError(
                f"These look like read counts, or CPM, TPM or FPKM, which {named} would damage. "
                f"Use {flag('--preset', 'counts')}, or {flag('--floor', recipe.floor)} if they are intensities."
            )
        if np.mean(cells > recipe.floor) < LEAST_ABOVE_FLOOR or cells.max() < 4 * LARGEST_LOG:
            raise RtldaError(
                f"{named} is for raw intensities, and its floor of {recipe.floor:g} would flatten this data "
                f"({_span(values)}). {for_others}"
            )
    if recipe.ceiling and "ceiling" not in overrides and np.mean(cells > recipe.ceiling) > 0.5:
        raise RtldaError(
            f"The ceiling of {recipe.ceiling:g} in {named} would flatten this data ({_span(values)}). "
            f"Use {flag('--ceiling', 'none')}, or {only_log}."
        )


def _could_be_logs(values: Array) -> bool:
    cells = glimpse(values)
    return bool(np.any(cells != np.round(cells)) and cells.max() < 2 * LARGEST_LOG)
