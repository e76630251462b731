"""An algorithm's settings: a built-in method, or anyone's scikit-learn-style estimator."""

import re
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self

from pydantic import JsonValue, PositiveFloat, ValidationInfo, model_validator

from kmeanslab.cluster.registry import ALGORITHMS, check_params
from kmeanslab.study.config.base import Name, Settings, beside_config, near_config, not_among


class AlgorithmSettings(Settings):
    name: Name
    method: str | None = None  # the name, unless an estimator is given
    estimator: str | None = None  # package.module.Class or file.py:Class
    params: dict[str, JsonValue] = {}
    hinted: bool = False
    k_param: str | None = None
    timeout: PositiveFloat | None = None  # seconds for one cell

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, entry: Any) -> Any:
        return {"name": entry} if isinstance(entry, str) else entry

    @model_validator(mode="after")
    def _resolve(self, info: ValidationInfo) -> Self:
        if self.estimator and self.method:
            raise ValueError("an algorithm takes a method or an estimator, not both.")
        if self.estimator:
            self.estimator = _locate(self.estimator, info)
            return self
        for key in self.model_fields_set & {"hinted", "k_param", "timeout"}:
            raise ValueError(f"{key} applies only to an estimator.")
        self.method = self.method or self.name
        if self.method not in ALGORITHMS:
            advice = " For a variant, set `method`; for your own class, `estimator`."
            raise ValueError(not_among(self.method, ALGORITHMS, "algorithm") + advice)
        self.params = check_params(self.method, self.params)
        self.hinted = ALGORITHMS[self.method].hinted
        return self


def _locate(estimator: str, info: ValidationInfo) -> str:
    """Spell an estimator as `file.py:Class` or `module:Class`, without importing it."""
    match = re.fullmatch(r"(.+\.py):(\w+)", estimator) or re.fullmatch(
        r"(\w+(?:\.\w+)*)[.:](\w+)", estimator
    )
    if not match or estimator.endswith(".py"):
        raise ValueError(
            f"estimator is {estimator!r}; it accepts package.module.Class or file.py:Class."
        )
    home, name = match.groups()
    if home.endswith(".py"):
        return f"{beside_config(home, info)}:{name}"
    beside = near_config(Path(*home.split(".")).with_suffix(".py"), info)
    if beside.is_file():
        return f"{beside}:{name}"
    package = home.partition(".")[0]
    if find_spec(package) is None:
        raise ValueError(
            f"{estimator} needs {package}: it is not installed, nor is {beside} a file."
        )
    return f"{home}:{name}"
