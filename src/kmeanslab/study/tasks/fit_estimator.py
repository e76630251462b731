"""Anyone's scikit-learn-style estimator as an algorithm of a study. It runs in a `Worker`."""

import sys
import time
from contextlib import closing
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np

from kmeanslab.cluster.assign import assign, label_means
from kmeanslab.cluster.lift import lift
from kmeanslab.cluster.result import Clustering
from kmeanslab.cluster.rows import as_any_rows
from kmeanslab.errors import InputError
from kmeanslab.study import retries
from kmeanslab.study.estimator import LOADING_SECONDS, Estimator
from kmeanslab.study.running import check_unchanged
from kmeanslab.study.store import of_repeat
from kmeanslab.study.tasks.fit import Cell, Fitted, Inputs, distance_sum, fit_cell, write_cells
from kmeanslab.study.worker import Worker, WorkerLost


def fit(
    output: str, inputs: Inputs, estimator: str, params: Any, k_param: Any, timeout: float | None
) -> None:
    plugin, worker = Estimator(estimator, params, k_param, bool(inputs.hints)), Worker()
    # The worker maps the rows itself, so it must get their paths and not what is loaded here.
    paths = replace(inputs, data=replace(inputs.data))
    paths.reduced = inputs.reduced and replace(inputs.reduced)

    @cache
    def loading_fault() -> str:
        try:
            worker.call(_load, plugin, paths, timeout=LOADING_SECONDS)
        except InputError as error:
            return str(error)
        return ""

    def fit_one(cell: Cell) -> Fitted:
        if loading_fault():
            raise InputError(loading_fault())
        try:
            return worker.call(_fit_cell, plugin, paths, cell, timeout=timeout)
        except WorkerLost:
            loading_fault.cache_clear()
            raise

    def code_used() -> dict[str, Any]:
        used = worker.call(_code_used, timeout=None)
        check_unchanged(used["files"])
        return used

    with closing(worker):
        write_cells(output, inputs, fit_one, code_used)


def _load(estimator: Estimator, inputs: Inputs) -> None:
    """Load the class and our kernels, which must not count against a cell's timeout."""
    retries.watch_shared_libraries()
    estimator.check()
    for data in filter(None, (inputs.data, inputs.reduced)):
        few = as_any_rows(data.rows[:2])
        distance_sum(few, lift(few, Clustering(np.zeros((1, 1)), np.zeros(len(few), np.int32), 0)))


def _fit_cell(estimator: Estimator, inputs: Inputs, cell: Cell) -> Fitted:
    extras: Any = (
        {"probabilities": _probabilities(inputs, cell)} if estimator.takes_probabilities else {}
    )
    return fit_cell(partial(_cluster, estimator, **extras), inputs, cell)


def _probabilities(inputs: Inputs, cell: Cell) -> np.ndarray:
    """The predictor's, or certainty where it has none. Corruption swaps two classes' shares."""
    assert cell.hints is not None and cell.clean is not None
    with np.load(inputs.hints[str(cell.predictor)]) as drawn:
        shares = of_repeat(drawn, "probabilities", cell.repeat)
    shares = np.eye(cell.clean.max() + 1)[cell.clean] if shares is None else shares.astype(float)
    shares[cell.hints < 0] = 1 / shares.shape[1]
    rows = np.flatnonzero(cell.hints != cell.clean)
    was, now = (rows, cell.clean[rows]), (rows, cell.hints[rows])
    shares[was], shares[now] = shares[now], shares[was]
    shares.flags.writeable = False
    return shares


def _code_used() -> dict[str, Any]:
    packages = {name: module for name, module in sys.modules.items() if "." not in name}
    versions = {
        name: version
        for name in sorted(packages.keys() - sys.stdlib_module_names)
        if isinstance(version := getattr(packages[name], "__dict__", {}).get("__version__"), str)
    }
    return {"files": retries.loaded_files(), "versions": versions}


def _cluster(
    estimator: Estimator, X: Any, k: int, hints: Any, seed: int, **extras: Any
) -> Clustering:
    """The labels are the estimator's own. The cost is ours: each row to its nearest centre."""
    start = time.perf_counter()
    rows = X if isinstance(X, np.ndarray) else X.matrix.copy()
    model, labels = estimator.fit(rows, k, hints, seed, **extras)
    seconds = time.perf_counter() - start
    if labels.shape != (len(X),) or labels.dtype.kind not in "iu" or not 0 <= labels.max() < k:
        raise InputError(
            f"{estimator.name} must give each of the {len(X)} rows a whole number from 0 to "
            f"{k - 1}, or -1 for noise; it gave {labels.dtype} {labels.shape}: {np.unique(labels)}."
        )
    labels = np.maximum(labels.astype(np.int32), -1)
    if getattr(model, "cluster_centers_", None) is None:
        centres, mass = label_means(X, labels, k)
        centres[mass == 0] = centres[mass.argmax()]
    else:
        centres = np.ascontiguousarray(model.cluster_centers_, np.float64)
    if centres.shape != (k, X.shape[1]) or not np.isfinite(centres).all():
        raise InputError(
            f"{estimator.name} must give finite cluster_centers_ of shape {(k, X.shape[1])}, or "
            f"none; it gave {'' if np.isfinite(centres).all() else 'NaN or infinity in '}"
            f"shape {centres.shape}."
        )
    cost = assign(X, centres)[1]
    iterations = int(np.max(getattr(model, "n_iter_", None) or 0))
    return Clustering(centres, labels, cost, iterations, np.array([[seconds, cost]]), {})
