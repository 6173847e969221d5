"""Arrange repeated measurements as one row for each subject, gene by gene and then time by time."""

import re
from dataclasses import dataclass, replace

import numpy as np

from .. import names
from ..data.arrays import Array
from ..data.dataset import Dataset
from ..errors import RtldaError, count, listing

_TIME = re.compile(r"(.*?)((?:^-)?\d+(?:[.,]\d+)?)(\D*)")


@dataclass(frozen=True)
class Layout:
    """The columns that name the subject and the time, and the times at which a subject is described."""

    subject: str | None = None
    time: str | None = None
    times: tuple[float, ...] = ()


def arrange(data: Dataset, layout: Layout) -> tuple[Dataset, Layout, list[str]]:
    """One row for each subject, the layout that was found, and notes.

    The result's `values` has len(times) columns for each gene. Missed visits are filled in; a cell is
    missing only where the subject has no value for that gene at any time.
    """
    data = data.lift(layout.subject, layout.time)
    time = layout.time or _by_role(data, "time") or names.find("age", list(data.sample_info))
    subject = layout.subject or _by_role(data, "subject")
    ids = data.annotation(subject, "--subject") if subject else data.samples
    if not layout.time and (time is None or len(set(ids)) == len(ids)):
        hint = "Name the columns of a long table or sample sheet with --subject and --time."
        seen = _parse_times(data.genes, f"The growth rule found no times in the column names. {hint}")
        if len(data.genes) > 200:
            raise RtldaError(f"{len(data.genes):,} columns are too many to be visits. {hint}")
        visits, subject, time = data.values.reshape(-1, 1), None, None
        owner, when = np.arange(len(ids)).repeat(len(seen)), np.tile(seen, len(ids))
        subjects = replace(data, genes=["measurement"], gene_info={})
    else:
        assert time
        if not subject:
            raise RtldaError("The growth rule needs to know whose visits these are. Give --subject COLUMN.")
        when = _parse_times(data.annotation(time, "--time"), f"--time {time} must hold numbers in one unit.")
        visits, (subjects, owner) = data.values, _subjects(data, ids)
    times = np.array(layout.times or sorted(set(when.tolist())))
    if len(times) < 2:
        raise RtldaError("The growth rule needs at least two times. Check --time, or use --rule rda.")
    if not layout.times and 2 * len(visits) < len(subjects.samples) * len(times):
        raise RtldaError(f"The subjects share few of their {len(times)} times. Round --time to the planned visits.")
    values, gaps = _fill_visits(visits, owner, when, times, subjects.samples)
    notes = [
        f"{count(len(gaps), 'subject')} missed a visit ({listing(gaps)}). "
        "Gaps were filled from the subject's own neighbouring visits."
    ]
    found = Layout(subject, time, tuple(times.tolist()))
    return replace(subjects, values=values), found, notes if gaps else []


def _by_role(data: Dataset, role: str) -> str | None:
    return next((name for name in data.sample_info if names.has_role(name, role)), None)


def _parse_times(texts: list[str], problem: str) -> Array:
    """Numbers from '8', 'age8' or '2 h', provided that the words around them agree."""
    matches = [_TIME.fullmatch(text.strip()) for text in texts]
    bad = [text for text, match in zip(texts, matches) if not match]
    found = [match for match in matches if match]
    if bad or len({(names.plain(match[1]), names.plain(match[3])) for match in found}) > 1:
        raise RtldaError(f"{problem} Found: {listing(repr(text) for text in dict.fromkeys(bad or texts))}.")
    return np.array([float(match[2].replace(",", ".")) for match in found])


def _subjects(data: Dataset, ids: list[str]) -> tuple[Dataset, Array]:
    """The subjects, with the annotations that are constant for each, and every visit's subject."""
    if "" in ids:
        raise RtldaError(f"Sample {data.samples[ids.index('')]} has no subject. Fill in the --subject column.")
    first: dict[str, int] = {}
    rows = [first.setdefault(names.same(name), row) for row, name in enumerate(ids)]
    info = {}
    for name, column in data.sample_info.items():
        changing = [ids[row] for row, head in enumerate(rows) if column[row] != column[head]]
        if changing and name == "class" and data.classes:
            raise RtldaError(
                f"Subject {changing[0]} has visits in more than one class. Each subject needs one class, "
                "and an id of its own in the --subject column."
            )
        if not changing:
            info[name] = [column[row] for row in first.values()]
    subjects = replace(data, samples=[ids[row] for row in first.values()], sample_info=info)
    return subjects, np.searchsorted(list(first.values()), rows)


def _fill_visits(
    visits: Array, owner: Array, when: Array, times: Array, subjects: list[str]
) -> tuple[Array, list[str]]:
    out = np.empty((len(subjects), visits.shape[1], len(times)))
    gaps = []
    by_subject = np.split(np.lexsort((when, owner)), np.cumsum(np.bincount(owner))[:-1])
    for i, rows in enumerate(by_subject):
        if np.any(np.diff(when[rows]) == 0):
            raise RtldaError(f"Subject {subjects[i]} has two measurements at one time. Check --subject and --time.")
        own = visits[rows]
        present = ~np.isnan(own)
        if not set(times.tolist()) <= set(when[rows][present.any(axis=1)].tolist()):
            gaps.append(subjects[i])
        # Genes with the same gaps share one matrix of interpolation weights.
        for pattern in present.T[:1] if present.all() else np.unique(present.T, axis=0):
            genes = np.flatnonzero((pattern == present.T).all(axis=1))
            seen = when[rows][pattern]
            weights = np.array([np.interp(times, seen, unit) for unit in np.eye(len(seen))])
            out[i, genes] = own[pattern][:, genes].T @ weights if len(seen) else np.nan
    return out.reshape(len(subjects), -1), gaps
