"""What is done to every table once it is read: check its ids, average repeated genes, and join files."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from ..core import names
from ..core.errors import RtldaError, count, listing
from ..core.spelling import flag
from ..data import missing, wells
from ..data.arrays import glimpse, positions
from ..data.dataset import Dataset, check_size, numbered
from ..data.kinds import UNLOGGED, kind_of
from ..steps.collapse import Collapsed, collapse_of
from .annotations import gene_annotations
from .formulas import unguarded
from .layout.ids import placeholders

MIN_SHARED_GENES = 0.5  # of the smaller of two tables; those that share fewer have different kinds of id
MAX_ROWS_PER_ID = 5  # on average; spots are printed up to four times, and a gene has two or three probes
MAX_SCALE_RATIO = 10  # between typical values; raw intensities are tens of times their logarithms, or more

_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_DATE = re.compile(rf"(?i)\n(\d\d?[-.] ?{_MONTH}|{_MONTH}-\d\d|\d{{4}}-\d\d-\d\d|\d\d?/\d\d?/\d{{2,4}})(?=\n)")


def tidy(data: Dataset, where: str, ct: bool = False) -> Dataset:
    """The table with distinct ids for its samples and genes, and notes on what that took."""
    check_size(len(data.samples), len(data.genes), where)
    data = wells.as_cycles(data) if ct and data.values.size else data
    if not data.samples:
        raise RtldaError(f"{where} has no samples{', only controls and standards' if data.left_out else ''}.")
    data = unguarded(data)
    _refuse_repeated_samples(data.samples, where)
    if dates := [match[1] for match in _DATE.finditer("\n".join(["", *data.genes, ""]))]:
        data = data.noting(f"Some gene ids look like dates, perhaps made by a spreadsheet: {listing(dates)}.")
    data = _with_every_gene_named(data)
    return _average_repeats(replace(data, gene_info=gene_annotations(data.gene_info)), where)


def _with_every_gene_named(data: Dataset) -> Dataset:
    """Rows that have no id are not one gene, so each is named by its position."""
    none = placeholders(data.genes)
    if none.isdisjoint(data.genes):
        return data
    genes = [f"{names.UNNAMED}{j + 1}" if gene in none else gene for j, gene in enumerate(data.genes)]
    blank = sum(gene in none for gene in data.genes)
    return replace(data, genes=genes).noting(f"{count(blank, 'gene')} without an id got one by position.")


def _refuse_repeated_samples(samples: list[str], where: str) -> None:
    if "" in samples:
        raise RtldaError(f"{where}: sample {samples.index('') + 1} has no id. Give it one, or remove it.")
    if repeated := [name for name, times in Counter(samples).items() if times > 1]:
        raise RtldaError(
            f"{where}: sample ids are repeated ({listing(repeated)}). Give each sample its own id. "
            f"If these are genes, check {flag('--samples-in')}. "
            f"If they are replicate wells of qPCR, give {flag('--ct', True)}."
        )


def _average_repeats(data: Dataset, where: str) -> Dataset:
    """One column for each gene id: the mean of its values that are not missing."""
    if len(set(data.genes)) == len(data.genes):
        return data
    places: dict[str, list[int]] = {}
    for j, gene in enumerate(data.genes):
        places.setdefault(gene, []).append(j)
    if len(data.genes) > MAX_ROWS_PER_ID * len(places):
        raise RtldaError(
            f"{where}: {len(data.genes):,} genes have only {count(len(places), 'different id')} ({listing(places)}), "
            "so averaging the repeats would lose most of the table. If these are categories, add a column of gene "
            "ids. If they are the classes of samples, head them 'class'. If they are replicates, average them first."
        )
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
    if any(table.is_transformed for table in tables):
        raise RtldaError(f"{where}: tables that went through separate steps cannot be joined. Join the raw files.")
    if any(table.known_kind == "cycles" for table in tables):  # a plate on which every well rose may not say so
        tables = list(map(wells.as_cycles, tables))
    genes = _shared_genes(tables, where)
    steps = _joined_collapse(tables, genes)
    _refuse_mixed_scales(tables, where)
    samples = [sample for table in tables for sample in table.samples]
    check_size(len(samples), len(genes), where)
    if all(table.samples_numbered for table in tables):
        samples = numbered(len(samples))
    _refuse_repeated_samples(samples, where)

    parts = [table if table.genes == genes else table.take_genes(positions(genes, table.genes)) for table in tables]
    notes = list(dict.fromkeys(note for table in tables for note in table.notes))
    most = max(len(table.genes) for table in tables)
    if len(genes) < most:
        notes.append(f"Kept the {count(len(genes), 'gene')} that all files share, of up to {most:,}.")
    joined = Dataset(
        np.hstack([part.values.T for part in parts]).T,
        samples,
        genes,
        _stacked_sample_info(tables),
        {name: cells for part in reversed(parts) for name, cells in part.gene_info.items()},  # the first file wins
        steps=list(steps),
        notes=notes,
        samples_numbered=all(table.samples_numbered for table in tables),
        genes_numbered=all(table.genes_numbered for table in tables),
        set_aside=list(dict.fromkeys(one for table in tables for one in table.set_aside)),
        left_out=_all_left_out(tables),
        known_kind=tables[0].known_kind if len({table.known_kind for table in tables}) == 1 else None,
    )
    if missing.IMPUTED not in joined.gene_info:
        return joined
    return missing.marking(joined, np.vstack([missing.imputed_cells(part) for part in parts]))


def _joined_collapse(tables: list[Dataset], genes: list[str]) -> list[Collapsed]:
    """Tables of several platforms have no one choice of probes, so a model of them knows only the symbols."""
    steps = [step for table in tables if (step := collapse_of(table.steps))]
    if not steps:
        return []
    if len(steps) == len(tables) and all(step.saved() == steps[0].saved() for step in steps):
        return steps[:1]
    return [Collapsed(genes, genes, max(len(genes), *(step.read for step in steps)))]


def share_ids(tables: list[Dataset]) -> bool:
    """Whether each table has the same kind of id as the largest.

    Those that all have may still be few, since each further cohort lacks some.
    """
    largest = max((table.genes for table in tables), key=len)
    ids = set(largest)
    others = (table.genes for table in tables if table.genes is not largest)
    return all(len(ids.intersection(genes)) >= MIN_SHARED_GENES * len(genes) for genes in others)


def _all_left_out(tables: list[Dataset]) -> dict[str, str]:
    """A number stands for a sample only in its own table. A sample that another table supplies is not left out."""
    present = {sample for table in tables for sample in table.samples}
    left_out = {}
    for place, table in enumerate(tables, 1):
        for sample, reason in table.left_out.items():
            if table.samples_numbered:
                left_out[f"{sample} of table {place}"] = reason
            elif sample not in present:
                left_out[sample] = reason
    return left_out


def _shared_genes(tables: list[Dataset], where: str) -> list[str]:
    """The genes that every table has, in the order of the first."""
    shared = set(tables[0].genes).intersection(*(table.genes for table in tables[1:]))
    sizes = [len(table.genes) for table in tables]
    # Ids 1, 2, 3, ... are only positions, whoever wrote them, so they match only in tables of one size.
    by_position = any(names.are_positions(table.genes) for table in tables)
    if not shared or not share_ids(tables) or (by_position and len(set(sizes)) > 1):
        raise RtldaError(
            f"{where} have {listing(sizes)} genes, and share the ids of {len(shared):,}. Files are joined on gene "
            f"id, so they must come from one platform, or be given {flag('--genes')} and "
            f"{flag('--collapse', 'symbol')}. A label file goes after {flag('--labels')}."
        )
    if any(table.genes != tables[0].genes for table in tables):
        if any(table.genes_numbered for table in tables):
            raise RtldaError(f"{where}: a table without gene ids can be joined only to others that are like it.")
        shared = {gene for gene in shared if not gene.startswith(names.UNNAMED)}
    return [gene for gene in tables[0].genes if gene in shared]


def _refuse_mixed_scales(tables: list[Dataset], where: str) -> None:
    unlogged = [kind_of(table.values) in UNLOGGED for table in tables]
    if any(unlogged) and not all(unlogged):
        typical = [float(np.abs(glimpse(table.values)).mean()) for table in tables]
        if max(typical) > MAX_SCALE_RATIO * min(typical):
            raise RtldaError(f"{where} are on different scales: some are logged, and some are not. Join raw files.")


def _stacked_sample_info(tables: list[Dataset]) -> dict[str, list[str]]:
    """Every table's annotations, with "" for the samples of a table that lacks one."""
    info: dict[str, list[str]] = {name: [] for table in tables for name in table.sample_info}
    for name, cells in info.items():
        for table in tables:
            cells.extend(table.sample_info.get(name, [""] * len(table.samples)))
    return info
