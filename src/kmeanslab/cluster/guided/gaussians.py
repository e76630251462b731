"""A centre for each class in a distance learnt from the labels, and each class's own shape.

Scores are classes × rows. A row that was learnt from is scored as if it had been left out, by the
closed forms for removing one row from a mean and a covariance.
"""

from dataclasses import dataclass

import numpy as np
from numpy import ndarray

from .space import Space

AXES = 20  # for shapes and neighbours
MOST_AXES = 48  # for neighbours, where the classes are many
MOST_SHAPE_VALUES = 2048  # axes × classes
SHAPE_PRIOR = 0.7  # rows an axis, with the shared shape, that each class is taken to have seen
FREEDOM = 10  # of the Student's t distributions
TAIL = 25.0


def temper(scores: ndarray) -> ndarray:
    """Log-odds against the best class, compressed: real classes have longer tails than models."""
    return -TAIL * np.log1p((scores.max(axis=0) - scores) / TAIL)


@dataclass
class Gaussians:
    """In coordinates where the classes' pooled covariance is the identity."""

    centres: ndarray  # classes × axes
    shapes: ndarray  # classes × leading axes × leading axes: what whitens each class
    volumes: ndarray  # half the log-determinant of each class's covariance

    def distances(self, rows: ndarray) -> tuple[ndarray, ndarray]:
        """Squared distances to the centres, in the shared shape and in each class's own."""
        k, q, _ = self.shapes.shape
        shared = (self.centres**2).sum(axis=1)[:, None] - 2 * self.centres @ rows.T
        shared += np.einsum("ij,ij->i", rows, rows)
        offsets = np.einsum("cij,cj->ci", self.shapes, self.centres[:, :q])
        maps = np.column_stack([self.shapes.reshape(k * q, q), -offsets.ravel()])
        leading = np.column_stack([rows[:, :q], np.ones(len(rows))])
        own, step = np.empty_like(shared), max((1 << 16) // (k * q), 64)
        for first in range(0, len(rows), step):
            gaps = (leading[first : first + step] @ maps.T).reshape(-1, k, q)
            own[:, first : first + step] = np.einsum("icj,icj->ci", gaps, gaps)
        return shared.clip(0), own

    def scores(self, shared: ndarray, own: ndarray, volumes: ndarray | float = 0.0) -> ndarray:
        """2 × classes × rows, from `distances` and any change to the volumes."""
        power = (FREEDOM + self.shapes.shape[1]) / 2
        shaped = -power * np.log1p(own / FREEDOM) - self.volumes[:, None] - volumes
        return np.array([temper(-shared / 2), temper(shaped)])


class Discriminant:
    """The directions that tell the labels apart, followed by the leading principal axes."""

    def __init__(self, space: Space, labels: ndarray, k: int) -> None:
        self.space, self.labels = space, labels
        (n, d), (means, self.mass) = space.white.shape, space.means(labels, k)
        _, roots, between = np.linalg.svd(means * np.sqrt(self.mass / n)[:, None], False)
        count = min(max(k - 1, 1), d)
        width = min(d, max(AXES, count))
        basis = np.linalg.qr(np.column_stack([between[:count].T, np.eye(d, width - count)]))[0]
        # The total covariance is the identity, so what isn't between the classes is within them.
        self.within, self.apart = np.ones(width), np.zeros(width)
        self.within[:count] = np.maximum(1 - roots[:count] ** 2, 1e-4)
        self.apart[:count] = roots[:count] / np.sqrt(self.within[:count])
        self.directions = basis / np.sqrt(self.within)
        self.rows, self.centres = space.project(self.directions), means @ self.directions

    def stretch(self) -> ndarray:
        """A factor for each leading axis, which favours those that part the classes."""
        apart = self.apart[:MOST_AXES] / (self.apart[0] + 1e-300)
        return np.sqrt(1 + apart * len(apart) / max(np.count_nonzero(apart), 1))

    def points(self) -> ndarray:
        """The rows in the distance that neighbours are found in."""
        stretch = self.stretch()
        return self.rows[:, : len(stretch)] * stretch

    def fit_gaussians(self) -> tuple[Gaussians, ndarray]:
        """The model, and its scores for the rows that it was learnt from."""
        labels, weights, (k, width) = self.labels, self.space.weights, self.centres.shape
        q = min(width, AXES, max(MOST_SHAPE_VALUES // k, 2))
        residuals = (self.rows[:, :q] - self.centres[labels, :q]) * np.sqrt(weights)[:, None]
        edges = np.cumsum(np.bincount(labels, minlength=k))[:-1]
        parts = np.split(residuals[np.argsort(labels, kind="stable")], edges)
        counts = self.mass + SHAPE_PRIOR * q
        scatters = np.array([part.T @ part for part in parts]) + SHAPE_PRIOR * q * np.eye(q)
        roots = np.linalg.cholesky(scatters / counts[:, None, None])
        volumes = np.log(np.diagonal(roots, axis1=1, axis2=2)).sum(axis=1)
        model = Gaussians(self.centres, np.linalg.inv(roots), volumes)

        shared, own = model.distances(self.rows)
        shared += (self.space.squares - self.rows**2 @ self.within).clip(0)  # the other axes
        home = labels, np.arange(len(labels))
        growth = 1 / np.maximum(1 - weights / self.mass[labels], 0.1)  # as the mean moves away
        products = self.centres @ self.centres.T
        gaps = np.diag(products)[:, None] + np.diag(products) - 2 * products
        along = (shared + shared[home] - gaps[:, labels]) / 2
        pull = weights * growth / len(labels)
        shared += along**2 * (pull / np.maximum(1 - pull * shared[home], 0.05))
        shared[home] *= growth**2
        left = np.maximum(1 - weights * growth * own[home] / counts[labels], 0.02)
        own[home] *= growth**2 / left
        shrunk = np.zeros_like(own)
        shrunk[home] = np.log(left) / 2
        return model, model.scores(shared, own, shrunk)
