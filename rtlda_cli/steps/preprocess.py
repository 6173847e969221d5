"""Impute, clip, filter, log and standardize (Dudoit et al. 2002). Nothing here sees labels."""

from dataclasses import asdict, dataclass, replace
from typing import Self

import numpy as np

from ..core.errors import RtldaError, count, listing
from ..core.saved import Saved, array, expect, texts
from ..core.spelling import flag
from ..data import missing
from ..data.arrays import Array, picked, positions, spaced
from ..data.dataset import Dataset
from ..data.kinds import KINDS, Kind
from . import presets, scale
from .base import FittedStep, Step
from .cycles import as_expression, look_like_cycles
from .presets import Recipe
from .replay import Replay

MILLION = 1e6
DEPTH_RANGE = 10  # how much further sequencing depth may vary than other scales; counts per million remove it


@dataclass(frozen=True, eq=False)
class Preprocessed(FittedStep):
    """`fill` is each gene's training median. `centre` and `spread` are there when genes are standardized.

    A step that has been `narrowed` leaves gaps and the check of the scale to its model, and is never saved.
    """

    name = "preprocess"

    preset: str
    recipe: Recipe
    kept: dict[str, int]  # how many genes were left after each test
    imputed: int  # training cells
    levels: list[list[float]]
    genes: list[str]
    fill: Array
    centre: Array | None = None
    spread: Array | None = None
    known_kind: Kind | None = None  # earlier releases did not save it
    is_narrowed: bool = False

    @property
    def kind(self) -> Kind | None:
        if self.known_kind or self.preset == "none":
            return self.known_kind
        if self.preset == "logged":
            return "logged or ratios" if self.recipe.log == "none" else "raw intensities"
        return "counts" if self.recipe.counts else "raw intensities"

    @property
    def needs_all_genes(self) -> bool:
        return self.recipe.counts or self.recipe.standardize == "arrays"

    @property
    def changes_values(self) -> bool:
        return self.recipe.changes_values

    def apply(self, data: Dataset) -> Dataset:
        values = data.values
        if not self.is_narrowed:
            missing.fill_in(values, self.fill)
        scales = transform_arrays(values, self.recipe, data.samples)
        if self.centre is not None:
            values -= self.centre
            values /= self.spread
        return replace(data, array_scales=dict(zip(data.samples, scales.tolist()))) if self.needs_all_genes else data

    def narrowed(self, wanted: list[str]) -> Self:
        found = np.sort(positions(wanted, self.genes))
        if self.needs_all_genes or found[0] < 0:
            return self
        step = replace(self, genes=picked(self.genes, found), fill=self.fill[found], is_narrowed=True)
        if self.centre is None or self.spread is None:
            return step
        return replace(step, centre=self.centre[found], spread=self.spread[found])

    def by_hand(self) -> list[str]:
        recipe, lines = self.recipe, []
        kept = f"the {count(len(self.genes), 'gene')} that the model file lists under this step"
        if recipe.floor is not None:
            lines.append(f"Raise each value below {recipe.floor:.7g} to that.")
        if recipe.ceiling is not None:
            lines.append(f"Lower each value above {recipe.ceiling:.7g} to that.")
        if recipe.counts:
            lines.append(f"Divide by the sample's total over {kept}, and multiply by a million.")
        if recipe.log != "none":
            lines.append(f"Take log{recipe.log} of {'1 plus ' if recipe.counts else ''}each value.")
        if recipe.standardize == "arrays":
            lines.append(f"Subtract the sample's mean, and divide by its standard deviation (n - 1), both over {kept}.")
        if recipe.standardize == "genes":
            lines.append("Subtract each gene's centre, and divide by its spread.")
        return lines

    def replay(self, data: Dataset, replay: Replay) -> Dataset:
        if self.is_narrowed:
            return self.apply(replay.aligned(data, self.genes))
        data = replay.completed(data, self.genes, self.fill)
        factor = scale.OTHER_SCALE * DEPTH_RANGE if self.recipe.counts else scale.OTHER_SCALE
        replay.check_scale(data, self.levels, factor, self.fill)
        return self.apply(data)

    def describe(self) -> str:
        recipe, parts = self.recipe, [f"preset {self.preset}"]
        if self.imputed:
            parts.append(f"{count(self.imputed, 'missing value')} imputed")
        if recipe.floor is not None:
            parts.append(f"floor {recipe.floor:g}")
        if recipe.ceiling is not None:
            parts.append(f"ceiling {recipe.ceiling:g}")
        parts += [f"{test}: {count(left, 'gene')}" for test, left in self.kept.items()]
        if recipe.log != "none":
            parts.append(f"log{recipe.log}(1 + counts per million)" if recipe.counts else f"log{recipe.log}")
        if recipe.standardize != "none":
            parts.append(f"{recipe.standardize} standardized")
        return "; ".join(parts)

    def saved(self) -> Saved:
        by_gene = {} if self.centre is None else {"centre": self.centre, "spread": self.spread}
        return {
            "preset": self.preset,
            "recipe": asdict(self.recipe),
            "changes_values": self.changes_values,
            "kept": self.kept,
            "imputed": self.imputed,
            "levels": self.levels,
            "genes": self.genes,
            "fill": self.fill,
            **by_gene,
        }

    @classmethod
    def load(cls, saved: Saved) -> Self:
        recipe, genes = Recipe(**saved["recipe"]), texts(saved["genes"])
        by_gene = ["fill", "centre", "spread"] if recipe.standardize == "genes" else ["fill"]
        levels = array(saved["levels"], 2, 2).tolist()
        learned = {name: array(saved[name], len(genes)) for name in by_gene}
        step = cls(saved["preset"], recipe, saved["kept"], saved["imputed"], levels, genes, **learned)
        expect(genes and step.describe() and saved.get("kind") in (None, *KINDS))
        return replace(step, known_kind=saved.get("kind"))


