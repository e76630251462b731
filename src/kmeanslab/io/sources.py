"""The registry of files to download, data/sources.yaml."""

import os
from dataclasses import dataclass, field
from pathlib import Path

import yaml


@dataclass(frozen=True)
class Source:
    """A published file, and how to tell that a copy of it is right."""

    name: str
    url: str | list[str]  # several are tried in order
    sha256: str | None = None
    edges_sha256: str | None = None
    members: dict[str, str | None] = field(default_factory=dict)
    licence: str = ""
    citation: str = ""

    @property
    def urls(self) -> list[str]:
        return [self.url] if isinstance(self.url, str) else list(self.url)


def load_sources(path: str | os.PathLike[str]) -> dict[str, Source]:
    """Each source by its file name."""
    entries = yaml.safe_load(Path(path).read_bytes())
    return {name: Source(name=name, **entry) for name, entry in entries.items()}
