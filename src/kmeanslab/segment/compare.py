"""The segments against other labels of the same rows."""

from dataclasses import dataclass

import numpy as np

from kmeanslab.errors import InputError
from kmeanslab.hints import agreement
from kmeanslab.hints.labels import encode
from kmeanslab.segment.analysis import Analysis


@dataclass
class Comparison:
    names: list[str]
    counts: np.ndarray  # labels × segments
    adjusted_rand: float
    mutual_information: float


def compare(codes: np.ndarray, names: list[str], analysis: Analysis) -> Comparison:
    labels = analysis.fit.labels
    found = agreement.confusion(codes, labels)[: len(names)]
    counts = np.zeros((len(names), len(analysis.names)), np.int64)
    counts[: len(found), : found.shape[1]] = found
    return Comparison(
        names,
        counts,
        agreement.adjusted_rand(codes, labels),
        agreement.normalised_mutual_information(codes, labels),
    )


def compare_with_truth(truth: np.ndarray, analysis: Analysis) -> Comparison:
    codes, classes = encode(truth)
    if not len(classes):
        raise InputError("The column of `truth` is empty.")
    return compare(codes, [str(name) for name in classes], analysis)


def confused_classes(hints: Comparison, segments: list[str]) -> list[tuple[str, str, int, float]]:
    """A hint, another class that its rows were put in, their number and their share; most first."""
    pairs = [
        (hints.names[hint], segments[segment], int(rows), float(rows / hints.counts[hint].sum()))
        for hint, segment in zip(*np.nonzero(hints.counts), strict=True)
        if (rows := hints.counts[hint, segment]) and hints.names[hint] != segments[segment]
    ]
    return sorted(pairs, key=lambda pair: -pair[2])
