"""Each sample as it was measured: on a log scale, but with the depth, level and spread that normalizing hides."""

from dataclasses import dataclass, replace

import numpy as np

from ..data import missing
from ..data.arrays import Array, blocks, robust_sd, spaced
from ..data.dataset import Dataset
from ..data.kinds import LARGEST_LOG, kind_of
from ..steps import presets
from ..steps.preprocess import MILLION, Preprocessed
from ..steps.scale import FEW_GENES

SAMPLES_FOR_KIND = 50  # enough to tell counts from intensities
MOST_UNLOGGED = 0.25  # share of the samples; more of them are no accident
DIM = 0.1  # the quantile of the positive intensities that serves as a floor when no preset has one
LEAST_SAMPLES = 4  # for one to be compared with the others
NO_SPREAD = 1e-9  # rounding noise; it also stands in for a spread of 0, so that it can be divided by
NORMALIZED = 1e-3  # totals that differ by a smaller share than this are not library sizes


@dataclass(frozen=True, eq=False)
class Scale:
    """How a table's values become logs. `depth` is each sample's total, for counts.

    `taken_out` is samples x 2: the mean and the spread that `preprocess` removed from each array.
    """

    kind: str
    depth: Array | None = None
    floor: float | None = None
    taken_out: Array | None = None

    @classmethod
    def of(cls, data: Dataset, some: Array) -> "Scale":
        """`some` are the values of evenly spaced genes."""
        steps = [step for step in data.steps if isinstance(step, Preprocessed) and step.changes_values]
        rescaled = [step for step in steps if step.needs_all_genes]
        if rescaled and data.array_scales.keys() >= set(data.samples):
            recorded = np.array([data.array_scales[sample] for sample in data.samples])
            return cls("preprocessed", recorded[:, 0] if rescaled[-1].recipe.counts else None, None, recorded[:, 1:])
        if rescaled or any(step.recipe.log != "none" for step in steps):
            return cls("preprocessed")

        few = some[spaced(len(some), SAMPLES_FOR_KIND)]
        few = _on_the_usual_scale(few[~np.isnan(few).all(axis=1)])
        kind = kind_of(few) if some.shape[1] >= FEW_GENES else "too few genes"
        if kind == "counts":
            return cls(kind, np.sum(data.values, axis=1, where=data.values > 0))
        if kind == "unlogged ratios":
            return cls(kind, floor=float(few[few > 0].min()))
        if kind == "raw intensities":
            floor = presets.PRESETS[presets.auto_preset(few) or "none"].floor
            return cls(kind, floor=floor or float(np.quantile(few[few > 0], DIM)))
        return cls(kind)

    def logs(self, values: Array) -> Array:
        """For samples x genes `values`, with every sample of the table."""
        if self.taken_out is not None:
            return values * self.taken_out[:, 1:] + self.taken_out[:, :1]
        if self.depth is not None:
            return np.log2(1 + MILLION * values.clip(0) / np.where(self.depth > 0, self.depth, 1)[:, None])
        return values if self.floor is None else np.log2(values.clip(self.floor))


def _on_the_usual_scale(values: Array) -> Array:
    """The samples less any that were left unlogged among logged ones, which would make them all pass for raw."""
    if not values.size:
        return values
    logged = np.nanmax(values, axis=1) <= LARGEST_LOG
    return values[logged] if logged.mean() > 1 - MOST_UNLOGGED else values


@dataclass(frozen=True, eq=False)
class Profiles:
    """`shapes` is samples x genes: logs less the sample's `level`, with a gap filled by the gene's median.

    `level`, `spread` and `missing` (a share of the cells) have one value for each sample.
    """

    scale: Scale
    shapes: Array
    level: Array
    spread: Array
    missing: Array

    @classmethod
    def of(cls, data: Dataset, genes: int) -> "Profiles":
        """From at most so many evenly spaced genes."""
        some = measured(data, spaced(len(data.genes), genes))
        scale, seen = Scale.of(data, some), ~np.isnan(some)
        logs = scale.logs(some)[:, seen.any(axis=0)]
        typical = missing.medians(logs)
        if scale.kind == "counts" and np.sum(typical > 1) >= FEW_GENES:  # most rows of a count table are near empty
            logs, typical = logs[:, typical > 1], typical[typical > 1]
        known = ~np.isnan(logs)
        shift = np.sum(logs - typical, axis=1, where=known) / known.sum(axis=1).clip(1)
        centre = typical.mean() if len(typical) else 0.0
        shapes = np.where(known, logs - shift[:, None], typical) - centre
        spread = np.sqrt(np.einsum("ij,ij->i", shapes, shapes) / max(1, shapes.shape[1]))
        return cls(scale, shapes, centre + shift, spread, 1 - seen.mean(axis=1))

    @property
    def depth(self) -> Array | None:
        """Library sizes, unless the values are not counts or were scaled to one total."""
        depth = self.scale.depth
        return None if depth is None or np.ptp(depth) <= NORMALIZED * depth.max() else depth

    @property
    def can_compare(self) -> bool:
        """Whether there is enough to judge level, spread and distance by."""
        samples, genes = self.shapes.shape
        return samples >= LEAST_SAMPLES and genes >= FEW_GENES and bool(np.median(self.spread) > 0)

    @property
    def standardized(self) -> Array:
        """`shapes`, with each sample's spread made 1."""
        return self.shapes / np.where(self.spread > 0, self.spread, 1)[:, None]


def most_variable(data: Dataset, scale: Scale, rows: Array, most: int) -> Array:
    """The columns, in their order, whose logs vary most in these rows. No labels are used."""
    variances = np.empty(len(data.genes))
    for block in blocks(len(data.genes), len(data.samples)):
        logs = scale.logs(data.values[:, block])[rows]
        if missing.has_missing(logs):
            missing.fill_in(logs, np.nan_to_num(missing.medians(logs)))
        variances[block] = logs.var(axis=0)
    return np.sort(np.argsort(-variances, kind="stable")[:most])


def measured(data: Dataset, columns: Array) -> Array:
    """samples x columns, with NaN again in each cell that `preprocess` filled."""
    marks = {name: cells for name, cells in data.gene_info.items() if name == missing.IMPUTED}
    some = replace(data, gene_info=marks).take_genes(columns)
    return np.where(missing.imputed_cells(some), np.nan, some.values) if marks else some.values


def nonzero_sd(values: Array) -> float:
    return max(robust_sd(values), NO_SPREAD)


def robust_z(values: Array, reference: Array) -> Array:
    """How many robust standard deviations each value lies above the median of `reference`."""
    return (values - np.median(reference)) / nonzero_sd(reference)


def squared_distances(rows: Array, others: Array) -> Array:
    """rows x others."""
    return np.einsum("ij,ij->i", rows, rows)[:, None] + np.einsum("ij,ij->i", others, others) - 2 * rows @ others.T
