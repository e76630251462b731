"""A data set's settings."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any, Literal, Self

from pydantic import (
    Field,
    PrivateAttr,
    ValidationInfo,
    create_model,
    field_validator,
    model_validator,
)

from kmeanslab.io.settings import APPLICABLE, LABEL_FILE, ReadSettings, format_of
from kmeanslab.options import SCALES
from kmeanslab.study.config.base import Settings, Several, UserFile, beside_config

ORIGINS = ("path", "source", "builtin")
GRAPH_KEYS = ("embedding", "dimensions", "unit_rows")
GROWING_GRAPH_SNAPSHOTS = 3
PUBLISHED = ("seeds", "phy", "phy_official", "cifar10", "cifar10_train", "cifar10n", "franti")
#: Published tables that the general reader opens, and how.
PUBLISHED_TEXT = {"banking77": {"text": "text", "truth": "category"}}


_READING: dict[str, Any] = {
    field.name: (Several[str], []) if field.default == () else (field.type, field.default)
    for field in fields(ReadSettings)
    if field.name != "weights"  # a study's algorithms and scores count each row once
}
ReadOptions: Any = create_model("ReadOptions", __base__=Settings, **_READING)


class DatasetSettings(ReadOptions):
    path: Several[UserFile] = []
    source: Several[str] = []
    builtin: Literal["iris", "wine", "digits", "breast_cancer", "growing_graph"] | None = None
    format: Literal["edges", *PUBLISHED, *PUBLISHED_TEXT] | None = None  # type: ignore[valid-type]

    scale: Literal[SCALES] = "none"  # type: ignore[valid-type]
    metric: Literal["euclidean", "cosine"] = "euclidean"
    sample: int | None = Field(None, ge=1)

    embedding: Literal["spectral", "pairs"] = "spectral"
    dimensions: int = Field(2, ge=1)
    unit_rows: bool = False

    _snapshot: int = PrivateAttr(1)
    _truth_file: list[Any] = PrivateAttr([])

    def reading(self) -> dict[str, Any]:
        """The arguments of `ReadSettings` that differ from its defaults."""
        keys = set(_READING) - {"truth"} if self.truth_file else set(_READING)
        return self.model_dump(include=keys, exclude_defaults=True)

    @property
    def truth_file(self) -> list[Any]:
        """Where `truth` names a file: its path, and its column or None."""
        return self._truth_file

    @property
    def has_truth(self) -> bool:
        return bool(self.truth) or not (self.is_users_format or self.is_graph)

    @property
    def is_graph(self) -> bool:
        if self.path and not self.format:
            return format_of(self.path[0]) == "edges"
        return self.format == "edges" or self.builtin == "growing_graph"

    @property
    def is_users_format(self) -> bool:
        """Whether the general readers open it, and not a published data set's own parser."""
        return bool(self.path) and not self.format and not self.is_graph

    @property
    def snapshot(self) -> int:
        """Which graph of a series this is, from 1."""
        return self._snapshot

    def snapshots(self) -> list[Self]:
        """A series of graphs as one data set each; empty for anything else."""
        count = GROWING_GRAPH_SNAPSHOTS if self.builtin else len(self.path or self.source)
        if not self.is_graph or count == 1:
            return []
        series = [self.model_copy() for _ in range(count)]
        for number, member in enumerate(series, 1):
            member._snapshot = number
        return series

    @field_validator("column_weights", mode="wrap")
    @classmethod
    def _weights_as_text(cls, value: Any, validate: Callable[[Any], Any]) -> Any:
        """A mapping such as {spend: 2}, in the form that the command takes."""
        is_mapping = isinstance(value, dict)
        return validate([f"{name}={x}" for name, x in value.items()] if is_mapping else value)

    @model_validator(mode="before")
    @classmethod
    def _text_by_cosine(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        if given.get("text") is None and str(given.get("format")) not in PUBLISHED_TEXT:
            return given
        if given.get("metric") == "euclidean":
            raise ValueError("text is compared by cosine, so metric can't be euclidean.")
        if given.get("scale", "none") not in ("none", "auto"):
            raise ValueError("scale would undo the weights that TF-IDF gives the words of text.")
        return {"metric": "cosine"} | given

    @model_validator(mode="after")
    def _consistent(self, info: ValidationInfo) -> Self:
        if match := LABEL_FILE.fullmatch(self.truth or ""):
            self._truth_file = [beside_config(match[1], info), match[2]]
        ReadSettings(**self.reading())
        if sum(bool(getattr(self, origin)) for origin in ORIGINS) != 1:
            raise ValueError("a data set takes exactly one of path, source and builtin.")
        if self.source and not self.format:
            raise ValueError("a source needs a format.")
        files = len(self.path or self.source)
        if self.format == "franti" and files != 2:
            raise ValueError("the format franti takes two files: the points, then their labels.")
        if self.format == "cifar10n" and len(self.source) != 2:
            raise ValueError("the format cifar10n takes two sources: the images, then the labels.")
        if files > 1 and not self.is_graph and self.format not in ("franti", "cifar10n"):
            raise ValueError("several files are a series of graphs, and need `format: edges`.")
        if self.format in ("phy", "phy_official") and self.missing in ("drop", "auto"):
            raise ValueError("most physics rows lack a value, so missing accepts mean or median.")
        given = self.model_dump(exclude_defaults=True)
        for key in given.keys() - self._keys_that_apply():
            raise ValueError(f"{key} does not apply to this kind of data set.")
        return self

    def _keys_that_apply(self) -> set[str]:
        keys = {*ORIGINS, "scale", "metric", "sample"}
        if self.is_users_format:
            return set(type(self).model_fields) - set(GRAPH_KEYS)
        if self.is_graph:
            keys |= set(GRAPH_KEYS)
        if self.format == "edges" or (self.path and self.is_graph):
            keys |= APPLICABLE["edges"]
        if self.is_graph and self.truth_file:
            keys.add("truth")
        if self.format in ("phy", "phy_official"):
            keys.add("missing")
        return keys if self.builtin else keys | {"format"}
