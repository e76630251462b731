"""What an analysis says about its clusters, its columns and its hints, in numbers and in words."""

from dataclasses import dataclass

import numpy as np

from kmeanslab.cluster.assign import label_means
from kmeanslab.errors import InputError
from kmeanslab.hints.labels import encode
from kmeanslab.io.dataset import listing
from kmeanslab.reduce.scaling import mean_and_deviation
from kmeanslab.study import agreement, choose_k
from kmeanslab.study.analysis import Analysis

NOTABLE = 0.4  # standard deviations from the overall mean
_DOMINANT = 0.8  # a share of the variance


@dataclass
class Profile:
    sizes: np.ndarray
    mean: np.ndarray  # of each column, in the original units
    #: Clusters × columns: the cluster's mean, in standard deviations from the overall mean.
    contrasts: np.ndarray
    weights: np.ndarray  # each column's share of the squared distances between rows
    separation: np.ndarray  # the share of each column's variance that lies between clusters
    explained: float  # the same share, over all columns

    def traits(self, cluster: int, most: int = 3) -> list[int]:
        """The columns in which a cluster stands out, the strongest first."""
        strength = np.abs(self.contrasts[cluster])
        order = np.argsort(-strength, kind="stable")[:most]
        return [int(column) for column in order if strength[column] >= NOTABLE]


def profile(analysis: Analysis) -> Profile:
    X, fit = analysis.X, analysis.fit
    mean, deviation = mean_and_deviation(X)
    means, sizes = label_means(X, fit.labels, len(fit.centres))
    contrasts = np.nan_to_num((means - mean) / np.where(deviation > 0, deviation, np.inf))
    weights = deviation**2 / (np.sum(deviation**2) or 1)
    separation = sizes @ contrasts**2 / len(X)
    return Profile(
        sizes.astype(np.int64),
        analysis.scaling.restore(mean),
        contrasts,
        weights,
        separation,
        float(weights @ separation),
    )


@dataclass
class Comparison:
    """The clusters against other labels of the same rows."""

    names: list[str]
    counts: np.ndarray  # labels × clusters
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


def findings(
    analysis: Analysis, profile: Profile, columns: list[str], truth: Comparison | None
) -> list[str]:
    """What to know before using the result, for the terminal and the page alike."""
    k = len(analysis.names)
    lines = [f"K = {k} was chosen. {analysis.reason}"] if analysis.reason else []
    if not analysis.reason and (score := analysis.candidates[0].silhouette) < choose_k.WEAK:
        lines.append(f"The silhouette, {score:.2f}, is weak: the clusters overlap much.")
    heaviest = int(profile.weights.argmax())
    if (
        analysis.request.scale == "none"
        and len(columns) > 1
        and profile.weights[heaviest] > _DOMINANT
    ):
        lines.append(
            f"{columns[heaviest]!r} alone makes up {profile.weights[heaviest]:.1%} of the "
            "distances. If the columns have different units, use --scale standard."
        )
    if analysis.hints is not None:
        hinted = int(np.count_nonzero(analysis.hints >= 0))
        disputed = len(analysis.disputed)
        lines.append(
            f"{disputed:,} of the {hinted:,} rows with a hint ({disputed / hinted:.1%}) "
            "lie in another cluster than their hint's."
        )
        used = np.bincount(analysis.hints[analysis.hints >= 0])
        lost = [name for name, rows in zip(analysis.hint_names, used, strict=False) if rows]
        if lost := [name for name in lost if name not in analysis.names]:
            lines.append(
                f"No cluster answers to {listing(lost)}; their rows are not counted above."
            )
    if truth:
        lines.append(
            f"Against the truth: adjusted Rand index {truth.adjusted_rand:.4f}, "
            f"normalised mutual information {truth.mutual_information:.4f}."
        )
    if analysis.request.soft:
        details = analysis.fit.details
        lines.append(f"Memberships are soft, with β = {details['beta']:.4g}.")
        if details["distinct_centres"] < k:
            lines.append(f"At this β only {details['distinct_centres']:.0f} centres stay distinct.")
    return lines
