"""A study's hints. They are corrupted here, once, so that all algorithms get the same ones."""

from pkgutil import resolve_name
from typing import Any

import numpy as np

from kmeanslab.errors import InputError
from kmeanslab.hints import predictors
from kmeanslab.hints.corruption import corrupt
from kmeanslab.study.draws import Draws, cell_seed
from kmeanslab.study.store import Prepared, archive, cell_name, compact

#: A code for each row, and the codes' names; None where they number clusters and name no class.
Hints = tuple[np.ndarray, list[str] | None]


def predict(
    output: str,
    data: Prepared,
    inputs: dict[str, Any],
    predictor: str,
    options: dict[str, Any],
    draws: Draws,
    levels: list[tuple[str, float]],
) -> None:
    """`predictor` names a function below or in predict_file.py. It takes `inputs` and `options`."""
    hints, names = resolve_name(predictor)(data, **inputs, **options)
    if hints.max() < 0:
        raise InputError(f"The predictor gives no row of {draws['dataset']} a label.")
    with archive(output) as add:
        add("clean", compact(hints))
        add("names", names)
        add("levels", levels)
        for model, rate in levels:
            for repeat in range(draws["repeats"]):
                rng = np.random.default_rng(cell_seed(draws, "corruption", model, rate, repeat))
                spoilt = corrupt(hints, rate, model, rng, data.rows)
                add(cell_name(model, rate, repeat), compact(spoilt))


def noisy(data: Prepared, clustered: list[str]) -> Hints:
    return np.load(clustered[0])["labels"], None


def nearest_neighbour(data: Prepared, reference: list[str], clustered: list[str]) -> Hints:
    labels = np.load(clustered[0])["labels"]
    return predictors.nearest_neighbour(data.rows, Prepared(*reference).rows, labels), None


def column(data: Prepared, name: str) -> Hints:
    stored = data.info["hint_columns"][name]
    return np.asarray(data.array(stored["array"])), stored["names"]


def classified(data: Prepared, probabilities: str) -> Hints:
    scores = np.load(probabilities)
    return scores.argmax(axis=1), list(map(str, range(scores.shape[1])))
