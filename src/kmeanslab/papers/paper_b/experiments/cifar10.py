"""Paper B on CIFAR-10."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd

from kmeanslab.papers.ours.claims import OURS, cost_claims
from kmeanslab.papers.ours.experiments.robustness import auto_table
from kmeanslab.papers.paper_b.claims import PCA, cifar10_claims
from kmeanslab.papers.paper_b.figures import Counterpart, Experiment, sections
from kmeanslab.report import clustering
from kmeanslab.report.document import Report, Section
from kmeanslab.report.study import Study

PUBLISHED_ACCURACY = 0.9307


def report(folder: Path) -> Report:
    curves = [Counterpart(12, 10, ("none", PCA))]  # its caption says without, its text with
    experiment = Experiment((5, 6), curves, cifar10_claims, _numbers)
    return clustering.report(folder, partial(sections, experiment), _ours, cover="pca_gain_cifar10")


def _numbers(study: Study, rows: pd.DataFrame) -> Iterator[tuple[str, str, str]]:
    dataset = study.datasets[rows.dataset.iloc[0]]
    if (accuracy := next(iter(dataset["by_k"].values()))["predictor_accuracy"]) is not None:
        own = "" if dataset["predictor"]["kind"] == "resnet18" else ", from another network"
        yield "Rows", "10,000", f"{dataset['n_rows']:,}"
        yield "The ResNet18's accuracy", f"{PUBLISHED_ACCURACY:.2%}", f"{accuracy:.2%}{own}"


def _ours(study: Study) -> Iterator[Section]:
    if claims := cost_claims(study.runs):
        yield Section(OURS, [auto_table(study)], [], claims, OURS)
