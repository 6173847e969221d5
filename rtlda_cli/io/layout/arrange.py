"""Make a `Dataset` of a `Grid`: decide which way round it is, and put each row and column in its place."""

from collections import Counter
from dataclasses import replace

import numpy as np

from ...core import names
from ...core.errors import RtldaError, listing
from ...core.spelling import flag
from ...data import wells
from ...data.dataset import Dataset, SetAside, numbered
from ..annotations import Field, annotations
from ..options import Options
from ..sheets.matching import key
from . import columns, ids, not_genes, not_samples, orientation, totals
from .grid import Grid

MIN_SAMPLES_PER_CLASS = 3  # on average, for a header of three or more names to be classes and not repeated ids
MAX_REPLICATES = 4  # wells of one sample; a name that repeats more often is a class


def to_dataset(grid: Grid, options: Options) -> Dataset:
    skipped = _skipped(grid)
    grid, notes = _without_empty_columns(grid, options.ct)
    id_column = ids.id_column(grid)
    if options.samples_in:
        in_rows = options.samples_in == "rows"
    else:
        in_rows = orientation.samples_in_rows(grid, id_column, options)
        if in_rows and grid.numeric:
            notes.append(f"Read with samples in rows. {flag('--samples-in', 'columns')} reads it the other way.")
    arrange = _by_rows if in_rows else _by_columns
    data = arrange(grid, id_column, options).noting(*notes)
    data = wells.as_cycles(data) if options.ct and data.values.size else data
    return replace(data, set_aside=skipped + data.set_aside)


def _skipped(grid: Grid) -> list[SetAside]:
    """The named columns that `columns` took neither as text nor as values."""
    read = {*grid.text, *grid.numeric}
    unread = dict.fromkeys(columns.naming_calls([name for j, name in enumerate(grid.header) if j not in read]))
    return [SetAside(name, "calls or p-values, not measurements") for name in unread]


def _without_empty_columns(grid: Grid, ct: bool) -> tuple[Grid, list[str]]:
    """Drop blank text columns, and a stray heading over an empty last column. In qPCR, that gene never rose."""
    grid = replace(grid, text={j: cells for j, cells in grid.text.items() if grid.header[j] or any(cells)})
    if ct or len(grid.numeric) < 2 or not np.isnan(grid.values[:, -1]).all():
        return grid, []
    note = f"Ignored the last column, {grid.numeric_names[-1]!r}, which is empty."
    return grid.without_columns([len(grid.numeric) - 1]), [note]


def _by_rows(grid: Grid, id_column: int | None, options: Options) -> Dataset:
    """Each row is a sample."""
    aside: list[SetAside] = []
    if len(grid.values) > totals.MIN_ROWS and grid.numeric and not grid.index_is_ids:  # labels may go by position
        grid, aside = totals.without_rows(grid, id_column, "samples")
    samples, fields = _row_samples(grid, id_column, options)
    gene_fields = [(name or "description", cells) for name, cells in grid.above]
    data = Dataset(
        grid.values,
        samples or numbered(len(grid.values)),
        grid.numeric_names,
        annotations(fields),
        annotations(gene_fields),
        notes=totals.notes(aside),
        samples_numbered=samples is None,
        set_aside=aside,
    )
    data = not_genes.without_annotations(totals.without_tallies(data, options.gene_ids), in_rows=True)
    return data.noting(ids.SAMPLES_NUMBERED_NOTE) if data.samples_numbered else data


def _row_samples(grid: Grid, id_column: int | None, options: Options) -> tuple[list[str] | None, list[Field]]:
    """The ids of samples that are in rows, or None if they have none, and their annotations."""
    fields = grid.fields(id_column)
    if id_column is None:
        return None, fields
    corner, cells = grid.header[id_column], grid.text[id_column]
    if names.has_role(corner, "class", "outcome") and not grid.index_is_ids:  # a few samples, each of another class
        return None, grid.fields(None)
    repeated = len(set(cells)) < len(cells)
    # In a long table the first column names the subject, once for each visit.
    times = [times for name, times in fields if names.has_role(name, "time")]
    if options.ct and repeated and len(set(zip(cells, *times))) == len(set(cells)):
        return cells, fields  # replicate wells
    is_long = repeated and bool(times)
    if is_long or names.has_role(corner, "subject") or names.same(corner) in options.named:
        return (None if repeated else cells), [(corner or "subject", cells), *fields]
    return cells, fields


