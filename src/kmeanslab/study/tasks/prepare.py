"""The end of every preparation: sample, scale, check and store a data set."""

import json
import logging
import os
from pathlib import Path
from typing import Any

import numpy as np

from kmeanslab.arrays import as_rows, check_values, row_chunks
from kmeanslab.errors import InputError
from kmeanslab.hints.labels import encode
from kmeanslab.io.dataset import Dataset
from kmeanslab.reduce.scaling import fit_scaling
from kmeanslab.study.store import save_blocks

log = logging.getLogger(__name__)


def save(
    output: Path,
    dataset: Dataset,
    scale: str,
    sample: int | None,
    link_to: str | None = None,
    **facts: Any,
) -> None:
    """`link_to` is the user's .npy file, which stands in for a copy if it can be used as it is."""
    X = dataset.X
    for block in row_chunks(X):  # before a sample or a scale hides where a fault lies
        check_values(as_rows(X[block], check=False), first_row=block.start)
    chosen: Any = np.s_[:]
    in_file = len(X) if dataset.kept is None else len(dataset.kept)
    places = None if dataset.kept is None else np.flatnonzero(dataset.kept)
    if sample is not None and sample < len(X):
        chosen = np.sort(np.random.default_rng(0).choice(len(X), sample, replace=False))
        X, places = X[chosen], chosen if places is None else places[chosen]
        dataset.notes.append(f"A seeded sample of {sample:,} of the {len(dataset.X):,} rows.")

    output.mkdir()
    rows = output / "rows.npy"
    if link_to and scale == "none" and _is_usable_file(X, link_to):
        rows.symlink_to(os.path.relpath(Path(link_to).resolve(), output.resolve()))
    else:
        scaling = fit_scaling(X, scale)
        save_blocks(rows, len(X), (_usable(scaling.apply(X[block])) for block in row_chunks(X)))
    as_rows(np.load(rows, mmap_mode="r"), check=scale != "none")

    def save_labels(name: str, labels: np.ndarray) -> list[str]:
        codes, names = encode(labels[chosen])
        np.save(output / f"{name}.npy", codes)
        return [str(name) for name in names]

    if places is not None:
        np.save(output / "places.npy", places)
    if dataset.ids is not None:
        np.save(output / "ids.npy", dataset.ids[chosen].astype(str))
    truth_names = None if dataset.truth is None else save_labels("truth", dataset.truth)
    if truth_names == []:
        raise InputError("The truth column is empty.")
    hints = {
        column: {"array": f"hints{number}", "names": save_labels(f"hints{number}", labels)}
        for number, (column, labels) in enumerate(dataset.hints.items())
    }
    info = {
        "n_rows": len(X),
        "n_columns": X.shape[1],
        "rows_in_file": in_file,
        "feature_names": dataset.feature_names,
        "truth_names": truth_names,
        "hint_columns": hints,
        "notes": dataset.notes,
        "eigenvalues": None,
    }
    (output / "info.json").write_text(json.dumps(info | facts))
    for note in dataset.notes:
        log.info(note)


def _usable(X: np.ndarray) -> np.ndarray:
    return X if X.dtype in (np.uint8, np.float32, np.float64) else X.astype(np.float64)


def _is_usable_file(X: np.ndarray, path: str) -> bool:
    on_disk = np.load(path, mmap_mode="r")
    return (
        not X.flags.writeable  # still the map, and no mended copy
        and (X.shape, X.dtype) == (on_disk.shape, _usable(on_disk[:1]).dtype)
        and X.dtype == on_disk.dtype
        and on_disk.flags.c_contiguous
    )
