"""Parquet files and folders, whose columns come with their types."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet
lazy from pyarrow import dataset

from kmeanslab.errors import InputError
from kmeanslab.io.memory import require_memory
from kmeanslab.io.settings import ReadSettings, parquet_parts
from kmeanslab.io.table import Table


def read_parquet(path: Path, settings: ReadSettings) -> Table:
    try:
        table = typed_table(_read_cells(path))
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"it is not a whole Parquet file or folder ({error}).") from error
    return table.without(table.places > len(table.cells) - (settings.skip_footer or 0), "a footer")


def typed_table(cells: pa.Table) -> Table:
    """Typed columns as plain ones: a column of vectors becomes several."""
    names: list[str] = []
    columns, dates = [], set()
    for name, column in zip(cells.column_names, cells.columns, strict=True):
        if pa.types.is_dictionary(column.type):
            column = column.cast(column.type.value_type)
        if pa.types.is_string_view(column.type) or pa.types.is_large_string(column.type):
            column = column.cast(pa.string())
        if tensor := isinstance(column.type, pa.FixedShapeTensorType):
            column = pa.chunked_array([c.storage for c in column.chunks], column.type.storage_type)
        if length := _vector_length(column, tensor):
            names += [f"{name}[{i}]" for i in range(length)]
            columns += [pc.list_element(column, i) for i in range(length)]
            continue
        if getattr(column.type, "extension_name", "") == "pandas.period":
            dates.add(len(names))
            column = pa.array(column.to_pandas().astype("string"), pa.string())
        elif pa.types.is_nested(column.type):
            column = column.cast(_dates_as_text(column.type))
        names.append(name)
        columns.append(column)
    return Table(pa.table(columns, names=names), np.arange(1, len(cells) + 1), dates=dates)


def _read_cells(path: Path) -> pa.Table:
    pa.array(pd.period_range("2000", periods=1))  # pandas now registers its periods with Arrow
    parts = parquet_parts(path) if path.is_dir() else [path]
    files = [parquet.read_metadata(part) for part in parts]
    groups = (file.row_group(i) for file in files for i in range(file.num_row_groups))
    values = sum(g.column(i).num_values for g in groups for i in range(g.num_columns))
    advice = "Save the numbers as .npy, which is read from disk as needed."
    require_memory(24 * values, "reading it", advice)
    if not path.is_dir():
        with parquet.ParquetFile(path) as file:
            return file.read()
    return open_folder(path, parts, files).to_table()


def open_folder(path: Path, parts: list[Path], files: Iterable[Any]) -> dataset.Dataset:
    """`files` are the parts' footers. No rows are read."""
    if (path / "_delta_log").exists():
        raise InputError("it is a Delta table, whose parts may hold deleted rows. Export it first.")

    folder = dataset.dataset(
        list(map(str, parts)), partitioning="hive", partition_base_dir=str(path)
    )
    # Left to itself, Arrow takes the first part's columns and drops any others.
    schemas = [folder.schema, *(file.schema.to_arrow_schema() for file in files)]
    schema = pa.unify_schemas(schemas, promote_options="permissive")
    return dataset.FileSystemDataset(
        list(folder.get_fragments()), schema, folder.format, folder.filesystem
    )


def _vector_length(column: pa.ChunkedArray, tensor: bool) -> int | None:
    """The length of a column of embeddings: tensors, or lists of floats, all equally long."""
    if not (tensor or pa.types.is_floating(getattr(column.type, "value_type", pa.null()))):
        return None
    lengths = pc.unique(pc.list_value_length(column).drop_null())
    return lengths[0].as_py() if len(lengths) == 1 else None


def _dates_as_text(kind: pa.DataType) -> pa.DataType:
    """Nested values are written out through Python, whose dates end in the year 9999."""
    if pa.types.is_struct(kind):
        return pa.struct([(field.name, _dates_as_text(field.type)) for field in kind])
    if pa.types.is_map(kind):
        return pa.map_(_dates_as_text(kind.key_type), _dates_as_text(kind.item_type))
    if isinstance(kind, pa.ListType | pa.LargeListType | pa.FixedSizeListType):
        return pa.large_list(_dates_as_text(kind.value_type))
    return pa.string() if pa.types.is_temporal(kind) else kind
