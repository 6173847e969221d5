"""Decide which samples stay in one fold, and word what was found on the way."""

from dataclasses import dataclass, field

import numpy as np

from ..core import names
from ..core.errors import RtldaError, listing
from ..core.patterns import extract
from ..core.spelling import flag
from ..data.arrays import Array
from ..data.dataset import Dataset
from ..data.folds import group_table
from ..data.labels import class_codes
from ..findings.confounding import Confounding, find_confounding
from ..findings.partitions import joined, members, partition
from ..findings.patients import PatientColumn, find_patients
from ..findings.twins import find_twins

TWINS = "expression profile"  # what twins share; it follows "the same" and "by" in reports


@dataclass
class Grouping:
    """`groups` numbers each sample's group, and `by` says what a group's samples share."""

    groups: Array
    by: str | None = None
    columns: list[str] = field(default_factory=list)  # those that were found, not named by the user
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    patients: list[PatientColumn] = field(default_factory=list)  # the evidence
    twins: list[Array] = field(default_factory=list)


def group_samples(data: Dataset, column: str | None, pattern: str | None, own_folds: bool) -> Grouping:
    """Group as the user asks, or else by the patient columns that are found. `column` may be "none"."""
    if column == "none" and pattern:
        raise RtldaError(f"Give {flag('--group', 'none')} or {flag('--group-pattern')}, not both.")
    if column == "none":
        grouping = Grouping(np.arange(len(data.samples)))
    elif pattern:
        grouping = _by_pattern(data, column, pattern)
    elif column:
        grouping = _by_cells(data.annotation(column, "--group"), column)
    else:
        grouping = _by_patients(data)
    _add_twins(grouping, data, apart=own_folds or column == "none")
    return grouping


def _by_cells(cells: list[str], name: str) -> Grouping:
    groups = partition(cells)
    if groups.max() + 1 == len(groups):
        return Grouping(groups)
    return Grouping(groups, name, notes=[_held_together(name, groups)])


def _held_together(name: str, groups: Array) -> str:
    return f"Samples with the same {name} are held out together ({groups.max() + 1} groups)."


def _by_pattern(data: Dataset, column: str | None, pattern: str) -> Grouping:
    setting = flag("--group-pattern", pattern, quoted=True)
    texts = data.annotation(column, "--group") if column else data.samples
    patients = extract(pattern, texts, "--group-pattern")
    where = f"column {column!r}" if column else f"the sample ids ({flag('--group', 'COLUMN')} reads a column instead)"
    # A sample that is missed would be split from its patient without a word.
    if missed := [text for text, patient in zip(texts, patients) if text and not patient]:
        raise RtldaError(f"{setting} matches nothing in {listing(map(repr, missed), 4)}, of {where}.")
    grouping = _by_cells(patients, f"patient in {column or 'the id'}")
    if grouping.by is None or grouping.groups.max() == 0:
        outcome = "every sample a patient of its own" if grouping.by is None else "all samples one patient"
        examples = listing((f"{patient!r} from {text!r}" for text, patient in zip(texts, patients)), 3)
        raise RtldaError(f"{setting} gives {outcome}: {examples}. Put brackets round the part that names the patient.")
    return grouping


def _by_patients(data: Dataset) -> Grouping:
    grouping = Grouping(np.arange(len(data.samples)), patients=find_patients(data))
    for found in grouping.patients:
        alike = f"Samples with the same {found.name} are more alike in expression than chance allows"
        if found.crosses:
            grouping.notes.append(
                f"{alike}, but holding them out together as well would leave too few groups. If that column is the "
                f"patient, give {flag('--group', found.name, quoted=True)}."
            )
            continue
        grouping.groups = joined(grouping.groups, members(found.groups))
        grouping.columns.append(found.name)
        if found.rank is None:
            grouping.notes.append(_held_together(found.name, grouping.groups))
        else:
            grouping.notes.append(
                f"{alike}, as one patient's are, so they are held out together ({grouping.groups.max() + 1} groups). "
                f"{flag('--group')} names another column, and {flag('--group', 'none')} turns this off."
            )
    grouping.by = " or ".join(grouping.columns) or None
    return grouping


def _add_twins(grouping: Grouping, data: Dataset, apart: bool) -> None:
    if not (twins := find_twins(data)):
        return
    grouping.twins = twins
    named = listing(_copies([data.samples[row] for row in rows]) for rows in twins)
    cure = "A twin in the training set makes the error too low" if apart else "Twins are held out together"
    grouping.warnings.append(f"These samples are twins, with nearly identical values: {named}. {cure}.")
    if not apart:
        grouping.groups = joined(grouping.groups, twins)
        grouping.by = grouping.by or TWINS


def _copies(samples: list[str]) -> str:
    return " and ".join(samples) if len(samples) == 2 else f"({listing(samples, 5)})"


def confounding_warnings(data: Dataset, grouping: Grouping, removed: str | None = None) -> list[str]:
    """Warn of each batch that follows the class. Refuse to hold out batches when a class has only one."""
    warnings = []
    for found in find_confounding(data, grouping.groups):
        if removed and names.same(found.name) == names.same(removed):
            continue
        held_out = np.array_equal(found.batches, grouping.groups)
        if held_out and np.count_nonzero(group_table(class_codes(data), grouping.groups), axis=0).min() < 2:
            raise RtldaError(
                f"{_follows_the_class(found)} Holding out a batch would leave none of a class to train on, so no "
                f"analysis of these samples can tell class from batch. {flag('--group', 'none')} gives an error that "
                "mixes the two."
            )
        if not (held_out and found.separable):
            warnings.append(confounding_warning(found))
    return warnings


def confounding_warning(found: Confounding) -> str:
    if not found.separable:
        cure = "Only samples of each class from other batches can tell the two apart."
    elif found.period in (None, "day"):
        cure = f"{flag('--group', found.name, quoted=True)} tests the rule on batches that it has not seen."
    else:
        cure = f"Hold out each {found.period} whole, with {flag('--group')} and {flag('--group-pattern')}."
    return (
        f"{_follows_the_class(found)} The rule may be learning the batch, and then its error on new samples "
        f"will be far higher. {cure}"
    )


def _follows_the_class(found: Confounding) -> str:
    what = f"the {found.period} in {found.name!r}" if found.period else repr(found.name)
    return f"The class is confounded with {what}, which alone predicts it ({found.accuracy:.0%} balanced accuracy)."
