"""Load a data set, then sample, scale, check and store it."""

import logging
import os
from functools import partial
from hashlib import sha256
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np
lazy from scipy.sparse import save_npz

from kmeanslab import pipeline
from kmeanslab.cluster.rows import as_any_rows
from kmeanslab.errors import InputError
from kmeanslab.hints.labels import check_classes, encode
from kmeanslab.io.dataset import Dataset
from kmeanslab.segment.encode import Encoding, describe_scaling, fit_encoding
from kmeanslab.study.contents import content_hash
from kmeanslab.study.store import Prepared, archive, on_disk


def prepare(
    output: Prepared,
    downloads: list[str],
    paths: list[str],
    loader: str,
    options: dict[str, Any],
    scale: str,
    sample: int | None,
    truth_file: list[Any],
    metric: str = "euclidean",
) -> None:
    """`loader` names a function of the modules load_*.py, which takes the files and `options`."""
    dataset: Dataset = resolve_name(loader)(*map(Path, paths or downloads), **options)
    if truth_file:
        dataset.truth = resolve_name(f"{__package__}.load_file:labels_for")(dataset, *truth_file)
    X = as_any_rows(dataset.X, "The data") if dataset.is_sparse else dataset.X
    in_file = dataset.kept
    chosen: Any = np.s_[:]
    places = None if in_file is None else np.flatnonzero(in_file)
    if sample is not None and sample < len(X):
        chosen = np.sort(np.random.default_rng(0).choice(len(X), sample, replace=False))
        X, places = X[chosen], chosen if places is None else places[chosen]
        dataset.notes.append(f"A seeded sample of {sample:,} of the {dataset.rows:,} rows.")
    one_unit = dataset.one_unit or hasattr(dataset, "edges")  # a graph's embedding
    drawn = Dataset(X, dataset.feature_names, features=dataset.features, one_unit=one_unit)
    encoding = _store_rows(drawn, scale, metric, Path(output.rows_file), paths)
    if scale == "auto" and encoding.numbers:
        dataset.notes.append(describe_scaling(encoding))
    if metric == "cosine":
        dataset.notes.append("Rows are compared by cosine, so the cost is the sum of 1 − cos.")

    arrays = {"places": places, "edges": getattr(dataset, "edges", None)}
    arrays["ids"] = None if dataset.ids is None else dataset.ids[chosen].astype(str)

    def encoded(name: str, labels: np.ndarray) -> list[str]:
        arrays[name], names = encode(labels[chosen])
        if name != "truth":
            check_classes(np.asarray(arrays[name]), names, sets_k=False)
        return [str(name) for name in names]

    info = {
        "n_rows": len(X),
        "n_columns": len(encoding.owners),
        "rows_in_file": dataset.rows_in_file,
        "metric": metric,
        "sparse": dataset.is_sparse,
        "feature_names": encoding.column_names,
        "truth_names": None if dataset.truth is None else encoded("truth", dataset.truth),
        "hint_columns": {
            column: {"array": f"hints{number}", "names": encoded(f"hints{number}", labels)}
            for number, (column, labels) in enumerate(dataset.hints.items())
        },
        "notes": dataset.notes,
        "eigenvalues": getattr(dataset, "eigenvalues", None),
        "sha256": content_hash(output.rows_file),
    }
    if info["truth_names"] == []:
        raise InputError("The truth column is empty.")
    # By this a study can tell whether the data is still the data that it ran on.
    checksum = sha256(str([info["sha256"], info["truth_names"]]).encode())
    with archive(output.columns_file) as add:
        for name, array in arrays.items():
            if array is not None:
                add(name, array)
                checksum.update(b"" if name.startswith("hints") else array.tobytes())
        add("info", info | {"checksum": checksum.hexdigest()})
    for note in dataset.notes:
        logging.getLogger(__name__).info(note)


def _store_rows(
    dataset: Dataset, scale: str, metric: str, rows: Path, paths: list[str]
) -> Encoding:
    """A user's .npy file that can be used as it is gets a link, and no copy."""
    rows.unlink(missing_ok=True)  # never write through an earlier link
    with rows.open("w+b") as file:
        store = partial(on_disk, file)
        encoded, encoding = fit_encoding(dataset, scale, store, by_name=False, metric=metric)
        if dataset.is_sparse:
            save_npz(file, encoded.matrix, compressed=False)
        if file.tell():
            return encoding
        if not (paths and paths[0].endswith(".npy") and _is_whole_file(dataset.X, paths[0])):
            on_disk(file, len(encoded), [encoded])
            return encoding
    rows.unlink()
    # To the name in the config, even if that is a link, as that is the name that is watched.
    rows.symlink_to(Path(os.path.relpath(Path.cwd(), rows.parent.resolve()), paths[0]))
    return encoding


def _is_whole_file(X: np.ndarray, path: str) -> bool:
    stored = np.load(path, mmap_mode="r")
    is_mapped = not X.flags.writeable  # a mended copy would be writeable
    return is_mapped and pipeline.is_usable(stored) and X.shape == stored.shape
