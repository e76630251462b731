"""Checks that cost too much to make for every study at load, made for those that are asked for."""

from dataclasses import asdict
from pathlib import Path

from kmeanslab.errors import InputError
from kmeanslab.io.sources import Source
from kmeanslab.study.config.predictors import ResNet18
from kmeanslab.study.config.studies import ClusteringStudy
from kmeanslab.study.plan.keys import remembered
from kmeanslab.study.plan.stamps import Plan


def check_study(plan: Plan, study: str, uses_conda: bool) -> None:
    for part in plan.config.studies[study].dataset:
        rows, columns, exact = plan.shape(part.name)
        if isinstance(part.predictor, ResNet18):
            _check_network(plan, study, part.name, part.predictor)
            if not uses_conda:
                from kmeanslab.hints.resnet import require_extra

                require_extra()
        has = f"{part.name} has {rows} rows and {columns} columns, so it accepts"
        if exact and max(part.k) > rows:
            raise InputError(f"studies.{study}.k: {has} 1 to {rows}, not {max(part.k)}.")
        for reduction in set(part.reduction) - {"none"}:
            if exact and int(reduction.rpartition("-")[2]) > (most := min(rows, columns)):
                raise InputError(
                    f"studies.{study}.reduction: {has} pca-1 to pca-{most}, not {reduction}."
                )


def _check_network(plan: Plan, study: str, dataset: str, network: ResNet18) -> None:
    """What would otherwise show only after the training."""
    _, columns, exact = plan.shape(dataset)
    if (exact and columns != 3 * 32 * 32) or plan.config.datasets[dataset].scale != "none":
        raise InputError(
            f"studies.{study}.predictor: resnet18 accepts unscaled colour images of 32 × 32 "
            f"pixels, in 3,072 columns. {dataset} is not such a data set."
        )
    if not network.weights and network.classes != 10:
        raise InputError(
            f"studies.{study}.predictor.classes: without weights, the network trains on CIFAR-10 "
            f"and accepts 10, not {network.classes}."
        )


def check_estimators(plan: Plan, study: str) -> None:
    """This imports them, so it waits until there is a job to run."""
    settings = plan.config.studies[study]
    for algorithm in settings.algorithms if isinstance(settings, ClusteringStudy) else ():
        if algorithm.estimator:
            from kmeanslab.study.estimator import Estimator

            try:
                Estimator(
                    algorithm.estimator, algorithm.params, algorithm.k_param, algorithm.hinted
                )
            except Exception as error:
                cause = error if isinstance(error, InputError) else repr(error)
                raise InputError(
                    f"studies.{study}.algorithms: {algorithm.name}: {cause}"
                ) from error


def check_download(path: Path, source: Source) -> None:
    """Keys hold a source's checksum, so a file that was put or changed there by hand must match."""

    def fault() -> str:
        from kmeanslab.io.checksums import find_fault

        return find_fault(source, path) or ""

    if path.exists() and (found := remembered(path, asdict(source), fault)):
        raise InputError(f"{path} is not the published file: {found}. Delete it, and run again.")
