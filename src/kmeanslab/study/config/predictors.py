"""A predictor's settings: where a study's hints come from."""

import re
from collections import Counter
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, JsonValue, model_validator

from kmeanslab.study.config.base import (
    AtLeastOne,
    Name,
    Settings,
    Several,
    UserCode,
    UserFile,
    not_among,
)

type Rates = AtLeastOne[Annotated[float, Field(ge=0, le=1)]]


def _check_labelled(value: float) -> float:
    if value <= 0 or (value >= 1 and value % 1):
        raise ValueError(
            f"it accepts a share below 1, or a whole number of rows for each class, not {value:g}."
        )
    return value


type Labelled = Annotated[float, AfterValidator(_check_labelled)]


class _Predictor(Settings):
    label: Name | None = None  # what runs.csv calls it; by default its kind
    corruption: Rates | None = None  # in place of the study's

    def details(self) -> list[Any]:
        """What tells it from another predictor of its kind."""
        return []


class Noisy(_Predictor):
    """The best k-means labels of the data itself, to be corrupted."""

    kind: Literal["noisy"]


class Truth(_Predictor):
    """The true classes, of all rows or of some that are drawn anew in each repeat."""

    kind: Literal["truth"]
    labelled: Labelled | None = None

    def details(self) -> list[Any]:
        return [self.labelled]


class Classifier(_Predictor):
    """A classifier that is trained on some of the true classes, drawn anew in each repeat."""

    kind: Literal["classifier"]
    estimator: UserCode
    params: dict[str, JsonValue] = {}
    labelled: Labelled

    def details(self) -> list[Any]:
        return [self.estimator.rpartition(":")[2], self.labelled]


class NearestNeighbour(_Predictor):
    """The label of the nearest row in another data set, once that is clustered."""

    kind: Literal["nearest_neighbour"]
    reference: str

    def details(self) -> list[Any]:
        return [self.reference]


class Column(_Predictor):
    """A column of the data set's own file."""

    kind: Literal["column"]
    name: str

    def details(self) -> list[Any]:
        return [self.name]


class File(_Predictor):
    """Labels, or a column of probabilities for each class, in the data set's order."""

    kind: Literal["file"]
    path: UserFile | None = None
    source: Literal["resnet-110.csv"] | None = None
    column: str | None = None

    def details(self) -> list[Any]:
        return [Path(str(self.path or self.source)).stem, self.column]

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        if bool(self.path) == bool(self.source):
            raise ValueError("a file predictor takes exactly one of path and source.")
        return self


class ResNet18(_Predictor):
    """A network, fine-tuned on CIFAR-10's training batches unless its weights are given."""

    kind: Literal["resnet18"]
    weights: UserFile | None = None
    classes: int = Field(10, ge=2)
    training: str = "cifar10_train"
    epochs: int = Field(2, ge=1)


KINDS = ("noisy", "truth", "classifier", "nearest_neighbour", "column", "file", "resnet18")


def _with_kind(entry: Any) -> Any:
    entry = {"kind": entry} if isinstance(entry, str) else entry
    if isinstance(entry, dict) and entry.get("kind") not in KINDS:
        raise ValueError(not_among(entry.get("kind"), KINDS, "kind of predictor"))
    return entry


def _with_labels(predictors: list[Any]) -> list[Any]:
    """Each goes by its kind, or by its details where another has the same kind."""
    kinds = Counter(predictor.kind for predictor in predictors)
    for predictor in predictors:
        details = filter(None, predictor.details() if kinds[predictor.kind] > 1 else [])
        words = "_".join(f"{word:g}" if isinstance(word, float) else word for word in details)
        words = re.sub(r"[^\w.+-]+", "_", words).strip("._")[:80]
        predictor.label = predictor.label or words or predictor.kind
    for label, count in Counter(predictor.label for predictor in predictors).items():
        if count > 1:
            raise ValueError(f"two predictors are called {label}; give each a `label`.")
    return predictors


type Predictor = Annotated[
    Noisy | Truth | Classifier | NearestNeighbour | Column | File | ResNet18,
    Field(discriminator="kind"),
    BeforeValidator(_with_kind),
]
type Predictors = Annotated[Several[Predictor], AfterValidator(_with_labels)]
