"""From config files to one checked `Config`."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from kmeanslab.errors import InputError
from kmeanslab.study.config.base import Name, Settings, Several, not_among
from kmeanslab.study.config.datasets import ORIGINS, DatasetSettings
from kmeanslab.study.config.document import read_document, with_types
from kmeanslab.study.config.pictures import BlobsStudy, ImagesStudy
from kmeanslab.study.config.predictors import KINDS, Column, NearestNeighbour, ResNet18
from kmeanslab.study.config.studies import ClusteringStudy, Part

STUDY_KINDS: dict[str, type[BaseModel]] = {
    "clustering": ClusteringStudy,
    "blobs": BlobsStudy,
    "images": ImagesStudy,
}
# An entry with one of these keys stands alone. Any other amends the earlier one of its name.
_DEFINING_KEYS = {"datasets": ORIGINS, "studies": ("dataset", "kind")}
Model = TypeVar("Model", bound=BaseModel)


class _Document(Settings):
    datasets: dict[Name, dict[str, Any]] = {}
    studies: dict[Name, dict[str, Any]] = {}
    groups: dict[Name, Several[str]] = {}
    gpu: bool = False


@dataclass
class Config:
    datasets: dict[str, DatasetSettings]
    studies: dict[str, Any]
    groups: dict[str, list[str]]
    gpu: bool
    #: What runs when no target is named: the user's own studies, or else the demo.
    default: list[str]


@dataclass
class _Entry:
    settings: dict[str, Any]
    origin: str
    folder: Path
    #: Where else to look for its files: the folders of the configs that it amends.
    earlier: tuple[Path, ...] = ()

    def amended(self, settings: dict[str, Any], origin: str, folder: Path) -> "_Entry":
        return _Entry(self.settings | settings, origin, folder, (self.folder, *self.earlier))


def load_config(shipped: Path, own: Iterable[Path] = (), overrides: Any = None) -> Config:
    """Lay the user's files, then the values of `--config`, over the shipped config."""
    paths = dict.fromkeys(Path(os.path.relpath(path)) for path in (shipped, *own))
    layers = [(read_document(path), str(path), path.parent) for path in paths]
    layers.append((with_types(overrides or {}), "--config", Path()))

    entries: dict[str, dict[str, _Entry]] = {"datasets": {}, "studies": {}}
    groups: dict[str, list[str]] = {}
    gpu, own_studies = False, []
    for position, (content, origin, folder) in enumerate(layers):
        document = _check(_Document, _Entry(content, origin, folder))
        groups |= document.groups
        gpu = document.gpu if "gpu" in document.model_fields_set else gpu
        for section, known in entries.items():
            for name, settings in getattr(document, section).items():
                amends = name in known and not settings.keys() & _DEFINING_KEYS[section]
                known[name] = (
                    known[name].amended(settings, origin, folder)
                    if amends
                    else _Entry(settings, origin, folder)
                )
        own_studies += list(document.studies) if position else []

    datasets, series = _datasets(entries["datasets"])
    studies = {name: _study(name, entry) for name, entry in entries["studies"].items()}
    for name, study in studies.items():
        if isinstance(study, ClusteringStudy):
            _link(study, datasets, series, f"{entries['studies'][name].origin}: studies.{name}")
    _check_groups(groups, studies)
    default = list(dict.fromkeys(own_studies)) or groups.get("demo", list(studies))
    return Config(datasets, studies, groups, gpu, default)


def _check(model: type[Model], entry: _Entry, *place: str) -> Model:
    try:
        return model.model_validate(entry.settings, context=(entry.folder, *entry.earlier))
    except ValidationError as error:
        problems = [_describe(problem, entry.origin, place) for problem in error.errors()]
        raise InputError("\n".join(problems)) from None


def _describe(problem: Any, origin: str, place: tuple[str, ...]) -> str:
    steps = [*place, *problem["loc"]]
    key = ""
    for before, step in zip([None, *steps], steps, strict=False):
        if isinstance(step, int):
            key += f" (entry {step + 1})"
        elif step != "[key]" and not (before == "predictor" and step in KINDS):
            key += f".{step}"
    if problem["type"] == "value_error":
        complaint = str(problem["ctx"]["error"])
    elif problem["type"] == "missing":
        complaint = "it is missing."
    elif problem["type"] in ("dict_type", "model_type", "model_attributes_type"):
        complaint = f"it accepts `key: value` settings, not {problem['input']!r}."
    else:
        complaint = f"{problem['msg'].replace('Input', 'it')}, not {problem['input']!r}."
    return ": ".join(filter(None, [origin, key.lstrip("."), complaint]))


def _datasets(
    entries: dict[str, _Entry],
) -> tuple[dict[str, DatasetSettings], dict[str, list[str]]]:
    """The data sets, with each series of graphs as NAME_1, NAME_2...; and each series' members."""
    datasets: dict[str, DatasetSettings] = {}
    series: dict[str, list[str]] = {}
    for name, entry in entries.items():
        dataset = _check(DatasetSettings, entry, "datasets", name)
        members = {f"{name}_{member.snapshot}": member for member in dataset.snapshots()}
        for taken in members.keys() & entries.keys():
            raise InputError(f"{entry.origin}: datasets.{name}: its snapshot {taken} is taken.")
        datasets |= members or {name: dataset}
        series[name] = list(members)
    return datasets, series


def _study(name: str, entry: _Entry) -> BaseModel:
    kind = str(entry.settings.get("kind") or "clustering")
    if kind not in STUDY_KINDS:
        complaint = not_among(kind, STUDY_KINDS, "kind of study")
        raise InputError(f"{entry.origin}: studies.{name}.kind: {complaint}")
    return _check(STUDY_KINDS[kind], entry, "studies", name)


def _link(
    study: ClusteringStudy,
    datasets: dict[str, DatasetSettings],
    series: dict[str, list[str]],
    place: str,
) -> None:
    """Check a study's names of data sets, and spell out its series."""

    def find(name: str, key: str) -> DatasetSettings:
        if name not in datasets:
            raise InputError(f"{place}.{key}: {not_among(name, datasets, 'data set')}")
        return datasets[name]

    parts: dict[str, Part] = {}
    for part in study.dataset:
        for name in series.get(part.name) or [part.name]:
            dataset = find(name, "dataset")
            if name in parts:
                raise InputError(f"{place}.dataset: {name!r} is listed twice.")
            parts[name] = part.model_copy(update={"name": name})
            match part.predictor:
                case NearestNeighbour(reference=reference):
                    find(reference, "predictor.reference")
                case ResNet18(weights=None, training=training):
                    find(training, "predictor.training")
                case Column() if not dataset.is_users_format:
                    raise InputError(f"{place}.predictor: {name} is no table, and has no columns.")
                case Column(name=column):
                    # A column that any study takes hints from is a feature in none.
                    dataset.hints = sorted({*dataset.hints, column})
    study.dataset = list(parts.values())


def _check_groups(groups: dict[str, list[str]], studies: dict[str, Any]) -> None:
    for name, members in groups.items():
        if name in studies:
            raise InputError(f"{name} names both a study and a group; rename one of them.")
        for member in members:
            if member not in studies:
                raise InputError(f"groups.{name}: {not_among(member, studies, 'study')}")
