"""A labelled table that is ready for resampling. A fold is a list of rows; the matrix is never split."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..core.errors import RtldaError, count
from ..core.spelling import flag
from ..data.arrays import Array, flat, number, spaced
from ..data.dataset import Dataset
from ..data.folds import fixed_order, group_table
from ..data.labels import class_codes
from ..data.ranking import CentredMatrix, ClassSums, best
from ..findings.finding import Finding
from ..rules.base import Samples
from ..stages import lean
from ..steps.base import FittedStep, Step
from .pipeline import Pipeline

LIKENESS_GENES = 500
MOST_LIKENESS = 0.99  # at 1, paired classes would differ by no noise at all
COPIES_IN_A_FIT = 2  # of the chosen genes' values: themselves, and their residuals


@dataclass(frozen=True, eq=False)
class Study:
    """`codes` and `groups` number each row's class, and the unit that it is held out with.

    Groups are numbered along `order`, the `fixed_order` of the rows.
    Values are centred on all samples, which leaks nothing: no rule's scores change under a shift.
    """

    data: Dataset
    sums: ClassSums
    groups: Array
    order: Array
    grouped_by: str | None = None
    batch: str | None = None  # the annotation whose batches are removed in training, and held out as laboratories
    unaware: "Study | None" = None  # if a batch was found and allowed for: the study as it would be without that
    findings: list[Finding] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    learned: list[FittedStep] = field(default_factory=list)  # deferred steps that `after` has applied

    @classmethod
    def of(cls, data: Dataset, groups: Array | None = None, codes: Array | None = None) -> "Study":
        order, matrix = fixed_order(data), CentredMatrix(data.values)
        if matrix.values.shape == data.values.shape:  # so that a worker is not sent two copies
            data = replace(data, values=matrix.values)
        sums = ClassSums(matrix, class_codes(data) if codes is None else codes)
        return cls(data, sums, order, order).regrouped(order if groups is None else groups)

    def regrouped(self, groups: Array) -> "Study":
        return replace(self, groups=number(groups[self.order])[np.argsort(self.order)])

    @property
    def codes(self) -> Array:
        return self.sums.codes

    @property
    def matrix(self) -> CentredMatrix:
        return self.sums.matrix

    @property
    def genes(self) -> int:
        return self.matrix.genes

    @property
    def classes(self) -> int:
        return len(self.sums.members)

    @property
    def rows(self) -> Array:
        return np.arange(len(self.codes))

    @cached_property
    def every_gene(self) -> Array:
        return np.arange(self.genes)

    @cached_property
    def ratios(self) -> Array:
        """Each gene's BW ratio on all samples."""
        return self.sums.ratios()

    @cached_property
    def design(self) -> Array | None:
        return self.data.design

    def relabelled(self, codes: Array) -> "Study":
        labels = [self.data.classes[code] for code in codes]
        data = replace(self.data, sample_info=self.data.sample_info | {"class": labels})
        return replace(self, data=data, sums=ClassSums(self.matrix, codes))

    def after(self, steps: tuple[Step, ...], train: Array) -> "Study":
        """All rows, put through steps that learn from the rows `train` alone, and that apply without labels."""
        if not steps:
            return self
        info = {name: cells for name, cells in self.data.sample_info.items() if name != "class"}
        data = replace(self.data, sample_info=info, classes=[])
        labels = [self.data.classes[code] for code in self.codes[train]]
        learned = []
        for step in steps:
            training = replace(data.take_samples(train).with_labels(labels), classes=self.data.classes)
            learned.append(step.learn(training))
            data = learned[-1].transform(data)
        data = replace(data, sample_info=self.data.sample_info, classes=self.data.classes)
        return replace(self, data=data, sums=ClassSums(CentredMatrix(data.values), self.codes), learned=learned)

    def best_genes(self, train: Array, k: int) -> Array:
        return best(self.ratios if len(train) == len(self.codes) else self.sums.ratios(train), k)

    def samples(self, rows: Array, genes: Array, labelled: bool = True) -> Samples:
        values, design = self.matrix.take(rows, genes), None if self.design is None else self.design[rows]
        if not labelled:
            return Samples(values, None, design)
        return Samples(values, self.codes[rows], design, self.groups[rows], self.matrix.centre_of(genes))

    @cached_property
    def likeness(self) -> float:
        """The correlation between samples of one group, averaged over evenly spaced genes. It uses no labels."""
        sizes = np.bincount(self.groups)
        if sizes.max() == 1:
            return 0.0
        values = flat(self.matrix.take(self.rows, spaced(self.genes, LIKENESS_GENES)))
        values = values - values.mean(axis=0)
        sums = np.zeros((len(sizes), values.shape[1]))
        np.add.at(sums, self.groups, values)
        total, within = np.vdot(values, values), np.vdot(values, values) - ((sums**2).sum(axis=1) / sizes).sum()
        if total <= 0:
            return 0.0
        return float(np.clip(1 - within / (len(values) - len(sizes)) / (total / (len(values) - 1)), 0, MOST_LIKENESS))

    def mean_noise(self, train: Array) -> Array:
        """How noisy each class's mean over these rows is. See `lean.Separation`."""
        return lean.mean_noise(group_table(self.codes[train], self.groups[train]), self.likeness)

    def columns_for(self, k: int | None) -> int:
        """How many variables k genes are."""
        return (k or self.genes) * (len(self.matrix.centre) // self.genes)

    def bytes_to_fit(self, pipelines: list[Pipeline]) -> int:
        """About what one fold needs."""
        columns = max(self.columns_for(pipeline.k) for pipeline in pipelines)
        return COPIES_IN_A_FIT * self.matrix.values.itemsize * len(self.codes) * columns

    @property
    def units_per_class(self) -> Array:
        """How many independent samples or groups each class has."""
        return np.count_nonzero(group_table(self.codes, self.groups), axis=0)

    def require_per_class(self, least: int, purpose: str, cure: str = "") -> None:
        """Refuse a class with fewer than `least` independent samples or groups."""
        for name, size in zip(self.data.classes, self.units_per_class.tolist()):
            if size >= least:
                continue
            has = count(size, self.data.unit)
            if self.grouped_by:
                has = f"{count(size, 'group')} (by {self.grouped_by}; {flag('--group', 'none')} ignores them)"
            raise RtldaError(
                f"Class {name!r} has {has}, and {purpose} needs {least}. {cure}Leave the class out with "
                f"{flag('--drop-class', name, quoted=True)}, or join it to another with {flag('--merge')}."
            )
