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

STARTS = ("k-means++", "random", "farthest")
METRICS = ("sqeuclidean", "euclidean")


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


def _alpha(accepts: str, is_low_enough: Callable[[float], bool]) -> dict[str, Setting]:
    def is_valid(value: Any) -> bool:
        return value is None or (_is_number(value) and value >= 0 and is_low_enough(value))

    return {
        "alpha": Setting(None, f"a number from 0 to {accepts}, or None to try a grid", is_valid)
    }


_SEARCH = {
    "init": Setting("k-means++", f"{', '.join(STARTS)} or an array of centres", _is_start),
    "split_merge": Setting(
        True,
        'true, false or "paper"',
        lambda v: str(v) in ("True", "False", "paper") and v not in ("True", "False"),
    ),
    "max_iter": _count(300),
}
_HARD = {
    **_SEARCH,
    "n_init": Setting(
        1, 'a whole number from 1, or "auto"', lambda v: is_count(v) or str(v) == "auto"
    ),
    "tol": Setting(0.0, "a number from 0", lambda v: _is_number(v) and v >= 0),
}
_SOFT = {
    **_SEARCH,
    "beta": Setting(
        "auto",
        'a positive number or "auto"',
        lambda v: v > 0 if _is_number(v) else str(v) == "auto",
    ),
    "metric": Setting(METRICS[0], " or ".join(METRICS), lambda v: str(v) in METRICS),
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
    "kmeans": Algorithm(f"{_HERE}.kmeans", settings=_HARD),
    "soft_kmeans": Algorithm(f"{_HERE}.soft", settings=_SOFT),
    "seeding": Algorithm(f"{_HERE}.baselines.seeding"),
    "seeding_lloyd": Algorithm(f"{_HERE}.baselines.seeding_lloyd"),
    "seeding_ergun": Algorithm(f"{_HERE}.baselines.seeding_ergun", settings=_UNDER_A_FIFTH),
    "label_means": Algorithm(f"{_HERE}.hinted.label_means", True),
    "sampling": Algorithm(f"{_HERE}.hinted.sampling", True),
    "lloyd": Algorithm(f"{_HERE}.hinted.lloyd", True),
    "ergun": Algorithm(f"{_HERE}.hinted.ergun", True, _UNDER_A_FIFTH),
    "ergun_fast": Algorithm(f"{_HERE}.hinted.ergun_fast", True, _UNDER_A_FIFTH),
    "nguyen": Algorithm(f"{_HERE}.hinted.nguyen", True, _UP_TO_HALF),
    "fast_filtering": Algorithm(f"{_HERE}.hinted.fast_filtering", True, _UP_TO_HALF),
    "auto": Algorithm(f"{_HERE}.hinted.auto", True),
    "guided": Algorithm(f"{_HERE}.guided", True),
    "hints": Algorithm(f"{_HERE}.baselines.hints", True),
    "kmeans_long": Algorithm(f"{_HERE}.baselines.kmeans_long"),
    "then_search": Algorithm(f"{_HERE}.baselines.then_search", True, _START),
}
#: The methods that use hints to reach a low cost.
COST_METHODS = tuple(name for name, entry in ALGORITHMS.items() if ".hinted." in entry.module)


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
    X: "ndarray",
    k: int,
    *,
    hints: "ndarray | None" = None,
    weights: "ndarray | None" = None,
    seed: Any = 0,
    **params: Any,
) -> "Clustering":
    """Run an algorithm on rows from `arrays.as_rows`. Hints are codes from 0, or -1 for unknown."""
    params, algorithm = check_params(name, params), ALGORITHMS[name]
    if not is_count(k):
        raise InputError(f"n_clusters must be a whole number from 1, not {k!r}")
    if algorithm.hinted and hints is None:
        raise InputError(f"{name} needs hints")
    run, make_problem = _load(algorithm.module).fit, _load(f"{_HERE}.problem").make_problem
    problem = make_problem(X, int(k), weights, hints if algorithm.hinted else None, seed)
    result: Clustering = run(problem, **params)
    result.history = problem.history.ending_at(result.cost)
    return result
