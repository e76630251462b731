"""Anyone's scikit-learn-style estimator as an algorithm of a study."""

import logging
import time
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from kmeanslab.cluster.assign import assign, label_means
from kmeanslab.cluster.result import Clustering
from kmeanslab.errors import InputError
from kmeanslab.study.estimator import Estimator
from kmeanslab.study.tasks.fit import fit_cells

log = logging.getLogger(__name__)


def fit(
    output: Path, estimator: str, params: dict[str, Any], k_param: str | None, **job: Any
) -> None:
    loaded = Estimator(estimator, params, k_param, hinted="hints" in job)
    fit_cells(output, partial(_cluster, loaded), **job)


def _cluster(
    estimator: Estimator, X: np.ndarray, k: int, hints: np.ndarray | None, seed: int
) -> Clustering:
    """The labels are the estimator's own. The cost is ours: each row to its nearest centre."""
    start = time.perf_counter()
    model, labels = estimator.fit(X, k, hints, seed)
    seconds = time.perf_counter() - start
    if labels.shape != (len(X),) or labels.dtype.kind not in "iu" or not 0 <= labels.max() < k:
        raise InputError(
            f"{estimator.name} must give each of the {len(X)} rows a whole number from 0 to "
            f"{k - 1}, or -1 for noise; it gave {labels.dtype} {labels.shape}: {np.unique(labels)}."
        )
    labels = np.maximum(labels.astype(np.int32), -1)
    centres = np.asarray(getattr(model, "cluster_centers_", []), np.float64)
    if centres.shape != (k, X.shape[1]) or not np.isfinite(centres).all():
        log.info("It has no finite cluster_centers_ of K × columns, so the means stand in.")
        centres, mass = label_means(X, labels, k)
        centres[mass == 0] = centres[mass.argmax()]
    centres = np.ascontiguousarray(centres)
    cost = assign(X, centres)[1]
    iterations = int(np.max(getattr(model, "n_iter_", None) or 0))
    return Clustering(centres, labels, cost, iterations, np.array([[seconds, cost]]), {})
