"""Checks that cost too much to make for every study at load, made for those that are asked for."""

from contextlib import closing
from functools import cache
from pathlib import Path

from kmeanslab.errors import InputError
from kmeanslab.io.checksums import find_fault
from kmeanslab.study.config.load import Config
from kmeanslab.study.config.predictors import ResNet18
from kmeanslab.study.contents import remembered
from kmeanslab.study.estimator import LOADING_SECONDS, Estimator, Misconfigured
from kmeanslab.study.jobs.data import shape
from kmeanslab.study.worker import Worker


def check_study(config: Config, study: str) -> None:
    for part in config.studies[study].dataset:
        rows, columns, exact = shape(config, part.name)
        if isinstance(part.predictor, ResNet18):
            _check_network(config, f"studies.{study}.predictor", part.name, part.predictor)
        has = f"{part.name} has {rows} rows and {columns} columns, so it accepts"
        if exact and max(part.k) > rows:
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


def check_estimators(config: Config, study: str) -> None:
    """This imports them, so it waits until there is a job to run."""
    with closing(Worker()) as worker:
        for entry in filter(lambda entry: entry.estimator, config.studies[study].algorithms):
            estimator = Estimator(entry.estimator, entry.params, entry.k_param, entry.hinted)
            try:
                worker.call(estimator.check, timeout=LOADING_SECONDS)
            except Misconfigured as error:
                raise InputError(f"studies.{study}.algorithms: {entry.name}: {error}") from None
            except InputError:
                continue  # its own code is at fault, which fails its own cells and no others


@cache
def check_download(config: Config, name: str, path: Path) -> None:
    """Fingerprints hold a source's checksum, so a file that was put there by hand must match."""
    source = config.sources[name]
    if path.exists() and (
        fault := remembered(path, vars(source), lambda: find_fault(source, path) or "")
    ):
        raise InputError(f"{path} is not the published file: {fault}. Delete it, and run again.")
