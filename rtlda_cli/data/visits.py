"""Repeated measurements, as subjects x genes x times."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, fields, replace
from typing import ClassVar

import numpy as np

from ..core import names
from ..core.errors import RtldaError, as_choices, count, listing
from ..core.spelling import flag
from . import covariates, gaps, missing
from .arrays import Array
from .dataset import Dataset

MEASUREMENT = "measurement"  # the one gene of a wide table, whose columns are times
MOST_VISIT_COLUMNS = 200  # more are surely genes with numbered names
_TIME = re.compile(r"(.*?)((?:^-)?\d+(?:[.,]\d+)?)(\D*)")


@dataclass(frozen=True, eq=False, repr=False)
class Visits(Dataset):
    """A table with one row for each subject: `values` is subjects x genes x times.

    Missed visits have been filled in, and `unseen`, shaped like `values`, says where. The two columns are those of
    the long table that this came from, and None for a wide one.
    """

    unit: ClassVar[str] = "subject"

    times: tuple[float, ...] = ()
    subject_column: str | None = None
    time_column: str | None = None
    unseen: Array = field(default_factory=lambda: np.zeros((0, 0, 0), dtype=bool))
    unused_times: tuple[float, ...] = ()
    covariate_levels: covariates.Levels = field(default_factory=dict)

    @property
    def design(self) -> Array | None:
        return covariates.design(self, self.covariate_levels) if self.covariate_levels else None

    @property
    def attended(self) -> Array:
        """subjects x times: whether any gene was measured."""
        return np.asarray(~self.unseen.all(axis=1))

    @property
    def with_gaps(self) -> list[str]:
        """The subjects that missed a whole visit."""
        return [self.samples[i] for i in np.flatnonzero(~self.attended.all(axis=1))]

    @property
    def remarks(self) -> list[str]:
        found = []
        if self.with_gaps:
            found.append(
                f"{count(len(self.with_gaps), 'subject')} missed a visit ({listing(self.with_gaps)}). Each gap was "
                "filled from the mean at that time and the subject's standing at its nearest visit."
            )
        if self.unused_times:
            found.append(
                f"Only the times that the classes share are used. Too many subjects of one class have no visit at "
                f"{_listed(self.unused_times)}."
            )
        return found


@dataclass(frozen=True, eq=False)
class _Measurements:
    """One row of `values` (visits x genes) for each visit, with its row of `subjects` and its time."""

    subjects: Dataset
    values: Array
    owner: Array
    when: Array


def arrange(data: Dataset, subject: str | None, time: str | None, planned: tuple[float, ...] = ()) -> Visits:
    """Gather each subject's visits, at the `planned` times, or else at the times that the classes share."""
    data = _as_measured(data.lift(subject, time))
    time_was_named = bool(time)
    time = time or _by_role(data, "time") or names.find("age", list(data.sample_info))
    subject = subject or _by_role(data, "subject")
    ids = data.annotation(subject, "--subject") if subject else data.samples
    if time and (time_was_named or len(set(ids)) < len(ids)):
        if not subject:
            raise _asking(
                f"The growth rule needs to know whose visits these are. Give {flag('--subject', 'COLUMN')}.", data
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
    values, unseen = _interpolated(found, times)
    subjects = replace(found.subjects, values=values)
    table = {one.name: getattr(subjects, one.name) for one in fields(Dataset)}
    visits = Visits(**table, times=tuple(times.tolist()), subject_column=subject, time_column=time, unseen=unseen)
    return visits if planned or not unseen.any() else _without_dropout(visits)


def _as_measured(data: Dataset) -> Dataset:
    """Empty the cells that `preprocess` imputed. A gene's median ignores time, so it would mark who dropped out."""
    if missing.IMPUTED not in data.gene_info:
        return data
    info = {name: cells for name, cells in data.gene_info.items() if name != missing.IMPUTED}
    return replace(data, values=np.where(missing.imputed_cells(data), np.nan, data.values), gene_info=info)


def _without_dropout(data: Visits) -> Visits:
    """Keep the shared times and the subjects who came to enough of them, and fill the gaps that are left."""
    times, attended = np.array(data.times), data.attended
    shared = gaps.shared_times(attended, data.labels)
    if shared.sum() < 2:
        raise RtldaError(
            f"The classes share fewer than two times: too many subjects of one class have no visit at "
            f"{_listed(times[~shared])}. Dropout would pass for a difference between the classes. "
            f"Keep the samples of one time, and use {flag('--rule', 'rda')}."
        )
    enough = gaps.came_enough(attended[:, shared])
    absent = {data.samples[i]: "missed most visits" for i in np.flatnonzero(~enough)}
    if absent:
        data = data.noting(f"Left out {count(len(absent), 'subject')} who missed most visits: {listing(absent)}.")
    unseen = data.unseen[enough][:, :, shared]
    values = gaps.filled(data.values[enough][:, :, shared], unseen, times[shared])
    data = replace(data, values=data.values[:, :, 0]).without_samples(absent)
    used, unused = tuple(times[shared].tolist()), tuple(times[~shared].tolist())
    return replace(data, values=values, unseen=unseen, times=used, unused_times=unused)


def _listed(times: Iterable[float]) -> str:
    return listing(f"time {time:g}" for time in times)


def _asking(message: str, data: Dataset) -> RtldaError:
    """With the annotations that could be the subject or the time."""
    known = [name for name in data.sample_info if name != "class"]
    offer = "The annotations are:" if known else f"{flag('--labels')} adds a sample sheet."
    return RtldaError(f"{message} {offer}", as_choices(known))


def _by_role(data: Dataset, role: str) -> str | None:
    return next((name for name in data.sample_info if names.has_role(name, role)), None)


def _from_wide_table(data: Dataset) -> _Measurements:
    hint = f"Name the columns of a long table or sample sheet with {flag('--subject')} and {flag('--time')}."
    if (times := _parse_times(data.genes)) is None:
        raise _asking(f"The growth rule found no times in the column names. {hint}", data)
    if len(times) > MOST_VISIT_COLUMNS:
        raise _asking(f"{len(times):,} columns are too many to be visits. {hint}", data)
    rows = np.arange(len(data.samples))
    subjects = replace(data, genes=[MEASUREMENT], gene_info={})
    return _Measurements(subjects, data.values.reshape(-1, 1), rows.repeat(len(times)), np.tile(times, len(rows)))


def _from_long_table(data: Dataset, ids: list[str], time: str) -> _Measurements:
    """Subjects keep the annotations that are the same at all of their visits."""
    cells = data.annotation(time, "--time")
    if (when := _parse_times(cells)) is None:
        bad = [cell for cell in cells if not _TIME.fullmatch(cell.strip())]
        found = listing(repr(cell) for cell in dict.fromkeys(bad or cells))
        raise RtldaError(f"{flag('--time', time)} must hold numbers in one unit. Found: {found}.")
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


def _parse_times(texts: list[str]) -> Array | None:
    """Numbers from '8', 'age8' or '2 h', provided that the words around them agree."""
    found = [match for text in texts if (match := _TIME.fullmatch(text.strip()))]
    if len(found) < len(texts) or len({(names.plain(match[1]), names.plain(match[3])) for match in found}) > 1:
        return None
    return np.array([float(match[2].replace(",", ".")) for match in found])


def _interpolated(found: _Measurements, times: Array) -> tuple[Array, Array]:
    """subjects x genes x times, linear in time between each subject's own visits, and where none was near.

    Only new subjects can have visits off the planned times. For those of a study, near means at.
    """
    subjects = found.subjects.samples
    out = np.empty((len(subjects), found.values.shape[1], len(times)))
    unseen = np.ones(out.shape, dtype=bool)
    steps = np.diff(times)
    reach = np.minimum(np.r_[steps[0], steps], np.r_[steps, steps[-1]]) / 2
    by_subject = np.split(np.lexsort((found.when, found.owner)), np.cumsum(np.bincount(found.owner))[:-1])
    for i, rows in enumerate(by_subject):
        own, when = found.values[rows], found.when[rows]
        if np.any(np.diff(when) == 0):
            raise RtldaError(
                f"Subject {subjects[i]} has two measurements at one time. "
                f"Check {flag('--subject')} and {flag('--time')}."
            )
        present = ~np.isnan(own)
        # Genes with the same gaps share one matrix of interpolation weights.
        for pattern in present.T[:1] if present.all() else np.unique(present.T, axis=0):
            genes = np.flatnonzero((pattern == present.T).all(axis=1))
            seen = when[pattern]
            weights = np.array([np.interp(times, seen, unit) for unit in np.eye(len(seen))])
            out[i, genes] = own[pattern][:, genes].T @ weights if len(seen) else np.nan
            unseen[i, genes] = ~(np.abs(seen[:, None] - times) <= reach).any(axis=0)
    return out, unseen
