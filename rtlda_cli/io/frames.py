"""Arrays, DataFrames, and the formats that other libraries read: Parquet and h5ad."""

import sys
import warnings
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import names
from ..data.arrays import Array
from ..data.dataset import MAX_VALUE, Dataset, check_size
from ..errors import RtldaError, listing, require

if TYPE_CHECKING:
    from .options import Options
    from .source import Source


def _is_pandas(value: Any, kind: str) -> bool:
    return "pandas" in sys.modules and isinstance(value, getattr(sys.modules["pandas"], kind))


def _texts(values: Any) -> list[str]:
    """Cells as text, with "" for a missing one, and 1 for 1.0."""
    cells = values.tolist() if hasattr(values, "tolist") else list(values)
    texts = [repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell) for cell in cells]
    absent = ("nan", "None", "<NA>", "NaT")
    return ["" if text in absent and not isinstance(cell, str) else text for cell, text in zip(cells, texts)]


def _checked(values: Any, where: str) -> Array:
    try:
        values = np.asarray(values, dtype=float)
    except (TypeError, ValueError):
        raise RtldaError(f"{where} must hold numbers only, with samples in rows.") from None
    if values.ndim != 2:
        raise RtldaError(f"{where} must have two dimensions, with samples in rows.")
    if values.size and max(np.fmax.reduce(values, axis=None), -np.fmin.reduce(values, axis=None)) > MAX_VALUE:
        row, column = np.argwhere(np.abs(values) > MAX_VALUE)[0]
        raise RtldaError(f"{where}, row {row + 1}, column {column + 1}: {values[row, column]} is not a usable number.")
    return values


def _from_frame(frame: Any, where: str, options: "Options") -> Dataset:
    import pandas as pd

    from .grid import Grid

    header, text, numeric = [str(frame.index.name or ""), *_texts(frame.columns)], {}, []
    # A frame that is given in Python keeps its own row labels. In a file, 0, 1, 2, ... are not ids.
    if not isinstance(frame.index, pd.RangeIndex) or where == "The data":
        text[0] = _texts(frame.index)
    for j, (name, dtype) in enumerate(zip(header[1:], frame.dtypes), 1):
        by_name = names.same(name) in options.named or names.has_role(name, *names.ANNOTATIONS, *names.GENE_FIELDS)
        if dtype.kind in "fiu" and not by_name:
            numeric.append(j)
            continue
        text[j] = _texts(frame.iloc[:, j - 1])
        if not by_name and dtype.kind == "O" and dtype != "category" and j > 1:
            bad = pd.to_numeric(frame.iloc[:, j - 1], errors="coerce").isna()
            if bad.mean() < 0.5 and frame.iloc[:, j - 1].nunique() > 10:
                cells = listing(repr(cell) for cell in frame.iloc[:, j - 1][bad])
                raise RtldaError(f"{where}, column {name} holds numbers as text. Convert it. {cells}")
    chosen = frame if len(numeric) == frame.shape[1] else frame.iloc[:, [j - 1 for j in numeric]]
    values = _checked(chosen.to_numpy(dtype=float, na_value=np.nan), where)
    return Grid(where, header, text, numeric, values).to_dataset(options)


def _aligned(values: Any, samples: list[str], what: str) -> list[str]:
    """One text for each sample: by id from a mapping or a Series, and by position from anything else."""
    by_id = isinstance(values, Mapping) or _is_pandas(values, "Series")
    if by_id:
        cells = dict(zip(_texts(values.keys()), _texts(values.values() if isinstance(values, Mapping) else values)))
        counted = not isinstance(values, Mapping) and _is_pandas(values.index, "RangeIndex")
        if set(samples) <= set(cells) or (not counted and set(samples) & set(cells)):
            return [cells.get(sample, "") for sample in samples]
        if not counted:
            raise RtldaError(
                f"The index of {what} ({listing(cells, 3)}) names none of the samples ({listing(samples, 3)})."
            )
    if np.ndim(values) != 1 or len(values) != len(samples):
        raise RtldaError(f"{what} must have one value for each of the {len(samples):,} samples. Samples go in rows.")
    return _texts(values)


