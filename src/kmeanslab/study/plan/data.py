"""The jobs that belong to a data set, and that all its studies share."""

from collections.abc import Callable
from dataclasses import asdict
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar, cast

from kmeanslab.cluster.registry import ALGORITHMS, check_params
from kmeanslab.errors import InputError
from kmeanslab.io.settings import format_of
from kmeanslab.io.sources import Source
from kmeanslab.study.config.base import not_among
from kmeanslab.study.config.datasets import GRAPH_KEYS
from kmeanslab.study.config.load import Config
from kmeanslab.study.plan.job import Job, RawFile, planned
from kmeanslab.study.plan.keys import Keys, content_hash
from kmeanslab.study.plan.resources import Needs, Shape, needs_for
from kmeanslab.study.plan.shapes import shape_of

#: A fit goes over the data about this often for each centre.
PASSES_PER_CENTRE = 100
YARDSTICK_RUNS = {"seeding": 20, "kmeans": 10}
Method = TypeVar("Method", bound=Callable[..., Any])


def once(method: Method) -> Method:
    """Remember a method's results for as long as its object lives."""

    @wraps(method)
    def remembering(self: Any, *arguments: Any) -> Any:
        results, call = vars(self).setdefault("_results", {}), (method, *arguments)
        if call not in results:
            results[call] = method(self, *arguments)
        return results[call]

    return cast(Method, remembering)


class DataPlan:
    def __init__(self, config: Config, sources: dict[str, Source], keys: Keys) -> None:
        self.config, self.sources, self.keys = config, sources, keys
        for name, dataset in config.datasets.items():
            for unknown in set(dataset.source) - sources.keys():
                raise InputError(f"datasets.{name}.source: {not_among(unknown, sources, 'source')}")

    def source_file(self, name: str) -> str:
        return f"data/raw/{name}"

    def download(self, name: str) -> RawFile:
        source = self.sources[name]
        return RawFile(self.source_file(name), [source.sha256, source.edges_sha256, source.members])

    def user_file(self, path: str) -> RawFile:
        return RawFile(path, content_hash(Path(path)), is_users=True)

    def files(self, name: str) -> list[str]:
        """The paths or source names that a data set is read from; a snapshot needs the first."""
        dataset = self.config.datasets[name]
        files = dataset.path or dataset.source
        if files and dataset.is_graph:
            return list(dict.fromkeys([files[dataset.snapshot - 1], files[0]]))
        return files

    def provenance(self, name: str) -> list[dict[str, Any]]:
        describe = self.describe_source if self.config.datasets[name].source else self.describe_file
        return [describe(file) for file in self.files(name)]

    def describe_source(self, name: str) -> dict[str, Any]:
        source = self.sources[name]
        return asdict(source) | {"sha256": source.sha256 or source.edges_sha256}

    def describe_file(self, path: str) -> dict[str, Any]:
        blank = dict.fromkeys(("url", "licence", "citation"), "")
        return blank | {"name": Path(path).name, "sha256": content_hash(Path(path))}

    @once
    def shape(self, name: str) -> Shape:
        return shape_of(self.config.datasets[name])

    @once
    def prepare(self, name: str) -> Job:
        dataset = self.config.datasets[name]
        locate = self.download if dataset.source else self.user_file
        files = [locate(file) for file in self.files(name)]
        settings: dict[str, Any] = {"scale": dataset.scale, "sample": dataset.sample}
        if dataset.is_graph:
            settings |= dataset.model_dump(include=set(GRAPH_KEYS))
        if dataset.builtin == "growing_graph":
            task, settings["snapshot"] = "prepare_builtin.growing_graph", dataset.snapshot
        elif dataset.builtin:
            task, settings["name"] = "prepare_builtin.table", dataset.builtin
        elif dataset.is_graph:
            task, settings["reading"] = "prepare_graph.edge_list", dataset.reading()
        elif dataset.format:
            task = "prepare_published.published"
            settings |= {"format": dataset.format, "missing": dataset.missing}
        else:
            task, settings["reading"] = "prepare_file.users_file", dataset.reading()
            if format_of(dataset.path[0]) == "npy":
                settings["link_to"] = dataset.path[0]
        inputs: dict[str, Job | RawFile] = dict(zip(("file", "second_file"), files, strict=False))
        needs = needs_for(self.shape(name), 1000, copies=1 if "link_to" in settings else 8)
        return planned(
            self.keys, task, f"data/prepared/{name}/data.{{key}}", inputs, settings, needs
        )

    @once
    def reduce(self, name: str, reduction: str) -> Job:
        components = int(reduction.rpartition("-")[2])
        return planned(
            self.keys,
            "reduce.project",
            f"data/prepared/{name}/{reduction}.{{key}}",
            {"data": self.prepare(name)},
            {"components": components, "standardise": reduction.startswith("standard")},
            self._needs_of_pca(name),
        )

    @once
    def view(self, name: str) -> Job:
        path = f"data/prepared/{name}/view.{{key}}.npz"
        inputs: dict[str, Job | RawFile] = {"data": self.prepare(name)}
        return planned(self.keys, "view.view", path, inputs, {}, self._needs_of_pca(name))

    @once
    def yardstick(self, name: str, method: str, k: int, seed: int) -> Job:
        """Runs of `seeding` or `kmeans` with default settings, apart from any study's cells."""
        runs = YARDSTICK_RUNS[method]
        settings = {"method": method, "params": check_params(method, {}), "runs": runs}
        return planned(
            self.keys,
            "yardstick.measure",
            f"results/_yardsticks/{name}/{method}/seed{seed}/k{k}.{{key}}.npz",
            {"data": self.prepare(name)},
            settings | {"dataset": name, "k": k, "seed": seed},
            needs_for(self.shape(name), runs * k * PASSES_PER_CENTRE),
            uses=(ALGORITHMS[method].module,),
        )

    def _needs_of_pca(self, name: str) -> Needs:
        shape = self.shape(name)
        return needs_for(shape, 4 * shape.columns, copies=2)
