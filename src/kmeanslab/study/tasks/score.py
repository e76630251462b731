"""A study's cells as runs.csv, set against the yardsticks, and study.json beside it."""

import json
import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from kmeanslab.hints.corruption import error_rate
from kmeanslab.io.write import write_csv
from kmeanslab.study.agreement import adjusted_rand, confusion
from kmeanslab.study.fingerprints import installed
from kmeanslab.study.store import Prepared, cell_name, from_json

COLUMNS = [
    *("dataset", "algorithm", "k", "reduction", "predictor"),
    *("corruption_model", "corruption", "repeat", "cost", "seconds"),
    *("reduced_cost", "reduction_seconds", "stepped_cost"),
    *("yardstick", "cost_over_yardstick", "best_known", "cost_over_best", "seconds_to_1pct"),
    *("ari", "nmi", "momentum_sum", "n_iter", "distinct_centres", "alpha", "beta"),
    *("hint_error", "restored", "hinted", "stored", "seed", "status"),
]
CLOSE_TO_BEST = 1.01


def score(runs: Path, description: Path, manifest: dict[str, Any], files: dict[str, Any]) -> None:
    """`files` has the paths of each data set's prepared rows, yardsticks, hints and fits."""
    # The libraries of this environment, which under conda is not the one that read the config.
    manifest |= {"versions": installed(manifest["versions"]), "failures": []}
    manifest["root"] = os.path.relpath(Path.cwd(), description.parent)
    rows = [row for name in files for row in _dataset_rows(manifest, name, files[name])]
    description.write_text(json.dumps(manifest, indent=1))
    write_csv(runs, {column: [row.get(column) for row in rows] for column in COLUMNS})


def _dataset_rows(manifest: dict[str, Any], name: str, files: Any) -> Iterator[dict[str, Any]]:
    """One data set's rows. What was measured about the data set goes into the manifest."""
    dataset = manifest["datasets"][name]
    prepared = Prepared(*files["data"])
    truth = prepared.array("truth")
    fits = [fit | _read_fit(fit["path"]) for fit in files["fits"]]
    draws = [
        (model, rate, repeat)
        for model, rate in dataset["levels"]
        for repeat in range(manifest["repeats"])
    ]
    dataset |= prepared.info | {"files": files, "by_k": {}}
    hint_errors: dict[str, dict[str, float]] = {}
    for k, path in files["kmeans"].items():
        with np.load(path) as measured:
            costs, best_labels = measured["costs"], measured["labels"].astype(np.int32)
            one_centre = float(measured["one_centre"])
        cells = [cell for fit in fits if fit["k"] == int(k) for cell in fit["cells"].values()]
        reached = [cell["cost"] for cell in cells if cell["status"] == "ok"]
        facts, hint_errors[k] = _judge_hints(files["hints"].get(k), prepared, best_labels, draws)
        dataset["one_centre_cost"] = one_centre
        dataset["by_k"][k] = facts | {
            "yardstick": float(np.load(files["seeding"][k])["costs"].mean()),
            "best_known": float(min(*costs, *reached)),
            "kmeans_ari": None if truth is None else adjusted_rand(truth, best_labels),
        }

    seconds = {key: Prepared(*paths).info["seconds"] for key, paths in files["reduced"].items()}
    for fit in fits:
        hinted, facts = (
            manifest["algorithms"][fit["algorithm"]]["hinted"],
            dataset["by_k"][str(fit["k"])],
        )
        shared = {
            "dataset": name,
            **{key: fit[key] for key in ("algorithm", "k", "reduction")},
            "predictor": dataset["predictor"]["kind"] if dataset["predictor"] else "none",
            "reduction_seconds": seconds.get(fit["reduction"]),
            "hinted": hinted,
        }
        manifest["versions"] |= fit["versions"]
        causes = Counter(cell["cause"] for cell in fit["cells"].values() if "cause" in cell)
        manifest["failures"] += [
            {key: shared[key] for key in COLUMNS[:4]} | {"cells": count, "cause": cause}
            for cause, count in causes.items()
        ]
        for model, rate, repeat in draws:
            drawn = cell_name(model, rate, repeat)
            cell = fit["cells"][drawn if hinted else cell_name("none", 0, repeat)]
            yield {
                **cell,
                **shared,
                **(_against_yardsticks(cell, fit["histories"], facts) if "cost" in cell else {}),
                "corruption_model": model,
                "corruption": rate,
                "repeat": repeat,
                "hint_error": hint_errors[str(fit["k"])].get(drawn),
            }


def _read_fit(path: str) -> dict[str, Any]:
    with np.load(path) as fit:
        cells, versions = from_json(fit["cells"]), from_json(fit["outcome"])["versions"]
        return {"cells": cells, "histories": fit["histories"], "versions": versions}


def _against_yardsticks(cell: Any, histories: np.ndarray, facts: Any) -> dict[str, Any]:
    cost, history = cell["cost"], histories[slice(*cell["history"])]
    close = history[history[:, 1] <= CLOSE_TO_BEST * facts["best_known"], 0]
    return {
        "yardstick": facts["yardstick"],
        "cost_over_yardstick": _ratio(cost, facts["yardstick"]),
        "best_known": facts["best_known"],
        "cost_over_best": _ratio(cost, facts["best_known"]),
        "seconds_to_1pct": float(close[0]) if len(close) else None,
    }


def _ratio(cost: float, unit: float) -> float | None:
    return cost / unit if unit else None if cost else 1.0


def _judge_hints(
    path: str | None, prepared: Prepared, best_labels: np.ndarray, draws: list[Any]
) -> tuple[dict[str, Any], dict[str, float]]:
    """Facts about the predictor, and each draw's error rate against the best k-means labels."""
    if path is None:
        return {"hint_names": None, "predictor_accuracy": None}, {}
    with np.load(path) as hints:
        clean, names = hints["clean"].astype(np.int32), from_json(hints["names"])
        reference = _renumbered(best_labels, clean)
        cells = [cell_name(*draw) for draw in draws]
        errors = {cell: error_rate(hints[cell].astype(np.int32), reference) for cell in cells}
    return {"hint_names": names, "predictor_accuracy": _accuracy(clean, names, prepared)}, errors


def _renumbered(labels: np.ndarray, like: np.ndarray) -> np.ndarray:
    """`labels`, with the numbers that agree best with another labelling."""
    counts = confusion(labels, like)
    square = np.pad(counts, [(0, max(counts.shape) - size) for size in counts.shape])
    return linear_sum_assignment(square, maximize=True)[1][labels]


def _accuracy(hints: np.ndarray, names: list[str] | None, prepared: Prepared) -> float | None:
    """The share of right hints, where the hints and the truth name the same classes."""
    truth, classes = prepared.array("truth"), prepared.info["truth_names"]
    if truth is None or not names or not set(names) & set(classes):
        return None
    as_class = np.array([classes.index(name) if name in classes else -1 for name in names])
    known = (hints >= 0) & (truth >= 0)
    return float(np.mean(as_class[hints[known]] == truth[known])) if known.any() else None
