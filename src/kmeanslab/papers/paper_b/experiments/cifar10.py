"""Paper B on CIFAR-10."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from kmeanslab.papers.ours.claims import OURS, cost_claims
from kmeanslab.papers.ours.experiments.robustness import auto_table
from kmeanslab.papers.paper_b import figures
from kmeanslab.papers.paper_b.claims import CLASSIC, PCA
from kmeanslab.papers.paper_b.figures import Counterpart, Experiment
from kmeanslab.report.document import Report, Section
from kmeanslab.report.study import Study
from kmeanslab.study.claims import Case, Claim, claim
from kmeanslab.study.statistics import mean_of

PUBLISHED_ACCURACY = 0.9307
MATCHING_RAND = 0.5


def report(folder: Path) -> Report:
    curves = [Counterpart(12, 10, ("none", PCA))]  # its caption says without, its text with
    experiment = Experiment((5, 6), curves, claims, _numbers)
    return figures.report(folder, experiment, _ours, cover="pca_gain_cifar10")


def claims(runs: pd.DataFrame) -> list[Claim]:
    runs = runs[(runs.algorithm == CLASSIC) & (runs.k == 10) & (runs.reduction == "none")]
    measure = "Adjusted Rand index of the classes and the clusters"
    cases = (
        Case(name, f"{CLASSIC} at K = 10", measure, mean_of(rows, "ari"), "above", MATCHING_RAND)
        for name, rows in runs.groupby("dataset", sort=False)
    )
    return claim("CIFAR-10's classes go closely with its k-means clusters", "every case", cases)


def _numbers(study: Study, runs: pd.DataFrame) -> Iterator[tuple[str, str, str]]:
    name = runs.dataset.iloc[0]
    yield "Rows", "10,000", f"{study.datasets[name]['n_rows']:,}"
    for predictor, accuracy in study.predictor_accuracies(name).items():
        own = "" if predictor == "resnet18" else ", from another network"
        yield "The ResNet18's accuracy", f"{PUBLISHED_ACCURACY:.2%}", f"{accuracy:.2%}{own}"


def _ours(study: Study) -> Iterator[Section]:
    if ours := cost_claims(study.runs):
        yield Section(OURS.name, [auto_table(study.runs)], [], ours, OURS)
