"""A user's table, array or image."""

from pathlib import Path
from typing import Any

from kmeanslab.io.dataset import Dataset
from kmeanslab.io.read import read_dataset
from kmeanslab.io.settings import ReadSettings


def users_file(file: Path, reading: dict[str, Any]) -> Dataset:
    options: dict[str, Any] = {
        key: tuple(value) if isinstance(value, list) else value for key, value in reading.items()
    }
    return read_dataset(file, ReadSettings(**options))
