"""Parquet files, which Arrow turns into a DataFrame."""

from ...data.dataset import Dataset, check_size
from ...errors import RtldaError
from ..layout import arrange
from ..layout.frame import to_grid
from ..options import Options
from ..source import Source

SIGNATURE = b"PAR1"


def read(source: Source, options: Options) -> Dataset:
    import pandas as pd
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
    counted = isinstance(frame.index, pd.RangeIndex)  # in a file, 0, 1, 2, ... are not ids
    return arrange.to_dataset(to_grid(frame, source.name, options, index_has_ids=not counted), options)
