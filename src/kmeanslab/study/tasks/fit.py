"""One algorithm's cells: each repeat, and with hints, each corruption level."""

import logging
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from kmeanslab.cluster import registry
from kmeanslab.cluster.assign import own_distances
from kmeanslab.cluster.lift import lift
from kmeanslab.cluster.result import Clustering
from kmeanslab.study.agreement import adjusted_rand, normalised_mutual_information
from kmeanslab.study.draws import Draws, cell_seed
from kmeanslab.study.store import Prepared, archive, cell_name, compact, from_json
from kmeanslab.study.tasks.limits import check_feasible
from kmeanslab.study.timing import timed

#: Called as `algorithm(X, k, hints=..., seed=...)`.
Algorithm = Callable[..., Clustering]
log = logging.getLogger(__name__)


def fit(output: Path, method: str, params: dict[str, Any], **job: Any) -> None:
    import_module(registry.ALGORITHMS[method].module)  # before the clock starts
    fit_cells(output, partial(registry.fit, method, **params), **job)


def distance_sum(X: np.ndarray, clustering: Clustering) -> float:
    """Paper A's "Momentum-Sum" for a hard clustering."""
    labels = np.maximum(clustering.labels, 0)
    distances = np.sqrt(own_distances(X, clustering.centres, labels))
    return float(distances.sum(where=clustering.labels >= 0))


def fit_cells(
    output: Path,
    algorithm: Algorithm,
    data: Path,
    draws: Draws,
    reduced: Path | None = None,
    hints: Path | None = None,
    momentum_sum: Callable[[np.ndarray, Clustering], float] = distance_sum,
) -> None:
    X, truth = Prepared(data).rows, Prepared(data).array("truth")
    space = Prepared(reduced).rows if reduced else X
    check_feasible(X, draws["k"], draws["dataset"])
    drawn = np.load(hints) if hints else None
    levels = from_json(drawn["levels"]) if drawn else [("none", 0.0)]
    clean = drawn["clean"] if drawn else None
    lowest = min(rate for _, rate in levels)

    def solve(given: np.ndarray | None, seed: int) -> tuple[Clustering, Clustering]:
        found = algorithm(space, draws["k"], hints=given, seed=seed)
        return found, lift(X, found) if reduced else found

    cells, histories, position = {}, [], 0
    with archive(output) as add:
        for model, rate in levels:
            for repeat in range(draws["repeats"]):
                name, seed = cell_name(model, rate, repeat), cell_seed(draws, "fit", repeat)
                given = drawn[name].astype(np.int32) if drawn else None
                (found, result), seconds = timed(partial(solve, given, seed))
                log.info("%s: cost %.8g in %.3g s", name, result.cost, seconds)
                histories.append([[seconds, result.cost]] if reduced else result.history)
                cells[name] = _scores(result, truth, clean) | {
                    "seconds": seconds,
                    "reduced_cost": found.cost if reduced else None,
                    "stepped_cost": (result if reduced else lift(X, result)).cost,
                    "momentum_sum": momentum_sum(space, found),
                    "stored": repeat == 0 or rate == lowest,
                    "seed": seed,
                    "history": (position, position := position + len(histories[-1])),
                }
                if cells[name]["stored"]:
                    add(f"centres/{name}", result.centres)
                    add(f"labels/{name}", compact(result.labels))
        add("cells", cells)
        add("histories", np.concatenate(histories))


def _scores(
    result: Clustering, truth: np.ndarray | None, clean: np.ndarray | None
) -> dict[str, Any]:
    scores = {key: float(value) for key, value in result.details.items()}
    scores |= {"cost": float(result.cost), "n_iter": int(result.n_iter)}
    if truth is not None:
        scores["ari"] = adjusted_rand(truth, result.labels)
        scores["nmi"] = normalised_mutual_information(truth, result.labels)
    if clean is not None:
        named = result.labels if result.hint_of is None else result.hint_of[result.labels]
        scores["restored"] = float(np.mean(named == clean, where=clean >= 0))
    return scores
