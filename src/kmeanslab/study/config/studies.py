"""A clustering study: algorithms × K × reduction × corruption × repeats, on some data sets."""

import re
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PlainSerializer,
    WrapValidator,
    model_validator,
)

from kmeanslab.options import CORRUPTION_MODELS, parse_ks
from kmeanslab.study.columns import AGAINST_TRUTH, COLUMNS
from kmeanslab.study.config.algorithms import AlgorithmSettings
from kmeanslab.study.config.base import (
    AtLeastOne,
    Name,
    Settings,
    Several,
    UserCode,
    as_list,
    distinct,
    not_among,
)
from kmeanslab.study.config.predictors import Predictors, Rates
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


type Ks = Annotated[AtLeastOne[Annotated[int, Field(ge=1)]], BeforeValidator(_expand_ranges)]
type Reductions = AtLeastOne[Annotated[str, AfterValidator(_check_reduction)]]


def _truth_or_ks(value: Any, handler: Any) -> Any:
    return ["truth"] if value in ("truth", ["truth"]) else handler(value)


#: Its one value may be "truth", for the number of true classes.
type StudyKs = Annotated[Ks, WrapValidator(_truth_or_ks), PlainSerializer(list)]


class Metric(Settings):
    """A user's `function(X, labels, truth)`."""

    name: Name
    function: UserCode
    higher_is_better: bool = True

    @model_validator(mode="after")
    def _own_column(self) -> Self:
        if self.name in (*COLUMNS, "rank") or self.name.startswith("param_"):
            raise ValueError(f"the tables have a column {self.name} already; choose another name.")
        return self


class Part(Settings):
    """One data set of a study. What it leaves out, it takes from the study."""

    name: str
    k: StudyKs = []
    reduction: Reductions = ["none"]
    predictor: Predictors = []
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
    k: StudyKs = []
    reduction: Reductions = ["none"]
    predictor: Predictors = []
    corruption: Rates = [0.0]
    corruption_model: AtLeastOne[Literal[CORRUPTION_MODELS]] = ["uniform"]  # type: ignore[valid-type]
    metrics: Several[Metric] = []
    rank_by: str = "cost"
    repeats: int = Field(5, ge=1, le=MOST_REPEATS)
    seed: int = Field(0, ge=0)

    @model_validator(mode="after")
    def _complete(self) -> Self:
        distinct([algorithm.name for algorithm in self.algorithms])
        measures = ["cost", *AGAINST_TRUTH, *distinct([metric.name for metric in self.metrics])]
        if self.rank_by not in measures:
            raise ValueError(f"rank_by: {not_among(self.rank_by, measures, 'measure')}")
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

    def predictor_of(self, dataset: str, label: str) -> Any:
        return next(own for own in self.part(dataset).predictor if own.label == label)

    @cached_property
    def variants(self) -> dict[str, tuple[AlgorithmSettings, dict[str, Any]]]:
        """Each algorithm at each point of its grid, under the name of its folder of fits."""
        return {
            name: (algorithm, point)
            for algorithm in self.algorithms
            for name, point in algorithm.points().items()
        }

    def fits(self, dataset: str) -> list[dict[str, Any]]:
        """A data set's fit jobs, in the order of runs.csv."""
        part = self.part(dataset)
        return [
            {"algorithm": name, "k": k, "reduction": reduction}
            for name, k, reduction in product(self.variants, part.k, part.reduction)
        ]

    def levels(self, dataset: str) -> list[tuple[str, str, float]]:
        """Each predictor with each corruption model and rate; one level without hints."""
        part = self.part(dataset)
        return [
            (str(predictor.label), model, rate)
            for predictor in part.predictor
            for model, rate in product(
                self.corruption_model, predictor.corruption or part.corruption
            )
        ] or [("none", "none", 0.0)]

    def draws(self, dataset: str, k: Any) -> Draws:
        return {"dataset": dataset, "k": k, "seed": self.seed, "repeats": self.repeats}
