"""NumPy's .npy and .npz files. Nothing is unpickled, and a .npy file stays on disk."""

import zipfile
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np
lazy import pyarrow as pa

from kmeanslab.errors import InputError
from kmeanslab.io.dataset import Dataset, Feature, numbered
from kmeanslab.io.memory import require_memory
from kmeanslab.io.settings import ReadSettings
lazy from kmeanslab.io.roles import to_dataset
lazy from kmeanslab.io.table import Table

_UNREADABLE = (ValueError, EOFError, OSError, zipfile.BadZipFile, zlib.error)


def load_npy(path: Path) -> np.ndarray:
    try:
        return np.lib.format.open_memmap(path, mode="r")
    except _UNREADABLE as error:
        raise _explain(error) from error


def read_npy(path: Path, settings: ReadSettings, known: list[Feature] | None = None) -> Dataset:
    return _from_array(load_npy(path), settings, {}, known)


def holds_sparse_matrix(path: Path) -> bool:
    """Whether `scipy.sparse.save_npz` wrote this archive."""
    try:
        with zipfile.ZipFile(path) as packed:
            names, size = set(packed.namelist()), sum(part.file_size for part in packed.filelist)
    except _UNREADABLE as error:
        raise _explain(error) from error
    require_memory(size, "reading it")
    return {"data.npy", "format.npy", "shape.npy"} <= names


def read_npz(path: Path, settings: ReadSettings, known: list[Feature] | None = None) -> Dataset:
    """`id`, `truth` and `hints` may name other arrays of the archive."""
    try:
        with np.load(path, allow_pickle=False) as archive:
            name = _choose_array(archive, settings.array)
            wanted = {settings.id, settings.truth, settings.weights, *settings.hints}
            beside = {other: archive[other] for other in archive.files if other in wanted}
            array = archive[name]
    except InputError:
        raise
    except _UNREADABLE as error:
        raise _explain(error) from error
    for other, values in beside.items():
        if values.size != len(values) or len(values) != len(array):
            raise InputError(
                f"the array {other!r} has the shape {values.shape}; "
                f"it needs one value for each of the {len(array):,} rows of {name!r}."
            )
    dataset = _from_array(
        array, settings, {key: values.ravel() for key, values in beside.items()}, known
    )
    if others := [other for other in archive.files if other != name and other not in beside]:
        dataset.notes.append(f"Read the array {name!r}, and not {', '.join(map(repr, others))}.")
    return dataset


def _explain(error: Exception) -> InputError:
    if "object" in str(error).lower():
        return InputError("it holds Python objects, which are never unpickled. Save plain numbers.")
    return InputError(f"it is cut off, or not a NumPy file ({error}).")


def _choose_array(archive: np.lib.npyio.NpzFile, name: str | None) -> str:
    if name is None:
        usual = [known for known in archive.files if known in ("X", "data")]
        tables = usual or [known for known in archive.files if archive[known].ndim > 1]
        if len(tables or archive.files) == 1:
            return (tables or archive.files)[0]
    if name is None or name not in archive.files:
        raise InputError(f"set `array` to one of {', '.join(map(repr, archive.files))}.")
    return name


def _from_array(
    array: np.ndarray,
    settings: ReadSettings,
    beside: dict[str, np.ndarray],
    known: list[Feature] | None,
) -> Dataset:
    """Rows along the first axis. The array is copied only to pick columns or to settle gaps."""
    if array.ndim == 0 or array.size == 0:
        raise InputError(f"it has no rows or no columns: its shape is {array.shape}.")
    if array.dtype.names and array.ndim == 1:
        return _from_columns(
            {name: array[name] for name in array.dtype.names} | beside, settings, known=known
        )
    if array.dtype.kind not in "biuf":
        raise InputError(f"it holds {array.dtype.name}, not real numbers.")

    X = array if array.ndim == 2 else array.reshape(len(array), -1)
    dataset = Dataset(X, numbered(X.shape[1]))
    inside = {settings.id, settings.truth, settings.weights, *settings.hints} - {None, *beside}
    gaps = settings.missing_values or (
        _has_nan(X) if settings.missing == "auto" else settings.missing != "error"
    )
    picked = bool(settings.features or settings.ignore or settings.column_weights)
    if known is not None:
        picked = [feature.name for feature in known] != dataset.feature_names
    if inside or gaps or picked:
        require_memory(32 * X.size, "picking its columns or settling missing values")
        columns = dict(zip(dataset.feature_names, X.T, strict=True))
        dataset = _from_columns(columns | beside, settings, True, known)
    elif beside:  # one column stands in for the array, which so keeps its type
        labelled = _from_columns({"x1": np.zeros(len(X))} | beside, settings, is_matrix=True)
        dataset = replace(labelled, X=X, feature_names=dataset.feature_names, features=[])
    if array.ndim > 2:
        dataset.one_unit = True
        dataset.notes.append(f"Each {' × '.join(map(str, array.shape[1:]))} slice is one row.")
    return dataset


def _has_nan(X: np.ndarray) -> bool:
    return X.dtype.kind == "f" and bool(np.isnan(X.min()))  # which makes no copy


def _from_columns(
    columns: dict[str, np.ndarray],
    settings: ReadSettings,
    is_matrix: bool = False,
    known: list[Feature] | None = None,
) -> Dataset:
    """A matrix's columns hide no ids, and are not worth repeating in outputs."""
    try:
        cells = pa.table({name: c.astype(c.dtype.newbyteorder("=")) for name, c in columns.items()})
    except pa.ArrowException as error:
        raise InputError(f"a field is neither one number nor text ({error}).") from error
    rows = np.arange(len(cells))
    dataset = to_dataset(Table(cells, rows), settings, is_matrix, known)
    if is_matrix:
        features = set(dataset.feature_names)
        others = cells.select([name for name in columns if name not in features])
        dataset.cells = others.add_column(0, "row", [rows])
    return dataset
