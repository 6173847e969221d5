"""NanoString's counts: a table whose rows give the class of probe before its name, or that part of an RCC file."""

import re
from dataclasses import replace

import numpy as np

from ...core import names
from ...core.errors import count
from ...data.dataset import Dataset
from ...data.kinds import LARGEST_LOG
from ..annotations import setting_aside
from ..layout import columns
from ..lines import Lines
from ..options import Options
from . import delimited
from .one_sample import UNNAMED
from .top import Top

_CLASS = re.compile(r"(code|probe) ?class|class name")
_NAME = re.compile(r"(probe |gene )?name|gene")
_CONTROL_CLASS = re.compile(r"(?i)positive|negative|ligation|spikein|purification|binding")
_CONTROL_NAME = re.compile(r"(POS|NEG)_[A-H]( ?\([\d.]+\))?")


def read(lines: Lines, top: Top, options: Options) -> Dataset | None:
    """None, with no line taken, if the table is not of this kind."""
    rows = [top.first, *top.below[:-1]]
    place = next((i for i, row in enumerate(rows) if _find(_CLASS, row[:5]) and _find(_NAME, row[:5])), None)
    if place is None:
        return None
    # nSolver names the samples first, and lists the attributes of their lanes before it heads the probes.
    header = [lower or upper for upper, lower in zip(top.first, rows[place] + [""] * len(top.first))]
    lines.take(place)
    # Accessions repeat, so they must not pass for the ids.
    header = ["RefSeq" if names.has_role(name, "gene") else name for name in header]
    header[_find(_NAME, rows[place])[0]] = "gene"
    top = replace(top, first=header, below=top.below[place:])
    options = replace(options, samples_in="columns")
    data = delimited.read_columns(lines, top, *columns.of_text(header, top.rows, options), options)
    return replace(data, samples=[UNNAMED]) if list(map(names.plain, data.samples)) == ["count"] else data


def _find(pattern: re.Pattern[str], row: list[str]) -> list[int]:
    return [j for j, name in enumerate(row) if pattern.fullmatch(names.plain(name))]


def without_controls(data: Dataset) -> Dataset:
    """A table in any format less its control probes, if it is NanoString's. Unless logged, its values are counts."""
    classes = next((cells for name, cells in data.gene_info.items() if _CLASS.fullmatch(names.plain(name))), [])
    controls = {j for j, cell in enumerate(classes) if _CONTROL_CLASS.match(cell)}
    controls |= {j for j, gene in enumerate(data.genes) if gene[3:4] == "_" and _CONTROL_NAME.fullmatch(gene)}
    if not controls and "endogenous" not in map(str.lower, classes):
        return data
    if controls:
        data = setting_aside(data, dict.fromkeys(controls, "a control probe, not a gene"))
        data = data.noting(f"Set aside {count(len(controls), 'control probe')}.")
    are_counts = np.any(data.values > 2 * LARGEST_LOG) and not np.any(data.values < 0)
    return replace(data, known_kind="counts") if are_counts else data
