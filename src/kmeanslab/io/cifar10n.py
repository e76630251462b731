"""CIFAR-10N: the labels that crowd workers gave CIFAR-10's training images."""

import os
import pickle
import zipfile
from typing import Any

import numpy as np

from kmeanslab.errors import InputError

#: The majority of three workers, the first worker, and a wrong one of the three where there is one.
KINDS = ("aggre_label", "random_label1", "worse_label")
CLEAN = "clean_label"


class _Record:
    """Stands in for a pickled array or type, and only keeps what the file says about it."""

    state: Any = None

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    def __setstate__(self, state: Any) -> None:
        self.state = state


class _RecordReader(pickle.Unpickler):
    """Calls nothing that the file names, so the file can run no code."""

    def find_class(self, module: str, name: str) -> type:
        return _Record


def _as_labels(array: _Record) -> np.ndarray:
    _, shape, kind, _, content = array.state
    if kind.arguments[0] != "i8" or kind.state[1] != "<" or len(shape) != 1:
        raise ValueError("it holds an array that is no list of whole numbers")
    values = np.frombuffer(content.arguments[0].encode("latin1"), "<i8")
    return values.reshape(shape).astype(np.int64)


def read_cifar10n(path: str | os.PathLike[str]) -> dict[str, np.ndarray]:
    """The labels under each of `KINDS`, and the true ones under `CLEAN`, in the batches' order.

    The file is in PyTorch's format: a zip archive around a pickled dictionary of NumPy arrays.
    """
    try:
        with zipfile.ZipFile(path) as archive, archive.open("archive/data.pkl") as member:
            arrays = _RecordReader(member).load()
        return {kind: _as_labels(arrays[kind]) for kind in (CLEAN, *KINDS)}
    except Exception as error:  # a damaged pickle can raise nearly anything
        raise InputError(f"Cannot read {path} as CIFAR-10N's labels: {error!r}") from error
