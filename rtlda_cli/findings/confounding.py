"""Batch-like annotations that go with the class, so that a rule can learn the batch in its place."""

from dataclasses import dataclass, replace

import numpy as np

from ..core import names
from ..core.spelling import flag
from ..data.arrays import Array, number
from ..data.dataset import Dataset
from ..data.folds import fixed_order, group_table
from .finding import Finding
from .kinds import batch_readings, batches_in_ids, names_a_condition
from .likeness import Likeness, variable_genes
from .partitions import levels, lie_within, partition

DETERMINES = 0.85  # the balanced accuracy of calling each sample by the others in its batch
FALSE_ALARMS, SHUFFLES = 0.01, 999  # of each of the two tests, shared among a table's batch columns
ROUNDING = 1e-9  # of the total sum of squares
MOST_TESTED = 400  # samples; a lean that so many do not show is worth a few points of error
# For a column of unknown meaning: the most values, the least accuracy, and how many such columns are tested.
MOST_LEVELS, LEANS, MOST_DOUBTED = 12, 0.65, 3
IDS = "sample id"  # stands for a column, where the ids name the batch


@dataclass(frozen=True, eq=False)
class Confounding:
    """`cells` has each sample's batch: its value of the annotation `name`, or the `period` in it, such as a month.

    `accuracy` is the balanced accuracy of the batch alone. The class is `separable` from the batch when each class
    has most of two batches or more. It is `learnable` when the batch goes with the class beyond chance, and the genes
    differ by it within a class. `can_hold_out` says that each class is in two batches or more.
    """

    name: str
    period: str | None
    cells: list[str]
    accuracy: float
    separable: bool
    learnable: bool
    can_hold_out: bool

    @property
    def batches(self) -> Array:
        return partition(self.cells)

    @property
    def title(self) -> str:
        """The name of a column that would hold `cells`."""
        return f"{self.period} in {self.name}" if self.period else self.name

    @property
    def evidence(self) -> str:
        what = f"the {self.period} in {self.name!r}" if self.period else repr(self.name)
        predicts = f"which alone predicts it ({self.accuracy:.0%} balanced accuracy)"
        genes = " The genes differ by it too." if self.learnable else ""
        return f"The class is confounded with {what}, {predicts}.{genes}"

    def crossed(self, other: "Confounding") -> "Confounding":
        """Each pair of the two columns' batches as one batch."""
        cells = [f"{first}, {second}" for first, second in zip(self.cells, other.cells)]
        return replace(self, name=f"{self.title} and {other.title}", period=None, cells=cells)

    def finding(self) -> Finding:
        """For a batch that is not allowed for."""
        if not self.can_hold_out or (not self.separable and self.accuracy >= DETERMINES):
            cure = "Only samples of each class from other batches can tell the two apart."
        elif self.period in (None, "day"):
            cure = f"{flag('--group', self.name, quoted=True)} tests the rule on batches that it has not seen."
        else:
            cure = f"Hold out each {self.period} whole, with {flag('--group')} and {flag('--group-pattern')}."
        danger = "The rule may be learning the batch, and then its error on new samples will be far higher."
        return Finding("confounded", [], f"{self.evidence} {danger} {cure}", self.name)


def find_confounding(data: Dataset, patients: Array | None = None) -> list[Confounding]:
    """The most predictive first. `patients` numbers the samples that count as one. Those with no label are ignored."""
    readings = [
        (name, period, batches)
        for name, cells in data.sample_info.items()
        for period, batches in batch_readings(name, cells)
        if not _restates_the_class(cells, data.labels)
    ]
    readings += [(IDS, word, batches) for word, batches in batches_in_ids(data.samples)]
    if len(data.classes) < 2 or not readings:
        return []
    rows, codes = _labelled(data)
    found: dict[str, Confounding] = {}
    for name, period, cells in readings:
        batches = partition(cells)
        # When the groups are the batches themselves, nobody else would be left to call a sample by.
        units = rows if patients is None or np.array_equal(patients, batches) else patients[rows]
        accuracy = _accuracy(batches[rows], codes, units)
        learnable = _is_learnable(data, rows, batches[rows], codes, units, FALSE_ALARMS / len(readings))
        if learnable or accuracy >= DETERMINES:
            table = group_table(codes, number(batches[rows]))
            separable = bool(np.bincount(table.argmax(axis=1), minlength=table.shape[1]).min() >= 2)
            can_hold_out = bool(np.count_nonzero(table, axis=0).min() >= 2)
            found.setdefault(name, Confounding(name, period, cells, accuracy, separable, learnable, can_hold_out))
    return sorted(found.values(), key=lambda one: -one.accuracy)


