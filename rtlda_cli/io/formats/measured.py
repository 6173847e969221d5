"""Delimited text with several columns for each sample: Illumina's exports, MAGE-TAB's matrices and their like."""

import re
from dataclasses import replace

from ...core import names
from ...data.dataset import Dataset
from .. import body
from ..annotations import Field
from ..layout import arrange, measures
from ..layout.grid import Grid
from ..numbers import is_missing, is_number
from ..options import Options
from ..source import Lines
from .top import Top

_MAGE_TAB = re.compile(r"(?i)(hybridi[sz]ation|assay|scan|normali[sz]ation|sample|extract|source) ?(name )?ref")


def read(lines: Lines, top: Top, options: Options) -> Dataset | None:
    """None, with no line taken, if the table is not of this kind."""
    header, header_rows = top.header, 1
    second = body.split(top.lines[0], top.separator)
    if found := _in_second_row(header, second, options):
        header, header_rows = [*second, *header[len(second) :]], 2
    elif not (found := _in_names(top, options)):
        return None
    choice = measures.choose(found, options.measure, lines.name)
    lines.take(top.skipped + header_rows)

    # Whatever is no sample's measure describes the genes, even if it is a number.
    text = sorted(set(range(len(header))) - measures.columns_of(found))
    sample_of = {j: sample for sample, j in choice.columns.items()}
    numeric = sorted(sample_of)
    titles = [sample_of.get(j, name) for j, name in enumerate(header)]
    decimal = top.decimal(options, [j for j in numeric if j < len(top.header)])
    above = _take_annotation_rows(lines, top.separator, numeric, options)
    texts, values = body.read(lines, body.Columns(lines.name, titles, text, numeric, top.separator, decimal))
    place = {j: i for i, j in enumerate(sorted(text + numeric))}  # once the other measures are gone
    cells = {place[j]: column for j, column in zip(text, texts)}
    grid = Grid(lines.name, [titles[j] for j in place], cells, [place[j] for j in numeric], values, above)
    return choice.recorded(arrange.to_dataset(grid, replace(options, samples_in="columns")))


def _take_annotation_rows(lines: Lines, separator: str, numeric: list[int], options: Options) -> list[Field]:
    """The rows under the header that describe the samples, such as one of classes."""
    fields = []
    while len(ahead := lines.peek(2)) == 2 and len(row := body.split(ahead[0], separator)) > numeric[-1]:
        cells = [row[j] for j in numeric]
        filled = [cell for cell in cells if not is_missing(cell)]
        is_text = len(filled) > 1 and not any(map(is_number, filled))
        if not (is_text or names.has_role(row[0], "class") or names.same(row[0]) in options.named):
            break
        fields.append((row[0], cells))
        lines.take(1)
    return fields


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
    found = measures.in_names(top.header, options.measure)
    if not found or top.describes_samples(options):
        return {}
    # A few columns such as tumor_mean and tumor_sd, beside many plain ones, only sum those up.
    numeric = set(top.numeric()) - {0}
    return found if len(numeric & measures.columns_of(found)) > len(numeric) / 2 else {}
