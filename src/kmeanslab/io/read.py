"""The way in for users' files. Each format's reader is imported only when it is needed."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
lazy import pyarrow as pa

from kmeanslab.errors import InputError
from kmeanslab.io.dataset import Dataset, Feature
from kmeanslab.io.numpy_files import holds_sparse_matrix, load_npy, read_npy, read_npz
from kmeanslab.io.settings import COMPRESSIONS, ReadSettings, format_of, reading
lazy from kmeanslab.io import label_files
lazy from kmeanslab.io.delimited import read_delimited
lazy from kmeanslab.io.excel import read_excel
lazy from kmeanslab.io.features import missing_spellings
lazy from kmeanslab.io.images import read_image
lazy from kmeanslab.io.labels import to_labels
lazy from kmeanslab.io.parquet import read_parquet
lazy from kmeanslab.io.roles import to_dataset
lazy from kmeanslab.io.sparse_files import read_sparse
lazy from kmeanslab.io.table import Table
lazy from kmeanslab.io.vectors import with_vectors


def read_dataset(
    path: str | os.PathLike[str],
    settings: ReadSettings | None = None,
    known: list[Feature] | None = None,
) -> Dataset:
    """Read a table, an array or an image's pixels. For graphs, see `io.graphs.read_edges`.

    With `known`, the features of a saved model are read, and no others.
    """
    path, settings = Path(path), settings or ReadSettings()
    kind = format_of(path)
    if kind == "image" and not (known and known[0].is_sparse):
        return _read_pixels(path, settings)
    with reading(path):
        is_sparse = kind == "sparse" or (kind == "npz" and holds_sparse_matrix(_unpacked(path)))
        check_kind(known, is_sparse, kind in ("text", "excel", "parquet"))
        if is_sparse:
            return read_sparse(path, settings)
        settings.check_for(kind)
        if kind == "npy":
            return read_npy(_unpacked(path), settings, known)
        if kind == "npz":
            return read_npz(_unpacked(path), settings, known)

        # A row that holds a known name is the header.
        named = settings
        if known and known[0].kind == "text":
            named = replace(settings, text=known[0].name)
        elif known:
            named = replace(settings, features=tuple(f.name for f in known))
        table = read_table(path, named)
        if kind == "text" and named.text is None:
            table = with_vectors(table, missing_spellings(settings))
        return to_dataset(table, settings, known=known)


def check_kind(known: list[Feature] | None, is_sparse: bool, is_table: bool) -> None:
    """Refuse new rows of another kind than those that a model was fitted to."""
    if not known:
        return
    if known[0].kind == "text" and not is_table:
        raise InputError(f"the model needs a table with the documents in {known[0].name!r}.")
    if known[0].kind == "sparse" and not is_sparse:
        raise InputError("the model was fitted to a sparse matrix, and these rows are not one.")
    if known[0].kind != "sparse" and is_sparse:
        raise InputError("these rows are a sparse matrix, and the model was fitted to dense ones.")


def read_labels(
    path: str | os.PathLike[str],
    rows: int,
    notes: list[str],
    column: str | None = None,
    beside: pa.Table | None = None,
    on_match: Callable[..., None] | None = None,
) -> np.ndarray:
    """A label for each of `rows` rows, in order, from a file of labels or of class probabilities.

    `column` picks one column of a wider table. If that table shares a column of ids with
    `beside`, the cells of the rows themselves, the labels go by id and not by order.
    """
    path = Path(path)
    with reading(path):
        if format_of(path) == "npy":
            cells = label_files.from_array(load_npy(path))
        else:
            read = partial(read_table, path)
            cells = label_files.from_table(read, rows, column, beside, notes, on_match)
        if len(cells) != rows:
            raise InputError(
                f"it has {len(cells):,} labels for {rows:,} rows. Empty lines count as labels."
            )
        return to_labels(cells, path.name, (), notes)


def _unpacked(path: Path) -> Path:
    if path.suffix.lower() in COMPRESSIONS:
        raise InputError("only text can be read compressed. Unpack it first.")
    return path


def read_table(path: Path, settings: ReadSettings) -> Table:
    """The cells of a text file, a workbook or a Parquet file."""
    kind = format_of(path)
    if kind == "excel":
        return read_excel(_unpacked(path), settings)
    if kind == "parquet":
        return read_parquet(_unpacked(path), settings)
    if kind != "text":
        raise InputError("it is not a table in CSV, TSV, xlsx or Parquet. Save it as one of those.")

    return read_delimited(path, settings)


def _read_pixels(path: Path, settings: ReadSettings) -> Dataset:
    with reading(path):
        settings.check_for("image")
    picture = read_image(path)
    dataset = Dataset(picture.pixels(), ["red", "green", "blue"], one_unit=True)
    if picture.alpha is not None and not picture.alpha.all():
        dataset.kept = picture.alpha.ravel() > 0
        dataset.notes.append(f"Not clustered: {np.sum(~dataset.kept):,} transparent pixels.")
    if not len(dataset.X):
        raise InputError(f"{path.name}: every pixel is transparent.")
    return dataset
