"""One algorithm's cells: each repeat, and with hints, each corruption level."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

from kmeanslab.cluster import registry
from kmeanslab.cluster.assign import all_distances, own_distances
from kmeanslab.cluster.cosine import cosine_cost, directions
from kmeanslab.cluster.lift import lift
from kmeanslab.cluster.result import Clustering
from kmeanslab.cluster.rows import AnyRows, as_any_rows
from kmeanslab.hints.agreement import adjusted_rand, normalised_mutual_information
from kmeanslab.pipeline import fit_and_lift
from kmeanslab.study.draws import Draws, cell_seed, resolve_k
from kmeanslab.study.running import describe
from kmeanslab.study.store import Prepared, archive, cell_name, compact, from_json, of_repeat
from kmeanslab.study.tasks.limits import check_memory
from kmeanslab.study.timing import timed

_BLOCK_VALUES = 1 << 20
log = logging.getLogger(__name__)


@dataclass
class Inputs:
    data: Prepared
    reduced: Prepared | None
    hints: dict[str, str]  # each predictor's file; empty for an algorithm that takes no hints
    draws: Draws

    def __post_init__(self) -> None:
        self.draws = resolve_k(self.draws, self.data.info)

    @cached_property
    def X(self) -> Any:
        return as_any_rows(self.data.rows, check=False)


class Cell(NamedTuple):
    name: str
    seed: int
    keeps_centres: bool = True
    predictor: str | None = None
    hints: np.ndarray | None = None
    clean: np.ndarray | None = None  # the hints before corruption
    repeat: int = 0


class Fitted(NamedTuple):
    result: Clustering
    scores: dict[str, Any]


def fit(output: str, inputs: Inputs, method: str, params: dict[str, Any]) -> None:
    """Run a built-in algorithm."""
    module = import_module(registry.ALGORITHMS[method].module)  # before the clock starts
    momentum = distance_sum
    if method == "soft_kmeans":
        weigh = partial(module.responsibilities, metric=params["metric"])
        momentum = partial(mean_distance_sum, weigh=weigh)
    algorithm = partial(registry.fit, method, **params)
    write_cells(output, inputs, partial(fit_cell, algorithm, inputs, momentum=momentum))


def distance_sum(X: AnyRows, clustering: Clustering) -> float:
    """Paper A's "Momentum-Sum" for a hard clustering."""
    labels = np.maximum(clustering.labels, 0)
    distances = np.sqrt(own_distances(X, clustering.centres, labels))
    return float(distances.sum(where=clustering.labels >= 0))


def mean_distance_sum(X: np.ndarray, clustering: Clustering, weigh: Callable[..., Any]) -> float:
    """For a soft one: the sum over centres of the mean distance, weighted by responsibility."""
    centres = clustering.centres
    weighted, mass = np.zeros((2, len(centres)))
    step = max(1, _BLOCK_VALUES // len(centres))
    for start in range(0, len(X), step):
        rows = X[start : start + step]
        shares = weigh(rows, centres, clustering.details["beta"])
        weighted += np.einsum("nk,nk->k", shares, np.sqrt(all_distances(rows, centres)))
        mass += shares.sum(axis=0)
    return float(np.sum(weighted[mass > 0] / mass[mass > 0]))


def fit_cell(
    algorithm: Callable[..., Clustering],
    inputs: Inputs,
    cell: Cell,
    momentum: Callable[[np.ndarray, Clustering], float] = distance_sum,
) -> Fitted:
    """`algorithm` is called as `algorithm(X, k=..., hints=..., seed=...)`."""
    X, reduced = inputs.X, inputs.reduced.rows if inputs.reduced else None
    solve = partial(algorithm, k=inputs.draws["k"], hints=cell.hints, seed=cell.seed)
    if inputs.data.metric == "cosine":
        solve = partial(_by_angle, solve)
    (found, result), times = timed(partial(fit_and_lift, solve, X, reduced))
    scores = times | {"momentum_sum": momentum(X if reduced is None else reduced, found)}
    if reduced is None:
        result.history[:, 0] *= min(1, times["seconds"] / result.history[-1, 0])  # less loading
        return Fitted(result, scores | {"stepped_cost": lift(X, result).cost})
    result.history = np.array([[times["seconds"], result.cost]])
    return Fitted(result, scores | {"stepped_cost": result.cost, "reduced_cost": found.cost})


def _by_angle(solve: Callable[[Any], Clustering], X: Any) -> Clustering:
    """Score an algorithm by the cosine cost, also if it knows only of Euclidean distances."""
    if (found := solve(X)).metric == "cosine":
        return found
    cost = cosine_cost(X, centres := directions(found.centres))
    history = np.array([[found.history[-1, 0], cost]])
    return replace(found, centres=centres, cost=cost, history=history, metric="cosine")


def write_cells(
    output: str,
    inputs: Inputs,
    fit_one: Callable[[Cell], Fitted],
    code_used: Callable[[], dict[str, Any]] = lambda: {"files": {}, "versions": {}},
) -> None:
    """Fit every cell. One that fails is recorded with its cause."""
    truth, k = inputs.data.array("truth"), inputs.draws["k"]
    check_memory(inputs.X, k, inputs.draws["dataset"])
    records: dict[str, dict[str, Any]] = {}
    histories, position = [np.empty((0, 2))], 0
    with archive(output, compressed=True) as add:
        for cell in _cells(inputs):
            record = records[cell.name] = {"seed": cell.seed, "predictor": cell.predictor}
            try:
                result, scores = fit_one(cell)
            except Exception as error:
                log.exception("%s failed", cell.name)
                record |= {"status": "failed", "stored": False, "cause": describe(error)}
                continue
            log.info("%s: cost %.8g in %.3g s", cell.name, result.cost, scores["seconds"])
            histories.append(result.history)
            record |= _scores(result, truth, cell.clean) | scores
            record |= {"status": "ok", "stored": cell.keeps_centres}
            record["history"] = position, (position := position + len(result.history))
            record["hint_of"] = [*range(k)] if result.hint_of is None else result.hint_of.tolist()
            add(f"labels/{cell.name}", compact(result.labels))
            if cell.keeps_centres:
                add(f"centres/{cell.name}", result.centres)
        add("cells", records)
        add("histories", np.concatenate(histories))
        add("outcome", code_used() | {"failed": any("cause" in r for r in records.values())})


def _cells(inputs: Inputs) -> Iterator[Cell]:
    seeds = [cell_seed(inputs.draws, "fit", repeat) for repeat in range(inputs.draws["repeats"])]
    if not inputs.hints:
        yield from (Cell(cell_name("none", 0, repeat), seed) for repeat, seed in enumerate(seeds))
    for predictor, path in inputs.hints.items():
        with np.load(path) as drawn:
            levels = from_json(drawn["levels"])
            lowest = min(rate for _, rate in levels)
            for repeat, seed in enumerate(seeds):
                clean = of_repeat(drawn, "clean", repeat)
                for model, rate in levels:
                    name = cell_name(predictor, model, rate, repeat)
                    hints = drawn[cell_name(model, rate, repeat)].astype(np.int32)
                    keeps = repeat == 0 or rate == lowest
                    yield Cell(name, seed, keeps, predictor, hints, clean, repeat)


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
