"""Hints from a file with a line for each row of the data set's own file."""

import logging
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from kmeanslab.errors import InputError
from kmeanslab.hints.labels import check_classes, encode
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
    hints = _encoded(data, labels)
    if path.endswith(".npy") and (scores := np.load(path)).size > len(scores):
        return _from_probabilities(data, scores, hints.codes < 0)
    return hints


def resnet110(data: Prepared, downloads: list[str]) -> Hints:
    classes, probabilities = read_resnet110(Path(downloads[0]))
    truth, names = data.array("truth"), data.info["truth_names"]
    if (
        truth is None
        or data.info["rows_in_file"] != len(classes)
        or (np.array(names)[truth] != _of_rows(data, classes).astype(str)).any()
    ):
        raise InputError("resnet-110.csv labels CIFAR-10's test images, and no other data set.")
    return _from_probabilities(data, probabilities, False)


def _of_rows(data: Prepared, in_file: np.ndarray) -> np.ndarray:
    places = data.array("places")
    return in_file if places is None else in_file[places]


def _encoded(data: Prepared, in_file: np.ndarray) -> Hints:
    codes, names = encode(_of_rows(data, in_file))
    check_classes(codes, names, sets_k=False)
    return Hints(codes, [str(name) for name in names])


def _from_probabilities(data: Prepared, in_file: np.ndarray, unknown: Any) -> Hints:
    scores = _of_rows(data, in_file)
    codes, classes = encode(np.where(unknown, -1, scores.argmax(axis=1)))
    return Hints(codes, [str(name) for name in classes], scores[:, classes])
