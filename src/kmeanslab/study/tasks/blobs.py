"""The study of blobs in the plane: paper A's starts and split-and-merge, and a sweep over β."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from kmeanslab.arrays import as_rows
from kmeanslab.cluster import registry, seeding, soft
from kmeanslab.hints.agreement import adjusted_rand
from kmeanslab.io.write import write_csv

GAP = 6.0  # the least distance between two blobs' centres, in standard deviations
METRIC = "euclidean"  # paper A's
SOFT_BETA = 1.5  # soft enough to show, and hard enough to keep the blobs apart
FAMILIES: dict[str, tuple[str, dict[str, Any]]] = {
    "hard": ("kmeans", {}),
    "soft": ("soft_kmeans", {"beta": SOFT_BETA, "metric": METRIC}),
}


def run_blobs(
    runs: Path, arrays: Path, blobs: int, points: int, beta: list[float], repeats: int, seed: int
) -> None:
    """Write a row for each fit to `runs`, and its centres, in the same order, to `arrays`."""
    X, truth = make_blobs(blobs, points, np.random.default_rng(seed))
    rows: list[dict[str, Any]] = []
    starts, centres = [], []
    for repeat in range(repeats):
        for cell, start, name, params in _cells(X, blobs, beta, (seed, repeat)):
            fit = registry.fit(name, X, blobs, init=start, seed=(seed, repeat), **params)
            rows.append(
                cell
                | {"k": blobs, "repeat": repeat, "beta": params.get("beta"), "cost": fit.cost}
                | {"ari": adjusted_rand(truth, fit.labels)}
                | {"distinct_centres": fit.details.get("distinct_centres", blobs)}
            )
            starts.append(start)
            centres.append(fit.centres)
    best = min(registry.fit("kmeans", X, blobs, n_init=10).cost, *(row["cost"] for row in rows))
    table = {key: [row[key] for row in rows] for key in rows[0]}
    write_csv(runs, table | {"cost_over_best": np.array(table["cost"]) / best})
    # The repeat whose sweep is drawn: one in a local minimum would hide what β does.
    hardest = [row for row in rows if row["part"] == "sweep" and row["beta"] == max(beta)]
    shown = min(hardest, key=lambda row: row["cost"])["repeat"]
    shares = [
        soft.responsibilities(X, found, row["beta"], METRIC)
        for row, found in zip(rows, centres, strict=True)
        if row["part"] == "sweep" and row["repeat"] == shown
    ]
    np.savez(arrays, points=X, starts=starts, centres=centres, shown=shown, responsibilities=shares)


def make_blobs(count: int, points: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Round blobs of unit deviation, strewn at random but kept apart."""
    centres: list[np.ndarray] = []
    while len(centres) < count:
        candidate = rng.uniform(0, GAP * np.sqrt(count) * np.array([1.5, 1.0]))
        if all(np.linalg.norm(candidate - centre) >= GAP for centre in centres):
            centres.append(candidate)
    truth = np.repeat(np.arange(count), points)
    return as_rows(np.array(centres)[truth] + rng.normal(size=(len(truth), 2))), truth


def _cells(
    X: np.ndarray, k: int, betas: list[float], seed: tuple[int, int]
) -> Iterator[tuple[dict[str, Any], np.ndarray, str, dict[str, Any]]]:
    """One repeat's fits. They share their starts, so that comparisons are paired."""
    starts = {
        method: seeding.seed(X, k, method, np.random.default_rng(seed))
        for method in ("random", "farthest")
    }
    for family, start, move in product(FAMILIES, starts, (False, True)):
        name, params = FAMILIES[family]
        cell = {"part": "strategies", "family": family, "start": start, "split_merge": move}
        yield cell, starts[start], name, params | {"split_merge": move and "paper"}
    for beta in sorted(betas):
        cell = {"part": "sweep", "family": "soft", "start": "farthest", "split_merge": False}
        params = {"beta": beta, "metric": METRIC, "split_merge": False}
        yield cell, starts["farthest"], "soft_kmeans", params
