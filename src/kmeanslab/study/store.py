"""The files that jobs pass to each other: NumPy arrays and JSON, with nothing pickled."""

import json
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np


class Prepared:
    """A folder with rows.npy, info.json, and perhaps more arrays of one entry a row."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)

    @cached_property
    def info(self) -> dict[str, Any]:
        return json.loads((self.folder / "info.json").read_text())

    @cached_property
    def rows(self) -> np.ndarray:
        return np.asarray(np.load(self.folder / "rows.npy", mmap_mode="r"))

    def array(self, name: str) -> np.ndarray | None:
        path = self.folder / f"{name}.npy"
        return np.load(path, mmap_mode="r") if path.exists() else None


def save_blocks(path: Path, rows: int, blocks: Iterable[np.ndarray]) -> None:
    """Write a .npy file from runs of rows, holding one at a time."""
    with path.open("wb") as file:
        for number, block in enumerate(map(np.ascontiguousarray, blocks)):
            if number == 0:
                header = np.lib.format.header_data_from_array_1_0(block)
                np.lib.format.write_array_header_1_0(
                    file, header | {"shape": (rows, block.shape[1])}
                )
            file.write(block.data)


@contextmanager
def archive(path: Path) -> Iterator[Callable[[str, Any], None]]:
    """Write a .npz file member by member. What is no array is stored as JSON."""
    with zipfile.ZipFile(path, "w") as zipped:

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


def cell_name(model: str, rate: float, repeat: int) -> str:
    return f"{model}/{float(rate)}/{repeat}"
