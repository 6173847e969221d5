"""A matrix of samples by genes, with its ids, annotations and history."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

import numpy as np

from ..core import names
from ..core.errors import RtldaError, as_choices
from ..core.spelling import flag
from .arrays import Array, gather, picked, positions
from .kinds import Kind, kind_of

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


def numbered(total: int) -> list[str]:
    """Ids for samples or genes that have none."""
    return [str(i) for i in range(1, total + 1)]


@dataclass(frozen=True)
class SetAside:
    """A row or a column of a file that is not used as values."""

    name: str
    reason: str


@dataclass(frozen=True)
class Selection:
    """The genes that `select` chose on all samples, best first. They are only shown: every fold chooses again."""

    genes: list[str]
    ratios: list[float]


@dataclass(frozen=True, eq=False)
class Dataset:
    """`values` is samples x genes, with NaN for a missing cell.

    Labels are the annotation "class", where "" means none; `classes` gives their order.
    `steps` have been applied to the values. `deferred` steps have not: they start at the first step that uses
    labels, so each fold must learn them for itself. `notes` are for the user to read.
    """

    unit: ClassVar[str] = "sample"  # what a row is

    values: Array
    samples: list[str]
    genes: list[str]
    sample_info: dict[str, list[str]] = field(default_factory=dict)
    gene_info: dict[str, list[str]] = field(default_factory=dict)
    classes: list[str] = field(default_factory=list)
    steps: list[Any] = field(default_factory=list)  # each a `FittedStep`, which is built on this class
    notes: list[str] = field(default_factory=list)
    samples_numbered: bool = False  # the file had no sample ids, so rtlda made them from positions
    genes_numbered: bool = False
    deferred: list[Any] = field(default_factory=list)  # each a `Step`
    selection: Selection | None = None
    left_out: dict[str, str] = field(default_factory=dict)  # samples that were read and then dropped, and why
    set_aside: list[SetAside] = field(default_factory=list)  # not saved
    # By sample: the library size, mean and spread that `preprocess` took out of it. No model holds these.
    array_scales: dict[str, list[float]] = field(default_factory=dict)
    known_kind: Kind | None = None  # `kind`, once it has been stated or decided

    def __repr__(self) -> str:
        return f"Dataset({len(self.samples)} samples, {len(self.genes)} genes, classes={self.class_sizes})"

    @property
    def labels(self) -> list[str]:
        return self.sample_info["class"] if self.classes else [""] * len(self.samples)

    @property
    def class_sizes(self) -> dict[str, int]:
        return {name: self.labels.count(name) for name in self.classes}

    @property
    def is_transformed(self) -> bool:
        """Whether a step has changed the values, or has treated the columns as genes to learn from."""
        return bool(self.deferred) or any(step.changes_values for step in self.steps)

    @property
    def kind(self) -> Kind:
        """What the values measured before any step. Until that is known, they are judged as they are."""
        if self.known_kind:
            return self.known_kind
        return "unknown" if any(step.changes_values for step in self.steps) else kind_of(self.values)

    @property
    def present_kind(self) -> Kind:
        """What the values measure now."""
        return kind_of(self.values) if self.is_transformed else self.kind

    @property
    def shown(self) -> Array:
        """Positions of the chosen genes, best first, or of all genes before `select`."""
        if self.selection is None:
            return np.arange(len(self.genes))
        found = positions(self.selection.genes, self.genes)
        return found[found >= 0]

    @property
    def taken_out(self) -> Array | None:
        """3 x samples x 1: the `array_scales` of these samples, or None if any has no record."""
        if not self.array_scales.keys() >= set(self.samples):
            return None
        return np.array([self.array_scales[sample] for sample in self.samples]).T[:, :, None]

    @property
    def design(self) -> Array | None:
        """rows x terms: what a rule may know of each row besides its genes. The first term is 1."""
        return None

    @property
    def remarks(self) -> list[str]:
        """What a report should say about how the rows were made."""
        return []

    def noting(self, *notes: str) -> Self:
        return replace(self, notes=[*self.notes, *notes])

    def with_labels(self, labels: list[str]) -> Self:
        classes = names.in_order(set(labels) - {""})
        return replace(self, sample_info={**self.sample_info, "class": labels}, classes=classes)

    def take_samples(self, rows: Sequence[int] | Array) -> Self:
        info = {name: [column[i] for i in rows] for name, column in self.sample_info.items()}
        present = set(info.get("class", ()))
        return replace(
            self,
            values=gather(self.values, np.asarray(rows, dtype=int), np.arange(len(self.genes))),
            samples=[self.samples[i] for i in rows],
            sample_info=info,
            classes=[name for name in self.classes if name in present],
        )

    def without_samples(self, reasons: dict[str, str]) -> Self:
        """The table less these samples, which every later report lists with their reasons."""
        rows = [i for i, sample in enumerate(self.samples) if sample not in reasons]
        return replace(self.take_samples(rows), left_out=self.left_out | reasons) if reasons else self

    def take_genes(self, columns: Sequence[int] | Array) -> Self:
        return replace(
            self,
            values=self.values.swapaxes(0, 1)[np.asarray(columns, dtype=int)].swapaxes(0, 1),
            genes=picked(self.genes, columns),
            gene_info={name: picked(column, columns) for name, column in self.gene_info.items()},
        )

    def annotation(self, name: str, option: str) -> list[str]:
        """The sample annotation that the user named with the flag `option`."""
        found = names.find(name, list(self.sample_info))
        if found is None:
            raise RtldaError(
                f"{flag(option, name)}: no sample annotation has that name. {flag('--labels')} adds a sample sheet. "
                f"There are{':' if self.sample_info else ' none.'}",
                as_choices(self.sample_info),
            )
        return self.sample_info[found]

    def lift(self, *wanted: str | None) -> Self:
        """Turn numeric columns that were read as genes, but that the user named, into annotations."""
        data = self
        for name in filter(None, wanted):
            if names.find(name, list(data.sample_info)) or not (found := names.find(name, data.genes)):
                continue
            if data.is_transformed:
                raise RtldaError(
                    f"Column {found!r} went through the earlier steps as a gene. "
                    f"Give the first command {flag('--annotation', found)}."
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
