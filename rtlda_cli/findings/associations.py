"""The main principal components, and the annotations that go with them or with the class."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..core import names
from ..data.arrays import Array, indicator, number, spaced
from ..data.dataset import Dataset
from .confounding import batch_readings
from .kinds import names_a_batch, names_a_condition

COMPONENTS, COMPONENT_GENES, COMPONENT_SAMPLES = 10, 1000, 1000
LEAST_VARIANCE = 0.05  # of the total; a main component has this much besides what the classes explain
FALSE_ALARMS = 0.005  # for a table, shared among its tests
LEAST_EXPLAINED = 0.25  # an adjusted R squared; in a large study, trifles are significant too
MOST_LEVELS = 30
DEPTH_RATIO = 1.5  # between classes; the noise of low counts hardly differs below it
FEW_NUMBERS = 6  # a numeric column with at most so many values is a factor


@dataclass(frozen=True, eq=False)
class Components:
    """`scores` is samples x components, and `shares` are the components' shares of the variance."""

    scores: Array
    shares: Array

    @classmethod
    def none(cls, samples: int) -> "Components":
        return cls(np.empty((samples, 0)), np.empty(0))

    @classmethod
    def of(cls, shapes: Array, usable: Array) -> "Components":
        """The axes of the most variable genes, from the rows `usable` alone. Every row is placed on them."""
        rows = usable[spaced(len(usable), COMPONENT_SAMPLES)]
        values = shapes[:, np.argsort(-shapes[rows].var(axis=0), kind="stable")[:COMPONENT_GENES]]
        values = values - values[rows].mean(axis=0)
        variances, vectors = np.linalg.eigh(values[rows] @ values[rows].T)
        main = np.argsort(-variances)[:COMPONENTS]
        main = main[variances[main] > np.finfo(float).eps ** 0.5 * variances.max()]
        axes = values[rows].T @ vectors[:, main] / np.sqrt(variances[main])
        return cls(values @ axes, variances[main] / variances.sum())


@dataclass(frozen=True, eq=False)
class Variable:
    """An annotation as `values`: a number or a level's number for each sample, with NaN for none.

    A date is read by its `period`.
    """

    name: str
    values: Array
    is_numeric: bool = False
    period: str | None = None

    def design(self, rows: Array) -> Array:
        """rows x terms."""
        return self.values[rows, None] if self.is_numeric else _levels(number(self.values[rows]))


@dataclass(frozen=True, eq=False)
class Association:
    """`explained` is the adjusted R squared of the class, or of a `component` (from 0) within the classes."""

    variable: Variable
    component: int | None
    explained: float
    p_value: float


def variables_of(data: Dataset, skipped: list[str]) -> list[Variable]:
    """The annotations that could explain something. Ids and constants cannot, and a copy of another adds nothing."""
    found: list[Variable] = []
    for name in sorted(data.sample_info, key=lambda name: not names_a_batch(name)):
        if name == "class" or name in skipped:
            continue
        variable = _variable(name, data.sample_info[name])
        if variable and not any(np.array_equal(variable.values, one.values, equal_nan=True) for one in found):
            found.append(variable)
    return found


def _variable(name: str, cells: list[str]) -> Variable | None:
    known = np.array([bool(cell) for cell in cells])
    readings = list(batch_readings(name, cells))
    if not readings and len(set(cells) - {""}) > FEW_NUMBERS:
        try:
            numbers = np.array([float(cell or "nan") for cell in cells])
            return Variable(name, np.where(np.isfinite(numbers), numbers, np.nan), is_numeric=True)
        except ValueError:
            pass
    for period, levels in readings or [(None, number(list(map(names.same, cells))))]:
        if 2 <= len(set(levels[known].tolist())) <= min(MOST_LEVELS, known.sum() / 2):
            return Variable(name, np.where(known, levels, np.nan), period=period)
    return None


