"""The recipes of `preprocess`, and which values each would ruin."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..data.arrays import Array
from ..errors import RtldaError
from ..settings import check_choice
from ..spelling import flag
from . import scale

LEAST_ABOVE_FLOOR = 0.05  # of the cells; with fewer, the floor flattens the data
LEAST_RAW_MAXIMUM = 100  # logged values stay far below this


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
    check_choice("--preset", preset, tuple(PRESETS))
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


def refuse_wrong_preset(values: Array, preset: str, overrides: dict[str, float | str]) -> None:
    """A floor or a ceiling that the user gave is taken on trust."""
    recipe, cells = recipe_for(preset, overrides), scale.glimpse(values)
    named, logged, unchanged = (flag("--preset", name) for name in (preset, "logged", "none"))
    only_log = f"{unchanged} {flag('--log', 2)}"

    def span() -> str:
        return f"values run from {np.nanmin(values):.4g} to {np.nanmax(values):.4g}"

    if recipe.counts and np.nanmin(values) < 0:
        raise RtldaError(f"{named} needs counts, but some are negative ({span()}). Try {logged}.")
    if recipe.floor is not None and "floor" not in overrides:
        if scale.kind_of(values) == "counts":
            raise RtldaError(
                f"These look like read counts (whole numbers, many zeros), which {named} would damage. "
                f"Use {flag('--preset', 'counts')}, or {flag('--floor', recipe.floor)} if they are intensities."
            )
        if np.mean(cells > recipe.floor) < LEAST_ABOVE_FLOOR or cells.max() < LEAST_RAW_MAXIMUM:
            raise RtldaError(
                f"{named} is for raw intensities, and its floor of {recipe.floor:g} would flatten this data "
                f"({span()}). Use {logged} for logged values, {only_log} for unlogged ratios, or {unchanged} to "
                "leave it as it is."
            )
    if recipe.ceiling and "ceiling" not in overrides and np.mean(cells > recipe.ceiling) > 0.5:
        raise RtldaError(
            f"The ceiling of {recipe.ceiling:g} in {named} would flatten this data ({span()}). "
            f"Use {flag('--ceiling', 'none')}, or {only_log}."
        )
