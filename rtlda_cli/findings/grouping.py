"""Decide which samples stay in one fold. Every grouping that is known holds at once."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..core import names
from ..core.errors import RtldaError, listing
from ..core.patterns import extract
from ..core.spelling import flag
from ..data.arrays import Array
from ..data.dataset import Dataset
from .partitions import joined, lie_within, members, partition
from .patients import PatientColumn, find_patients
from .twins import find_twins

TWINS = "expression profile"  # what twins share; it follows "the same" and "by" in reports


@dataclass(frozen=True, eq=False)
class Grouping:
    """`groups` numbers each sample's group, and `shared` names each thing that holds a group together."""

    groups: Array
    shared: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    patients: list[PatientColumn] = field(default_factory=list)  # those that were found, not given
    twins: list[Array] = field(default_factory=list)

    @property
    def by(self) -> str | None:
        return " or ".join(self.shared) or None

    @property
    def count(self) -> int:
        return int(self.groups.max()) + 1

    @property
    def columns(self) -> list[str]:
        """Those that were found and are used."""
        return [found.name for found in self.patients if not (found.crosses or found.part)]

    def holds(self, groups: Array) -> bool:
        """Whether each of these groups lies within one of its own."""
        return lie_within(groups, self.groups)

    def also(self, name: str, groups: Array) -> "Grouping":
        """With these groups held together too."""
        merged = joined(self.groups, members(groups))
        return self if merged.max() == self.groups.max() else replace(self, groups=merged, shared=[*self.shared, name])


def group_samples(
    data: Dataset,
    column: str | None,
    pattern: str | None,
    subject: str | None = None,
    variables: Sequence[str] = (),
    twins_apart: bool = False,
) -> Grouping:
    """Group as the user asks, and by the patients and twins that are found. A `column` of "none" turns all that off.

    Clinical `variables` are no candidates: patients of one age may be alike, but they are not one patient.
    """
    grouping = Grouping(np.arange(len(data.samples)), twins=find_twins(data))
    if column == "none":
        if pattern:
            raise RtldaError(f"Give {flag('--group', 'none')} or {flag('--group-pattern')}, not both.")
        return grouping
    named = [name for name in (subject, None if pattern else column) if name]
    given = [PatientColumn(name, partition(data.annotation(name, "--group")), is_given=True) for name in named]
    given += [_by_pattern(data, column, pattern)] if pattern else []
    hidden = set(map(names.same, variables))
    searched = {name: cells for name, cells in data.sample_info.items() if names.same(name) not in hidden}
    for found in find_patients(replace(data, sample_info=searched), given):
        grouping = _with_patients(grouping, found)
    if twins_apart:
        return grouping
    with_twins = grouping.also(TWINS, joined(np.arange(len(data.samples)), grouping.twins))
    return replace(with_twins, shared=grouping.shared or with_twins.shared)


def _with_patients(grouping: Grouping, found: PatientColumn) -> Grouping:
    alike = f"Samples with the same {found.shared} are more alike in expression than chance allows"
    if found.crosses:
        note = (
            f"{alike}, but holding them out together as well would leave too few groups. If that is the patient, "
            f"give {found.option}."
        )
    elif grouping.holds(found.groups):
        return grouping
    else:
        grouping = grouping.also(found.name, found.groups)
        note = f"Samples with the same {found.name} are held out together ({grouping.count} groups)."
        if found.rank is not None:
            note = (
                f"{alike}, as one patient's are, so they are held out together ({grouping.count} groups). "
                f"{flag('--group', 'none')} turns this off."
            )
    patients = grouping.patients if found.is_given else [*grouping.patients, found]
    return replace(grouping, notes=[*grouping.notes, note], patients=patients)


def _by_pattern(data: Dataset, column: str | None, pattern: str) -> PatientColumn:
    setting = flag("--group-pattern", pattern, quoted=True)
    texts = data.annotation(column, "--group") if column else data.samples
    patients = extract(pattern, texts, "--group-pattern")
    where = f"column {column!r}" if column else f"the sample ids ({flag('--group', 'COLUMN')} reads a column instead)"
    # A sample that is missed would be split from its patient without a word.
    if missed := [text for text, patient in zip(texts, patients) if text and not patient]:
        raise RtldaError(f"{setting} matches nothing in {listing(map(repr, missed), 4)}, of {where}.")
    groups = partition(patients)
    if groups.max() in (0, len(groups) - 1):
        outcome = "every sample a patient of its own" if groups.max() else "all samples one patient"
        examples = listing((f"{patient!r} from {text!r}" for text, patient in zip(texts, patients)), 3)
        raise RtldaError(f"{setting} gives {outcome}: {examples}. Put brackets round the part that names the patient.")
    return PatientColumn(f"patient in {column or 'the id'}", groups, is_given=True)
