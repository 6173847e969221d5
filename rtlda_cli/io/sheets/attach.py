"""Add what sheets and CLS files say about samples and genes to a dataset."""

import os
from dataclasses import replace

from ... import names
from ...data.dataset import Dataset
from ...errors import RtldaError, count, listing
from ...spelling import flag
from ..annotations import Field, annotations, gene_annotations
from ..source import PathLike
from . import join
from .sheet import Sheet


def sample_sheets(data: Dataset, sheets: list[Sheet]) -> tuple[Dataset, list[str]]:
    """Add the sheets' columns as annotations, and name those that were added. Sheets fill each other's gaps."""
    added: dict[str, list[str]] = {}
    for sheet in sheets:
        fields = _by_id_or_title(data, sheet)
        if fields is None:
            fields = join.by_position(sheet, len(data.samples), data.samples_numbered)
            if fields is None:
                raise join.mismatch(sheet, data.samples, "sample")
            data = data.noting(f"{sheet.where} has no ids to join on, so its rows are matched by position.")
        for name, cells in annotations(fields).items():
            added[name] = _combined(name, added.get(name, cells), cells, data.samples)
    return replace(data, sample_info={**data.sample_info, **added}), list(added)


def _by_id_or_title(data: Dataset, sheet: Sheet) -> list[Field] | None:
    """A sheet may know GEO's samples by their titles."""
    fields = join.join_samples(sheet, data.samples)
    titles = data.sample_info.get("title", [])
    if fields is None and len(set(titles)) == len(data.samples):
        return join.join_samples(sheet, titles)
    return fields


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


def gene_sheet(data: Dataset, path: PathLike, encoding: str | None) -> Dataset:
    """Add symbols and descriptions from a table of genes."""
    sheet = join.read_joinable(path, encoding)
    if (fields := join.join_genes(sheet, data.genes)) is None:
        raise join.mismatch(sheet, data.genes, "gene")
    info = gene_annotations(annotations(fields))
    known: dict[str, list[str]] = {name: info[name] for name in ("symbol", "description") if name in info}
    if not known:  # the headings do not say, so go by the number of columns
        roles = ["description"] if len(info) == 1 else ["symbol", "description"]
        known = dict(zip(roles, info.values()))
    described = sum(map(any, zip(*known.values())))
    note = f"{os.fspath(path)} describes {described:,} of {count(len(data.genes), 'gene')}."
    return replace(data, gene_info={**data.gene_info, **known}).noting(note)
