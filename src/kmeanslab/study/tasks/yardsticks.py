"""What costs are measured against, and the k-means labels that some predictors start from."""

from pathlib import Path
from typing import Any

import numpy as np

from kmeanslab.cluster import registry
from kmeanslab.cluster.assign import assign, label_means
from kmeanslab.cluster.result import Clustering
from kmeanslab.study.draws import seed_for
from kmeanslab.study.store import Prepared, archive, compact
from kmeanslab.study.tasks.limits import check_feasible

SEEDINGS = 20
KMEANS_RUNS = 10


def measure(
    output: Path, data: Path, dataset: str, k: int, seed: int, params: dict[str, Any]
) -> None:
    X = Prepared(data).rows
    check_feasible(X, k, dataset)

    def run(method: str, number: int) -> Clustering:
        own_seed = seed_for(seed, dataset, k, "yardstick", method, number)
        return registry.fit(method, X, k, seed=own_seed, **params[method])

    best = min((run("kmeans", number) for number in range(KMEANS_RUNS)), key=lambda fit: fit.cost)
    costs = {
        "yardstick": float(np.mean([run("seeding", number).cost for number in range(SEEDINGS)])),
        "kmeans": best.cost,
        "one_centre": assign(X, label_means(X, np.zeros(len(X), np.int32), 1)[0])[1],
    }
    with archive(output) as add:
        add("costs", costs)
        add("labels", compact(best.labels))
