"""Learn from a sample, then weigh each row's features and its hint."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy import ndarray

from ...arrays import as_rows, row_chunks
from ...errors import InputError
from ...hints.names import earned_names
from .. import kmeans
from ..assign import label_means
from ..hinted.common import vote_table
from ..problem import Problem, make_problem
from ..result import Clustering
from .blas import one_blas_thread
from .blend import RARE, normalise
from .embedding import Embedding, fit_embedding
from .learn import Learnt, learn
from .predictor import Embedded, NearestCentre, Predictor
from .sample import Sample, draw_sample

MOST_CLASSES = 1000
MOST_DOUBLES = 1 << 22  # more memberships than this are kept in float32
SUM_TOLERANCE = 0.02  # probabilities are often saved with two decimals


@dataclass(kw_only=True)
class GuidedClustering(Clustering):
    """`labels` are the likeliest clusters and `centres` their means. `cost` is to the nearest."""

    hint_of: ndarray  # only the names that were earned
    memberships: ndarray  # rows × clusters, from a row's features and its hint
    wrong_hint_proba: ndarray  # one a row; 0 where there is no hint
    confusion: ndarray  # clusters × hints: the shares of a cluster's hinted rows
    predictor: Predictor  # for new rows, from their features alone

    def disagreements(self, hints: ndarray) -> ndarray:
        """The rows outside their hint's cluster, the likeliest wrong hint first."""
        rows = np.flatnonzero(np.isin(hints, self.hint_of[self.hint_of >= 0]))
        rows = rows[self.hint_of[self.labels[rows]] != hints[rows]]
        return rows[np.argsort(-self.wrong_hint_proba[rows], kind="stable")]


def likeliest_hints(probabilities: ndarray) -> ndarray:
    """Each row's likeliest class. A row of NaN, or of equal values, is unknown."""
    hints = np.empty(len(probabilities), np.int32)
    for rows in row_chunks(probabilities):
        block = probabilities[rows]
        is_blank, sums = np.isnan(block).all(axis=1), block.sum(axis=1, dtype=np.float64)
        is_valid = is_blank | ((np.abs(sums - 1) <= SUM_TOLERANCE) & (block >= 0).all(axis=1))
        if not is_valid.all():
            at = int(is_valid.argmin())
            raise InputError(
                "class probabilities must not be negative and must sum to 1, but row "
                f"{rows.start + at} (counted from 0) sums to {sums[at]:g} and its least is "
                f"{block[at].min():g}; a row of NaN is an unknown hint"
            )
        is_flat = (block.max(axis=1) == block.min(axis=1)) & (block.shape[1] > 1)
        hints[rows] = np.where(is_blank | is_flat, -1, block.argmax(axis=1))
    return hints


def _empty_memberships(n: int, k: int) -> ndarray:
    return np.empty((n, k), np.float64 if n * k <= MOST_DOUBLES else np.float32)


def _confusion(problem: Problem, labels: ndarray, count: int) -> ndarray:
    table = np.zeros((problem.k, count))
    votes = vote_table(problem, labels, problem.k)
    table[:, : votes.shape[1]] = votes
    return table / table.sum(axis=1, keepdims=True).clip(1e-300)


def _through(embedding: Embedding, predictor: Predictor) -> Predictor:
    is_plain = not embedding.on_sphere and not embedding.axes.size
    return predictor if is_plain else Embedded(embedding, predictor)


