"""An algorithm's settings: a built-in method, or anyone's scikit-learn-style estimator."""

import json
import math
from itertools import product
from typing import Any, Self
from urllib.parse import quote

from pydantic import JsonValue, PositiveFloat, model_validator

from kmeanslab.cluster.registry import ALGORITHMS, check_params
from kmeanslab.study.config.base import AtLeastOne, Name, Settings, UserCode, not_among
from kmeanslab.study.fingerprints import digest

MOST_GRID_POINTS = 1000
_LONGEST_FOLDER = 120


class AlgorithmSettings(Settings):
    name: Name
    method: str | None = None  # the name, unless an estimator is given
    estimator: UserCode | None = None
    params: dict[str, JsonValue] = {}
    grid: dict[str, AtLeastOne[JsonValue]] = {}  # values to try, in every combination
    hinted: bool = False
    k_param: str | None = None
    timeout: PositiveFloat | None = None  # seconds for one cell

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, entry: Any) -> Any:
        return {"name": entry} if isinstance(entry, str) else entry

    @model_validator(mode="after")
    def _resolve(self) -> Self:
        if "grid" in self.model_fields_set and not self.grid:
            raise ValueError(
                "grid is empty. It accepts lists of values, such as {alpha: [0, 0.1]}."
            )
        if (size := math.prod(map(len, self.grid.values()))) > MOST_GRID_POINTS:
            raise ValueError(f"grid has {size:,} points, past the limit of {MOST_GRID_POINTS:,}.")
        for key in self.grid.keys() & self.params.keys():
            raise ValueError(f"{key} is both in grid and in params; take it out of one.")
        if self.estimator and self.method:
            raise ValueError("an algorithm takes a method or an estimator, not both.")
        if self.estimator:
            return self
        for key in self.model_fields_set & {"hinted", "k_param", "timeout"}:
            raise ValueError(f"{key} applies only to an estimator.")
        self.method = self.method or self.name
        if self.method not in ALGORITHMS:
            advice = " For a variant, set `method`; for your own class, `estimator`."
            raise ValueError(not_among(self.method, ALGORITHMS, "algorithm") + advice)
        self.params = check_params(self.method, self.params)
        for point in self.points().values():
            try:
                check_params(self.method, point)
            except ValueError as error:
                raise ValueError(f"grid: {error}") from None
        self.hinted = ALGORITHMS[self.method].hinted
        return self

    def points(self) -> dict[str, dict[str, Any]]:
        """Each point of the grid under the name of its folder of fits, such as trimmed@trim=0.1."""
        points = {}
        for values in product(*self.grid.values()):
            point = dict(zip(self.grid, values, strict=True))
            text = ",".join(f"{key}={as_text(point[key])}" for key in sorted(point))
            text = quote(text, safe="=,+")
            text = text if len(text) <= _LONGEST_FOLDER else digest(point)
            points[f"{self.name}@{text}" if point else self.name] = point
        return points


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)