def _by_columns(grid: Grid, id_column: int | None, options: Options) -> Dataset:
    """Each numeric column is a sample."""
    grid, aside = not_samples.without_gene_columns(grid, options)
    notes = [f"Not read as samples: {listing(one.name for one in aside)}."] if aside else []
    grid, counters = _without_row_numbers(grid, id_column)
    _refuse_text_samples(grid, id_column, options)
    summaries: list[SetAside] = []
    if id_column is not None and not names.are_positions(grid.text[id_column]):
        grid, summaries = totals.without_rows(grid, id_column, "genes", options.gene_ids)
    samples, sample_fields, gene_fields = grid.numeric_names, _named_rows(grid.above), grid.fields(id_column)
    header_is_classes = _are_class_names(samples, options.ct)
    if header_is_classes:
        sample_fields.insert(0, ("class", samples))
        samples = numbered(len(samples))
        notes += ["The header holds class names.", ids.SAMPLES_NUMBERED_NOTE]
    if id_column is None:
        genes = numbered(len(grid.values))
        notes.append(ids.GENES_NUMBERED_NOTE)
    else:
        genes = grid.text[id_column]
    if unexpected := [name for name, _ in gene_fields if not names.has_role(name, "symbol", "description")]:
        notes.append(f"Read as gene annotations, not as samples: {listing(unexpected)}.")
    data = Dataset(
        grid.values.T,
        samples,
        genes,
        annotations(sample_fields),
        annotations(gene_fields),
        notes=notes + totals.notes(summaries),
        samples_numbered=header_is_classes,
        genes_numbered=id_column is None or _only_counts(grid, id_column),
        set_aside=counters + not_samples.gene_properties(grid) + aside + summaries,
    )
    data = totals.without_tallies(data, options.gene_ids)
    return not_genes.without_annotations(data, in_rows=False)


def _without_row_numbers(grid: Grid, id_column: int | None) -> tuple[Grid, list[SetAside]]:
    counters = [j for j in grid.text if j < (id_column or 0) and ids.holds_row_numbers(grid, j)]
    aside = [SetAside(grid.header[j] or f"column {j + 1}", "row numbers, not ids") for j in counters]
    return replace(grid, text={j: cells for j, cells in grid.text.items() if j not in counters}), aside


def _only_counts(grid: Grid, id_column: int) -> bool:
    """Whether the genes' only ids are row numbers. GEO's ID_REF may be 1, 2, 3 too, but it names probes."""
    return names.has_role(grid.header[id_column], "counter") and names.are_positions(grid.text[id_column])


def _named_rows(above: list[Field]) -> list[Field]:
    """Name the annotation rows that have no name. In PAM's layout, the first holds the classes."""
    fields = []
    for i, (name, cells) in enumerate(above):
        if not name:
            name = "class" if i == 0 and len(set(cells)) > 1 else f"row {i + 2}"
        fields.append((name, cells))
    return fields


def _are_class_names(header: list[str], ct: bool) -> bool:
    """Whether a header is a few names that all repeat, in place of sample ids."""
    sizes = Counter(map(names.same, header))
    if ct and max(sizes.values(), default=0) <= MAX_REPLICATES:
        return False
    return 1 < len(sizes) <= max(2, len(header) // MIN_SAMPLES_PER_CLASS) and min(sizes.values()) > 1


def _refuse_text_samples(grid: Grid, id_column: int | None, options: Options) -> None:
    """A text column among the samples, or one that a sheet lists, is a sample that would be lost in silence."""
    for j, cells in grid.text.items():
        name = grid.header[j]
        if j == id_column or names.has_role(name, *names.GENE_FIELDS):
            continue
        among_samples = bool(grid.numeric) and grid.numeric[0] < j < grid.numeric[-1]
        if among_samples or key(name) in options.sample_ids:
            example = next(filter(None, cells), "")
            raise RtldaError(
                f"{grid.where}, column {j + 1} ({name}) holds text such as {example!r} among the values. "
                f"Correct or remove it. If each row is a sample, give {flag('--samples-in', 'rows')}."
            )
