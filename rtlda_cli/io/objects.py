"""Turn what NumPy and pandas hold into text cells and checked numbers."""

from typing import Any

import numpy as np

from ..core.errors import RtldaError
from ..data.arrays import Array
from ..data.dataset import MAX_VALUE

_MISSING = ("nan", "None", "<NA>", "NaT")  # how NumPy and pandas print their missing values


def as_text(cell: Any) -> str:
    if isinstance(cell, str):
        return str(cell)
    text = repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
    return "" if text in _MISSING else text


def as_texts(values: Any) -> list[str]:
    """Cells as text, with "" for a missing one, and 1 for 1.0."""
    cells = values.tolist() if hasattr(values, "tolist") else values
    return [cell if type(cell) is str else as_text(cell) for cell in cells]


def as_matrix(values: Any, where: str) -> Array:
    """A matrix of floats, in which each cell is missing or of a usable size."""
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
