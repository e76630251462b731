"""A study's hints. They are corrupted here, once, so that all algorithms get the same ones."""

from functools import partial
from pkgutil import resolve_name
from typing import Any, NamedTuple

import numpy as np

from kmeanslab.cluster.rows import as_any_rows
from kmeanslab.errors import InputError
from kmeanslab.hints import predictors
from kmeanslab.hints.corruption import corrupt
from kmeanslab.study.draws import Draws, cell_seed, resolve_k
from kmeanslab.study.store import Prepared, archive, cell_name, compact


class Hints(NamedTuple):
    codes: np.ndarray  # one a row, or -1
    names: list[str] | None = None  # of the codes; None where they number clusters, not classes
    probabilities: np.ndarray | None = None  # rows × codes
    loaded: dict[str, str] | None = None  # the state of the user's code that made them


def predict(
    output: str,
    data: Prepared,
    inputs: dict[str, Any],
    predictor: str,
    options: dict[str, Any],
    draws: Draws,
    levels: list[tuple[str, float]],
) -> None:
    """`predictor` names a function of the modules predict*.py. It takes `inputs` and `options`."""
    draws = resolve_k(draws, data.info)
    make = partial(resolve_name(predictor), data, **inputs, **options)
    X = as_any_rows(data.rows, check=False)
    is_drawn = bool(options.get("labelled"))
    with archive(output) as add:
        for repeat in range(draws["repeats"]):
            if is_drawn or repeat == 0:
                hints = make(seed=cell_seed(draws, "labelled", repeat)) if is_drawn else make()
                if hints.codes.max() < 0:
                    raise InputError(f"The predictor gives no row of {draws['dataset']} a label.")
                suffix = f"/{repeat}" if repeat else ""
                add(f"clean{suffix}", compact(hints.codes))
                if hints.probabilities is not None:
                    add(f"probabilities{suffix}", hints.probabilities.astype(np.float32))
            for model, rate in levels:
                rng = np.random.default_rng(cell_seed(draws, "corruption", model, rate, repeat))
                spoilt = corrupt(hints.codes, rate, model, rng, X)
                add(cell_name(model, rate, repeat), compact(spoilt))
        add("names", hints.names)
        add("levels", levels)
        add("outcome", {"failed": False, "files": hints.loaded or {}})


def noisy(data: Prepared, clustered: list[str]) -> Hints:
    return Hints(np.load(clustered[0])["labels"])


def truth(data: Prepared, labelled: float | None, seed: int = 0) -> Hints:
    codes, names = np.asarray(data.array("truth")), data.info["truth_names"]
    if labelled:
        codes = predictors.label_some(codes, labelled, np.random.default_rng(seed), names)
    return Hints(codes, names)


def nearest_neighbour(data: Prepared, reference: list[str], clustered: list[str]) -> Hints:
    labels = np.load(clustered[0])["labels"]
    if data.info.get("sparse") or Prepared(*reference).info.get("sparse"):
        raise InputError("The predictor nearest_neighbour takes dense rows, and these are sparse.")
    return Hints(predictors.nearest_neighbour(data.rows, Prepared(*reference).rows, labels))


def column(data: Prepared, name: str) -> Hints:
    stored = data.info["hint_columns"][name]
    return Hints(np.asarray(data.array(stored["array"])), stored["names"])


def classified(data: Prepared, probabilities: str) -> Hints:
    scores = np.load(probabilities)
    return Hints(scores.argmax(axis=1), list(map(str, range(scores.shape[1]))), scores)
