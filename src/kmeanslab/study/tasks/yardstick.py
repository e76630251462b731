"""What costs are measured against. The best k-means labels also start some predictors."""

from typing import Any

import numpy as np

from kmeanslab.cluster import registry
from kmeanslab.cluster.assign import assign, label_means
from kmeanslab.cluster.cosine import cosine_cost
from kmeanslab.cluster.rows import as_any_rows
from kmeanslab.errors import InputError
from kmeanslab.study.draws import seed_for
from kmeanslab.study.store import Prepared, compact
from kmeanslab.study.tasks.limits import check_memory


def measure(
    output: str,
    data: Prepared,
    dataset: str,
    method: str,
    params: dict[str, Any],
    runs: int,
    k: Any,
    seed: int,
) -> None:
    X = as_any_rows(data.rows, check=False)
    k = len(data.info["truth_names"]) if k == "truth" else k
    if k > len(X):
        raise InputError(f"k: {dataset} has {len(X)} rows, so it accepts 1 to {len(X)}, not {k}.")
    check_memory(X, k, dataset)
    params = params | {"metric": data.metric}
    costs: list[float] = []
    for run in range(runs):
        own_seed = seed_for(seed, dataset, k, "yardstick", method, run)
        result = registry.fit(method, X, k, seed=own_seed, **params)
        if result.cost < min(costs, default=np.inf):
            labels = compact(result.labels)
        costs.append(result.cost)
    mean = label_means(X, np.zeros(len(X), np.int32), 1)[0]
    one_centre = cosine_cost(X, mean) if data.metric == "cosine" else assign(X, mean)[1]
    np.savez(output, costs=costs, labels=labels, one_centre=one_centre)
