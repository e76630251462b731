"""Checks that cost too much to make for every study at load, made for those that are asked for."""

from contextlib import closing
from functools import cache, partial
from math import inf
from pathlib import Path
from typing import Any

from kmeanslab.errors import InputError
from kmeanslab.io.checksums import find_fault
from kmeanslab.study.config.load import Config
from kmeanslab.study.config.predictors import Classifier, ResNet18
from kmeanslab.study.contents import remembered
from kmeanslab.study.estimator import LOADING_SECONDS, Estimator, Misconfigured, check_call
from kmeanslab.study.jobs.data import shape
from kmeanslab.study.worker import Worker

_SMALLEST_CLASS = {"iris": 50, "wine": 48, "digits": 174, "breast_cancer": 212}


def check_study(config: Config, study: str) -> None:
    for part in config.studies[study].dataset:
        rows, columns, exact = shape(config, part.name)
        for predictor in part.predictor:
            if isinstance(predictor, ResNet18):
                _check_network(config, f"studies.{study}.predictor", part.name, predictor)
            smallest = _SMALLEST_CLASS.get(config.datasets[part.name].builtin or "", inf)
            if (wanted := getattr(predictor, "labelled", None) or 0) > smallest:
                raise InputError(
                    f"studies.{study}.predictor.labelled: the smallest class of {part.name} has "
                    f"{smallest} rows, not {wanted:g}."
                )
        has = f"{part.name} has {rows} rows and {columns} columns, so it accepts"
        if exact and part.k != ["truth"] and max(part.k) > rows:
            raise InputError(f"studies.{study}.k: {has} 1 to {rows}, not {max(part.k)}.")
        for reduction in set(part.reduction) - {"none"}:
            if exact and int(reduction.rpartition("-")[2]) > (most := min(rows, columns)):
                raise InputError(
                    f"studies.{study}.reduction: {has} pca-1 to pca-{most}, not {reduction}."
                )


def _check_network(config: Config, key: str, dataset: str, network: ResNet18) -> None:
    """What would otherwise show only after the training."""
    _, columns, exact = shape(config, dataset)
    if (exact and columns != 3 * 32 * 32) or config.datasets[dataset].scale != "none":
        raise InputError(
            f"{key}: resnet18 accepts unscaled colour images of 32 × 32 pixels, in 3,072 columns. "
            f"{dataset} is not such a data set."
        )
    if not network.weights and network.classes != 10:
        raise InputError(
            f"{key}.classes: without weights, the network trains on CIFAR-10 and accepts 10, "
            f"not {network.classes}."
        )
    if not network.weights and config.datasets[network.training].format != "cifar10_train":
        raise InputError(f"{key}.training: {network.training} lacks the format cifar10_train.")


def check_users_code(config: Config, study: str) -> None:
    """This imports it, so it waits until there is a job to run."""
    own = config.studies[study]
    calls: dict[str, Any] = {}
    for entry, point in own.variants.values():
        if entry.estimator:
            estimator = Estimator(
                entry.estimator, entry.params | point, entry.k_param, entry.hinted
            )
            calls[f"algorithms: {entry.name}{'.grid' * bool(point)}"] = estimator.check
    for metric in own.metrics:
        calls[f"metrics: {metric.name}"] = partial(check_call, metric.function, "X", "labels", "y")
    for predictor in (predictor for part in own.dataset for predictor in part.predictor):
        if isinstance(predictor, Classifier):
            call = partial(check_call, predictor.estimator, **predictor.params)
            calls[f"predictor: {predictor.label}"] = call
    with closing(Worker()) as worker:
        for key, call in calls.items():
            try:
                worker.call(call, timeout=LOADING_SECONDS)
            except Misconfigured as error:
                raise InputError(f"studies.{study}.{key}: {error}") from None
            except InputError:
                continue  # its own code is at fault, which fails its own jobs and no others


@cache
def check_download(config: Config, name: str, path: Path) -> None:
    """Fingerprints hold a source's checksum, so a file that was put there by hand must match."""
    source = config.sources[name]
    if path.exists() and (
        fault := remembered(path, vars(source), lambda: find_fault(source, path) or "")
    ):
        raise InputError(f"{path} is not the published file: {fault}. Delete it, and run again.")
