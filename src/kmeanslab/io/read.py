"""The way in for users' files. Each format's reader is imported only when it is needed."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from kmeanslab.errors import InputError
from kmeanslab.io.dataset import Dataset
from kmeanslab.io.numpy_files import load_npy, read_npy, read_npz
from kmeanslab.io.settings import COMPRESSIONS, ReadSettings, format_of, reading

if TYPE_CHECKING:
    import pyarrow as pa

    from kmeanslab.io.table import Table

_OTHER_FORMATS = (
    ".pkl",
    ".pickle",
    ".joblib",
    ".json",
    ".jsonl",
    ".h5",
    ".hdf5",
    ".feather",
    ".mat",
    ".rds",
    ".sav",
    ".dta",
    ".numbers",
    ".pdf",
)


def read_dataset(path: str | os.PathLike[str], settings: ReadSettings | None = None) -> Dataset:
    """Read a table, an array or an image's pixels. For graphs, see `io.graphs.read_edges`."""
    path, settings = Path(path), settings or ReadSettings()
    kind = format_of(path)
    if kind == "image":
        return _read_pixels(path, settings)
    with reading(path):
        settings.check_for(kind)
        if kind == "npy":
            return read_npy(_unpacked(path), settings)
        if kind == "npz":
            return read_npz(_unpacked(path), settings)

        from kmeanslab.io.roles import to_dataset

        return to_dataset(_read_table(path, settings), settings)


def read_labels(path: str | os.PathLike[str], rows: int, notes: list[str]) -> np.ndarray:
    """A label for each of `rows` rows, from a .npy file or a table of one column.

    A .npy file may instead hold a row of class probabilities for each.
    """
    import pyarrow as pa

    from kmeanslab.io.labels import to_labels

    path = Path(path)
    with reading(path):
        if format_of(path) == "npy":
            values = load_npy(path)
            if values.ndim == 2 and values.shape[1] > 1 and values.dtype.kind == "f":
                values = np.where(np.isnan(values).any(axis=1), np.nan, values.argmax(axis=1))
            if values.size != len(values) or values.dtype.kind not in "biufUS":
                raise InputError(f"it holds {values.dtype.name} {values.shape}, not labels.")
            column = pa.chunked_array([values.ravel().astype(values.dtype.newbyteorder("="))])
        else:
            column = _only_column(path, rows)
        if len(column) != rows:
            raise InputError(f"it has {len(column):,} labels for {rows:,} rows.")
        return to_labels(column, path.name, (), notes)


def _only_column(path: Path, rows: int) -> "pa.ChunkedArray":
    """A one-column table's cells. Its empty rows are unknown labels, so they keep their places."""
    import pyarrow as pa

    table = _read_table(path, ReadSettings(header=False, skip_rows=0, skip_footer=0, delimiter=","))
    if len(table.names) != 1:
        raise InputError(f"it has {len(table.names)} columns; a file of labels has one.")
    if format_of(path) == "parquet":
        return table.cells.column(0)
    cells = [""] * max(rows, table.places[-1])
    for place, cell in zip(table.places, table.cells.column(0).to_pylist(), strict=True):
        cells[place - 1] = cell
    first = cells[0].strip()
    # A heading is a word that is not among the labels; the count alone could hide a short file.
    heading = len(cells) > 1 and cells.count(cells[0]) == 1 and not first.lstrip("-").isdigit()
    if heading and len(cells) == rows and first:
        raise InputError(f"{first!r} looks like a heading, and {rows - 1:,} labels follow it.")
    return pa.chunked_array([cells[heading and len(cells) > rows : table.places[-1]]], pa.string())


def _unpacked(path: Path) -> Path:
    if path.suffix.lower() in COMPRESSIONS:
        raise InputError("only text can be read compressed. Unpack it first.")
    return path


def _read_table(path: Path, settings: ReadSettings) -> "Table":
    kind = format_of(path)
    if kind == "excel":
        from kmeanslab.io.excel import read_excel

        return read_excel(_unpacked(path), settings)
    if kind == "parquet":
        from kmeanslab.io.parquet import read_parquet

        return read_parquet(_unpacked(path), settings)
    if kind != "text" or path.suffix.lower() in _OTHER_FORMATS:
        raise InputError("it is not a table in CSV, TSV, xlsx or Parquet. Save it as one of those.")

    from kmeanslab.io.delimited import read_delimited

    return read_delimited(path, settings)


def _read_pixels(path: Path, settings: ReadSettings) -> Dataset:
    from kmeanslab.io.images import read_image

    with reading(path):
        settings.check_for("image")
    picture = read_image(path)
    dataset = Dataset(picture.pixels(), ["red", "green", "blue"])
    if picture.alpha is not None and not picture.alpha.all():
        dataset.kept = picture.alpha.ravel() > 0
        dataset.notes.append(f"Not clustered: {np.sum(~dataset.kept):,} transparent pixels.")
    if not len(dataset.X):
        raise InputError(f"{path.name}: every pixel is transparent.")
    return dataset
