"""A study's hints. They are corrupted here, once, so that all algorithms get the same ones."""

from pathlib import Path
from typing import Any

import numpy as np

from kmeanslab.errors import InputError
from kmeanslab.hints import predictors
from kmeanslab.hints.corruption import corrupt
from kmeanslab.study.draws import cell_seed
from kmeanslab.study.store import Prepared, archive, cell_name, compact


def noisy(output: Path, data: Path, clustered: Path, draws: Any) -> None:
    save_hints(output, data, np.load(clustered)["labels"], None, draws)


def nearest_neighbour(
    output: Path, data: Path, reference: Path, clustered: Path, draws: Any
) -> None:
    labels = np.load(clustered)["labels"]
    hints = predictors.nearest_neighbour(Prepared(data).rows, Prepared(reference).rows, labels)
    save_hints(output, data, hints, None, draws)


def column(output: Path, data: Path, name: str, draws: Any) -> None:
    stored = Prepared(data).info["hint_columns"][name]
    save_hints(output, data, np.load(data / f"{stored['array']}.npy"), stored["names"], draws)


def classified(output: Path, data: Path, probabilities: Path, draws: Any) -> None:
    scores = np.load(probabilities)
    save_hints(output, data, scores.argmax(axis=1), list(map(str, range(scores.shape[1]))), draws)


def save_hints(
    output: Path, data: Path, hints: np.ndarray, names: list[str] | None, draws: Any
) -> None:
    """`names` is None where the hints are numbers of clusters, and so name no class."""
    if hints.max() < 0:
        raise InputError(f"The predictor gives no row of {draws['dataset']} a label.")
    X = Prepared(data).rows
    with archive(output) as add:
        add("clean", compact(hints))
        add("names", names)
        add("levels", draws["levels"])
        for model, rate in draws["levels"]:
            for repeat in range(draws["repeats"]):
                rng = np.random.default_rng(cell_seed(draws, "corruption", model, rate, repeat))
                add(cell_name(model, rate, repeat), compact(corrupt(hints, rate, model, rng, X)))
