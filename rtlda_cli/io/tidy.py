"""What is done to every table once it is read: check its ids, average repeated genes, and join files."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from .. import names
from ..data.arrays import positions
from ..data.dataset import Dataset, check_size
from ..errors import RtldaError, count, listing
from ..steps import scale
from .grid import NUMBERED, numbered

_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_DATE = re.compile(rf"(?im)^(\d\d?[-.] ?{_MONTH}|{_MONTH}-\d\d|\d{{4}}-\d\d-\d\d|\d\d?/\d\d?/\d{{2,4}})$")


def tidy(data: Dataset, where: str) -> Dataset:
    check_size(len(data.samples), len(data.genes), where)
    if not data.samples:
        raise RtldaError(f"{where} has no samples.")
    _refuse_repeated_samples(data.samples, where)
    if dates := [match[0] for match in _DATE.finditer("\n".join(data.genes))]:
        data = data.noting(f"Some gene ids look like dates, perhaps made by a spreadsheet: {listing(dates)}.")
    if blank := data.genes.count(""):
        genes = [gene or f"unnamed {j + 1}" for j, gene in enumerate(data.genes)]
        data = replace(data, genes=genes).noting(f"{count(blank, 'gene')} without an id got one by position.")
    return _average_repeats(replace(data, gene_info=gene_annotations(data.gene_info)))


def gene_annotations(info: dict[str, list[str]]) -> dict[str, list[str]]:
    """The same columns, with the best symbol and description under those two names."""
    out = {name: cells for name, cells in info.items() if any(cells)}
    for role in ("symbol", "description"):
        if found := [name for name in out if names.has_role(name, role)]:
            out[role] = out.pop(found[-1])
    if "symbol" not in out and (found := [name for name in out if names.plain(name) in ("gene", "gene name")]):
        out["symbol"] = out.pop(found[0])
    return out


def _refuse_repeated_samples(samples: list[str], where: str) -> None:
    if "" in samples:
        raise RtldaError(f"{where}: sample {samples.index('') + 1} has no id. Give it one, or remove it.")
    if repeated := [name for name, times in Counter(samples).items() if times > 1]:
        raise RtldaError(
            f"{where}: sample ids are repeated ({listing(repeated)}). Give each sample its own id. "
            "If these are genes, check --samples-in."
        )


def _average_repeats(data: Dataset) -> Dataset:
    if len(set(data.genes)) == len(data.genes):
        return data
    places: dict[str, list[int]] = {}
    for j, gene in enumerate(data.genes):
        places.setdefault(gene, []).append(j)
    out = data.take_genes([columns[0] for columns in places.values()])
    repeated = []
    for j, (gene, columns) in enumerate(places.items()):
        if len(columns) > 1:
            values = data.values[:, columns]
            with np.errstate(invalid="ignore"):
                out.values[:, j] = np.nansum(values, axis=1) / (~np.isnan(values)).sum(axis=1)
            repeated.append(gene)
    return out.noting(f"Averaged the rows of {count(len(repeated), 'repeated gene id')}: {listing(repeated)}.")


def join(tables: list[Dataset], files: list[str]) -> Dataset:
    """The samples of all tables, on the genes that they share."""
    first, where = tables[0], listing(files)
    if len(tables) == 1:
        return first
    if any(table.selection or any(step["changes_values"] for step in table.steps) for table in tables):
        raise RtldaError(f"{where}: tables that went through separate steps cannot be joined. Join the raw files.")
    shared = set(first.genes).intersection(*(table.genes for table in tables[1:]))
    sizes = [len(table.genes) for table in tables]
    by_position = any(table.genes == numbered(len(table.genes)) for table in tables)
    if 2 * len(shared) < min(sizes) or not shared or (by_position and len(set(sizes)) > 1):
        raise RtldaError(
            f"{where} have {listing(sizes)} genes, and share the ids of {len(shared):,}. Files are joined on gene "
            "id, so they must come from one platform. A label file goes after --labels."
        )
    if len({scale.kind_of(table.values) in ("counts", "raw intensities") for table in tables}) > 1:
        typical = [float(np.abs(scale.glimpse(table.values)).mean()) for table in tables]
        if max(typical) > 10 * min(typical):
            raise RtldaError(f"{where} are on different scales: some are logged, and some are not. Join raw files.")
    genes = [gene for gene in first.genes if gene in shared]
    check_size(sum(len(table.samples) for table in tables), len(genes), where)
    parts = [table if table.genes == genes else table.take_genes(positions(genes, table.genes)) for table in tables]
    samples = [sample for table in tables for sample in table.samples]
    if all(NUMBERED in table.notes for table in tables):
        samples = numbered(len(samples))
    _refuse_repeated_samples(samples, where)
    fields = dict.fromkeys(name for table in tables for name in table.sample_info)
    info = {name: [c for t in tables for c in t.sample_info.get(name, [""] * len(t.samples))] for name in fields}
    notes = list(dict.fromkeys(note for table in tables for note in table.notes))
    if len(genes) < max(sizes):
        notes.append(f"Kept the {count(len(genes), 'gene')} that all files share, of up to {max(sizes):,}.")
    gene_info = {name: cells for part in reversed(parts) for name, cells in part.gene_info.items()}
    return Dataset(np.hstack([part.values.T for part in parts]).T, samples, genes, info, gene_info, notes=notes)
