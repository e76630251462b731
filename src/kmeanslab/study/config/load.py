"""From config files to one checked `Config`."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from kmeanslab.errors import InputError
from kmeanslab.io.cifar10n import KINDS as CIFAR10N_LABELS
from kmeanslab.io.sources import Source, load_sources
from kmeanslab.study.columns import AGAINST_TRUTH
from kmeanslab.study.config.base import Name, Settings, Several, not_among
from kmeanslab.study.config.datasets import ORIGINS, DatasetSettings
from kmeanslab.study.config.layers import Layer, file_layer, merged
from kmeanslab.study.config.pictures import BlobsStudy, ImagesStudy
from kmeanslab.study.config.predictors import (
    KINDS,
    Classifier,
    Column,
    NearestNeighbour,
    ResNet18,
    Truth,
)
from kmeanslab.study.config.studies import ClusteringStudy, Part

STUDY_KINDS: dict[str, type[BaseModel]] = {
    "clustering": ClusteringStudy,
    "blobs": BlobsStudy,
    "images": ImagesStudy,
}
# An entry with one of these keys stands alone. Any other amends the earlier one of its name.
_DEFINING_KEYS = {"datasets": ORIGINS, "studies": ("dataset", "kind")}


class _Document(Settings):
    datasets: dict[Name, dict[str, Any]] = {}
    studies: dict[Name, dict[str, Any]] = {}
    groups: dict[Name, Several[str]] = {}
    gpu: bool = False


@dataclass(eq=False)
class Config:
    datasets: dict[str, DatasetSettings]
    studies: dict[str, Any]
    #: Each study and each group, with its studies. `all` is the user's own studies, or the demo.
    targets: dict[str, list[str]]
    sources: dict[str, Source]
    gpu: bool


@dataclass
class _Entry:
    settings: dict[str, Any]
    origin: str
    #: Where to look for its files: beside its config, then beside the configs that it amends.
    folders: tuple[Path, ...]


def load_config(root: Path, layers: Iterable[Layer] = ()) -> Config:
    """Lay the user's settings over the config that is shipped in the folder `root`."""
    shipped = file_layer(root / "config.yaml")
    entries: dict[str, dict[str, _Entry]] = {"datasets": {}, "studies": {}}
    groups: dict[str, list[str]] = {}
    gpu, own_studies = False, []
    for layer in (shipped, *(layer for layer in layers if layer.origin != shipped.origin)):
        document = _check(_Document, _Entry(layer.content, layer.origin, (layer.folder,)))
        groups |= document.groups
        gpu = document.gpu if "gpu" in document.model_fields_set else gpu
        for section, known in entries.items():
            for name, settings in getattr(document, section).items():
                folders: tuple[Path, ...] = (layer.folder,)
                if name in known and not settings.keys() & _DEFINING_KEYS[section]:
                    settings = merged(known[name].settings, settings)
                    folders += known[name].folders
                known[name] = _Entry(settings, layer.origin, folders)
        own_studies += [] if layer is shipped else list(document.studies)

    sources = load_sources(root / "data" / "sources.yaml")
    datasets, series = _datasets(entries["datasets"], sources)
    studies = {name: _study(name, entry) for name, entry in entries["studies"].items()}
    for name, study in studies.items():
        if isinstance(study, ClusteringStudy):
            _link(study, datasets, series, f"{entries['studies'][name].origin}: studies.{name}")
    _check_targets(groups, studies, reserved=[p.stem for p in root.glob("workflow/scripts/*.py")])
    default = list(dict.fromkeys(own_studies)) or groups.get("demo", list(studies))
    targets = {"all": default} | {name: [name] for name in studies} | groups
    return Config(datasets, studies, targets, sources, gpu)


def _check[Model: BaseModel](model: type[Model], entry: _Entry, *place: str) -> Model:
    try:
        return model.model_validate(entry.settings, context=entry.folders)
    except ValidationError as error:
        problems = [_describe(problem, entry.origin, place) for problem in error.errors()]
        raise InputError("\n".join(problems)) from None


def _describe(problem: Any, origin: str, place: tuple[str, ...]) -> str:
    steps = [*place, *problem["loc"]]
    # Pydantic puts a predictor's kind after its place in the list.
    steps = [s for at, s in enumerate(steps) if s not in KINDS or steps[at - 2] != "predictor"]
    key = ""
    for step in steps:
        if isinstance(step, int):
            key += f" (entry {step + 1})"
        elif step != "[key]":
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
    entries: dict[str, _Entry], sources: dict[str, Source]
) -> tuple[dict[str, DatasetSettings], dict[str, list[str]]]:
    """The data sets, with each series of graphs as NAME_1, NAME_2...; and each series' members."""
    datasets: dict[str, DatasetSettings] = {}
    series: dict[str, list[str]] = {}
    for name, entry in entries.items():
        dataset = _check(DatasetSettings, entry, "datasets", name)
        for unknown in set(dataset.source) - sources.keys():
            raise InputError(f"datasets.{name}.source: {not_among(unknown, sources, 'source')}")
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
            for algorithm, point in study.variants.values():
                asks = algorithm.method and (algorithm.params | point).get("metric") == "cosine"
                if asks and dataset.metric != "cosine":
                    raise InputError(
                        f"{place}.algorithms: all costs on a data set have one metric, so set "
                        f"`metric: cosine` on {name}, and not on {algorithm.name}."
                    )
            needs_truth = {"k": part.k == ["truth"], "rank_by": study.rank_by in AGAINST_TRUTH}
            for predictor in part.predictor:
                match predictor:
                    case Truth() | Classifier():
                        needs_truth["predictor"] = True
                    case NearestNeighbour(reference=reference):
                        if (
                            not find(reference, "predictor.reference").has_truth
                            and needs_truth["k"]
                        ):
                            raise InputError(
                                f"{place}.k: the reference {reference} has no `truth`."
                            )
                    case ResNet18(weights=None, training=training):
                        find(training, "predictor.training")
                    case Column(name=column) if dataset.format == "cifar10n":
                        if column not in CIFAR10N_LABELS:
                            complaint = not_among(column, CIFAR10N_LABELS, "column")
                            raise InputError(f"{place}.predictor: {complaint}")
                    case Column() if not dataset.is_users_format:
                        raise InputError(
                            f"{place}.predictor: {name} is no table, and has no columns."
                        )
                    case Column(name=column):
                        # A column that any study takes hints from is a feature in none.
                        dataset.hints = sorted({*dataset.hints, column})
            for key in filter(needs_truth.get, () if dataset.has_truth else needs_truth):
                raise InputError(
                    f"{place}.{key}: it needs true classes, and {name} has no `truth`."
                )
    study.dataset = list(parts.values())


def _check_targets(groups: dict[str, list[str]], studies: Any, reserved: list[str]) -> None:
    """Each becomes a rule, so none may have the name of another."""
    for name in {*groups, *studies} & {*reserved, "all", "all_studies", "logs"}:
        raise InputError(f"The workflow itself uses the name {name}; choose another.")
    for name, members in groups.items():
        if name in studies:
            raise InputError(f"{name} names both a study and a group; rename one of them.")
        for member in members:
            if member not in studies:
                raise InputError(f"groups.{name}: {not_among(member, studies, 'study')}")
