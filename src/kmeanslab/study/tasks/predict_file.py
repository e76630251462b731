"""Hints from a file with a line for each row of the data set's own file."""

import logging
from pathlib import Path
from typing import Any

import numpy as np

from kmeanslab.errors import InputError
from kmeanslab.hints.labels import encode
from kmeanslab.study.store import Prepared
from kmeanslab.study.tasks.predict import save_hints


def users_file(
    output: Path,
    data: Path,
    file: Path,
    column: str | None,
    draws: Any,
    table: Path | None = None,
    reading: dict[str, Any] | None = None,
) -> None:
    """`table` is the data set's own file, which may share a column of ids with the labels'."""
    import pyarrow as pa

    from kmeanslab.io.read import read_labels
    from kmeanslab.study.tasks.prepare_file import read_as

    notes: list[str] = []
    rows, ids = Prepared(data).info["rows_in_file"], Prepared(data).array("ids")
    cells = read_as(table, reading or {}).cells if table else None
    if cells is None and ids is not None and len(ids) == rows:
        cells = pa.table({"node": np.asarray(ids)})
    labels = read_labels(file, rows, notes, column, cells)
    for note in notes:
        logging.getLogger(__name__).info(note)
    _save(output, data, labels, draws)


def resnet110(output: Path, data: Path, file: Path, draws: Any) -> None:
    from kmeanslab.io.published import read_resnet110

    classes, probabilities = read_resnet110(file)
    prepared = Prepared(data)
    truth, names = prepared.array("truth"), prepared.info["truth_names"]
    if (
        truth is None
        or prepared.info["rows_in_file"] != len(classes)
        or (np.array(names)[truth] != _of_rows(prepared, classes).astype(str)).any()
    ):
        raise InputError(
            f"{file.name} labels CIFAR-10's test images; {draws['dataset']} is not them."
        )
    _save(output, data, probabilities.argmax(axis=1), draws)


def _of_rows(prepared: Prepared, in_file: np.ndarray) -> np.ndarray:
    places = prepared.array("places")
    return in_file if places is None else in_file[places]


def _save(output: Path, data: Path, labels: np.ndarray, draws: Any) -> None:
    codes, names = encode(_of_rows(Prepared(data), labels))
    save_hints(output, data, codes, [str(name) for name in names], draws)
