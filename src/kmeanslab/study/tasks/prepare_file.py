"""A user's table, array or image."""

from pathlib import Path
from typing import Any

from kmeanslab.io.read import read_dataset
from kmeanslab.io.settings import ReadSettings
from kmeanslab.study.tasks.prepare import save


def users_file(output: Path, file: Path, reading: dict[str, Any], **settings: Any) -> None:
    options: dict[str, Any] = {
        key: tuple(value) if isinstance(value, list) else value for key, value in reading.items()
    }
    save(output, read_dataset(file, ReadSettings(**options)), **settings)
