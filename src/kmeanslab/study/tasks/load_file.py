"""A user's table, array or image."""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from kmeanslab.io.dataset import Dataset
from kmeanslab.io.read import read_dataset, read_labels
from kmeanslab.io.settings import ReadSettings


def users_file(file: Path, reading: dict[str, Any]) -> Dataset:
    options: dict[str, Any] = {
        key: tuple(value) if isinstance(value, list) else value for key, value in reading.items()
    }
    return read_dataset(file, ReadSettings(**options))


def labels_for(dataset: Dataset, path: str, column: str | None) -> np.ndarray:
    """From a file of labels, matched to the rows by their ids or by their order."""
    rows, cells = dataset.rows_in_file, dataset.cells
    if cells is None and dataset.ids is not None and len(dataset.ids) == rows:
        cells = pa.table({"node": dataset.ids})
    labels = read_labels(Path(path), rows, dataset.notes, column, cells)
    return labels if dataset.kept is None else labels[dataset.kept]
