"""Hints from a file with a line for each row of the data set's own file."""

import logging
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from kmeanslab.errors import InputError
from kmeanslab.hints.labels import encode
from kmeanslab.io.published import read_resnet110
from kmeanslab.io.read import read_labels
from kmeanslab.study.store import Prepared
from kmeanslab.study.tasks import load_file
from kmeanslab.study.tasks.predict import Hints


def users_file(
    data: Prepared, path: str, column: str | None, table: str = "", reading: Any = None
) -> Hints:
    """`table` is the data set's own file, which may share a column of ids with the labels'."""
    notes: list[str] = []
    rows, ids = data.info["rows_in_file"], data.array("ids")
    cells = load_file.users_file(Path(table), reading).cells if table else None
    if cells is None and ids is not None and len(ids) == rows:
        cells = pa.table({"node": ids})
    labels = read_labels(Path(path), rows, notes, column, cells)
    for note in notes:
        logging.getLogger(__name__).info(note)
    return _encoded(data, labels)


def resnet110(data: Prepared, downloads: list[str]) -> Hints:
    classes, probabilities = read_resnet110(Path(downloads[0]))
    truth, names = data.array("truth"), data.info["truth_names"]
    if (
        truth is None
        or data.info["rows_in_file"] != len(classes)
        or (np.array(names)[truth] != _of_rows(data, classes).astype(str)).any()
    ):
        raise InputError("resnet-110.csv labels CIFAR-10's test images, and no other data set.")
    return _encoded(data, probabilities.argmax(axis=1))


def _of_rows(data: Prepared, in_file: np.ndarray) -> np.ndarray:
    places = data.array("places")
    return in_file if places is None else in_file[places]


def _encoded(data: Prepared, in_file: np.ndarray) -> Hints:
    codes, names = encode(_of_rows(data, in_file))
    return codes, [str(name) for name in names]
