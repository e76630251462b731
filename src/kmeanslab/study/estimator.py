"""Loading and calling a class or a function that a config names."""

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
        takes = f"It takes: {', '.join(inspect.signature(kind).parameters) or 'nothing'}."
        set_by_study = self._set_by_study(1, 0)
        if "" in set_by_study:
            raise Misconfigured(f"{self.name}: set k_param to its parameter for K. {takes}")
        for key in self.params.keys() & {*set_by_study, "random_state"}:
            raise Misconfigured(
                f"{self.name}: the study's k and seed set {key}; take it out of params."
            )
        check_call(self.name, **self.params, **set_by_study)
        if not hasattr(kind, "fit"):
            raise Misconfigured(f"{self.name} has no method fit.")
        extras = {"probabilities": None} if self.takes_probabilities else {}
        try:
            inspect.signature(kind.fit).bind("self", "X", *["y"] * self.hinted, **extras)
        except TypeError:
            fault = "takes no hints; remove" if self.hinted else "needs more than X; for hints, set"
            raise Misconfigured(f"{self.name}: its fit {fault} `hinted: true`.") from None

    @property
    def takes_probabilities(self) -> bool:
        return self.hinted and "probabilities" in inspect.signature(load(self.name).fit).parameters

    def fit(self, X: np.ndarray, k: int, hints: Any, seed: int, **extras: Any) -> tuple[Any, Any]:
        """The fitted model, and its labels."""
        with blaming(self.name):
            model = load(self.name)(**self.params, **self._set_by_study(k, seed))
            model.fit(*((X,) if hints is None else (X, hints.copy())), **extras)
            if hasattr(model, "labels_"):
                return model, np.asarray(model.labels_)
            if hasattr(model, "predict"):
                return model, np.asarray(model.predict(X))
        raise InputError(f"{self.name} has neither labels_ nor predict after fit.")

    def _set_by_study(self, k: int, seed: int) -> dict[str, Any]:
        accepted = inspect.signature(load(self.name)).parameters
        k_param = self.k_param or next((p for p in _USUAL_K_PARAMS if p in accepted), "")
        return {k_param: k} | seeded(self.name, seed)


def seeded(name: str, seed: int) -> dict[str, int]:
    """Seed the global generators, and give the argument that seeds the class, if it has one."""
    accepted = inspect.signature(load(name)).parameters
    random.seed(seed)
    np.random.seed(seed)
    return {"random_state": seed} if "random_state" in accepted else {}


def check_call(name: str, *arguments: Any, **keywords: Any) -> None:
    """That a class or a function takes such arguments."""
    signature = inspect.signature(load(name))
    try:
        signature.bind(*arguments, **keywords)
    except TypeError as error:
        takes = ", ".join(signature.parameters) or "nothing"
        raise Misconfigured(f"{name}: {error}. It takes: {takes}.") from None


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
