"""A pandas or polars data frame, as the table that a file would give."""

from typing import Any

import numpy as np
import pyarrow as pa

from kmeanslab.errors import InputError
from kmeanslab.io.dataset import numbered
from kmeanslab.io.parquet import typed_table
from kmeanslab.io.table import Table
from kmeanslab.io.write import to_arrow


def frame_table(frame: Any) -> Table:
    """Rows are counted from 0. A matrix gets the headings x1, x2 and so on."""
    if type(frame).__module__.startswith("dask."):
        raise InputError("this can't work on Dask's workers. Use `kmeanslab cluster --scheduler`.")
    if hasattr(frame, "iloc") and frame.ndim == 2:
        columns = [to_arrow(column) for _, column in frame.items()]
        cells = pa.table(columns, names=[str(name) for name in frame.columns])
    elif hasattr(frame, "to_arrow") and hasattr(frame, "columns"):
        cells = frame.to_arrow()
    elif isinstance(frame, pa.Table):
        cells = frame
    elif isinstance(frame, np.ndarray) and frame.ndim == 2:
        cells = pa.table([to_arrow(column) for column in frame.T], names=numbered(frame.shape[1]))
    else:
        raise InputError(f"expected a pandas or polars data frame, not {type(frame).__name__}.")
    table = typed_table(cells)
    table.places = np.arange(len(cells))
    return table