def _without_hints(problem: Problem, count: int) -> GuidedClustering:
    """k-means, unnamed. A hint is then only as likely to be right as a guess."""
    X, hints, k = problem.X, problem.hints, problem.k
    plain = kmeans.fit(replace(problem))  # a copy, whose generator starts from the seed again
    mass = problem.weights.sum() if len(problem.weights) else len(X)
    predictor = NearestCentre(plain.centres, max(plain.cost / mass / X.shape[1], 1e-300))
    memberships = _empty_memberships(len(X), k)
    predictor.each_block(X, lambda rows: np.copyto(memberships[rows], predictor.chances(X[rows]).T))
    whole = Embedding(float(problem.on_sphere), np.zeros(X.shape[1]), np.empty((0, 0)))
    shares = _confusion(problem, np.zeros(len(X), np.int32), count)[0]
    return GuidedClustering(
        plain.centres,
        plain.labels,
        plain.cost,
        plain.n_iter,
        details=plain.details,
        hint_of=np.full(k, -1),
        memberships=memberships,
        wrong_hint_proba=1 - np.append(shares, 1)[np.maximum(hints, -1)],
        confusion=_confusion(problem, plain.labels, count),
        predictor=_through(whole, predictor),
    )


def _have_earned_names(learnt: Learnt, hints: ndarray) -> ndarray:
    """For each class, whether the rows that look like it carry its hint beyond chance.

    Rare classes can't show that, and keep their names.
    """
    chances, weights = learnt.chances, learnt.classifier.weights
    k, looks = len(chances), (chances / (chances @ weights + 1e-9)[:, None]).argmax(axis=0)
    # Each row was left out already, so it stands on its class's centre, where it has no pull.
    places = np.arange(k, dtype=np.float64)[:, None]
    fit = Clustering(places, looks, 0.0, hint_of=np.arange(k))
    sizes = np.bincount(hints + 1, minlength=k + 1)[1:]
    is_unjudged = (sizes < RARE) | (np.count_nonzero(sizes) == 1)
    return is_unjudged | (earned_names(places[looks], fit, hints) >= 0)


def _merge_classes(learnt: Learnt, k: int) -> tuple[ndarray, ndarray]:
    """k-means on the classes' centres: each class's cluster, and each cluster's largest class."""
    classifier = learnt.classifier
    centres = as_rows(classifier.gaussians.centres)
    mass = np.bincount(classifier.labels, classifier.weights, len(centres)) + 1e-9
    groups = kmeans.fit(make_problem(centres, k, mass, None, 0)).labels
    for spare in np.setdiff1d(np.arange(k), groups):  # some classes have equal centres
        groups[np.bincount(groups)[groups].argmax()] = spare
    leaders = np.array([np.argmax(mass * (groups == group)) for group in range(k)])
    return np.argsort(np.argsort(leaders))[groups], np.sort(leaders)


def _order_new_clusters(X: ndarray, hints: ndarray, learnt: Learnt, is_new: ndarray) -> ndarray:
    """Give each empty one the row that fits its class least, and number them by their centres."""
    k, chances = len(is_new), learnt.chances
    labels = (chances * np.where(hints >= 0, learnt.confusion[:, hints], 1)).argmax(axis=0)
    fits = chances[labels, np.arange(len(labels))]
    for cluster in np.flatnonzero(is_new & (np.bincount(labels, minlength=k) == 0)):
        can_leave = np.bincount(labels)[labels] > 1
        if can_leave.any():
            row = np.where(can_leave, fits, np.inf).argmin()
            labels[row], chances[:, row] = cluster, np.arange(k) == cluster
    new, cluster_of = np.flatnonzero(is_new), np.arange(k)
    centres = label_means(X, labels, k, learnt.classifier.weights)[0]
    cluster_of[new[kmeans.canonical_order(centres[new])]] = new
    return cluster_of


def _weigh(
    problem: Problem, sample: Sample, learnt: Learnt, hints: ndarray, probabilities: ndarray | None
) -> tuple[ndarray, ndarray, ndarray]:
    """Every row's label and memberships, and the probability that its hint is wrong."""
    X, classifier, confusion = problem.X, learnt.classifier, learnt.confusion
    labels, wrong = np.empty(len(X), np.int32), np.empty(len(X))
    memberships = _empty_memberships(len(X), problem.k)

    def weigh(rows: slice) -> None:
        places, hinted = sample.places[rows], hints[rows]
        chances = learnt.chances[:, places]
        if len(others := np.flatnonzero(places < 0)):
            chances[:, others] = classifier.class_chances(X[rows][others])
        if probabilities is None:
            readings = confusion[:, hinted]
        else:
            readings = confusion[:, : probabilities.shape[1]] @ probabilities[rows].T
        chances = normalise(chances * np.where(hinted >= 0, readings + 1e-300, 1))
        merged = classifier.merge(chances)
        labels[rows], memberships[rows] = merged.argmax(axis=0), merged.T
        chances[hinted, np.arange(len(hinted))] = 0  # the others' sum keeps small values exact
        wrong[rows] = chances.sum(axis=0).clip(max=1) * (hinted >= 0)

    classifier.each_block(X, weigh)
    return labels, memberships, wrong


