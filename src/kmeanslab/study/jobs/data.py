"""The jobs that belong to a data set, and that all its studies share."""

from functools import cache
from typing import Any

from kmeanslab.cluster.registry import ALGORITHMS
from kmeanslab.study.config.datasets import GRAPH_KEYS, PUBLISHED_TEXT
from kmeanslab.study.config.load import Config
from kmeanslab.study.jobs.job import (
    NETWORK_THREADS,
    PRETRAINED,
    TASKS,
    Job,
    describe_job,
    passes_for,
)
from kmeanslab.study.resources import Needs, Shape, needs_for, shape_of

YARDSTICK_RUNS = {"seeding": 20, "kmeans": 10}


@cache
def shape(config: Config, dataset: str) -> Shape:
    return shape_of(config.datasets[dataset])


@cache
def prepare(config: Config, dataset: str) -> Job:
    own = config.datasets[dataset]
    names, options, after = own.path or own.source, {}, []
    if own.is_graph:
        options = own.model_dump(include=set(GRAPH_KEYS))
        if names:  # a snapshot is placed in the frame of the first
            names = list(dict.fromkeys([names[own.snapshot - 1], names[0]]))
            loader, options["reading"] = "load_graph:edge_list", own.reading()
        else:
            loader, options["snapshot"] = "load_graph:growing_graph", own.snapshot
    elif own.builtin:
        loader, options["name"] = "load_builtin:table", own.builtin
    elif own.format == "cifar10n":
        loader, after = "load_cifar10n:cifar10n", [image_features(config, dataset)]
    elif own.format in PUBLISHED_TEXT:
        loader, options["reading"] = "load_file:users_file", PUBLISHED_TEXT[own.format]
    elif own.format:
        loader, options = "load_published:published", own.model_dump(include={"format", "missing"})
    else:
        loader, options["reading"] = "load_file:users_file", own.reading()
    paths, downloads = (names, []) if own.path else ([], names)
    settings: dict[str, Any] = {"loader": f"{TASKS}.{loader}", "options": options, "paths": paths}
    settings |= {"scale": own.scale, "sample": own.sample, "truth_file": own.truth_file}
    settings["metric"] = own.metric
    modules = [f"{TASKS}.prepare", settings["loader"].partition(":")[0]]
    modules += [f"{TASKS}.load_file"] if own.truth_file else []
    size = shape(config, dataset)
    needs = needs_for(size, 1000, copies=1 if own.path and size.exact else 8)
    return describe_job(
        config, modules, settings, needs, after, paths + own.truth_file[:1], downloads
    )


@cache
def image_features(config: Config, dataset: str) -> Job:
    modules, downloads = [f"{TASKS}.features"], [PRETRAINED, config.datasets[dataset].source[0]]
    needs = Needs(NETWORK_THREADS, 4000, 30)
    return describe_job(config, modules, {"images": 10_000}, needs, downloads=downloads)


@cache
def reduce(config: Config, dataset: str, reduction: str) -> Job:
    components = int(reduction.rpartition("-")[2])
    settings = {"components": components, "standardise": reduction.startswith("standard")}
    needs, after = _needs_of_pca(config, dataset), [prepare(config, dataset)]
    return describe_job(config, [f"{TASKS}.reduce"], settings, needs, after)


@cache
def view(config: Config, dataset: str) -> Job:
    needs, after = _needs_of_pca(config, dataset), [prepare(config, dataset)]
    return describe_job(config, [f"{TASKS}.view"], {}, needs, after)


@cache
def yardstick(config: Config, dataset: str, method: str, k: Any, seed: int) -> Job:
    runs, algorithm = YARDSTICK_RUNS[method], ALGORITHMS[method]
    settings = {"dataset": dataset, "k": k, "seed": seed, "runs": runs}
    settings |= {"method": method, "params": algorithm.defaults}
    needs = needs_for(shape(config, dataset), runs * passes_for(k))
    modules = f"{TASKS}.yardstick", algorithm.module
    return describe_job(config, modules, settings, needs, [prepare(config, dataset)])


def _needs_of_pca(config: Config, dataset: str) -> Needs:
    size = shape(config, dataset)
    return needs_for(size, 4 * size.columns, copies=2)
