"""A study's cells as runs.csv, set against the yardsticks, and study.json beside it."""

import json
import os
from collections import Counter
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from kmeanslab.hints.agreement import accuracy, adjusted_rand, renumbered
from kmeanslab.hints.corruption import error_rate
from kmeanslab.io.write import write_csv
from kmeanslab.study.columns import COLUMNS
from kmeanslab.study.fingerprints import installed
from kmeanslab.study.store import Prepared, cell_name, from_json, grid_cell, of_repeat

CLOSE_TO_BEST = 1.01


def score(runs: Path, description: Path, manifest: dict[str, Any], files: dict[str, Any]) -> None:
    """`files` has the paths of each data set's rows, yardsticks, hints, fits and metrics."""
    # The libraries of this environment, which under conda is not the one that read the config.
    manifest |= {"versions": installed(manifest["versions"]), "failures": []}
    manifest["root"] = os.path.relpath(Path.cwd(), description.parent)
    rows = [row for name in files for row in _dataset_rows(manifest, name, files[name])]
    description.write_text(json.dumps(manifest, indent=1))
    grids = (algorithm["grid"] for algorithm in manifest["algorithms"].values())
    columns = [*COLUMNS, *manifest["metrics"], *(f"param_{key}" for grid in grids for key in grid)]
    write_csv(runs, {column: [row.get(column) for row in rows] for column in columns})


def _dataset_rows(manifest: dict[str, Any], name: str, files: Any) -> Iterator[dict[str, Any]]:
    """One data set's rows. What was measured about the data set goes into the manifest."""
    dataset, data = manifest["datasets"][name], Prepared(*files["data"])
    files = _with_numeric_ks(files, len(data.info["truth_names"] or ()))
    dataset |= data.info | {"files": files, "by_k": {}}
    draws = [(*level, r) for level, r in product(dataset["levels"], range(manifest["repeats"]))]
    metrics = {key: from_json(np.load(path)["values"]) for key, path in files["metrics"].items()}
    seconds = {key: Prepared(*paths).info["seconds"] for key, paths in files["reduced"].items()}
    hints = {k: _Hints(files["hints"].get(k, {}), data) for k in files["kmeans"]}
    fits = [fit | _read_fit(fit["path"], hints[str(fit["k"])]) for fit in files["fits"]]

    hint_errors = {}
    for k, path in files["kmeans"].items():
        with np.load(path) as measured:
            costs, best_labels = measured["costs"], measured["labels"].astype(np.int32)
            dataset["one_centre_cost"] = float(measured["one_centre"])
        cells = [cell for fit in fits if fit["k"] == int(k) for cell in fit["cells"].values()]
        hint_errors[k], truth = hints[k].error_rates(best_labels, draws), data.array("truth")
        dataset["by_k"][k] = hints[k].facts(manifest["repeats"]) | {
            "yardstick": float(np.load(files["seeding"][k])["costs"].mean()),
            "best_known": float(min(*costs, *(cell["cost"] for cell in cells if "cost" in cell))),
            "kmeans_ari": None if truth is None else adjusted_rand(truth, best_labels),
        }

    for fit in fits:
        k, hinted = str(fit["k"]), manifest["algorithms"][fit["algorithm"]]["hinted"]
        job = {"dataset": name} | {key: fit[key] for key in ("algorithm", "k", "reduction")}
        manifest["versions"] |= fit["versions"]
        causes = Counter(cell["cause"] for cell in fit["cells"].values() if "cause" in cell)
        manifest["failures"] += [job | {"cells": n, "cause": cause} for cause, n in causes.items()]
        job |= {f"param_{key}": grid_cell(value) for key, value in fit["grid"].items()}
        job |= {"reduction_seconds": seconds.get(fit["reduction"]), "hinted": hinted}
        for draw in draws:
            predictor, model, rate, repeat = draw
            own = cell_name(*draw) if hinted else cell_name("none", 0, repeat)
            cell = fit["cells"][own]
            yield {
                **cell,
                **job,
                **_against_yardsticks(cell, fit["histories"], dataset["by_k"][k]),
                **{key: values[fit["path"]].get(own) for key, values in metrics.items()},
                **{"predictor": predictor, "corruption_model": model, "corruption": rate},
                **{"repeat": repeat, "hint_error": hint_errors[k].get(draw)},
            }


def _with_numeric_ks(files: dict[str, Any], classes: int) -> dict[str, Any]:
    """Files go by `truth` where that is their K, since it isn't known before the data is read."""
    numeric = {"fits": [f | {"k": classes} if f["k"] == "truth" else f for f in files["fits"]]}
    by_k = {kind: files[kind] for kind in ("seeding", "kmeans", "hints") if "truth" in files[kind]}
    return files | numeric | {kind: {str(classes): own["truth"]} for kind, own in by_k.items()}


class _Hints:
    """Each predictor's hints for one data set and K."""

    def __init__(self, paths: dict[str, str], data: Prepared) -> None:
        self.paths, self.truth = paths, data.array("truth")
        self.names = {label: from_json(np.load(path)["names"]) for label, path in paths.items()}
        number = {name: code for code, name in enumerate(data.info["truth_names"] or ())}
        #: The true class of each hint's name, or -1. Its last entry is for unknown hints.
        self.classes = {
            label: np.array([*(number.get(name, -1) for name in names), -1])
            for label, names in self.names.items()
            if number.keys() & set(names or ())
        }

    def facts(self, repeats: int) -> dict[str, Any]:
        shares = {label: self._share_right(label, repeats) for label in self.paths}
        return {
            "hint_names": next(iter(self.names.values()), None),
            "predictor_accuracy": next(iter(shares.values()), None),
            "predictor_accuracies": shares,
        }

    def _share_right(self, label: str, repeats: int) -> float | None:
        """Where the hints and the truth name the same classes."""
        if self.truth is None or label not in self.classes:
            return None
        right = known = 0
        with np.load(self.paths[label]) as stored:
            for clean in (of_repeat(stored, "clean", repeat) for repeat in range(repeats)):
                rows = (clean >= 0) & (self.truth >= 0)
                right += int((self.classes[label][clean[rows]] == self.truth[rows]).sum())
                known += int(rows.sum())
        return right / known if known else None

    def error_rates(self, best_labels: np.ndarray, draws: list[Any]) -> dict[Any, float]:
        """Of each draw, against the best k-means labels."""
        rates = {}
        for label, path in self.paths.items():
            with np.load(path) as stored:
                reference = renumbered(best_labels, stored["clean"].astype(np.int32))
                for draw in filter(lambda draw: draw[0] == label, draws):
                    given = stored[cell_name(*draw[1:])].astype(np.int32)
                    rates[draw] = error_rate(given, reference)
        return rates


def _read_fit(path: str, hints: _Hints) -> dict[str, Any]:
    with np.load(path) as fit:
        cells = from_json(fit["cells"])
        for name, cell in cells.items():
            if hints.truth is not None and "cost" in cell:
                classes = hints.classes.get(cell["predictor"])
                if classes is not None:  # a cluster's hint may lie beyond the hints' names
                    classes = classes[np.minimum(cell["hint_of"], len(classes) - 1)]
                labels = fit[f"labels/{name}"].astype(np.int32)
                cell["accuracy"] = accuracy(hints.truth, labels, classes)
        versions = from_json(fit["outcome"])["versions"]
        return {"cells": cells, "histories": fit["histories"], "versions": versions}


def _against_yardsticks(cell: Any, histories: np.ndarray, facts: Any) -> dict[str, Any]:
    if "cost" not in cell:
        return {}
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
