"""Repeated measurements, as subjects x genes x times."""

import re
from dataclasses import dataclass, field, fields, replace
from typing import ClassVar

import numpy as np

from .. import names
from ..errors import RtldaError, count, listing
from ..spelling import flag
from . import covariates
from .arrays import Array
from .dataset import Dataset

MEASUREMENT = "measurement"  # the one gene of a wide table, whose columns are times
MOST_VISIT_COLUMNS = 200  # more are surely genes with numbered names
_TIME = re.compile(r"(.*?)((?:^-)?\d+(?:[.,]\d+)?)(\D*)")


@dataclass(frozen=True, eq=False, repr=False)
class Visits(Dataset):
    """A table with one row for each subject: `values` is subjects x genes x times.

    Missed visits have been filled in. A cell is missing only where the subject has no value for that gene at
    any time. The two columns are those of the long table that this came from, and None for a wide one.
    """

    unit: ClassVar[str] = "subject"

    times: tuple[float, ...] = ()
    subject_column: str | None = None
    time_column: str | None = None
    with_gaps: list[str] = field(default_factory=list)  # the subjects that missed a visit
    covariate_levels: covariates.Levels = field(default_factory=dict)

    @property
    def design(self) -> Array | None:
        return covariates.design(self, self.covariate_levels) if self.covariate_levels else None

    @property
    def remarks(self) -> list[str]:
        if not self.with_gaps:
            return []
        return [
            f"{count(len(self.with_gaps), 'subject')} missed a visit ({listing(self.with_gaps)}). "
            "Gaps were filled from the subject's own neighbouring visits."
        ]


@dataclass(frozen=True, eq=False)
class _Measurements:
    """One row of `values` (visits x genes) for each visit, with its row of `subjects` and its time."""

    subjects: Dataset
    values: Array
    owner: Array
    when: Array


def arrange(data: Dataset, subject: str | None, time: str | None, planned: tuple[float, ...] = ()) -> Visits:
    """Gather each subject's visits, at the `planned` times, or else at every time that occurs."""
    data = data.lift(subject, time)
    time_was_named = bool(time)
    time = time or _by_role(data, "time") or names.find("age", list(data.sample_info))
    subject = subject or _by_role(data, "subject")
    ids = data.annotation(subject, "--subject") if subject else data.samples
    if time and (time_was_named or len(set(ids)) < len(ids)):
        if not subject:
            raise RtldaError(
                f"The growth rule needs to know whose visits these are. Give {flag('--subject', 'COLUMN')}."
            )
        found = _from_long_table(data, ids, time)
    else:
        found, subject, time = _from_wide_table(data), None, None

    times = np.array(planned or sorted(set(found.when.tolist())))
    if len(times) < 2:
        raise RtldaError(
            f"The growth rule needs at least two times. Check {flag('--time')}, or use {flag('--rule', 'rda')}."
        )
    if not planned and 2 * len(found.values) < len(found.subjects.samples) * len(times):
        raise RtldaError(
            f"The subjects share few of their {len(times)} times. Round {flag('--time')} to the planned visits."
        )
    values, with_gaps = _interpolated(found, times)
    subjects = replace(found.subjects, values=values)
    table = {one.name: getattr(subjects, one.name) for one in fields(Dataset)}
    return Visits(**table, times=tuple(times.tolist()), subject_column=subject, time_column=time, with_gaps=with_gaps)


def _by_role(data: Dataset, role: str) -> str | None:
    return next((name for name in data.sample_info if names.has_role(name, role)), None)


def _from_wide_table(data: Dataset) -> _Measurements:
    hint = f"Name the columns of a long table or sample sheet with {flag('--subject')} and {flag('--time')}."
    times = _parse_times(data.genes, f"The growth rule found no times in the column names. {hint}")
    if len(times) > MOST_VISIT_COLUMNS:
        raise RtldaError(f"{len(times):,} columns are too many to be visits. {hint}")
    rows = np.arange(len(data.samples))
    subjects = replace(data, genes=[MEASUREMENT], gene_info={})
    return _Measurements(subjects, data.values.reshape(-1, 1), rows.repeat(len(times)), np.tile(times, len(rows)))


def _from_long_table(data: Dataset, ids: list[str], time: str) -> _Measurements:
    """Subjects keep the annotations that are the same at all of their visits."""
    when = _parse_times(data.annotation(time, "--time"), f"{flag('--time', time)} must hold numbers in one unit.")
    if "" in ids:
        raise RtldaError(
            f"Sample {data.samples[ids.index('')]} has no subject. Fill in the {flag('--subject')} column."
        )
    first_row: dict[str, int] = {}
    firsts = [first_row.setdefault(names.same(name), row) for row, name in enumerate(ids)]
    info = {}
    for name, column in data.sample_info.items():
        changing = [ids[row] for row, first in enumerate(firsts) if column[row] != column[first]]
        if changing and name == "class" and data.classes:
            raise RtldaError(
                f"Subject {changing[0]} has visits in more than one class. Each subject needs one class, "
                f"and an id of its own in the {flag('--subject')} column."
            )
        if not changing:
            info[name] = [column[row] for row in first_row.values()]
    subjects = replace(data, samples=[ids[row] for row in first_row.values()], sample_info=info)
    return _Measurements(subjects, data.values, np.searchsorted(list(first_row.values()), firsts), when)


def _parse_times(texts: list[str], problem: str) -> Array:
    """Numbers from '8', 'age8' or '2 h', provided that the words around them agree."""
    matches = [_TIME.fullmatch(text.strip()) for text in texts]
    bad = [text for text, match in zip(texts, matches) if not match]
    found = [match for match in matches if match]
    if bad or len({(names.plain(match[1]), names.plain(match[3])) for match in found}) > 1:
        raise RtldaError(f"{problem} Found: {listing(repr(text) for text in dict.fromkeys(bad or texts))}.")
    return np.array([float(match[2].replace(",", ".")) for match in found])


def _interpolated(found: _Measurements, times: Array) -> tuple[Array, list[str]]:
    """subjects x genes x times, linear in time between each subject's own visits, and who missed a visit."""
    subjects = found.subjects.samples
    out = np.empty((len(subjects), found.values.shape[1], len(times)))
    with_gaps = []
    by_subject = np.split(np.lexsort((found.when, found.owner)), np.cumsum(np.bincount(found.owner))[:-1])
    for i, rows in enumerate(by_subject):
        own, when = found.values[rows], found.when[rows]
        if np.any(np.diff(when) == 0):
            raise RtldaError(
                f"Subject {subjects[i]} has two measurements at one time. "
                f"Check {flag('--subject')} and {flag('--time')}."
            )
        present = ~np.isnan(own)
        if not set(times.tolist()) <= set(when[present.any(axis=1)].tolist()):
            with_gaps.append(subjects[i])
        # Genes with the same gaps share one matrix of interpolation weights.
        for pattern in present.T[:1] if present.all() else np.unique(present.T, axis=0):
            genes = np.flatnonzero((pattern == present.T).all(axis=1))
            seen = when[pattern]
            weights = np.array([np.interp(times, seen, unit) for unit in np.eye(len(seen))])
            out[i, genes] = own[pattern][:, genes].T @ weights if len(seen) else np.nan
    return out, with_gaps