def possible_batch(data: Dataset, patients: Array, ignored: list[str]) -> list[str]:
    """A note on a column that behaves as a learnable batch does, though neither its name nor its cells say so.

    It is not allowed for unasked, since a marker or a subtype would behave so too, and that signal is real.
    """
    unknown = {
        name: cells
        for name, cells in data.sample_info.items()
        if all(cells) and len(set(cells)) <= MOST_LEVELS
        if not (name in ignored or names_a_condition(name) or any(batch_readings(name, cells)))
    }
    if not unknown:
        return []
    (rows, codes), leaning = _labelled(data), []
    for name, cells in unknown.items():
        batches = partition(cells)[rows]
        if not lie_within(batches, codes) and (accuracy := _accuracy(batches, codes, patients[rows])) >= LEANS:
            leaning.append((accuracy, name, batches))
    for accuracy, name, batches in sorted(leaning, key=lambda one: -one[0])[:MOST_DOUBTED]:
        if _is_learnable(data, rows, batches, codes, patients[rows], FALSE_ALARMS / len(leaning)):
            return [
                f"{name!r} alone predicts the class ({accuracy:.0%} balanced accuracy), and the genes differ by it "
                "within a class. If it records where, when or how the samples were processed, the error is too low: "
                f"give {flag('--batch', name, quoted=True)}."
            ]
    return []


def _labelled(data: Dataset) -> tuple[Array, Array]:
    """The rows that have a class, in their fixed order, and the number of each one's class."""
    rows = np.array([row for row in fixed_order(data) if data.labels[row]])
    return rows, number([data.labels[row] for row in rows])


def _is_learnable(data: Dataset, rows: Array, batches: Array, codes: Array, units: Array, level: float) -> bool:
    """Both tests take one sample for each patient, class and batch. The arrays have a value for each of `rows`."""
    rng = np.random.default_rng(0)
    one_each = np.unique(number(list(zip(units.tolist(), codes.tolist(), batches.tolist()))), return_index=True)[1]
    tested = rng.permutation(one_each)[:MOST_TESTED]
    batches, codes = batches[tested], number(codes[tested])
    members = levels(codes)
    if not _differ(members / np.sqrt(members.sum(axis=0)), batches, np.zeros_like(codes), level, rng):
        return False
    values = variable_genes(data, with_level=True)[rows[tested]]
    return _differ(Likeness.of(values, [codes]).profiles, batches, codes, level, rng)


def _differ(values: Array, batches: Array, strata: Array, level: float, rng: np.random.Generator) -> bool:
    """A permutation test of the sum of squares of `values` between batches. Rows are shuffled within `strata`."""
    gram = values @ values.T
    weights = (batches[:, None] == batches) / np.bincount(batches)[batches]
    observed, by_stratum = np.vdot(gram, weights), np.argsort(strata, kind="stable")
    as_large, source = 0, np.empty(len(values), dtype=int)
    for _ in range(SHUFFLES):
        source[by_stratum] = np.lexsort((rng.random(len(values)), strata))
        as_large += np.vdot(gram[source][:, source], weights) >= observed - ROUNDING * gram.trace()
        if as_large and (as_large + 1) / (SHUFFLES + 1) > level:
            return False
    return True


def _restates_the_class(cells: list[str], labels: list[str]) -> bool:
    """The column that the labels came from is the question of the study, whatever its name."""
    return all(names.same(cell) == names.same(label) for cell, label in set(zip(cells, labels)) if label)


def _accuracy(batches: Array, codes: Array, units: Array) -> float:
    """Call each sample by the commonest class among the other units of its batch. With none, it is a guess."""
    in_batch = group_table(codes, batches)[batches]
    unit_in_batch = number(list(zip(batches.tolist(), units.tolist())))
    votes = in_batch - group_table(codes, unit_in_batch)[unit_in_batch]
    winners = votes == votes.max(axis=1, keepdims=True)
    right = winners[np.arange(len(codes)), codes] / winners.sum(axis=1)
    return float(np.mean(np.bincount(codes, right) / np.bincount(codes)))
