"""A data set's settings."""

from dataclasses import fields
from typing import Any, Literal, Self

from pydantic import Field, PrivateAttr, create_model, model_validator

from kmeanslab.io.settings import APPLICABLE, ReadSettings, format_of
from kmeanslab.options import SCALES
from kmeanslab.study.config.base import Settings, Several, UserFile

ORIGINS = ("path", "source", "builtin")
GRAPH_KEYS = ("embedding", "dimensions", "unit_rows")
GROWING_GRAPH_SNAPSHOTS = 3


_READING: dict[str, Any] = {
    field.name: (Several[str], []) if field.default == () else (field.type, field.default)
    for field in fields(ReadSettings)
}
ReadOptions: Any = create_model("ReadOptions", __base__=Settings, **_READING)


class DatasetSettings(ReadOptions):
    path: Several[UserFile] = []
    source: Several[str] = []
    builtin: Literal["iris", "wine", "digits", "growing_graph"] | None = None
    format: (
        Literal["edges", "seeds", "phy", "phy_official", "cifar10", "cifar10_train", "franti"]
        | None
    ) = None

    scale: Literal[SCALES] = "none"  # type: ignore[valid-type]
    sample: int | None = Field(None, ge=1)

    embedding: Literal["spectral", "pairs"] = "spectral"
    dimensions: int = Field(2, ge=1)
    unit_rows: bool = False

    _snapshot: int = PrivateAttr(1)

    def reading(self) -> dict[str, Any]:
        """The arguments of `ReadSettings` that differ from its defaults."""
        return self.model_dump(include=set(_READING), exclude_defaults=True)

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

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        ReadSettings(**self.reading())
        if sum(bool(getattr(self, origin)) for origin in ORIGINS) != 1:
            raise ValueError("a data set takes exactly one of path, source and builtin.")
        if self.source and not self.format:
            raise ValueError("a source needs a format.")
        files = len(self.path or self.source)
        if self.format == "franti" and files != 2:
            raise ValueError("the format franti takes two files: the points, then their labels.")
        if files > 1 and not self.is_graph and self.format != "franti":
            raise ValueError("several files are a series of graphs, and need `format: edges`.")
        if self.format in ("phy", "phy_official") and self.missing == "drop":
            raise ValueError("most physics rows lack a value, so missing accepts mean or median.")
        given = self.model_dump(exclude_defaults=True)
        for key in given.keys() - self._keys_that_apply():
            raise ValueError(f"{key} does not apply to this kind of data set.")
        return self

    def _keys_that_apply(self) -> set[str]:
        keys = {*ORIGINS, "scale", "sample"}
        if self.is_users_format:
            return set(type(self).model_fields) - set(GRAPH_KEYS)
        if self.is_graph:
            keys |= set(GRAPH_KEYS)
        if self.format == "edges" or (self.path and self.is_graph):
            keys |= APPLICABLE["edges"]
        if self.format in ("phy", "phy_official"):
            keys.add("missing")
        return keys if self.builtin else keys | {"format"}
