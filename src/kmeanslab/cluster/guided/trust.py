"""How far to trust the hints, and the hinted rows' classes. All rows here have a hint.

Neighbours vote with their hints as given. With corrected labels, a row's hint would come back to it
through its neighbours, and wrong hints would look right.
"""

from dataclasses import dataclass

import numpy as np
from numpy import ndarray

from . import blend
from .gaussians import Discriminant
from .neighbours import nearest_others, votes
from .space import Space

VOTE_SCALE = 10.0  # the log-odds of a unanimous vote
FIRST_NOISE = 0.2
SIGNIFICANT = 4.0  # standard deviations
EM_STEPS = 3


@dataclass
class Labelling:
    labels: ndarray
    distance: Discriminant  # learnt from earlier labels
    neighbours: ndarray  # in that distance


def _agreement(guesses: ndarray, hints: ndarray, k: int) -> float:
    """By how many standard deviations guesses and hints agree more than chance would have it."""
    guessed, hinted = (np.bincount(codes, minlength=k) / len(hints) for codes in (guesses, hints))
    expected = guessed * hinted * len(hints)
    excess = np.bincount(hints[guesses == hints], minlength=k) - expected
    deviations = np.sqrt(expected * (1 - guessed) * (1 - hinted) + 0.25)
    return float((excess / deviations).sum() / np.sqrt(np.count_nonzero(hinted)))


def is_noise(space: Space, neighbours: ndarray, hints: ndarray, k: int) -> bool:
    """Whether the features say nothing about the hints, where enough hints exist to tell."""
    sizes = np.bincount(hints, minlength=k)
    rows = np.flatnonzero(sizes[hints] > 1)  # no other row can foretell a class of one
    if len(rows) == 0:
        return False
    bar = min(SIGNIFICANT, _agreement(hints[rows], hints[rows], k) / 2 - 2.5)
    if bar < 0:
        return False

    def foretells(scores: ndarray) -> bool:
        return _agreement(scores.argmax(axis=0)[rows], hints[rows], k) >= bar

    shares = votes(neighbours, hints, space.weights, k) / np.sqrt(sizes + 1)[:, None]
    if any(map(foretells, shares)):
        return False
    return not any(map(foretells, Discriminant(space, hints, k).fit_gaussians()[1]))


def likeliest(memberships: ndarray, fallback: ndarray) -> ndarray:
    """Each row's class. A class that would be left empty keeps its rows in `fallback`."""
    labels = memberships.argmax(axis=0)
    is_empty = np.bincount(labels, minlength=len(memberships)) == 0
    return np.where((fallback >= 0) & is_empty[fallback], fallback, labels)


def _first_labels(shares: ndarray, hints: ndarray, weights: ndarray) -> ndarray:
    """The neighbours' choice, with some favour for rare hints and for the row's own."""
    sizes = np.bincount(hints, weights, len(shares)) / len(hints) + 1e-3
    support = (shares + 0.02) / sizes[:, None] ** 0.3
    support[hints, np.arange(len(hints))] *= 1.45
    return likeliest(support, hints)


def learn_trust(
    space: Space, neighbours: ndarray, hints: ndarray, k: int
) -> tuple[Labelling, ndarray]:
    """The labels and the confusion, with the given neighbours and then with better ones."""
    weights, floor = space.weights, blend.surprise(len(hints), k)
    shares = votes(neighbours, hints, weights, k)
    labels = _first_labels(shares.mean(axis=0), hints, weights)
    confusion = blend.uniform_confusion(k, FIRST_NOISE)
    mix = np.array([0.25, 0.25, 0.25, 0.25, 0])
    for is_learnt in (False, True):
        distance = Discriminant(space, labels, k)
        if is_learnt:
            neighbours = nearest_others(distance.points())
            shares = votes(neighbours, hints, weights, k)
        meanings = blend.normalise(confusion * (distance.mass[:, None] + 1e-4 * len(hints)))
        scores = [distance.fit_gaussians()[1], VOTE_SCALE * meanings @ shares]
        stacked = blend.with_sizes(scores, distance.mass)
        for _ in range(2):
            mix, confusion = blend.fit_blend(stacked, hints, weights, confusion, mix, True)
            chances = blend.class_chances(stacked, mix, floor)
            for _ in range(EM_STEPS):
                memberships = blend.normalise(chances * confusion[:, hints])
                confusion = blend.fit_confusion(blend.hint_counts(memberships, hints, weights, k))
        labels = likeliest(chances * confusion[:, hints], hints)
    return Labelling(labels, distance, neighbours), confusion
