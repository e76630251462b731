"""Labels for all rows from the labels of some, along the data's own groups."""

import numpy as np
from numpy import ndarray
from scipy.sparse import csr_array

from .gaussians import Discriminant
from .neighbours import nearest_others, random_walk
from .space import Space
from .trust import Labelling, likeliest

STEPS = 40
PERSISTENCE = 0.98  # the chance that a walk goes on
ROUNDS = 5
# The weights of the scores in self-training, where no hints are left to fit them to.
DIFFUSED, NEIGHBOURS, SIZE, GAUSSIANS = 0.6, 1.0, 0.5, np.array([0.3, 0.25])


def one_hot(labels: ndarray, k: int) -> ndarray:
    """Rows × labels, with zeros for -1."""
    return (labels[:, None] == np.arange(k)).astype(np.float32)


def diffuse(walk: csr_array, seeds: ndarray, weights: ndarray, k: int) -> ndarray:
    """Each class's share of the seeds that walks from a row meet, classes × rows."""
    sources, walk = one_hot(seeds, k), walk.astype(np.float32)
    reached = sources
    for _ in range(STEPS):
        reached = walk @ reached
        reached *= PERSISTENCE
        reached += sources
    shares = (walk @ reached).T.astype(np.float64)
    shares = shares / (shares @ weights + 1e-30)[:, None] + 1e-12  # many seeds give no advantage
    return shares / shares.sum(axis=0)


def _nearest_seeds(space: Space, seeds: ndarray, k: int) -> ndarray:
    """A faint preference for the nearest class, which decides where no walk meets a seed."""
    sources = one_hot(seeds, k)
    means = sources.T @ space.plain / sources.sum(axis=0).clip(1)[:, None]
    closeness = 2 * means @ space.plain.T - (means**2).sum(axis=1)[:, None]
    return 1e-6 * closeness.astype(np.float64) - (sources.sum(axis=0) == 0)[:, None]


def spread(space: Space, walk: csr_array, seeds: ndarray, evidence: ndarray) -> Labelling:
    """Diffuse the seeds, then let the classes' centres and the neighbours refine the labels.

    `evidence` is the log-likelihood of each row's hint under each class, classes × rows.
    """
    k, weights = len(evidence), space.weights
    diffused = np.log(diffuse(walk, seeds, weights, k) + 1e-3)
    labels = likeliest(3 * diffused + evidence + _nearest_seeds(space, seeds, k), seeds)
    model = distance = Discriminant(space, labels, k)
    neighbours = nearest_others(distance.points())
    walk = random_walk(neighbours, weights)
    diffused = np.log(diffuse(walk, seeds, weights, k) + 1e-3)
    for _ in range(ROUNDS):
        scores = np.tensordot(GAUSSIANS, model.fit_gaussians()[1], 1) + DIFFUSED * diffused
        scores += NEIGHBOURS * np.log((walk @ (walk @ one_hot(labels, k))).T + 0.02)
        scores += SIZE * np.log(model.mass + 1)[:, None] + evidence
        before, labels = labels, likeliest(scores, seeds)
        if np.array_equal(before, labels):
            break
        model = Discriminant(space, labels, k)
    return Labelling(labels, distance, neighbours)
