"""Add what sheets and CLS files say about samples to a dataset."""

from dataclasses import replace

from ...core import names
from ...core.errors import RtldaError, count, listing
from ...core.spelling import flag
from ...data.dataset import Dataset
from ...findings.kinds import names_a_batch, names_a_condition
from ..annotations import Field, annotations
from . import join
from .sheet import Sheet

Joined = tuple[list[Field], list[str]]  # a sheet's columns in the samples' order, and notes


def sample_sheets(data: Dataset, sheets: list[Sheet]) -> tuple[Dataset, list[str]]:
    """Add the sheets' columns as annotations, and name those that were added. Sheets fill each other's gaps."""
    added: dict[str, list[str]] = {}
    waiting = list(sheets)
    while waiting:
        sheet, fields, notes = _next_join(data, waiting)
        waiting.remove(sheet)
        for name, cells in annotations(fields).items():
            added[name] = _combined(name, added.get(name, cells), cells, data.samples)
        data = replace(data, sample_info={**data.sample_info, **added}).noting(*notes)
    return data, list(added)


def _next_join(data: Dataset, sheets: list[Sheet]) -> tuple[Sheet, list[Field], list[str]]:
    """The sheet that joins in the surest way, with its columns and notes. It may bring the ids that another needs."""
    # A sheet of samples goes before one of patients, which may match those of the samples that are named after theirs.
    sheets = sorted(sheets, key=lambda sheet: not _lists_samples(sheet))
    for way in (_by_name, _through_annotation, _by_part, _by_position):
        for sheet in sheets:
            if found := way(data, sheet):
                return sheet, *found
    if not data.samples_numbered:
        raise join.mismatch(sheets[0], data.samples, "sample")
    raise RtldaError(
        f"The table has no sample ids, so {sheets[0].where} can only be matched by position. That needs one row for "
        f"each of the {len(data.samples):,} samples, in the table's order. Or add the ids to the table."
    )


def _lists_samples(sheet: Sheet) -> bool:
    return any(cell and names.has_role(cell, "sample") for cell in sheet.rows[0])


def _names(data: Dataset) -> list[list[str]]:
    """What a sheet may call the samples: their ids, unless rtlda made them up, their files, or GEO's titles."""
    own = [] if data.samples_numbered else [data.samples]
    others = [data.sample_info.get(name, []) for name in (names.FILE, "title")]
    return own + [cells for cells in others if len(set(cells)) == len(data.samples)]


def _by_name(data: Dataset, sheet: Sheet) -> Joined | None:
    for ids in _names(data):
        if (fields := join.join_samples(sheet, ids)) is not None:
            return fields, []
    return None


def _by_part(data: Dataset, sheet: Sheet) -> Joined | None:
    for ids in _names(data):
        if (fields := join.join_samples(sheet, ids, by_part=True)) is not None:
            return fields, [f"{sheet.where} is joined on whole parts of names such as {ids[0]}."]
    return None


def _through_annotation(data: Dataset, sheet: Sheet) -> Joined | None:
    if _lists_samples(sheet):
        links = [name for name in data.sample_info if names.has_role(name, "sample")]  # its rows are not patients
    else:
        links = list(data.sample_info)
    for name in links:
        cells = data.sample_info[name]
        if (fields := join.join_through(sheet, name, cells, data.samples)) is None:
            continue
        filled = list(filter(None, cells))
        needs_no_name = names.has_role(name, "subject") or names_a_batch(name) or names_a_condition(name)
        if len(set(filled)) < len(filled) and not needs_no_name:
            fields.append(("patient", cells))  # so that samples which share a row are held out together
        return fields, [f"{sheet.where} is joined through {name!r}."]
    return None


def _by_position(data: Dataset, sheet: Sheet) -> Joined | None:
    fields = join.by_position(sheet, len(data.samples), data.samples_numbered)
    if fields is None:
        return None
    return fields, [f"{sheet.where} has no ids in common with the table, so its rows are matched by position."]


def _combined(name: str, earlier: list[str], later: list[str], samples: list[str]) -> list[str]:
    clashes = [sample for sample, a, b in zip(samples, earlier, later) if a and b and names.same(a) != names.same(b)]
    if clashes:
        raise RtldaError(f"The label files disagree on {name} for {listing(clashes)}. Keep one of them.")
    return [a or b for a, b in zip(earlier, later)]


def cls_labels(data: Dataset, labels: list[str]) -> Dataset:
    """Add the labels of CLS files as the annotation "class"."""
    if len(labels) != len(data.samples):
        raise RtldaError(
            f"The CLS file has {count(len(labels), 'label')}, but the table has {count(len(data.samples), 'sample')}. "
            f"It needs one label for each column; for several tables, repeat {flag('--labels')} in the same order."
        )
    note = "CLS labels are matched to the samples by position."
    return replace(data, sample_info={**data.sample_info, "class": labels}).noting(note)
