"""Parquet files, which Arrow turns into a DataFrame."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from ...core import names
from ...core.errors import RtldaError
from ...data.dataset import MAX_CELLS, Dataset, check_size
from ..annotations import Field
from ..layout import arrange, long, pivot
from ..layout.frame import to_grid
from ..objects import as_texts
from ..options import Options
from ..source import MAX_LINES, Source

SIGNATURE = b"PAR1"


def read(source: Source, options: Options) -> Dataset:
    frame = _frame(source, MAX_CELLS)
    if not options.samples_in and (data := pivot.of_frame(frame, options, source.name)):
        return data
    frame, above = _one_header(_one_index(frame))
    grid = to_grid(frame, source.name, options, index_has_ids=_index_has_ids(frame))
    fields = [(name, [cells[j - 1] for j in grid.numeric]) for name, cells in above]
    return arrange.to_dataset(replace(grid, above=[*grid.above, *fields]), options)


def rows_of(source: Source, most_cells: int) -> list[list[str]]:
    """The header and the rows as text, for a sheet."""
    frame, _ = _one_header(_one_index(_frame(source, most_cells)))
    columns = [[str(name), *as_texts(column)] for name, column in frame.items()]
    if _index_has_ids(frame):
        columns.insert(0, [str(frame.index.name or ""), *as_texts(frame.index)])
    return [list(row) for row in zip(*columns)]


def _index_has_ids(frame: Any) -> bool:
    import pandas as pd

    return not isinstance(frame.index, pd.RangeIndex) or frame.index.name is not None


def _frame(source: Source, most_cells: int) -> Any:
    from pyarrow import parquet

    with source.unless_damaged("is a cut-off or damaged Parquet file."):
        file = parquet.ParquetFile(source.seekable())
        shape = file.metadata.num_rows, file.metadata.num_columns
        if shape[1] > long.MAX_COLUMNS or shape[0] > MAX_LINES:  # a long table may have more rows than genes
            check_size(min(shape), max(shape), source.name)
        if shape[0] * shape[1] > most_cells:
            raise RtldaError(f"{source.name} is past rtlda's limit of {most_cells:,} cells for such a file.")
        return _with_floats(file.read()).to_pandas(self_destruct=True)


def _with_floats(table: Any) -> Any:
    """Decimal columns as floats. Through text, which gives the nearest float, as a CSV file does."""
    import pyarrow as pa

    if not any(pa.types.is_decimal(kind) for kind in table.schema.types):
        return table
    columns = [
        column.cast(pa.string()).cast(pa.float64()) if pa.types.is_decimal(column.type) else column
        for column in table.columns
    ]
    return pa.table(columns, names=table.column_names).replace_schema_metadata(table.schema.metadata)


def _levels(index: Any) -> tuple[Field, list[Field]]:
    """The ids in an index of several levels, and its other levels. If each level repeats, they are the ids together."""
    levels = [(str(name or ""), as_texts(index.get_level_values(i))) for i, name in enumerate(index.names)]
    distinct = [level for level in levels if len(set(level[1])) == len(index)]
    named = [level for level in levels if names.has_role(level[0], "gene") or level in distinct]
    if not named:
        return ("", [" ".join(cells) for cells in zip(*(cells for _, cells in levels))]), levels
    ids = min(named, key=lambda level: (level not in distinct, not names.has_role(level[0], "sample", "gene")))
    return ids, [level for level in levels if level is not ids]


def _one_index(frame: Any) -> Any:
    """The other levels of the index become columns of annotations."""
    import pandas as pd

    if frame.index.nlevels == 1:
        return frame
    (name, ids), others = _levels(frame.index)
    frame.index = pd.Index(ids, name=name)
    for j, (name, cells) in enumerate(others):
        with warnings.catch_warnings(action="ignore"):  # about the speed of inserting many columns
            frame.insert(j, name or f"index {j + 2}", pd.Categorical(cells), allow_duplicates=True)
    return frame


def _one_header(frame: Any) -> tuple[Any, list[Field]]:
    """The frame with one name for each column, and the header's other levels."""
    if frame.columns.nlevels == 1:
        return frame, []
    # A column of annotations has a name in the first level only.
    is_full = np.array([all(cell != "" for cell in column) for column in frame.columns])
    (_, ids), others = _levels(frame.columns[is_full])
    header = np.array(as_texts(frame.columns.get_level_values(0)), dtype=object)
    header[is_full] = ids
    frame.columns = header
    above = []
    for name, cells in others:
        row = np.full(len(header), "", dtype=object)
        row[is_full] = cells
        above.append((name, row.tolist()))
    return frame, above
