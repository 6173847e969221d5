"""Steps as the JSON in saved tables and models. Each entry's "step" is a name in the registry."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np

from ..core.saved import Saved, expect, registered
from ..data.arrays import Array
from ..data.dataset import Dataset, Selection
from ..steps import STEPS
from ..steps.base import FittedStep, Step
from ..steps.select import Select


def of_fitted(steps: list[FittedStep]) -> list[Saved]:
    # The kind is kept out of `saved`, by which a model knows its own steps in a table from any release.
    return [{"step": step.name, **step.saved(), **({"kind": step.kind} if step.kind else {})} for step in steps]


def fitted(entries: list[Saved]) -> list[FittedStep]:
    return [registered(STEPS, entry["step"], "step").fitted.load(entry) for entry in entries]


def of_table(data: Dataset) -> list[Saved]:
    """The steps that were applied, with what they learned, and then the deferred ones, with their settings."""
    deferred: list[Saved]
    if data.selection is None:
        deferred = [{"step": step.name, "settings": asdict(step)} for step in data.deferred]
    else:
        # JSON has no infinity, and text keeps every digit.
        ratios = [repr(ratio) for ratio in data.selection.ratios]
        deferred = [{"step": Select.name, "k": len(ratios), "positions": data.shown.tolist(), "bw": ratios}]
    return of_fitted(data.steps) + deferred


def into_table(data: Dataset, entries: list[Saved]) -> tuple[Dataset, Array | None]:
    """The table with these steps. Its chosen genes, if any, come first; also returned is where they stood."""
    chosen = None
    if entries and "positions" in entries[-1] and entries[-1]["step"] == Select.name:
        *entries, last = entries
        k, chosen, ratios = last["k"], np.array(last["positions"]), [float(ratio) for ratio in last["bw"]]
        expect(k == len(set(chosen.tolist())) == len(ratios) and chosen.dtype.kind == "i" and chosen.min() >= 0)
        data = replace(data, deferred=[Select(k)], selection=Selection(data.genes[:k], ratios))
    steps = fitted([entry for entry in entries if "settings" not in entry])
    deferred = [_deferred(entry) for entry in entries if "settings" in entry]
    return replace(data, steps=steps, deferred=deferred + data.deferred), chosen


def _deferred(entry: Saved) -> Step:
    def frozen(value: Any) -> Any:
        return tuple(value) if isinstance(value, list) else value

    settings = {name: frozen(value) for name, value in entry["settings"].items()}
    return registered(STEPS, entry["step"], "step")(**settings)
