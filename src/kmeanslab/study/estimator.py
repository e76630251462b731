"""Loading and calling a class that a config names."""

import inspect
import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from importlib import import_module, util
from pathlib import Path
from traceback import extract_tb
from typing import Any

import numpy as np

from kmeanslab.errors import InputError

LOADING_SECONDS = 300
_USUAL_K_PARAMS = ("n_clusters", "n_components", "k")


class Misconfigured(InputError):
    """The config doesn't fit the class."""


@dataclass
class Estimator:
    name: str  # module:Class or file.py:Class
    params: dict[str, Any]
    k_param: str | None
    hinted: bool

    def check(self) -> None:
        """All that can be checked without a fit."""
        kind = load(self.name)
        signature = inspect.signature(kind)
        takes = f"It takes: {', '.join(signature.parameters) or 'nothing'}."
        set_by_study = self._set_by_study(1, 0)
        if "" in set_by_study:
            raise Misconfigured(f"{self.name}: set k_param to its parameter for K. {takes}")
        for key in self.params.keys() & {*set_by_study, "random_state"}:
            raise Misconfigured(
                f"{self.name}: the study's k and seed set {key}; take it out of params."
            )
        try:
            signature.bind(**self.params, **set_by_study)
        except TypeError as error:
            raise Misconfigured(f"{self.name}: {error}. {takes}") from None
        if not hasattr(kind, "fit"):
            raise Misconfigured(f"{self.name} has no method fit.")
        try:
            inspect.signature(kind.fit).bind("self", "X", *["y"] * self.hinted)
        except TypeError:
            fault = "takes no hints; remove" if self.hinted else "needs more than X; for hints, set"
            raise Misconfigured(f"{self.name}: its fit {fault} `hinted: true`.") from None

    def fit(self, X: np.ndarray, k: int, hints: np.ndarray | None, seed: int) -> tuple[Any, Any]:
        """The fitted model, and its labels."""
        # For estimators that draw from the global generators.
        random.seed(seed)
        np.random.seed(seed)
        with blaming(self.name):
            model = load(self.name)(**self.params, **self._set_by_study(k, seed))
            model.fit(*((X,) if hints is None else (X, hints.copy())))
            if hasattr(model, "labels_"):
                return model, np.asarray(model.labels_)
            if hasattr(model, "predict"):
                return model, np.asarray(model.predict(X))
        raise InputError(f"{self.name} has neither labels_ nor predict after fit.")

    def _set_by_study(self, k: int, seed: int) -> dict[str, Any]:
        accepted = inspect.signature(load(self.name)).parameters
        k_param = self.k_param or next((p for p in _USUAL_K_PARAMS if p in accepted), "")
        return {k_param: k} | ({"random_state": seed} if "random_state" in accepted else {})


@contextmanager
def blaming(name: str) -> Iterator[None]:
    """Turn whatever a user's code raises into a message that names its line."""
    try:
        yield
    except (Exception, SystemExit) as error:
        home = Path(name.rpartition(":")[0]).name
        frames = [f for f in extract_tb(error.__traceback__) if Path(f.filename).name == home]
        place = f" in line {frames[-1].lineno}" if frames else ""
        raise InputError(f"{name} failed{place}: {type(error).__name__}: {error}") from error


@cache
def load(name: str) -> Any:
    home, _, attribute = name.rpartition(":")
    with blaming(name):
        module = _run_file(Path(home)) if home.endswith(".py") else import_module(home)
    if not hasattr(module, attribute):
        raise Misconfigured(f"{home} defines no {attribute}.")
    return getattr(module, attribute)


def _run_file(path: Path) -> Any:
    # Python's bytecode cache would miss an edit of equal length within the same second.
    sys.dont_write_bytecode = True
    sys.path.append(str(path.absolute().parent))  # for the files beside it
    spec = util.spec_from_file_location(f"estimator_{path.stem}", path)
    assert spec and spec.loader
    module = sys.modules[spec.name] = util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