def _fit(problem: Problem, probabilities: ndarray | None) -> GuidedClustering:
    X, k, given = problem.X, problem.k, np.maximum(problem.hints, -1)
    count = int(given.max()) + 1 if probabilities is None else probabilities.shape[1]
    if count == 0:
        return _without_hints(problem, count)
    if max(count, k) > MOST_CLASSES:
        raise InputError(
            f"guided takes at most {MOST_CLASSES} classes and clusters, but the hints have {count} "
            f"classes for {k} clusters. If they are no ids or measurements, use the method auto"
        )
    embedding = fit_embedding(problem)
    embedded = replace(problem, X=embedding.features(X), seed=problem.rng)
    sample = draw_sample(embedded)
    hint_of, hints, used = np.arange(k), given, np.setdiff1d(given[sample.rows], -1)
    if count > k:  # unused numbers can't be kept
        hint_of = np.append(used, np.full(max(k - len(used), 0), -1))
        hints = np.where(np.isin(given, used), np.searchsorted(used, given), -1)
        probabilities = None if probabilities is None else probabilities[:, used]
    rows, is_new = as_rows(embedded.X[sample.rows], check=False), ~np.isin(hint_of, used)
    if is_new.all():
        return _without_hints(problem, count)
    learnt = learn(rows, hints[sample.rows], sample.weights, len(hint_of), problem.rng)
    if learnt is None:
        return _without_hints(problem, count)
    classifier = learnt.classifier
    hint_of = np.where(~is_new & _have_earned_names(learnt, hints[sample.rows]), hint_of, -1)
    if len(hint_of) > k:
        classifier.cluster_of, leaders = _merge_classes(learnt, k)
        hint_of = hint_of[leaders]
    elif is_new.any():
        classifier.cluster_of = _order_new_clusters(rows, hints[sample.rows], learnt, is_new)

    labels, memberships, wrong = _weigh(embedded, sample, learnt, hints, probabilities)
    centres, mass = label_means(X, labels, k, problem.weights)
    centres[mass == 0] = centres[mass.argmax()]
    centres = problem.allowed(centres)
    details = {"followed_groups": float(learnt.followed_groups)}
    if not mass.all():
        details["distinct_centres"] = float(np.count_nonzero(mass))
    return GuidedClustering(
        centres,
        labels,
        problem.score(centres, "weighing the hints").cost,
        details=details,
        hint_of=np.where(mass > 0, hint_of, -1),
        memberships=memberships,
        wrong_hint_proba=wrong,
        confusion=_confusion(problem, labels, count),
        predictor=_through(embedding, classifier),
        follows_hints=True,
    )


def fit(problem: Problem, probabilities: ndarray | None = None) -> GuidedClustering:
    """With `probabilities`, the problem's hints must be their `likeliest_hints`."""
    with one_blas_thread():
        return _fit(problem, probabilities)


def fit_probabilities(
    X: Any,
    k: int,
    probabilities: Any,
    weights: Any = None,
    seed: Any = 0,
    metric: str = "euclidean",
) -> GuidedClustering:
    """`registry.fit`, for hints that are rows of class probabilities."""
    probabilities = as_rows(probabilities, "the class probabilities", check=False)
    problem = make_problem(X, k, weights, likeliest_hints(probabilities), seed, metric)
    result = fit(problem, probabilities)
    problem.finish(result)
    return result
