"""The built-in algorithms: their names, settings and checks. Loading this compiles nothing."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

from ..errors import InputError

if TYPE_CHECKING:
    from numpy import ndarray

    from .result import Clustering
    from .rows import AnyRows

STARTS = ("k-means++", "random", "farthest")
METRICS = ("euclidean", "cosine")
SOFT_METRICS = ("sqeuclidean", "euclidean")


@dataclass(frozen=True)
class Setting:
    default: Any
    accepts: str
    is_valid: Callable[[Any], bool]


@dataclass(frozen=True)
class Algorithm:
    module: str  # has `fit(problem, **settings)`
    hinted: bool = False
    settings: dict[str, Setting] = field(default_factory=dict)
    sparse: bool = False  # whether it takes sparse rows

    @property
    def defaults(self) -> dict[str, Any]:
        return {key: setting.default for key, setting in self.settings.items()}


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)


def is_count(value: Any, least: int = 1) -> bool:
    return isinstance(value, int | Integral) and not isinstance(value, bool) and int(value) >= least


def _is_start(value: Any) -> bool:
    if isinstance(value, str):
        return value in STARTS
    return hasattr(value, "__len__") or callable(value)


def _count(default: int) -> Setting:
    return Setting(default, "a whole number from 1", is_count)


def _one_of(choices: tuple[str, ...]) -> Setting:
    return Setting(choices[0], " or ".join(choices), lambda value: str(value) in choices)


def _moves(*words: str) -> Setting:
    *others, last = "true", "false", *(f'"{word}"' for word in words)
    return Setting(
        True,
        f"{', '.join(others)} or {last}",
        lambda v: str(v) in ("True", "False", *words) and v not in ("True", "False"),
    )


def _size(least: int) -> Setting:
    def is_valid(value: Any) -> bool:
        is_share = _is_number(value) and not isinstance(value, Integral) and 0 < value <= 1
        return value is None or is_share or is_count(value, least)

    accepts = f"a whole number of rows from {least}, a share above 0 and up to 1, or None"
    return Setting(None, accepts, is_valid)


def _alpha(accepts: str, is_low_enough: Callable[[float], bool]) -> dict[str, Setting]:
    def is_valid(value: Any) -> bool:
        return value is None or (_is_number(value) and value >= 0 and is_low_enough(value))

    return {
        "alpha": Setting(None, f"a number from 0 to {accepts}, or None to try a grid", is_valid)
    }


# This setting shapes the problem, so the algorithm's own `fit` doesn't get it.
_METRIC = {"metric": _one_of(METRICS)}
_SEARCH = {
    "init": Setting("k-means++", f"{', '.join(STARTS)} or an array of centres", _is_start),
    "split_merge": _moves("paper"),
    "max_iter": _count(300),
}
_HARD = {
    **_SEARCH,
    "split_merge": _moves("quick", "paper"),
    "n_init": Setting(
        1, 'a whole number from 1, or "auto"', lambda v: is_count(v) or str(v) == "auto"
    ),
    "tol": Setting(0.0, "a number from 0", lambda v: _is_number(v) and v >= 0),
    **_METRIC,
    "min_size": _size(0),
    "max_size": _size(1),
}
_SOFT = {
    **_SEARCH,
    "beta": Setting(
        "auto",
        'a positive number or "auto"',
        lambda v: v > 0 if _is_number(v) else str(v) == "auto",
    ),
    "metric": _one_of(SOFT_METRICS),
    "tol": Setting(
        None, "a number from 0, or None", lambda v: v is None or (_is_number(v) and v >= 0)
    ),
}
_UNDER_A_FIFTH = _alpha("under 0.2", lambda alpha: alpha < 0.2)
_UP_TO_HALF = _alpha("0.5", lambda alpha: alpha <= 0.5)
_ESTIMATORS = ("label_means", "ergun", "nguyen", "fast_filtering")
_START = {"start": Setting("nguyen", ", ".join(_ESTIMATORS), lambda v: str(v) in _ESTIMATORS)}

_HERE = "kmeanslab.cluster"
ALGORITHMS = {
    "kmeans": Algorithm(f"{_HERE}.kmeans", settings=_HARD, sparse=True),
    "soft_kmeans": Algorithm(f"{_HERE}.soft", settings=_SOFT, sparse=True),
    "seeding": Algorithm(f"{_HERE}.baselines.seeding", settings=_METRIC, sparse=True),
    "seeding_lloyd": Algorithm(f"{_HERE}.baselines.seeding_lloyd", settings=_METRIC, sparse=True),
    "seeding_ergun": Algorithm(f"{_HERE}.baselines.seeding_ergun", settings=_UNDER_A_FIFTH),
    "label_means": Algorithm(f"{_HERE}.hinted.label_means", True, _METRIC, sparse=True),
    "sampling": Algorithm(f"{_HERE}.hinted.sampling", True),
    "lloyd": Algorithm(f"{_HERE}.hinted.lloyd", True, _METRIC, sparse=True),
    "ergun": Algorithm(f"{_HERE}.hinted.ergun", True, _UNDER_A_FIFTH),
    "ergun_fast": Algorithm(f"{_HERE}.hinted.ergun_fast", True, _UNDER_A_FIFTH),
    "nguyen": Algorithm(f"{_HERE}.hinted.nguyen", True, _UP_TO_HALF),
    "fast_filtering": Algorithm(f"{_HERE}.hinted.fast_filtering", True, _UP_TO_HALF),
    "auto": Algorithm(f"{_HERE}.hinted.auto", True, _METRIC, sparse=True),
    "guided": Algorithm(f"{_HERE}.guided.algorithm", True, _METRIC, sparse=True),
    "hints": Algorithm(f"{_HERE}.baselines.hints", True, _METRIC, sparse=True),
    "kmeans_long": Algorithm(f"{_HERE}.baselines.kmeans_long", settings=_METRIC, sparse=True),
    "then_search": Algorithm(f"{_HERE}.baselines.then_search", True, _START),
}
#: The methods that use hints to reach a low cost.
COST_METHODS = tuple(name for name, entry in ALGORITHMS.items() if ".hinted." in entry.module)
#: Those of them that work on Dask's workers.
DISTRIBUTED = ("auto", "label_means", "lloyd")


def check_params(name: str, params: dict[str, Any]) -> dict[str, Any]:
    """The settings with their defaults filled in."""
    if name not in ALGORITHMS:
        raise InputError(f"unknown algorithm {name!r}; choose from {', '.join(ALGORITHMS)}")
    settings = ALGORITHMS[name].settings
    for key, value in params.items():
        if key not in settings:
            known = f"its settings are {', '.join(settings)}" if settings else "it has none"
            raise InputError(f"{name} has no setting {key!r}; {known}")
        if value is not settings[key].default and not settings[key].is_valid(value):
            raise InputError(f"{key} of {name} must be {settings[key].accepts}, not {value!r}")
    return ALGORITHMS[name].defaults | params


@cache
def _load(module: str) -> Any:
    return import_module(module)


def fit(
    name: str,
    X: AnyRows,
    k: int,
    *,
    hints: ndarray | None = None,
    weights: ndarray | None = None,
    seed: Any = 0,
    **params: Any,
) -> Clustering:
    """Run an algorithm on rows from `rows.as_any_rows`, or on a sparse matrix.

    Hints are codes from 0, or -1 for unknown.
    """
    params, algorithm = check_params(name, params), ALGORITHMS[name]
    if not is_count(k):
        raise InputError(f"n_clusters must be a whole number from 1, not {k!r}")
    if algorithm.hinted and hints is None:
        raise InputError(f"{name} needs hints")
    if not algorithm.sparse and not hasattr(X, "__array_interface__"):
        able = ", ".join(key for key, entry in ALGORITHMS.items() if entry.sparse)
        raise InputError(f"{name} can't take sparse rows; reduce them first, or use one of {able}")
    is_shared = algorithm.settings.get("metric") is _METRIC["metric"]
    metric = params.pop("metric") if is_shared else METRICS[0]
    run, make_problem = _load(algorithm.module).fit, _load(f"{_HERE}.problem").make_problem
    problem = make_problem(X, int(k), weights, hints if algorithm.hinted else None, seed, metric)
    result: Clustering = run(problem, **params)
    problem.finish(result)
    return result
