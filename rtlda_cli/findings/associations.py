"""The main principal components, and the annotations that go with them or with the class."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..core import names
from ..core.spelling import flag
from ..data.arrays import Array, number, spaced
from ..data.dataset import Dataset
from .finding import Finding
from .kinds import batch_readings, names_a_batch, names_a_condition
from .partitions import levels, partition
from .profiles import Profiles

COMPONENTS, COMPONENT_GENES, COMPONENT_SAMPLES = 10, 1000, 1000
LEAST_VARIANCE = 0.05  # of the total; a main component has this much besides what the classes explain
FALSE_ALARMS = 0.005  # for a table, shared among its tests
LEAST_EXPLAINED = 0.25  # an adjusted R squared; in a large study, trifles are significant too
MOST_LEVELS = 30
DEPTH_RATIO = 1.5  # between classes; the noise of low counts hardly differs below it
BRIGHTER = 0.2  # between classes, in spreads of an array, which is about 1.3 times
MOST_AGAINST = 0.15  # of the genes; brightness moves nearly all of them one way, and biology does not
SMALLEST_P = 1e-10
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
        return self.values[rows, None] if self.is_numeric else levels(number(self.values[rows]))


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
    readings = [(period, partition(batches)) for period, batches in batch_readings(name, cells)]
    if not readings and len(set(cells) - {""}) > FEW_NUMBERS:
        try:
            numbers = np.array([float(cell or "nan") for cell in cells])
            return Variable(name, np.where(np.isfinite(numbers), numbers, np.nan), is_numeric=True)
        except ValueError:
            pass
    for period, codes in readings or [(None, number(list(map(names.same, cells))))]:
        if 2 <= len(set(codes[known].tolist())) <= min(MOST_LEVELS, known.sum() / 2):
            return Variable(name, np.where(known, codes, np.nan), period=period)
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


def measurement_findings(data: Dataset, profiles: Profiles, rows: Array, groups: Array) -> Iterator[Finding]:
    """Whether the library size, or else the brightness, follows the class. `rows` are those of `data` in `profiles`.

    Scaling a sample does not undo either: a thin library has noisier low counts, and a dim array more at the floor.
    """
    if profiles.depth is not None:
        what, values = "library size", profiles.depth[rows]
        logs, least_gap, form = np.log1p(values), np.log(DEPTH_RATIO), ",.0f"
    elif profiles.can_compare:
        what, values = "brightness, or mean log value, of the arrays", profiles.level[rows]
        logs, least_gap, form = values, BRIGHTER * np.median(profiles.spread), ".2f"
    else:
        return
    labels = np.array(data.labels)
    by_class = sorted(data.classes, key=lambda name: np.median(logs[labels == name]))
    if len(by_class) < 2:
        return
    low, high = labels == by_class[0], labels == by_class[-1]
    if np.median(logs[high]) - np.median(logs[low]) < least_gap:
        return
    if profiles.depth is None:
        genes = profiles.shapes[rows] + values[:, None]
        if np.mean(genes[high].mean(axis=0) < genes[low].mean(axis=0)) > MOST_AGAINST:
            return
    if find_associations(data, [Variable(what, logs, is_numeric=True)], Components.none(len(rows)), groups):
        message = (
            f"The {what} follows the class: its median is {np.median(values[low]):{form}} in {by_class[0]!r} and "
            f"{np.median(values[high]):{form}} in {by_class[-1]!r}. A rule may learn that from the low values, even "
            f"after scaling. If the classes were measured apart, give the column that says so to {flag('--batch')}."
        )
        yield Finding("confounded", [], message)


def _associations(data: Dataset, variable: Variable, components: Components, groups: Array) -> Iterator[Association]:
    labels, known = np.array(data.labels), ~np.isnan(variable.values)
    rows = np.flatnonzero(known & (labels != ""))
    for name in data.classes if len(data.classes) > 1 and len(rows) else []:
        member = (labels[rows] == name).astype(float)
        fit = explained(member, variable.design(rows), np.ones((len(rows), 1)), _units(variable, rows, groups))
        yield Association(variable, None, *fit)
    rows = np.flatnonzero(known)
    classes = levels(number(labels[rows]))
    for i, scores in enumerate(components.scores[rows].T):
        within = scores - classes @ (scores @ classes / classes.sum(axis=0))
        if components.shares[i] * within.var() > LEAST_VARIANCE * scores.var():
            fit = explained(scores, variable.design(rows), classes, _units(variable, rows, groups))
            yield Association(variable, i, *fit)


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


def association_finding(data: Dataset, found: Association, components: Components) -> Finding:
    variable = found.variable
    what = f"The {variable.period} in {variable.name!r}" if variable.period else repr(variable.name)
    p_value = f"p = {found.p_value:.1g}" if found.p_value > SMALLEST_P else f"p < {SMALLEST_P:g}"
    if found.component is None:
        seen = (
            f"{what} follows the class: it explains {found.explained:.0%} of the variance in class membership "
            f"({p_value}), so a rule may learn it in place of the class."
        )
    else:
        within = " within the classes" if len(data.classes) > 1 else ""
        seen = (
            f"{what} explains {found.explained:.0%} of principal component {found.component + 1}{within} ({p_value}). "
            f"That component has {components.shares[found.component]:.0%} of the variance."
        )
    cure = _cure(variable)
    is_nuisance = names_a_batch(variable.name) or names.has_role(variable.name, "nuisance")
    if not data.classes and not (variable.is_numeric or variable.period or is_nuisance):
        cure = f"If it is the class, give {flag('--label-column', variable.name, quoted=True)}. {cure}"
    return Finding("confounded", [], f"{seen} {cure}", variable.name)


def _cure(variable: Variable) -> str:
    batch, group, clinical = (flag(name, variable.name, quoted=True) for name in ("--batch", "--group", "--clinical"))
    if variable.period in ("month", "year"):
        return f"Hold out each {variable.period} whole, with {group} and {flag('--group-pattern')}."
    if variable.period or (names_a_batch(variable.name) and not variable.is_numeric):
        return f"{batch} removes the differences between batches, and {group} holds each out whole."
    as_batch = "" if variable.is_numeric or names_a_condition(variable.name) else f" If it is a batch, give {batch}."
    return f"If it is known before the class is, {clinical} shows whether the genes add to it.{as_batch}"