@dataclass(frozen=True)
class Preprocess(Step):
    """Each setting that is given replaces the preset's, and "none" turns it off."""

    name = "preprocess"
    fitted = Preprocessed

    preset: str = "auto"
    floor: float | str | None = None
    ceiling: float | str | None = None
    min_fold: float | str | None = None
    min_range: float | str | None = None
    log: int | str | None = None
    standardize: str | None = None

    @property
    def overrides(self) -> dict[str, float | str]:
        return {name: value for name, value in asdict(self).items() if name != "preset" and value is not None}

    def learn(self, data: Dataset) -> Preprocessed:
        kind: Kind = "cycles" if data.known_kind == "cycles" else data.present_kind
        preset, recipe = presets.resolve(data.values, self.preset, self.overrides, kind)
        kept, tally = _filter(data.values, recipe)
        fill = missing.medians(data.values)[kept]
        imputed = int(np.isnan(data.values).sum(axis=0)[kept].sum()) if missing.has_missing(data.values) else 0

        some = spaced(len(kept), scale.LEVEL_GENES)
        glimpsed = data.values.T[kept[some]].T
        missing.fill_in(glimpsed, fill[some])
        genes = [data.genes[j] for j in kept]
        step = Preprocessed(preset, recipe, tally, imputed, scale.level_range(glimpsed), genes, fill, known_kind=kind)
        if recipe.standardize != "genes":
            return step

        values = step.transform(data).values
        spread = values.std(axis=0, ddof=1) if len(values) > 1 else np.ones(len(kept))
        return replace(step, centre=values.mean(axis=0), spread=np.where(np.ptp(values, axis=0) > 0, spread, 1.0))

    def run(self, data: Dataset) -> Dataset:
        if data.selection:
            raise RtldaError(
                "preprocess cannot follow select: it would bake in genes chosen with every sample's label. "
                "Run preprocess first."
            )
        return super().run(data) if data.deferred else self._run_now(data)

    def _run_now(self, data: Dataset) -> Dataset:
        data = missing.drop_mostly_missing(as_expression(data))
        data = replace(data, known_kind=data.kind)
        step = self.learn(data)
        data = replace(step.transform(data), steps=[*data.steps, step])
        if self.preset == "auto":
            data = data.noting(f"Picked {flag('--preset', step.preset)} from the values.")
        if step.imputed:
            return data.noting(f"Filled {count(step.imputed, 'missing value')} with each gene's median.")
        return data


