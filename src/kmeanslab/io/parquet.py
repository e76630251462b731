"""Parquet files, whose columns come with their types."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet

from kmeanslab.errors import InputError
from kmeanslab.io.memory import require_memory
from kmeanslab.io.settings import ReadSettings
from kmeanslab.io.table import Table


def read_parquet(path: Path, settings: ReadSettings) -> Table:
    try:
        with parquet.ParquetFile(path) as file:
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            values = sum(g.column(i).num_values for g in groups for i in range(g.num_columns))
            require_memory(
                24 * values,
                "reading it",
                "Save the numbers as .npy, which is read from disk as needed.",
            )
            cells = file.read()
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"it is not a whole Parquet file ({error}).") from error
    names, columns = [], []
    for name, column in zip(cells.column_names, cells.columns, strict=True):
        if pa.types.is_dictionary(column.type):
            column = column.cast(column.type.value_type)
        if length := _vector_length(column):
            names += [f"{name}[{i}]" for i in range(length)]
            columns += [pc.list_element(column, i) for i in range(length)]
        else:
            names.append(name)
            columns.append(column)
    table = Table(pa.table(columns, names=names), np.arange(1, len(cells) + 1))
    return table.without(table.places > len(cells) - (settings.skip_footer or 0), "a footer")


def _vector_length(column: pa.ChunkedArray) -> int | None:
    """The length of a column of embeddings: lists of floats, all equally long."""
    if not (hasattr(column.type, "value_type") and pa.types.is_floating(column.type.value_type)):
        return None
    lengths = pc.unique(pc.list_value_length(column).drop_null())
    return lengths[0].as_py() if len(lengths) == 1 else None
