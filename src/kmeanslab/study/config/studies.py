"""A clustering study: algorithms × K × reduction × corruption × repeats, on some data sets."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from kmeanslab.study.config.algorithms import AlgorithmSettings
from kmeanslab.study.config.base import AtLeastOne, Settings, as_list, distinct
from kmeanslab.study.config.predictors import Predictor

REDUCTION = r"(?:standard-)?pca-[1-9]\d*"
MOST_KS = 1000
MOST_REPEATS = 100_000


def _expand_ranges(value: Any) -> list[Any]:
    ks: list[Any] = []
    for item in value.split(",") if isinstance(value, str) else as_list(value):
        item = item.strip() if isinstance(item, str) else item
        if match := re.fullmatch(r"(\d+) *\.\. *(\d+)", str(item)):
            low, high = map(int, match.groups())
            if not 0 <= high - low < MOST_KS:
                raise ValueError(f"the range {item} must rise, by less than {MOST_KS}.")
            ks += range(low, high + 1)
        elif isinstance(item, bool) or (isinstance(item, str) and not item.isdigit()):
            raise ValueError(f"it accepts whole numbers or a range such as 2..8, not {item}.")
        else:
            ks.append(item)
    return ks


def _check_reduction(name: str) -> str:
    if not re.fullmatch(f"none|{REDUCTION}", name.lower()):
        raise ValueError(
            f"there is no reduction {name!r}. It accepts none, pca-N or standard-pca-N, "
            "for N components from 1 up."
        )
    return name.lower()


Ks = Annotated[AtLeastOne[Annotated[int, Field(ge=1)]], BeforeValidator(_expand_ranges)]
Reductions = AtLeastOne[Annotated[str, AfterValidator(_check_reduction)]]
Rates = AtLeastOne[Annotated[float, Field(ge=0, le=1)]]


class Part(Settings):
    """One data set of a study. What it leaves out, it takes from the study."""

    name: str
    k: Ks = []
    reduction: Reductions = ["none"]
    predictor: Predictor | None = None
    corruption: Rates = [0.0]

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, entry: Any) -> Any:
        return {"name": entry} if isinstance(entry, str | int) else entry


class ClusteringStudy(Settings):
    kind: Literal["clustering"] = "clustering"
    title: str | None = None
    description: str | None = None
    paper: Literal["seeds", "oregon", "phy", "cifar10", "robustness"] | None = None

    dataset: AtLeastOne[Part]
    algorithms: AtLeastOne[AlgorithmSettings]
    k: Ks = []
    reduction: Reductions = ["none"]
    predictor: Predictor | None = None
    corruption: Rates = [0.0]
    corruption_model: AtLeastOne[Literal["uniform", "adversarial"]] = ["uniform"]
    repeats: int = Field(5, ge=1, le=MOST_REPEATS)
    seed: int = Field(0, ge=0)

    @model_validator(mode="after")
    def _complete(self) -> Self:
        distinct([algorithm.name for algorithm in self.algorithms])
        hinted = [algorithm.name for algorithm in self.algorithms if algorithm.hinted]
        for part in self.dataset:
            for key in Part.model_fields.keys() - part.model_fields_set:
                setattr(part, key, getattr(self, key))
            if not part.k:
                raise ValueError("k is missing. It accepts a number, a list or a range like 2..8.")
            if not part.predictor and (hinted or any(part.corruption)):
                cause = f"the algorithm {hinted[0]}" if hinted else "corruption"
                raise ValueError(f"{cause} needs hints: set predictor, such as {{kind: noisy}}.")
        return self