def complete(data: Dataset) -> Dataset:
    """Impute, for commands that were given missing values. That sees no labels, so it may precede deferred steps."""
    return Preprocess("none")._run_now(data) if missing.has_missing(data.values) else data


def may_be_cycles(steps: list[FittedStep], values: Array) -> bool:
    """Whether values at the level of qPCR cycles were taken for logs. `values` (any x genes) are after the steps."""
    own = [step for step in steps if isinstance(step, Preprocessed)]
    return all(step.recipe.log == "none" for step in own) and look_like_cycles(own[0].fill[None] if own else values)


def _filter(values: Array, recipe: Recipe) -> tuple[Array, dict[str, int]]:
    """The genes that pass, and how many were left after each test."""
    low, high = np.fmin.reduce(values, axis=0), np.fmax.reduce(values, axis=0)
    _clip(low, recipe)
    _clip(high, recipe)
    passes, sign = (np.greater_equal, ">=") if recipe.inclusive else (np.greater, ">")
    tests = {"read": np.ones(values.shape[1], dtype=bool)}
    if recipe.counts:
        depth = np.sum(values, axis=1, where=~np.isnan(values), keepdims=True)
        seen = ((values >= depth / MILLION) & (values > 0)).sum(axis=0)
        tests["1 count per million in a tenth of the samples"] = seen * 10 >= len(values)
    if recipe.min_fold is not None:
        tests[f"max/min {sign} {recipe.min_fold:g}"] = passes(high, recipe.min_fold * low)
    if recipe.min_range is not None:
        tests[f"max - min {sign} {recipe.min_range:g}"] = passes(high - low, recipe.min_range)
    keep = np.logical_and.accumulate(list(tests.values()))
    tally = dict(zip(tests, keep.sum(axis=1).tolist()))
    if not keep[-1].any():
        left = "; ".join(f"{name}: {number:,}" for name, number in tally.items())
        raise RtldaError(f"No gene passes the filter ({left}). Lower {flag('--min-fold')} and {flag('--min-range')}.")
    return np.flatnonzero(keep[-1]), tally


def _clip(values: Array, recipe: Recipe) -> None:
    if recipe.floor is not None or recipe.ceiling is not None:
        np.clip(values, recipe.floor, recipe.ceiling, out=values)


def transform_arrays(values: Array, recipe: Recipe, samples: list[str]) -> Array:
    """Everything that is done to each array (a row of `values`) on its own, in place.

    Returns samples x 3: the library size, the mean and the spread that were taken out.
    """
    depth, mean, spread = np.full(len(values), MILLION), np.zeros(len(values)), np.ones(len(values))

    leave_out = f"Leave it out with {flag('--drop-sample')}"

    def refuse(bad: Array, problem: str) -> None:
        if bad.any():
            raise RtldaError(f"Sample {listing(samples[i] for i in np.flatnonzero(bad))}: {problem}")

    _clip(values, recipe)
    if recipe.counts:
        depth = np.sum(values, axis=1, where=~np.isnan(values))
        refuse((depth <= 0) | (values.min(axis=1) < 0), f"counts are all zero, or negative. {leave_out}.")
        values *= MILLION / depth[:, None]
        if recipe.log != "none":
            values += 1
    if recipe.log != "none":
        cure = f"Use {flag('--floor')}, or {flag('--log', 'none')}."
        refuse(np.fmin.reduce(values, axis=1) <= 0, f"values of 0 or less have no log. {cure}")
        log = np.log10 if recipe.log == "10" else np.log2
        log(values, out=values)
    if recipe.standardize == "arrays":
        is_flat = np.ptp(values, axis=1) == 0
        if recipe.floor is not None and is_flat.mean() > 0.5:
            refuse(~is_flat, f"most others lie wholly below the floor, so perhaps only they were logged. {leave_out}.")
        refuse(
            is_flat,
            "all kept genes have the same value, so the array cannot be standardized. "
            f"{leave_out}, or use {flag('--standardize', 'none')}.",
        )
        mean = values.mean(axis=1)
        values -= mean[:, None]
        spread = np.sqrt(np.einsum("ij,ij->i", values, values) / (values.shape[1] - 1))
        values /= spread[:, None]
    return np.column_stack([depth, mean, spread])
