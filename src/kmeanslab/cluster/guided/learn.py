"""From a sample of rows and their hints to a classifier and the hints' confusion."""

from dataclasses import dataclass

import numpy as np
from numpy import ndarray

from ...progress import announce
from . import blend
from .discover import discover
from .gaussians import Discriminant
from .groups import HINT_ODDS, follow_groups
from .neighbours import nearest_others, random_walk
from .predictor import Classifier, vote_scores
from .space import Space
from .spread import spread
from .trust import Labelling, can_check, is_noise, learn_trust

SMOOTH = 0.03  # hints are checked for a classifier's borders if at most this share is corrected
USUAL_MIX = np.array([0.25, 0.25, 0.3, 0.3, 0.3])


@dataclass
class Learnt:
    classifier: Classifier
    chances: ndarray  # classes × rows, each row judged by the others
    confusion: ndarray  # classes × hints
    followed_groups: bool


def _evidence(confusion: ndarray, hints: ndarray) -> ndarray:
    return np.where(hints >= 0, np.log(confusion + 1e-300)[:, hints], 0)


def _finish(
    labelling: Labelling, hints: ndarray, confusion: ndarray, fit_mix: bool
) -> tuple[Classifier, ndarray]:
    """The classifier of the final labels, and its probabilities for the sample."""
    labels, distance, k = labelling.labels, labelling.distance, len(confusion)
    space, known = distance.space, np.flatnonzero(hints >= 0)
    final = Discriminant(space, labels, k)
    gaussians, scores = final.fit_gaussians()
    shares = vote_scores(labelling.neighbours, labels, space.weights, k)
    stacked, mix = blend.with_sizes([scores, shares], final.mass), USUAL_MIX
    if fit_mix:
        arguments = stacked[:, :, known], hints[known], space.weights[known], confusion
        mix = blend.fit_blend(*arguments, mix, False)[0]
    stretch, floor = distance.stretch(), blend.surprise(labels, k)
    classifier = Classifier(
        space.columns,
        space.mean,
        space.axes @ final.directions,
        gaussians,
        space.axes @ distance.directions[:, : len(stretch)] * stretch,
        distance.points().astype(np.float32),
        labels.astype(np.int32),
        space.weights,
        mix,
        floor,
        np.arange(k),
    )
    return classifier, blend.class_chances(stacked, mix, floor)


def learn(
    X: ndarray, hints: ndarray, weights: ndarray, k: int, rng: np.random.Generator
) -> Learnt | None:
    """Classes are numbered as the hints are, and the numbers left over are for new clusters.

    None means that the hints are noise.
    """
    announce("reading the hints")
    space = Space(X, weights)
    near = nearest_others(space.plain)
    is_new = np.bincount(hints + 1, minlength=k + 1)[1:] == 0
    classes, known = np.flatnonzero(~is_new), np.flatnonzero(hints >= 0)

    def hinted_part() -> tuple[Space, ndarray, ndarray, int]:
        codes = np.searchsorted(classes, hints[known])
        if len(known) == len(X):
            return space, near, codes, len(classes)
        part = Space(X[known], weights[known])
        return part, nearest_others(part.plain), codes, len(classes)

    part = hinted_part()
    if is_noise(*part):
        return None
    found, given = np.full(len(X), -1), hints
    if is_new.any():
        found = discover(space, random_walk(near, weights), hints, is_new, rng)
        if (found[known] >= 0).any():
            hints = np.where(found < 0, hints, -1)
            known = np.flatnonzero(hints >= 0)
            part = hinted_part() if len(known) else part

    seeds, labelling = np.maximum(hints, found), None
    confusion = blend.uniform_confusion(k, blend.LEAST_NOISE)
    is_checked = can_check(len(known), len(classes))
    if is_checked:
        labelling, confusion[np.ix_(classes, classes)] = learn_trust(*part)
        seeds[known] = classes[labelling.labels]
    announce("spreading the labels")
    moved = None
    if is_checked and not is_new.any() and np.mean(seeds != hints) <= SMOOTH:
        moved = follow_groups(X, space, random_walk(near, weights), hints, k)
    if moved:
        labelling = moved
        confusion = blend.normalise(np.exp(HINT_ODDS * np.eye(k)))
    elif labelling is None or len(known) < len(X) or is_new.any():
        labelling = spread(space, random_walk(near, weights), seeds, _evidence(confusion, hints))
    for cluster in np.flatnonzero(is_new):  # a new cluster explains the hints that were found in it
        counts = np.bincount(given[found == cluster] + 1, minlength=k + 1)[1:]
        confusion[cluster] = (counts + blend.LEAST_NOISE) / (counts.sum() + 1)
    fit_mix = is_checked and not moved and not is_new.any()
    return Learnt(*_finish(labelling, hints, confusion, fit_mix), confusion, moved is not None)
