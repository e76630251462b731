"""A user's metric, for every cell of one data set. It needs only the labels that the fits kept."""

from numbers import Real

import numpy as np

from kmeanslab.errors import InputError
from kmeanslab.study import retries
from kmeanslab.study.estimator import blaming, load
from kmeanslab.study.store import Prepared, archive, from_json


def measure(output: str, data: Prepared, fits: list[str], key: str, function: str) -> None:
    """Store, for each fit in turn, the value of each of its cells that did not fail."""
    truth, values = data.array("truth"), []

    def score(labels: np.ndarray, where: str) -> float | None:
        try:
            with blaming(function):
                value = load(function)(data.rows, labels, None if truth is None else truth.copy())
        except InputError as error:
            raise InputError(f"{key}, on {where}: {error}") from error
        if not isinstance(value, Real | np.bool_):
            raise InputError(f"{key}: {function} must return a number, not {value!r:.60}.")
        return float(value) if np.isfinite(float(value)) else None

    for path in fits:
        with np.load(path) as fit:
            cells = [name for name, cell in from_json(fit["cells"]).items() if "cost" in cell]
            values.append({c: score(fit[f"labels/{c}"].astype(np.int32), path) for c in cells})
    with archive(output) as add:
        add("values", dict(zip(fits, values, strict=True)))
        add("outcome", {"failed": False, "files": retries.loaded_files()})
