"""Show a DataFrame to `columns`, and make a `Grid` of it. Its types say which columns hold text."""

from typing import Any

import numpy as np

from ...core import names
from ...core.errors import RtldaError, listing
from ...data.arrays import spaced
from ..numbers import is_list
from ..objects import as_matrix, as_texts
from ..options import Options
from . import columns, ids
from .grid import Grid

MAX_CODES = 10  # a text column with more distinct numbers than this holds measurements, not codes
ROWS_SEEN = 100


def to_grid(frame: Any, where: str, options: Options, *, index_has_ids: bool) -> Grid:
    """The index is column 0 of the grid, and is blank unless `index_has_ids`."""
    rows = spaced(len(frame), ROWS_SEEN)
    is_text = [True, *(dtype.kind not in "fiu" for dtype in frame.dtypes)]

    def seen(j: int) -> list[str]:
        if j:
            return as_texts(frame.iloc[rows, j - 1])
        return as_texts(frame.index[rows]) if index_has_ids else []

    header = [str(frame.index.name or "") if index_has_ids else "", *as_texts(frame.columns)]
    text_columns, numeric = columns.sort(header, seen, is_text.__getitem__, options)
    text = {0: as_texts(frame.index)} if index_has_ids else {}
    for j in text_columns[1:]:
        name, column = header[j], frame.iloc[:, j - 1]
        text[j] = as_texts(column)
        is_known = names.same(name) in options.named or names.has_role(name, *names.ANNOTATIONS, *names.GENE_FIELDS)
        may_be_ids = j == 1 or (any(map(is_list, text[j])) and ids.lists_ids(name, text[j]))
        if not is_known and not may_be_ids and column.dtype.kind == "O" and column.dtype != "category":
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
