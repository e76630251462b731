"""Sparse matrices, in SciPy's .npz or in Matrix Market. SciPy reads them, and they stay sparse."""

import zipfile
import zlib
from pathlib import Path
from typing import Any

from scipy import sparse
lazy from scipy.io import mminfo, mmread

from kmeanslab.errors import InputError
from kmeanslab.io.dataset import Dataset, Feature, numbered
from kmeanslab.io.memory import require_memory
from kmeanslab.io.settings import ReadSettings, format_of

_DAMAGED = (ValueError, KeyError, TypeError, OverflowError, NotImplementedError, EOFError, OSError)


def read_sparse(path: Path, settings: ReadSettings) -> Dataset:
    settings.check_for("sparse")
    try:
        matrix = sparse.load_npz(path) if format_of(path) == "npz" else _read_matrix_market(path)
    except InputError:
        raise
    except (*_DAMAGED, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"it is cut off, or not a valid sparse matrix ({error}).") from error
    return sparse_dataset(matrix)


def _read_matrix_market(path: Path) -> Any:
    if path.suffix not in (".mtx", ".gz", ".bz2"):
        raise InputError("the name of a Matrix Market file must end in .mtx, .mtx.gz or .mtx.bz2.")
    require_memory(40 * mminfo(path)[2], "reading it")
    return sparse.coo_array(mmread(path, spmatrix=False))


def sparse_dataset(matrix: Any) -> Dataset:
    """From any of SciPy's formats. The columns are called x1, x2 and so on."""
    if matrix.ndim != 2 or 0 in matrix.shape:
        raise InputError(f"a matrix needs rows and columns, but its shape is {matrix.shape}.")
    n, d = map(int, matrix.shape)
    require_memory(8 * n + 200 * d, f"A matrix of {n:,} rows and {d:,} columns")
    if matrix.format in ("csc", "bsr"):
        try:  # converting it would trust its indices
            matrix.copy().check_format(full_check=True)
        except ValueError as error:
            raise InputError(f"it is not a valid sparse matrix ({error}).") from error
    return Dataset(matrix.tocsr(), numbered(d), features=[Feature("x", "sparse")], one_unit=True)
