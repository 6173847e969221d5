"""A matrix of samples by genes, with its ids, annotations and history."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from .. import names
from ..errors import RtldaError, listing
from .arrays import Array, gather

Step = dict[str, Any]

MAX_GENES = 2_000_000
MAX_SAMPLES = 50_000
MAX_CELLS = 400_000_000
MAX_VALUE = 1e50  # fourth powers must stay finite


def check_size(samples: int, genes: int, where: str) -> None:
    if samples > MAX_SAMPLES or genes > MAX_GENES or samples * genes > MAX_CELLS:
        raise RtldaError(
            f"{where}: {samples:,} samples by {genes:,} genes is past rtlda's limit of {MAX_SAMPLES:,} "
            f"samples, {MAX_GENES:,} genes and {MAX_CELLS:,} values. Check the file, or cut it down "
            "without looking at the classes."
        )


def gene_columns(genes: Array, width: int) -> Array:
    """The columns of some genes, when each gene has `width` adjacent ones."""
    return (genes[:, None] * width + np.arange(width)).ravel()


def numbered(total: int) -> list[str]:
    """Ids for samples or genes that have none."""
    return [str(i) for i in range(1, total + 1)]


@dataclass(frozen=True, eq=False)
class Dataset:
    """`values` is samples x genes, with NaN for a missing cell.

    Labels are the annotation "class", where "" means none; `classes` gives their order.
    `steps` holds the settings and learned values of each step so far. `notes` are for the user to read.
    """

    values: Array
    samples: list[str]
    genes: list[str]
    sample_info: dict[str, list[str]] = field(default_factory=dict)
    gene_info: dict[str, list[str]] = field(default_factory=dict)
    classes: list[str] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    samples_numbered: bool = False  # the file had no sample ids, so rtlda made them from positions
    genes_numbered: bool = False

    def __repr__(self) -> str:
        return f"Dataset({len(self.samples)} samples, {len(self.genes)} genes, classes={self.class_sizes})"

    @property
    def labels(self) -> list[str]:
        return self.sample_info["class"] if self.classes else [""] * len(self.samples)

    @property
    def class_sizes(self) -> dict[str, int]:
        return {name: self.labels.count(name) for name in self.classes}

    @property
    def selection(self) -> Step | None:
        """The `select` step, if there was one. The other genes are still in `values`."""
        return next((step for step in self.steps if step["step"] == "select"), None)

    @property
    def preprocessing(self) -> list[Step]:
        return [step for step in self.steps if step["step"] == "preprocess"]

    @property
    def shown(self) -> Array:
        """Positions of the chosen genes, best first, or of all genes before `select`."""
        return np.array(self.selection["positions"]) if self.selection else np.arange(len(self.genes))

    def noting(self, *notes: str) -> "Dataset":
        return replace(self, notes=[*self.notes, *notes])

    def with_labels(self, labels: list[str]) -> "Dataset":
        classes = names.in_order(set(labels) - {""})
        return replace(self, sample_info={**self.sample_info, "class": labels}, classes=classes)

    def take_samples(self, rows: Sequence[int] | Array) -> "Dataset":
        info = {name: [column[i] for i in rows] for name, column in self.sample_info.items()}
        present = set(info.get("class", ()))
        return replace(
            self,
            values=gather(self.values, np.asarray(rows, dtype=int), np.arange(len(self.genes))),
            samples=[self.samples[i] for i in rows],
            sample_info=info,
            classes=[name for name in self.classes if name in present],
        )

    def take_genes(self, columns: Sequence[int] | Array) -> "Dataset":
        return replace(
            self,
            values=self.values.T[np.asarray(columns, dtype=int)].T,
            genes=[self.genes[j] for j in columns],
            gene_info={name: [column[j] for j in columns] for name, column in self.gene_info.items()},
        )

    def annotation(self, name: str, flag: str) -> list[str]:
        """The sample annotation that the user named with `flag`."""
        found = names.find(name, list(self.sample_info))
        if found is None:
            known = f"There are: {listing(self.sample_info, 20)}." if self.sample_info else "There are none."
            raise RtldaError(
                f"{flag} {name}: no sample annotation has that name. {known} --labels adds a sample sheet."
            )
        return self.sample_info[found]

    def lift(self, *wanted: str | None) -> "Dataset":
        """Turn numeric columns that were read as genes, but that the user named, into annotations."""
        data = self
        for name in filter(None, wanted):
            if names.find(name, list(data.sample_info)) or not (found := names.find(name, data.genes)):
                continue
            if data.selection or any(step["changes_values"] for step in data.preprocessing):
                raise RtldaError(
                    f"Column {found!r} went through the earlier steps as a gene. "
                    f"Give the first command --annotation {found}."
                )
            j = data.genes.index(found)
            column = ["" if np.isnan(value) else f"{value:.15g}" for value in data.values[:, j]]
            data = data.take_genes(np.delete(np.arange(len(data.genes)), j))
            data = replace(data, sample_info={**data.sample_info, found: column})
        return data

    def describe_genes(self, columns: Sequence[int] | Array) -> dict[str, list[str]]:
        """The symbol and description of some genes, as far as they are known."""
        known = (name for name in ("symbol", "description") if name in self.gene_info)
        return {name: [self.gene_info[name][j] for j in columns] for name in known}
