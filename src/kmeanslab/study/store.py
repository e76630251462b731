"""The files that jobs pass to each other: NumPy arrays and JSON, with nothing pickled."""

import json
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO, Any

import numpy as np
lazy from scipy.sparse import load_npz

from kmeanslab.errors import InputError
from kmeanslab.study.contents import content_hash


@dataclass
class Prepared:
    """A data set as the rule `prepare` or `reduce` writes it."""

    rows_file: str | Path  # a .npy file, or a link to the user's own
    columns_file: str | Path  # a .npz file of `info`, and of arrays with one entry a row

    @cached_property
    def info(self) -> dict[str, Any]:
        with np.load(self.columns_file) as columns:
            return from_json(columns["info"])

    @cached_property
    def rows(self) -> Any:
        """A map of the array; or a CSR matrix, whose file has SciPy's format and the same name."""
        path = Path(self.rows_file)
        if path.is_symlink() and not (path.exists() and content_hash(path) == self.info["sha256"]):
            raise InputError(f"{path.resolve()} has changed. Run the workflow again.")
        if self.info.get("sparse"):
            return load_npz(path)
        return np.asarray(np.load(path, mmap_mode="r"))

    @property
    def metric(self) -> str:
        """Under "cosine", the rows have length 1."""
        return self.info.get("metric", "euclidean")

    def array(self, name: str) -> np.ndarray | None:
        with np.load(self.columns_file) as columns:
            return columns.get(name)


def on_disk(file: IO[bytes], rows: int, blocks: Iterable[np.ndarray]) -> np.ndarray:
    """Write a .npy file from runs of rows, holding one at a time, and map it."""
    for number, block in enumerate(map(np.ascontiguousarray, blocks)):
        if number == 0:
            shape, header = (rows, block.shape[1]), np.lib.format.header_data_from_array_1_0(block)
            np.lib.format.write_array_header_1_0(file, header | {"shape": shape})
            start = file.tell()
        file.write(block.data)
    file.flush()
    return np.memmap(file, block.dtype, "r", start, shape)


@contextmanager
def archive(path: str | Path, compressed: bool = False) -> Iterator[Callable[[str, Any], None]]:
    """Write a .npz file member by member. What is no array is stored as JSON."""
    method = zipfile.ZIP_DEFLATED if compressed else zipfile.ZIP_STORED
    with zipfile.ZipFile(path, "w", method, compresslevel=1) as zipped:

        def add(name: str, value: Any) -> None:
            if not isinstance(value, np.ndarray):
                value = np.frombuffer(json.dumps(value).encode(), np.uint8)
            with zipped.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, value, allow_pickle=False)

        yield add


def from_json(member: np.ndarray) -> Any:
    return json.loads(member.tobytes())


def compact(labels: np.ndarray) -> np.ndarray:
    return labels.astype(np.min_scalar_type(-1 - max(int(labels.max()), 0)))


def cell_name(*cell: Any) -> str:
    """From a predictor, where it has one, and its corruption model, rate and repeat."""
    *words, rate, repeat = cell
    return "/".join([*words, str(float(rate)), str(repeat)])


def of_repeat(hints: Any, name: str, repeat: int) -> Any:
    """A member of a file of hints. Only a predictor that draws rows has one for each repeat."""
    return hints.get(f"{name}/{repeat}" if f"{name}/{repeat}" in hints else name)


def grid_cell(value: Any) -> Any:
    """A value of a grid as runs.csv holds it."""
    is_plain = isinstance(value, str | int | float) and not isinstance(value, bool)
    return value if is_plain else "none" if value is None else json.dumps(value)
