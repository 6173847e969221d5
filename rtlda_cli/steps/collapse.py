"""Keep one row for each gene symbol: the one with the highest mean. Nothing here sees labels."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..core.errors import RtldaError, count, listing
from ..core.saved import Saved, expect, texts
from ..core.spelling import flag
from ..data.arrays import positions
from ..data.dataset import Dataset
from ..data.gene_ids import best_rows
from .base import FittedStep, Step
from .cycles import are_cycles
from .replay import Replay


@dataclass(frozen=True, eq=False)
class Collapsed(FittedStep):
    """`genes` are the ids of the chosen rows, one for each of `symbols`, among the `read` rows of the table."""

    name = "collapse"

    genes: list[str]
    symbols: list[str]
    read: int

    @property
    def changes_values(self) -> bool:
        return False

    def apply(self, data: Dataset) -> Dataset:
        """Unlike other steps, it takes any table, and gives those of its genes that the table has."""
        found = positions(self.genes, data.genes)
        symbols = [self.symbols[j] for j in np.flatnonzero(found >= 0)]
        taken = data.take_genes(found[found >= 0])
        info = {name: cells for name, cells in taken.gene_info.items() if name != "symbol"}
        return replace(taken, genes=symbols, gene_info=info, genes_numbered=False)

    def transform(self, data: Dataset) -> Dataset:
        return self.apply(data)

    def replay(self, data: Dataset, replay: Replay) -> Dataset:
        """Later steps need only some of the genes, and say so themselves if those are lacking."""
        if set(self.genes).isdisjoint(data.genes):
            data = replay.aligned(data, self.genes)  # refuses, with the ids of both sides
        return self.apply(data)

    def raw_ids(self, symbols: list[str]) -> list[str]:
        """The ids of the rows that became these symbols. Any other name stays as it is."""
        ids = dict(zip(self.symbols, self.genes))
        return [ids.get(symbol, symbol) for symbol in symbols]

    def narrowed(self, wanted: list[str]) -> Self:
        found = np.sort(positions(wanted, self.symbols))
        if found[0] < 0:
            return self
        return replace(self, genes=[self.genes[j] for j in found], symbols=[self.symbols[j] for j in found])

    def describe(self) -> str:
        return f"{count(len(self.symbols), 'symbol')} from {count(self.read, 'row')}, each by its highest mean"

    def saved(self) -> Saved:
        return {"genes": self.genes, "symbols": self.symbols, "read": self.read}

    @classmethod
    def load(cls, saved: Saved) -> Self:
        genes, symbols = texts(saved["genes"]), texts(saved["symbols"])
        expect(0 < len(genes) == len(symbols) == len(set(genes)) == len(set(symbols)) <= saved["read"])
        return cls(genes, symbols, saved["read"])


@dataclass(frozen=True)
class Collapse(Step):
    """It reads the gene annotation "symbol"."""

    name = "collapse"
    fitted = Collapsed
    is_command = False  # it is a flag of every command

    def learn(self, data: Dataset) -> Collapsed:
        values = -data.values if are_cycles(data) else data.values
        rows = best_rows(data.gene_info["symbol"], values) if "symbol" in data.gene_info else {}
        if not rows:
            raise RtldaError(
                f"{flag('--collapse', 'symbol')}: neither the ids ({listing(data.genes, 3)}) nor any column holds "
                f"gene symbols. Give {flag('--genes')} a table of these ids and their symbols."
            )
        symbols = sorted(rows, key=rows.__getitem__)
        return Collapsed([data.genes[rows[symbol]] for symbol in symbols], symbols, len(data.genes))

    def run(self, data: Dataset) -> Dataset:
        if collapse_of(data.steps):
            return data
        if data.deferred:
            raise RtldaError(
                f"{flag('--collapse', 'symbol')} cannot follow {data.deferred[0].name}. Give it to the first command."
            )
        data = super().run(data)
        return data.noting(f"Kept {data.steps[-1].describe()}.")


def collapse_of(steps: list[FittedStep]) -> Collapsed | None:
    return next((step for step in steps if isinstance(step, Collapsed)), None)


def uncollapsed(data: Dataset) -> Dataset:
    """The same rows, under the ids that they had in their file."""
    if not (step := collapse_of(data.steps)):
        return data
    return replace(
        data,
        genes=step.raw_ids(data.genes),
        gene_info=data.gene_info | {"symbol": data.genes},
        steps=[other for other in data.steps if other is not step],
    )
