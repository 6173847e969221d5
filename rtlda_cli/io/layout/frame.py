"""Which columns of a DataFrame hold text and which hold values. Its types say most of it."""

from typing import Any

import numpy as np

from ... import names
from ...errors import RtldaError, listing
from ..objects import as_matrix, as_texts
from ..options import Options
from .grid import Grid

MAX_CODES = 10  # a text column with more distinct numbers than this holds measurements, not codes


def to_grid(frame: Any, where: str, options: Options, *, index_has_ids: bool) -> Grid:
    """The index is column 0 of the grid, and is left out unless `index_has_ids`."""
    header = [str(frame.index.name or ""), *as_texts(frame.columns)]
    text = {0: as_texts(frame.index)} if index_has_ids else {}
    numeric = []
    for j, (name, dtype) in enumerate(zip(header[1:], frame.dtypes), 1):
        by_name = names.same(name) in options.named or names.has_role(name, *names.ANNOTATIONS, *names.GENE_FIELDS)
        if dtype.kind in "fiu" and not by_name:
            numeric.append(j)
            continue
        column = frame.iloc[:, j - 1]
        text[j] = as_texts(column)
        may_be_ids = j == 1
        if not by_name and not may_be_ids and dtype.kind == "O" and dtype != "category":
            _refuse_numbers_as_text(column, name, where)
    chosen = frame if len(numeric) == frame.shape[1] else frame.iloc[:, [j - 1 for j in numeric]]
    return Grid(where, header, text, numeric, as_matrix(chosen.to_numpy(dtype=float, na_value=np.nan), where))


def _refuse_numbers_as_text(column: Any, name: str, where: str) -> None:
    """One bad cell makes pandas read a whole gene as text, which would pass for an annotation."""
    import pandas as pd

    bad = pd.to_numeric(column, errors="coerce").isna()
    mostly_numbers = bad.mean() < 0.5
    if mostly_numbers and column.nunique() > MAX_CODES:
        cells = listing(repr(cell) for cell in column[bad])
        raise RtldaError(f"{where}, column {name} holds numbers as text. Convert it. {cells}")
