"""A plain delimited table: show its first rows to `layout`, and read the rest as that says."""

import re
from dataclasses import replace

import numpy as np

from ...core import names
from ...core.errors import RtldaError
from ...core.spelling import flag
from ...data import wells
from ...data.arrays import Array
from ...data.dataset import MAX_SAMPLES, Dataset
from .. import body
from ..layout import arrange, columns, header, ids, measures, orientation, totals
from ..layout.grid import Grid
from ..lines import Lines
from ..numbers import is_missing, is_number
from ..options import Options
from .top import HEAD_STEP, Top


def read(lines: Lines, top: Top, options: Options) -> Dataset:
    if options.measure:
        raise RtldaError(f"{flag('--measure', options.measure)}: {lines.name} has no measure of that name.")
    data = read_columns(lines, top, *columns.of_text(top.first, top.rows, options), options)
    if options.samples_in != "rows" and _starts_with_counts(top, data):
        raise lines.error("the first row holds counts, not names. Add a header row that names the samples.")
    return data


def read_columns(lines: Lines, top: Top, text: list[int], numeric: list[int], options: Options) -> Dataset:
    """The table, once it is known which of its columns hold `text` and which are `numeric`."""
    found = header.whole(top.first, top.below, text, numeric, options)
    if problem := _wrong_with(found.names, text, numeric):
        raise lines.error(problem, top.number)
    taken = lines.take(1 + len(found.above) + len(found.skipped))
    rows = top.rows[len(taken) - 1 :]

    def grid(texts: list[list[str]], values: Array) -> Grid:
        return Grid(lines.name, found.names, dict(zip(text, texts)), numeric, values, found.above)

    if len(numeric) > MAX_SAMPLES and rows:
        _refuse_as_samples(grid([[row[j] for row in rows] for j in text], np.zeros((len(rows), len(numeric)))), options)
    decimal = options.decimal_for(rows, numeric, top.separator)
    layout = body.Columns(lines.name, found.names, text, numeric, top.separator, decimal)
    texts, values = body.read(lines, layout)
    # Quantities that were worked out from cycles keep their words, and CT also means control, so the level must agree.
    bare = measures.without_cycles(found.names, numeric)
    in_units = bool(numeric and top.rows) and all(measures.is_cycles(top.rows[0][j]) for j in numeric)
    if (bare or in_units or layout.says_cycles) and wells.are_measured(values):
        found, options = replace(found, names=bare or found.names), replace(options, ct=True)
    data = arrange.to_dataset(grid(texts, values), options)
    data = data.noting(*(f"Ignored {one.name}: {one.reason}." for one in found.skipped))
    return replace(data, set_aside=found.skipped + data.set_aside)


def _wrong_with(headings: list[str], text: list[int], numeric: list[int]) -> str | None:
    if nameless := [j for j in numeric if not headings[j]]:
        return f"column {nameless[0] + 1} has values but no name. Name it, or remove it."
    if any(names.has_role(headings[j], "id", "gene", *names.ANNOTATIONS) for j in text):
        return None
    # Whole numbers may name samples, but fractions and negative numbers are measurements.
    cells = [headings[j] for j in numeric]
    measured = any(is_number(cell) and not cell.isdecimal() for cell in cells)
    if measured and all(is_number(cell) or is_missing(cell) for cell in cells):
        return "the first row holds values, not names. Add a header row that names the columns."
    return None


def _starts_with_counts(top: Top, data: Dataset) -> bool:
    """Whether the row that `data` took for its header is a gene's counts, as from HTSeq on several samples."""
    corner, *cells = top.first
    if ids.is_heading(corner) or is_number(corner) or not all(map(str.isdecimal, cells)):
        return False
    shapes = {re.sub(r"\d+", "0", row[0]) for row in [top.first, *top.rows[:HEAD_STEP]]}
    last_rows = [*data.genes[-1:], *(one.name for one in data.set_aside)]
    return len(shapes) == 1 or any(map(totals.is_tally, last_rows))


def _refuse_as_samples(start: Grid, options: Options) -> None:
    """A header may name this many genes, but not this many samples. The first rows show which it is."""
    if options.samples_in == "rows":
        return
    if options.samples_in or not orientation.samples_in_rows(start, ids.id_column(start), options):
        raise RtldaError(
            f"{start.where}: its header names {len(start.numeric):,} samples, past rtlda's limit of {MAX_SAMPLES:,}. "
            f"If they are genes, give {flag('--samples-in', 'rows')}."
        )
