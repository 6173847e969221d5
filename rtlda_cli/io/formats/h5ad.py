"""AnnData's h5ad files: samples in `obs`, genes in `var` and values in `X`."""

import warnings
from typing import Any

from ...data.dataset import Dataset, check_size
from ...errors import RtldaError, require
from ..annotations import annotations
from ..objects import as_matrix, as_texts
from ..options import Options
from ..source import Source

SIGNATURE = b"\x89HDF"


def read(source: Source, options: Options) -> Dataset:
    anndata = require("anndata", "h5ad", "Reading h5ad")
    h5py = require("h5py", "h5ad", "Reading h5ad")
    try:
        with h5py.File(source.seekable(), "r") as file, warnings.catch_warnings(action="ignore"):
            obs, var = anndata.io.read_elem(file["obs"]), anndata.io.read_elem(file["var"])
            check_size(len(obs), len(var), source.name)
            X = anndata.io.read_elem(file["X"])
            dense = X.toarray() if hasattr(X, "toarray") else X
            values = dense.reshape(len(obs), len(var))
    except RtldaError:
        raise
    except Exception:  # h5py and anndata each raise their own kinds
        raise RtldaError(f"{source.name} is a damaged h5ad file, or another kind of HDF5 file.") from None
    return Dataset(as_matrix(values, source.name), as_texts(obs.index), as_texts(var.index), _info(obs), _info(var))


def _info(frame: Any) -> dict[str, list[str]]:
    return annotations([(str(name), as_texts(frame[name])) for name in frame])
