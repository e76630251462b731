"""Loading and calling a class that a config names."""

import inspect
import random
import sys
from importlib import import_module, util
from pathlib import Path
from traceback import extract_tb
from typing import Any

import numpy as np

from kmeanslab.errors import InputError

_USUAL_K_PARAMS = ("n_clusters", "n_components", "k")


class Estimator:
    """`name` is `module:Class` or `file.py:Class`. All that can be checked unfitted, is."""

    def __init__(
        self, name: str, params: dict[str, Any], k_param: str | None, hinted: bool
    ) -> None:
        self.name, self.params, self.kind = name, params, _load(name)
        signature = inspect.signature(self.kind)
        self.accepted = list(signature.parameters)
        self.k_param = k_param or next((p for p in _USUAL_K_PARAMS if p in self.accepted), "")
        takes = f"It takes: {', '.join(self.accepted) or 'nothing'}."
        if not self.k_param:
            raise InputError(f"{name}: set k_param to its parameter for K. {takes}")
        for key in params.keys() & {self.k_param, "random_state"}:
            raise InputError(f"{name}: the study's k and seed set {key}; take it out of params.")
        try:
            signature.bind(**self._arguments(1, 0))
        except TypeError as error:
            raise InputError(f"{name}: {error}. {takes}") from None
        if not hasattr(self.kind, "fit"):
            raise InputError(f"{name} has no method fit.")
        try:
            inspect.signature(self.kind.fit).bind("self", "X", *["y"] * hinted)
        except TypeError:
            fault = "takes no hints; remove" if hinted else "needs more than X; for hints, set"
            raise InputError(f"{name}: its fit {fault} `hinted: true`.") from None

    def fit(self, X: np.ndarray, k: int, hints: np.ndarray | None, seed: int) -> tuple[Any, Any]:
        """The fitted model, and its labels."""
        # For estimators that draw from the global generators.
        random.seed(seed)
        np.random.seed(seed)
        try:
            model = self.kind(**self._arguments(k, seed))
            model.fit(*((X,) if hints is None else (X, hints.copy())))
        except Exception as error:
            frames, home = extract_tb(error.__traceback__), inspect.getfile(self.kind)
            lines = [f" in line {frame.lineno}" for frame in frames if frame.filename == home]
            place = "".join(lines[-1:])
            raise InputError(
                f"{self.name} failed{place}: {type(error).__name__}: {error}"
            ) from error
        if hasattr(model, "labels_"):
            return model, np.asarray(model.labels_)
        if hasattr(model, "predict"):
            return model, np.asarray(model.predict(X))
        raise InputError(f"{self.name} has neither labels_ nor predict after fit.")

    def _arguments(self, k: int, seed: int) -> dict[str, Any]:
        seeded = {"random_state": seed} if "random_state" in self.accepted else {}
        return self.params | {self.k_param: k} | seeded


def _load(name: str) -> Any:
    home, _, attribute = name.rpartition(":")
    try:
        module = _run_file(Path(home)) if home.endswith(".py") else import_module(home)
    except ImportError as error:
        raise InputError(f"{name} can't be imported: {error}.") from error
    if not hasattr(module, attribute):
        raise InputError(f"{home} has no class {attribute}.")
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