def restates_the_class(variable: Variable, data: Dataset) -> bool:
    """Whether it gives the class exactly, and reads like a diagnosis, a tissue or a title rather than a nuisance."""
    name = variable.name
    pairs = {(cell, label) for cell, label in zip(data.sample_info[name], data.labels) if cell and label}
    if variable.is_numeric or not pairs or len(dict(pairs)) < len(pairs):
        return False
    if all(names.same(cell) == names.same(label) for cell, label in pairs):
        return True
    if names_a_batch(name) or names.has_role(name, "nuisance"):
        return False
    describes = {"title", "source", "description", "disease", "histology"} & set(names.plain(name).split())
    quotes = any(names.same(label) in names.same(cell) for cell, label in pairs if len(label) > 1)
    return bool(describes) or quotes or names_a_condition(name) or names.has_role(name, "class", "outcome")


def find_associations(
    data: Dataset, variables: list[Variable], components: Components, groups: Array
) -> list[Association]:
    """For each variable, its link with the class, or else its strongest with a component. `groups` are patients."""
    classes = len(data.classes) if len(data.classes) > 2 else len(data.classes) // 2
    tests = len(variables) * (classes + len(components.shares))
    found = []
    for variable in variables:
        strong = [
            one
            for one in _associations(data, variable, components, groups)
            if one.explained >= LEAST_EXPLAINED and one.p_value * tests <= FALSE_ALARMS
        ]
        if strong:
            found.append(max(strong, key=lambda one: (one.component is None, one.explained)))
    return found


def depth_by_class(data: Dataset, depth: Array, groups: Array) -> dict[str, float] | None:
    """Each class's median library size, if that follows the class. Counts per million do not even out low counts."""
    labels = np.array(data.labels)
    medians = {name: float(np.median(depth[labels == name])) for name in data.classes}
    if len(medians) < 2 or max(medians.values()) < DEPTH_RATIO * min(medians.values()):
        return None
    variable = Variable("depth", np.log1p(depth), is_numeric=True)
    return medians if find_associations(data, [variable], Components.none(len(depth)), groups) else None


def _associations(data: Dataset, variable: Variable, components: Components, groups: Array) -> Iterator[Association]:
    labels, known = np.array(data.labels), ~np.isnan(variable.values)
    rows = np.flatnonzero(known & (labels != ""))
    for name in data.classes if len(data.classes) > 1 and len(rows) else []:
        member = (labels[rows] == name).astype(float)
        fit = explained(member, variable.design(rows), np.ones((len(rows), 1)), _units(variable, rows, groups))
        yield Association(variable, None, *fit)
    rows = np.flatnonzero(known)
    classes = _levels(number(labels[rows]))
    for i, scores in enumerate(components.scores[rows].T):
        within = scores - classes @ (scores @ classes / classes.sum(axis=0))
        if components.shares[i] * within.var() > LEAST_VARIANCE * scores.var():
            fit = explained(scores, variable.design(rows), classes, _units(variable, rows, groups))
            yield Association(variable, i, *fit)


def _levels(codes: Array) -> Array:
    return indicator(codes, codes.max() + 1).T


def _units(variable: Variable, rows: Array, groups: Array) -> int:
    """Samples of one patient that share a value are one piece of evidence. Groups that are its levels are batches."""
    units = len(set(zip(groups[rows].tolist(), variable.values[rows].tolist())))
    return len(rows) if units == len(set(variable.values[rows].tolist())) and not variable.is_numeric else units


def explained(response: Array, design: Array, given: Array, units: int) -> tuple[float, float]:
    """The adjusted partial R squared of `design` beyond `given`, and its F test's p-value with so many `units`."""
    from scipy.special import fdtrc

    def fit(terms: Array) -> tuple[float, int]:
        weights, _, rank, _ = np.linalg.lstsq(terms, response)
        return float(np.sum((response - terms @ weights) ** 2)), int(rank)

    (before, given_rank), (after, rank) = fit(given), fit(np.hstack([given, design]))
    added, left = rank - given_rank, units - rank
    rounding = np.finfo(float).eps * float(response @ response)
    if added < 1 or left < 1 or before <= rounding:
        return 0.0, 1.0
    after = max(after, rounding)
    f_ratio = max(before - after, 0) / added / (after / left)
    return 1 - after / before * (added + left) / left, float(fdtrc(added, left, f_ratio))
