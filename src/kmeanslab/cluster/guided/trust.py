"""How far to trust the hints, and the hinted rows' classes. All rows here have a hint.

Neighbours vote with their hints as given. With corrected labels, a row's hint would come back to it
through its neighbours, and wrong hints would look right.
"""

from dataclasses import dataclass

import numpy as np
from numpy import ndarray
from scipy.special import chdtrc, ndtr

from . import blend
from .gaussians import Discriminant
from .neighbours import nearest_others, votes
from .space import Space

VOTE_SCALE = 8.0  # the log-odds of a unanimous vote
FIRST_NOISE = 0.2
SIGNIFICANT = 3.8  # standard deviations
BY_CHANCE = 3e-3
FEW_PER_CLASS = 8
EM_STEPS = 3


@dataclass
class Labelling:
    labels: ndarray
    distance: Discriminant  # learnt from earlier labels
    neighbours: ndarray  # in that distance


def can_check(hints: int, classes: int) -> bool:
    """Whether so many hints can check each other."""
    return classes > 1 and hints >= FEW_PER_CLASS * classes


def _agreement(guesses: ndarray, hints: ndarray, k: int) -> float:
    """By how many standard deviations guesses and hints agree more than chance would have it."""
    guessed, hinted = (np.bincount(codes, minlength=k) / len(hints) for codes in (guesses, hints))
    expected = guessed * hinted * len(hints)
    excess = np.bincount(hints[guesses == hints], minlength=k) - expected
    deviations = np.sqrt(expected * (1 - guessed) * (1 - hinted) + 0.25)
    count = np.count_nonzero(hinted)
    return float((excess / deviations).sum() * np.sqrt(count - 1) / count)


def _chance_of_such_means(space: Space, hints: ndarray, k: int) -> float:
    """The p-value of the spread of the hints' means: Pillai's trace, as a scaled chi-square.

    It is taken over a few leading axes, more, and all, since idle axes drown a weak sign.
    """
    means, mass = space.means(hints, k)
    size = len(hints) ** 2 / (space.weights @ space.weights)
    ends = np.minimum([1, 7, len(space.variances)], len(space.variances) - 1)
    between, total, squares = (
        np.cumsum(values)[ends]
        for values in (size * mass @ means**2 / len(hints), space.variances, space.variances**2)
    )
    scale = squares / total
    chances = chdtrc((len(np.unique(hints)) - 1) * total / scale, between / scale)
    return float(len(ends) * chances.min())


def is_noise(space: Space, neighbours: ndarray, hints: ndarray, k: int) -> bool:
    """Whether the features say nothing about the hints, where enough hints exist to tell."""
    sizes = np.bincount(hints, minlength=k)
    rows = np.flatnonzero(sizes[hints] > 1)  # no other row can foretell a class of one
    if len(rows) == 0:
        return False
    # Hints must fall short of significance, and clearly short of what useful ones would reach.
    useful = 0.5 if can_check(len(hints), k) else 0.3  # of a perfect agreement
    bar = min(SIGNIFICANT, useful * _agreement(hints[rows], hints[rows], k) - 2)
    if bar < 0:
        return False
    shares = votes(neighbours, hints, space.weights, k) / np.sqrt(sizes + 1)[:, None]
    if any(_agreement(guesses[rows], hints[rows], k) >= bar for guesses in shares.argmax(axis=1)):
        return False
    return _chance_of_such_means(space, hints, k) > max(BY_CHANCE, ndtr(-bar))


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


def _are_inseparable(
    neighbours: ndarray, labels: ndarray, hints: ndarray, weights: ndarray, k: int
) -> bool:
    """Whether even the corrected labels mingle, so that the hints' disorder shows no mistakes."""
    near = neighbours[:, :5]
    corrected, given = (
        np.average((codes[near] != codes[:, None]).mean(axis=1), weights=weights)
        for codes in (labels, hints)
    )
    by_chance = 1 - ((np.bincount(labels, weights, k) / len(labels)) ** 2).sum()
    return bool(corrected > by_chance / 3 and corrected > 0.45 * given)


def learn_trust(
    space: Space, neighbours: ndarray, hints: ndarray, k: int
) -> tuple[Labelling, ndarray]:
    """The labels and the confusion, with the given neighbours and then with better ones."""
    weights, floor = space.weights, blend.surprise(hints, k)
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
        # Noise flattens the votes, though the classes behind them are as clear as ever.
        contrast = max(1 - k / (k - 1) * (1 - np.diag(confusion).mean()), 0.3)
        scores = [distance.fit_gaussians()[1], VOTE_SCALE / contrast * meanings @ shares]
        stacked = blend.with_sizes(scores, distance.mass)
        mix, confusion = blend.fit_blend(stacked, hints, weights, confusion, mix, True)
        chances = blend.class_chances(stacked, mix, floor)
        for _ in range(EM_STEPS):
            memberships = blend.normalise(chances * confusion[:, hints])
            confusion = blend.fit_confusion(blend.hint_counts(memberships, hints, weights, k))
        labels = likeliest(chances * confusion[:, hints], hints)
    if _are_inseparable(neighbours, labels, hints, weights, k):
        labels, confusion = hints, blend.uniform_confusion(k, blend.LEAST_NOISE)
    return Labelling(labels, distance, neighbours), confusion
