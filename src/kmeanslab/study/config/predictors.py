"""A predictor's settings: where a study's hints come from."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from kmeanslab.study.config.base import Settings, UserFile, not_among


class Noisy(Settings):
    """The best k-means labels of the data itself, to be corrupted."""

    kind: Literal["noisy"]


class NearestNeighbour(Settings):
    """The label of the nearest row in another data set, once that is clustered."""

    kind: Literal["nearest_neighbour"]
    reference: str


class Column(Settings):
    """A column of the data set's own file."""

    kind: Literal["column"]
    name: str


class File(Settings):
    """Labels, or a column of probabilities for each class, in the data set's order."""

    kind: Literal["file"]
    path: UserFile | None = None
    source: Literal["resnet-110.csv"] | None = None
    column: str | None = None

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        if bool(self.path) == bool(self.source):
            raise ValueError("a file predictor takes exactly one of path and source.")
        return self


class ResNet18(Settings):
    """A network, fine-tuned on CIFAR-10's training batches unless its weights are given."""

    kind: Literal["resnet18"]
    weights: UserFile | None = None
    classes: int = Field(10, ge=2)
    training: str = "cifar10_train"
    epochs: int = Field(2, ge=1)


KINDS = ("noisy", "nearest_neighbour", "column", "file", "resnet18")


def _with_kind(entry: Any) -> Any:
    entry = {"kind": entry} if isinstance(entry, str) else entry
    if isinstance(entry, dict) and entry.get("kind") not in KINDS:
        raise ValueError(not_among(entry.get("kind"), KINDS, "kind of predictor"))
    return entry


Predictor = Annotated[
    Noisy | NearestNeighbour | Column | File | ResNet18,
    Field(discriminator="kind"),
    BeforeValidator(_with_kind),
]
