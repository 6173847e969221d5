"""Delimited text with several columns for each sample: Illumina's exports, MAGE-TAB's matrices and their like."""

import re
from dataclasses import replace

from ...core import names
from ...data.dataset import MAX_SAMPLES, Dataset
from ..layout import columns, ids, measures
from ..lines import Lines
from ..numbers import is_number
from ..options import Options
from . import delimited
from .top import HEAD_STEP, Top

MAX_COLUMNS = 2 * MAX_SAMPLES  # a wider table has its genes in columns
_MAGE_TAB = re.compile(r"(?i)(hybridi[sz]ation|assay|scan|normali[sz]ation|sample|extract|source) ?(name )?ref")


def read(lines: Lines, top: Top, options: Options) -> Dataset | None:
    """None, with no line taken, if the table is not of this kind."""
    header, second = top.first, top.below[0]
    if options.samples_in == "rows" or len(header) > MAX_COLUMNS:
        return None
    if found := _in_second_row(header, second, options):
        header, top = [*second, *header[len(second) :]], replace(top, below=top.below[1:])
        lines.take(1)
    elif not (found := _in_names(top, options)):
        return None
    choice = measures.choose(found, options.measure, lines.name)
    # Whatever is no sample's measure describes the genes, even if it is a number.
    measured, sample_of = measures.columns_of(found), {j: sample for sample, j in choice.columns.items()}
    text = [j for j in range(len(header)) if j not in measured]
    top = replace(top, first=[sample_of.get(j, "") if j in measured else name for j, name in enumerate(header)])
    data = delimited.read_columns(lines, top, text, sorted(sample_of), replace(options, samples_in="columns"))
    return choice.recorded(data)


def _in_second_row(header: list[str], second: list[str], options: Options) -> measures.Measures:
    if any(map(is_number, second[1:])):
        return {}
    found = measures.in_second_row(header, second)
    if _MAGE_TAB.fullmatch(header[0]):
        return found
    if len(found) == 1 and not options.measure and names.plain(second[0]) in ("", "unit", "units"):
        return {}  # a row of units, which may as well lie under genes
    # Otherwise the row may hold the samples' classes, unless it has the words of measures and each sample has all.
    crossed = len({tuple(columns) for columns in found.values()}) == 1
    known = [name for name in found if measures.is_measure(name)]
    return found if crossed and (len(known) > 1 or any(map(measures.is_unit, known))) else {}


def _in_names(top: Top, options: Options) -> measures.Measures:
    found = measures.in_names(top.first, options.measure)
    if not found or describes_samples(top, options):
        return {}
    # A few columns such as tumor_mean and tumor_sd, beside many plain ones, only sum those up.
    numeric = set(numeric_columns(top))
    return found if len(numeric & measures.columns_of(found)) > len(numeric) / 2 else {}


def numeric_columns(top: Top) -> list[int]:
    """The columns after the first that hold mostly numbers, whatever their names."""
    seen = enumerate(zip(top.first, *top.rows[:HEAD_STEP]))
    return [j for j, cells in seen if j and any(map(is_number, cells)) and columns.mostly_numbers(cells)]


def describes_samples(top: Top, options: Options) -> bool:
    """Whether a column is one that only a table with samples in rows would have."""
    for name, *cells in zip(top.first, *top.rows[:HEAD_STEP]):
        if names.has_role(name, "sample", "subject") or names.same(name) in options.named:
            return True
        if names.has_role(name, "class", "outcome") and not ids.are_names(cells):
            return True
    return False
