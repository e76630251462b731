"""A clustering study: algorithms × K × reduction × corruption × repeats, on some data sets."""

import re
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from kmeanslab.options import CORRUPTION_MODELS, parse_ks
from kmeanslab.study.config.algorithms import AlgorithmSettings
from kmeanslab.study.config.base import AtLeastOne, Settings, as_list, distinct, not_among
from kmeanslab.study.config.predictors import Predictor
from kmeanslab.study.draws import Draws

REDUCTION = r"(?:standard-)?pca-[1-9]\d*"
MOST_REPEATS = 100_000
#: What `paper` accepts, and the module that adds that experiment's figures and claims to the page.
EXPERIMENTS = {
    path.stem: f"kmeanslab.papers.{path.parts[-3]}.experiments.{path.stem}"
    for path in sorted(Path(__file__).parents[2].glob("papers/*/experiments/[a-z]*.py"))
}


def _expand_ranges(value: Any) -> list[Any]:
    ranges = (parse_ks(str(k)) if isinstance(k, str | bool) else [k] for k in as_list(value))
    return [k for span in ranges for k in span]


def _check_reduction(name: str) -> str:
    if not re.fullmatch(f"none|{REDUCTION}", name.lower()):
        raise ValueError(
            f"there is no reduction {name!r}. It accepts none, pca-N or standard-pca-N, "
            "for N components from 1 up."
        )
    return name.lower()


def _check_experiment(name: str) -> str:
    if name not in EXPERIMENTS:
        raise ValueError(not_among(name, EXPERIMENTS, "experiment"))
    return name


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
    paper: Annotated[str, AfterValidator(_check_experiment)] | None = None

    dataset: AtLeastOne[Part]
    algorithms: AtLeastOne[AlgorithmSettings]
    k: Ks = []
    reduction: Reductions = ["none"]
    predictor: Predictor | None = None
    corruption: Rates = [0.0]
    corruption_model: AtLeastOne[Literal[CORRUPTION_MODELS]] = ["uniform"]  # type: ignore[valid-type]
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

    def part(self, dataset: str) -> Part:
        return next(part for part in self.dataset if part.name == dataset)

    def algorithm(self, name: str) -> AlgorithmSettings:
        return next(algorithm for algorithm in self.algorithms if algorithm.name == name)

    def fits(self, dataset: str) -> list[dict[str, Any]]:
        """A data set's fit jobs, in the order of runs.csv."""
        part = self.part(dataset)
        return [
            {"algorithm": algorithm.name, "k": k, "reduction": reduction}
            for algorithm, k, reduction in product(self.algorithms, part.k, part.reduction)
        ]

    def levels(self, dataset: str) -> list[tuple[str, float]]:
        """Each corruption model with each rate; one level without hints."""
        part = self.part(dataset)
        levels: list[Any] = list(product(self.corruption_model, part.corruption))
        return levels if part.predictor else [("none", 0.0)]

    def draws(self, dataset: str, k: int) -> Draws:
        return {"dataset": dataset, "k": k, "seed": self.seed, "repeats": self.repeats}
