"""qPCR wells: those without a cycle, replicates and controls. Cycles stay as measured, so high means little RNA."""

import math
import re
from dataclasses import replace

import numpy as np

from ..core import names
from ..core.errors import RtldaError, count, listing
from ..core.spelling import flag
from .arrays import Array, number
from .dataset import Dataset

LAST_CYCLE = 40  # of most runs
RUN_STEP = 5  # the others have 30, 35, 45 or 50
MOST_CYCLES = 60  # no run is longer
CODES = (-1, 0, 99, 100, 999, 1000, 9999)  # what instruments write for a well that never rose
LEAST_MEDIAN = 15  # of cycles as measured; delta Ct lies below, and its 0 and -1 are real
EARLY, LATE = 3, 22  # preamplified samples lie below too, but have no cycle before the one and some after the other
DISAGREE = 1.0  # cycles between replicates, which is twice the RNA

# "Control" and "negative" alone are left out, since they also name patients.
_CONTROL = re.compile(
    r"(.* )?(ntc|nrt|no ?(rt|template))\d*( .*)?"
    r"|(water|d*h2o|blank|nac|rt minus|minus rt|std|standard|(neg(ative)?|pos(itive)?|plate) ?(ctrl|control))[ \d]*"
)


def is_control(name: str) -> bool:
    """Whether this names a control or a standard, as a sample or as the task of a well."""
    return bool(_CONTROL.fullmatch(names.plain(name)))


def are_measured(cycles: Array) -> bool:
    """Whether these are at the level of cycles as measured, and not of delta Ct. Any shape."""
    real = cycles[~np.isnan(cycles) & ~np.isin(cycles, CODES)]
    if not real.size:
        return True
    least, median, high, most = np.quantile(real, [0, 0.5, 0.9, 1])
    return bool(high <= MOST_CYCLES and (median > LEAST_MEDIAN or (least > EARLY and most > LATE)))


def limit_of_detection(cycles: Array) -> float:
    """The run's last cycle. Delta Ct has none, so its largest value stands in. Any shape."""
    possible = cycles[cycles <= MOST_CYCLES]
    top = float(possible.max()) if possible.size else LAST_CYCLE
    if not are_measured(cycles):
        return top
    if top > LAST_CYCLE:
        return RUN_STEP * math.ceil(top / RUN_STEP)
    ends_early = top in (LAST_CYCLE - RUN_STEP, LAST_CYCLE - 2 * RUN_STEP) and np.sum(possible == top) > 1
    return top if ends_early else LAST_CYCLE


def have_risen(cycles: Array) -> Array:
    """For each well, whether it has a cycle."""
    return (cycles > 0) & (cycles < limit_of_detection(cycles)) if are_measured(cycles) else cycles <= MOST_CYCLES


def as_cycles(data: Dataset) -> Dataset:
    """A table whose every cell is a well, as one of cycles. Repeated samples and genes are replicates."""
    if data.known_kind == "cycles":
        return data
    if data.is_transformed:
        raise RtldaError(f"{flag('--ct', True)} is for raw cycles, but these samples have been through preprocess.")
    rows, columns = number(data.samples), number([gene or j for j, gene in enumerate(data.genes)])
    first_rows, first_columns = (np.unique(codes, return_index=True)[1] for codes in (rows, columns))
    table = data.take_samples(first_rows).take_genes(first_columns)
    for name, cells in data.sample_info.items():
        if differing := [data.samples[i] for i, row in enumerate(rows) if cells[i] != cells[first_rows[row]]]:
            if names.has_role(name, "class", "outcome", "subject"):
                raise RtldaError(f"The wells of {differing[0]} differ in {name}. Give each sample its own id.")
            del table.sample_info[name]  # it describes the wells
    return combined(table, data.values.ravel(), (rows[:, None] * len(table.genes) + columns).ravel())


def combined(table: Dataset, cycles: Array, cells: Array) -> Dataset:
    """`table` with the mean of each cell's wells, less its controls.

    `cycles` and `cells` have an entry for each well. Cells are numbered row by row, and one without wells is NaN.
    """
    _refuse_other_values(cycles)
    shape, limit, rose = table.values.shape, limit_of_detection(cycles), have_risen(cycles)
    size = math.prod(shape)
    wells, risen = np.bincount(cells, minlength=size), np.bincount(cells[rose], minlength=size)
    means = np.bincount(cells[rose], cycles[rose], size) / np.maximum(risen, 1)
    means[risen == 0] = limit
    means[wells == 0] = np.nan
    low, high = np.full(size, np.inf), np.full(size, -np.inf)
    np.minimum.at(low, cells[rose], cycles[rose])
    np.maximum.at(high, cells[rose], cycles[rose])

    controls = [sample for sample in table.samples if is_control(sample)]
    is_patient = np.repeat(~np.isin(table.samples, controls), shape[1])
    notes = ["Read the values as qPCR cycles."]
    remarks = {
        "Left out wells without a cycle, whose replicates have one,": (risen > 0) & (risen < wells),
        f"No well rose, so the gene is at the limit of detection, {limit:g},": (risen == 0) & (wells > 0),
        f"Replicate wells are more than {DISAGREE:g} cycle apart": high - low > DISAGREE,
    }
    if np.any(wells > 1):
        notes.append("Averaged replicate wells.")
    for remark, applies in remarks.items():
        if places := np.argwhere((applies & is_patient).reshape(shape)).tolist():
            named = listing(f"{table.genes[j]} of {table.samples[i]}" for i, j in places)
            notes.append(f"{remark} in {count(len(places), 'cell')}: {named}.")
    return without_controls(replace(table, values=means.reshape(shape), known_kind="cycles").noting(*notes), controls)


def without_controls(data: Dataset, controls: list[str]) -> Dataset:
    if not controls:
        return data
    data = data.without_samples(dict.fromkeys(controls, "a control or a standard"))
    return data.noting(f"Left out controls and standards: {listing(controls)}.")


def _refuse_other_values(cycles: Array) -> None:
    distinct = np.unique(cycles[~np.isnan(cycles)])  # so that 999 counts once
    if np.sum(distinct > MOST_CYCLES) > max(1, len(distinct) / 2):
        raise RtldaError(
            f"Most of these values are above {MOST_CYCLES}, so they are not qPCR cycles. "
            f"Leave out {flag('--ct', True)}."
        )
