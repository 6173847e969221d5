"""qPCR cycles fall by one when expression doubles. This step comes first wherever a table of them is used."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from ..core.errors import RtldaError, count, listing
from ..core.saved import Saved, array, texts
from ..data import missing, wells
from ..data.arrays import Array, glimpse, positions
from ..data.dataset import Dataset
from ..data.kinds import Kind
from . import level
from .base import FittedStep, Step
from .replay import Replay

USUAL = (15, 42)  # the median cycle; logged expression stays below
POSSIBLE, MOST_WELLS = (3, 51), 0.75  # so many wells lie in this range
NO_RNA = "hardly any well rose"
FEW_RISEN = 0.1  # of a sample's wells; so many may rise in water
DEPENDABLE = 0.9  # a reference gene rose in at least this share as many samples as the best one


@dataclass(frozen=True, eq=False)
class Expression(FittedStep):
    """Minus each cycle, which is log2 expression, at the amount of RNA that gives `references` their `usual` cycles.

    Without references, each sample stays at its own amount.
    """

    name = "cycles"

    references: list[str] = field(default_factory=list)
    usual: Array = field(default_factory=lambda: np.empty(0))
    genes: list[str] = field(default_factory=list)

    @property
    def kind(self) -> Kind:
        return "cycles"

    @property
    def needs_all_genes(self) -> bool:
        return bool(self.references)

    def apply(self, data: Dataset) -> Dataset:
        """Unlike other steps, it takes any table. A median is not moved by a dead well, or by a few markers."""
        found = positions(self.references, data.genes)
        later = data.values[:, found[found >= 0]] - self.usual[found >= 0]
        delay = np.nan_to_num(missing.medians(later.T))[:, None] if later.size else 0
        return replace(data, values=delay - data.values)

    def transform(self, data: Dataset) -> Dataset:
        return self.apply(data)

    def replay(self, data: Dataset, replay: Replay) -> Dataset:
        replay.aligned(data, self.references)  # refuses samples that lack them
        return self.apply(data)

    def narrowed(self, wanted: list[str]) -> Self:
        return replace(self, genes=list(dict.fromkeys(self.references + wanted)))

    def by_hand(self) -> list[str]:
        delay = (
            f"Take each cycle less the usual one, for the {count(len(self.references), 'reference gene')} that the "
            "model file lists under this step. Subtract the median of these from all of the sample's cycles."
        )
        return [*([delay] if self.references else []), "Take minus each cycle."]

    def describe(self) -> str:
        evened = f"; amount of RNA evened out by {count(len(self.references), 'gene')}" if self.references else ""
        return f"minus each cycle, as log2 expression{evened}"

    def saved(self) -> Saved:
        return {"references": self.references, "usual": self.usual}

    @classmethod
    def load(cls, saved: Saved) -> Self:
        references = texts(saved["references"])
        return cls(references, array(saved["usual"], len(references)), references)


@dataclass(frozen=True)
class Cycles(Step):
    name = "cycles"
    fitted = Expression
    is_command = False

    def learn(self, data: Dataset) -> Expression:
        """Delta Ct is free of the amount of RNA already, and one gene cannot show it."""
        if not wells.are_measured(data.values) or len(data.genes) < 2:
            return Expression()
        return by_references(data)


def by_references(data: Dataset) -> Expression:
    """The step whose references are those genes of `data` that nearly always rose."""
    rose = wells.have_risen(data.values)
    chosen = np.flatnonzero(rose.sum(axis=0) >= DEPENDABLE * rose.sum(axis=0).max())
    cycles, references = np.where(rose, data.values, np.nan)[:, chosen], [data.genes[j] for j in chosen]
    levels = level.of(cycles, np.zeros(1))
    return Expression(references, np.nanmean(cycles - levels, axis=0) + levels.mean(), references)


def are_cycles(data: Dataset) -> bool:
    """Whether the values are cycles still."""
    return data.known_kind == "cycles" and not data.is_transformed


def look_like_cycles(values: Array) -> bool:
    """`values` is samples x all the genes of a file, since a few genes may well have counts like cycles."""
    cells = glimpse(values)
    possible = cells[(cells > POSSIBLE[0]) & (cells < POSSIBLE[1])]
    return len(possible) > MOST_WELLS * len(cells) and bool(USUAL[0] < np.median(possible) < USUAL[1])


def without_rna(data: Dataset) -> list[str]:
    """The samples of a table of cycles that are like water."""
    if len(data.genes) < 2:
        return []
    risen, assayed = wells.have_risen(data.values).sum(axis=1), (~np.isnan(data.values)).sum(axis=1)
    return [data.samples[i] for i in np.flatnonzero(risen <= FEW_RISEN * assayed)]


def as_expression(data: Dataset) -> Dataset:
    """A table of cycles after the step, and any other as it is."""
    if not are_cycles(data):
        return data
    if len(empty := without_rna(data)) == len(data.samples):
        raise RtldaError("Hardly any well rose in any sample, so there is nothing to learn from.")
    if empty:
        data = data.without_samples(dict.fromkeys(empty, NO_RNA))
        data = data.noting(f"Dropped {count(len(empty), 'sample')} in which {NO_RNA}: {listing(empty)}.")
    return Cycles().run(data)
