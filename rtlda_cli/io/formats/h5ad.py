"""AnnData's h5ad files: samples in `obs`, genes in `var` and values in `X` or a layer."""

import warnings
from typing import Any

from ...core import names
from ...core.errors import RtldaError, as_choices, require
from ...core.spelling import flag
from ...data.dataset import Dataset, SetAside, check_size
from ..annotations import annotations
from ..objects import as_matrix, as_texts
from ..options import Options
from ..source import Source

SIGNATURE = b"\x89HDF"


def read(source: Source, options: Options) -> Dataset:
    anndata = require("anndata", "h5ad", "Reading h5ad")
    h5py = require("h5py", "h5ad", "Reading h5ad")
    damaged = "is a damaged h5ad file, or another kind of HDF5 file."
    with source.unless_damaged(damaged), h5py.File(source.seekable()) as file, warnings.catch_warnings(action="ignore"):
        obs, var = anndata.io.read_elem(file["obs"]), anndata.io.read_elem(file["var"])
        check_size(len(obs), len(var), source.name)
        matrix, others = _chosen(file, options.measure, source.name)
        X = anndata.io.read_elem(file[matrix])
        dense = X.toarray() if hasattr(X, "toarray") else X
        values = dense.reshape(len(obs), len(var))
    return Dataset(
        as_matrix(values, source.name),
        as_texts(obs.index),
        as_texts(var.index),
        _info(obs),
        _info(var),
        set_aside=[SetAside(name, f"another layer; {flag('--measure', name)} reads it") for name in others],
    )


def _chosen(file: Any, measure: str | None, where: str) -> tuple[str, list[str]]:
    """The path of the matrix to read, which is X or the only layer unless one is named, and the others' names."""
    paths = {name: f"layers/{name}" for name in file.get("layers", ())}
    if "X" in file and file["X"].attrs.get("encoding-type") != "null":
        paths = {"X": "X"} | paths
    if not paths:
        raise RtldaError(f"{where} holds no values: it has neither X nor a layer.")
    name = None
    if measure:
        name = names.find(measure, list(paths))
    elif "X" in paths or len(paths) == 1:
        name = next(iter(paths))
    if name is None:
        raise RtldaError(f"{where} has no {measure or 'X'}. {flag('--measure')} takes one of:", as_choices(paths))
    return paths[name], [other for other in paths if other != name]


def _info(frame: Any) -> dict[str, list[str]]:
    return annotations([(str(name), as_texts(frame[name])) for name in frame])
