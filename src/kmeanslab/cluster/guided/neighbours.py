"""Nearest neighbours, their votes, and the graph that they form."""

import numpy as np
from numpy import ndarray
from scipy.sparse import csr_array

from ...kernels.threads import share_each
from .loops import LANES, QUERIES, SPAN, count_votes, find_nearest

COUNT = 24
REACHES = (3, 15)  # a vote falls by a factor of e over so many ranks
GRAPH_COUNT = 10
BLOCK = 64 * QUERIES


def _padded(rows: ndarray, multiple: int, value: float) -> ndarray:
    padded = np.full((-(-len(rows) // multiple) * multiple, rows.shape[1]), value, np.float32)
    padded[: len(rows)] = rows
    return padded


def as_panels(points: ndarray) -> ndarray:
    panels = _padded(points, SPAN, np.inf).reshape(-1, LANES, points.shape[1])
    return np.ascontiguousarray(panels.transpose(0, 2, 1))


def nearest_points(rows: ndarray, panels: ndarray, count: int) -> ndarray:
    """The numbers of each row's nearest points, the nearest first."""
    padded = _padded(rows, QUERIES, 0)
    found = np.zeros((len(padded), count), np.int32)
    share_each(
        len(rows) * panels.size / 30,
        lambda block: find_nearest(padded[block], panels, found[block]),
        [slice(first, first + BLOCK) for first in range(0, len(padded), BLOCK)],
    )
    return found[: len(rows)]


def nearest_others(points: ndarray) -> ndarray:
    """Each point's nearest points, without itself."""
    found = nearest_points(points, as_panels(points), min(COUNT + 1, len(points)))
    is_self = found == np.arange(len(points))[:, None]
    is_self[~is_self.any(axis=1), -1] = True  # equal points came first
    return found[~is_self].reshape(len(points), found.shape[1] - 1)


def _fading(count: int) -> ndarray:
    return np.exp(-np.arange(count) / np.array(REACHES)[:, None])


def votes(found: ndarray, labels: ndarray, weights: ndarray, k: int) -> ndarray:
    """Each label's share among a row's neighbours: reaches × labels × rows."""
    shares = np.zeros((len(REACHES), k, len(found)))
    count_votes(found, labels.astype(np.int32), weights, _fading(found.shape[1]), shares)
    return shares


def random_walk(found: ndarray, weights: ndarray) -> csr_array:
    """The chance of a step from each row to each row that is, or has it as, a near neighbour."""
    found = found[:, :GRAPH_COUNT]
    n, count = found.shape
    strengths = np.tile(_fading(count)[0], n)
    edges = csr_array((strengths, found.ravel(), np.arange(n + 1) * count), (n, n))
    walk = csr_array(edges + edges.T)
    walk.data *= weights[walk.indices]
    walk.data /= np.repeat(walk @ np.ones(n), np.diff(walk.indptr))
    return walk
