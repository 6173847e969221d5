"""What is given in Python: arrays and DataFrames, and labels, groups and folds for their samples."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..core import names
from ..core.errors import RtldaError, listing
from ..core.spelling import flag
from ..data import wells
from ..data.arrays import Array
from ..data.dataset import Dataset, numbered
from .layout import arrange, not_genes, pivot
from .layout.frame import to_grid
from .numbers import says_cycles
from .objects import as_matrix, as_texts
from .options import Options
from .sheets.labels import from_column
from .tidy import tidy

_WHERE = "The data"  # what messages call a table that has no file name


def _is_pandas(value: Any, kind: str) -> bool:
    """Without importing pandas: if it is not loaded, nothing can be one of its objects."""
    return "pandas" in sys.modules and isinstance(value, getattr(sys.modules["pandas"], kind))


def as_dataset(
    data: Any, labels: Any = None, group: Any = None, ct: bool = False, columns: Sequence[str] = ()
) -> Dataset:
    """`labels` is one value for each sample, or the name of a column. `group` is one value for each sample.

    With `ct`, the values are qPCR cycles, except in the named `columns`.
    """
    if isinstance(data, Dataset) and labels is None and group is None:
        return wells.as_cycles(data.lift(*columns)) if ct else data
    has_ids = True
    if _is_pandas(data, "DataFrame"):
        data = _from_frame(data, [labels] if isinstance(labels, str) else [], columns, ct)
    elif not isinstance(data, Dataset):
        data, has_ids = _from_array(data), False
    data = wells.as_cycles(data.lift(*columns)) if ct else data
    if not data.genes:
        raise RtldaError(f"{_WHERE} has no numeric columns.")

    def annotated(table: Dataset, name: str, values: Any, what: str) -> Dataset:
        cells = _aligned(values if has_ids else np.asarray(values), table.samples, what)
        return replace(table, sample_info={**table.sample_info, name: cells})

    if isinstance(labels, str):
        data = from_column(data.lift(labels), labels)
    elif labels is not None:
        data = from_column(annotated(data, "class", labels, "labels"), "class")
    elif "class" in data.sample_info and not data.classes:
        data = from_column(data, "class")
    data = not_genes.without_class_copies(data)
    # Last, since the labels may have come from a column that is also named "group".
    return data if group is None else annotated(data, "group", group, "group")


def _from_array(array: Any) -> Dataset:
    values = as_matrix(array, _WHERE)
    samples, genes = values.shape
    return tidy(Dataset(values, numbered(samples), numbered(genes), samples_numbered=True, genes_numbered=True), _WHERE)


def _from_frame(frame: Any, labels: list[str], columns: Sequence[str], ct: bool) -> Dataset:
    named = [column for column in columns if names.find(column, list(map(str, frame.columns)))]
    options = Options(samples_in="rows", ct=ct, annotations=labels + named)
    if data := pivot.of_frame(frame, replace(options, samples_in=None), _WHERE):
        return tidy(data, _WHERE)
    # One Undetermined makes pandas read a whole gene as text.
    if words := {cell for cell in frame.select_dtypes(exclude="number").to_numpy().flat if says_cycles(str(cell))}:
        frame = frame.mask(frame.isin(words)).apply(_numbers_if_possible)
        options = replace(options, ct=ct or wells.are_measured(frame.select_dtypes("number").to_numpy(dtype=float)))
    # Even 0, 1, 2, ... are ids here: a Series of labels is aligned on them.
    grid = replace(to_grid(frame, _WHERE, options, index_has_ids=True), index_is_ids=True)
    return tidy(arrange.to_dataset(grid, options), _WHERE, ct)


def _numbers_if_possible(column: Any) -> Any:
    try:
        return column.astype(float)
    except (TypeError, ValueError):
        return column


def _aligned(values: Any, samples: list[str], what: str) -> list[str]:
    """One text for each sample: by id from a mapping or a Series, and by position from anything else."""
    if isinstance(values, Mapping):
        return _by_id(dict(zip(as_texts(values.keys()), as_texts(values.values()))), samples, what)
    if _is_pandas(values, "Series"):
        cells = dict(zip(as_texts(values.index), as_texts(values)))
        # The default index only holds ids if it names every sample.
        if not _is_pandas(values.index, "RangeIndex") or set(samples) <= set(cells):
            return _by_id(cells, samples, what)
    if np.ndim(values) != 1 or len(values) != len(samples):
        raise RtldaError(f"{what} must have one value for each of the {len(samples):,} samples. Samples go in rows.")
    return as_texts(values)


def _by_id(cells: dict[str, str], samples: list[str], what: str) -> list[str]:
    if cells.keys().isdisjoint(samples):
        raise RtldaError(
            f"The index of {what} ({listing(cells, 3)}) names none of the samples ({listing(samples, 3)})."
        )
    return [cells.get(sample, "") for sample in samples]


def as_folds(folds: Any, samples: list[str]) -> Array:
    """repeats x samples, numbered from 0, from one column of fold names for each repeat."""
    repeats = []
    for column in _fold_columns(folds):
        cells = _aligned(column, samples, "folds")
        if lacking := [sample for sample, cell in zip(samples, cells) if not cell]:
            raise RtldaError(f"{flag('--folds')} gives no fold for {listing(lacking)}.")
        numbers = {name: i for i, name in enumerate(names.in_order(set(cells)))}
        repeats.append([numbers[cell] for cell in cells])
    return np.array(repeats)


def _fold_columns(folds: Any) -> list[Any]:
    if _is_pandas(folds, "DataFrame"):
        return [folds[name] for name in folds]
    if isinstance(folds, list) and folds and isinstance(folds[0], Mapping):
        return folds
    if np.ndim(folds) == 2:
        return list(np.asarray(folds).T)
    return [folds]
