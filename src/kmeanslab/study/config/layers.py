"""Where a run's settings come from: files, `--config`, or the workflow that imports ours."""

import os
from collections.abc import Sequence
from functools import reduce
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from kmeanslab.study.config.document import read_document, with_types

_OUR_KEYS = ("datasets", "studies", "groups", "gpu")


class Layer(NamedTuple):
    content: dict[str, Any]
    origin: str  # for messages
    folder: Path = Path()  # what its paths are relative to

    def ours(self) -> Layer:
        """Without the keys of other people's rules."""
        return self._replace(content={k: v for k, v in self.content.items() if k in _OUR_KEYS})


def file_layer(path: str | Path) -> Layer:
    path = Path(os.path.relpath(path))
    return Layer(read_document(path), str(path), path.parent)


def importers_layers(config: dict[str, Any]) -> list[Layer]:
    return [Layer(with_types(config), "config").ours()]


def own_layers(config: dict[str, Any], configfiles: Sequence[Any], shared: bool) -> list[Layer]:
    """./config.yaml, each `--configfile`, then `--config`. Users' rules may have `shared` them.

    Snakemake's `config` holds the last two, merged. We read the files again, as its YAML would take
    the column `no` for false, and as paths are relative to their file. The rest is `--config`.
    """
    layers = [file_layer(path) for path in (*Path().glob("config.yaml"), *configfiles)]
    parsed = [yaml.safe_load(Path(path).read_bytes()) or {} for path in configfiles]
    layers.append(Layer(with_types(_changes(config, reduce(merged, parsed, {}))), "--config"))
    return [layer.ours() if shared else layer for layer in layers]


def merged(earlier: dict[str, Any], later: dict[str, Any]) -> dict[str, Any]:
    """Only the keys that `later` gives change, at any depth. Another `kind` starts afresh."""
    result = dict(earlier)
    for key, value in later.items():
        old: Any = earlier.get(key)
        old = {"kind": old} if key == "predictor" and isinstance(old, str) else old
        amends = isinstance(old, dict) and isinstance(value, dict)
        amends = amends and value.get("kind", old.get("kind")) == old.get("kind", value.get("kind"))
        result[key] = merged(old, value) if amends else value
    return result


def _changes(now: dict[str, Any], before: dict[str, Any]) -> dict[str, Any]:
    changes = {}
    for key, value in now.items():
        if isinstance(value, dict) and isinstance(before.get(key), dict):
            if inner := _changes(value, before[key]):
                changes[key] = inner
        elif key not in before or value != before[key]:
            changes[key] = value
    return changes