def as_dataset(data: Any, labels: Any = None, group: Any = None) -> Dataset:
    """`labels` is one value for each sample, or the name of a column."""
    if isinstance(data, Dataset) and labels is None and group is None:
        return data
    from .grid import numbered
    from .labels import from_column
    from .options import Options
    from .tidy import tidy

    has_ids = isinstance(data, Dataset) or _is_pandas(data, "DataFrame")
    if not has_ids:
        values = _checked(data, "The data")
        data = tidy(Dataset(values, numbered(len(values)), numbered(values.shape[1])), "The data")
    elif not isinstance(data, Dataset):
        options = Options("rows", annotations=[labels] if isinstance(labels, str) else [])
        data = tidy(_from_frame(data, "The data", options), "The data")
    if not data.genes:
        raise RtldaError("The data has no numeric columns.")

    def annotated(table: Dataset, name: str, values: Any, what: str) -> Dataset:
        cells = _aligned(values if has_ids else np.asarray(values), table.samples, what)
        return replace(table, sample_info={**table.sample_info, name: cells})

    if isinstance(labels, str):
        data = from_column(data.lift(labels), labels)
    elif labels is not None:
        data = from_column(annotated(data, "class", labels, "labels"), "class")
    elif "class" in data.sample_info and not data.classes:
        data = from_column(data, "class")
    # Last, since the labels may have come from a column that is also named "group".
    return data if group is None else annotated(data, "group", group, "group")


def as_folds(folds: Any, samples: list[str]) -> Array:
    """repeats x samples, numbered from 0, from one column of fold names for each repeat."""
    if _is_pandas(folds, "DataFrame"):
        columns = [folds[name] for name in folds]
    elif isinstance(folds, list) and folds and isinstance(folds[0], Mapping):
        columns = folds
    else:
        columns = list(np.asarray(folds).T) if np.ndim(folds) == 2 else [folds]
    out = []
    for column in columns:
        cells = _aligned(column, samples, "folds")
        if "" in cells:
            raise RtldaError(f"--folds gives no fold for {listing(s for s, c in zip(samples, cells) if not c)}.")
        order = {name: i for i, name in enumerate(names.in_order(set(cells)))}
        out.append([order[cell] for cell in cells])
    return np.array(out)


def read_parquet(source: "Source", options: "Options") -> Dataset:
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(source.seekable())
        shape = file.metadata.num_rows, file.metadata.num_columns
        check_size(min(shape), max(shape), source.name)
        frame = file.read().to_pandas(self_destruct=True)
    except RtldaError:
        raise
    except Exception:  # Arrow and pandas each raise their own kinds
        raise RtldaError(f"{source.name} is a cut-off or damaged Parquet file.") from None
    return _from_frame(frame, source.name, options)


def read_h5ad(source: "Source", options: "Options") -> Dataset:
    from .grid import annotations

    anndata = require("anndata", "h5ad", "Reading h5ad")
    h5py = require("h5py", "h5ad", "Reading h5ad")
    try:
        with h5py.File(source.seekable(), "r") as file, warnings.catch_warnings(action="ignore"):
            obs, var = (anndata.io.read_elem(file[name]) for name in ("obs", "var"))
            check_size(len(obs), len(var), source.name)
            X = anndata.io.read_elem(file["X"])
            values = (X.toarray() if hasattr(X, "toarray") else X).reshape(len(obs), len(var))
    except RtldaError:
        raise
    except Exception:
        raise RtldaError(f"{source.name} is a damaged h5ad file, or another kind of HDF5 file.") from None
    sample_info, gene_info = (annotations([(str(c), _texts(frame[c])) for c in frame]) for frame in (obs, var))
    return Dataset(_checked(values, source.name), _texts(obs.index), _texts(var.index), sample_info, gene_info)
