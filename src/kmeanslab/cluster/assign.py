"""Labels, costs and means for given centres or labels.

X comes from `rows.as_any_rows`. SciPy's own matrices work too, but are checked in each call.
"""

import numpy as np
from numpy import ndarray

from ..arrays import as_centres, as_weights, check_values, frozen, row_chunks
from ..kernels import exact, tiles
from ..kernels.frame import Frame, centre_frame, empty_frame
from ..kernels.grid import with_grid
from ..kernels.threads import share
from .rows import AnyRows, as_other_rows


def scan_work(X: AnyRows, k: int) -> float:
    """Nanoseconds to measure all rows against k centres."""
    if not isinstance(X, ndarray):
        return X.scan_work(k)
    return len(X) * tiles.row_work.py_func(X.shape[1], k)


def _pass_work(X: ndarray) -> float:
    return len(X) * (2 + X.shape[1] / 3)


def _check_fit(X: AnyRows, centres: ndarray) -> None:
    if centres.shape[1:] != X.shape[1:]:  # kernels would read past the arrays' ends
        raise ValueError(f"centres of shape {centres.shape} don't fit rows of shape {X.shape}")


def frame_for(X: ndarray, centres: ndarray, keeps_rows: bool = False) -> Frame:
    _check_fit(X, centres)
    frame = empty_frame(X, len(centres))
    centre_frame(centres, frame)
    return with_grid(X, len(centres), frame, keeps_rows)


def nearest(X: AnyRows, centres: ndarray) -> ndarray:
    """Each row's nearest centre, the first on ties. X needs no earlier `check_values`."""
    if not isinstance(X, ndarray):
        _check_fit(X, centres)
        return as_other_rows(X).nearest(centres)
    if len(X) <= 2:  # measuring so few rows exactly is quicker than building a frame
        check_values(X)
        return all_distances(X, centres).argmin(axis=1).astype(np.int32)
    centres, labels = as_centres(centres), np.empty(len(X), np.int32)
    X, frame, overflowed = frozen(X), frame_for(X, centres), np.zeros(1, np.uint8)
    share(scan_work(X, len(centres)), tiles.label_rows, X, centres, frame, labels, overflowed)
    if overflowed[0]:
        check_values(X)
    return labels


def own_distances(X: AnyRows, centres: ndarray, labels: ndarray) -> ndarray:
    """Each row's squared distance to the centre that its label names."""
    _check_fit(X, centres)
    if not isinstance(X, ndarray):
        return as_other_rows(X).own_distances(centres, labels)
    out, labels = np.empty(len(X)), frozen(np.ascontiguousarray(labels, np.int32))
    share(_pass_work(X), exact.measure_own, frozen(X), as_centres(centres), labels, out)
    return out


def all_distances(X: AnyRows, centres: ndarray) -> ndarray:
    """Squared distances, rows × centres."""
    _check_fit(X, centres)
    if not isinstance(X, ndarray):
        return as_other_rows(X).all_distances(centres)
    out = np.empty((len(X), len(centres)))
    share(_pass_work(X) * len(centres), exact.measure_all, frozen(X), as_centres(centres), out)
    return out


def earlier_gaps(centres: ndarray) -> tuple[ndarray, ndarray]:
    """Each centre's nearest among those before it, and the squared distance; ∞ for the first."""
    k = len(centres)
    neighbours, gaps, step = np.empty(k, np.int64), np.empty(k), max(1, (1 << 20) // k)
    for first in range(0, k, step):
        rows = slice(first, first + step)
        block = all_distances(centres[rows], centres)
        block[np.arange(k)[rows, None] <= np.arange(k)] = np.inf
        neighbours[rows], gaps[rows] = block.argmin(axis=1), block.min(axis=1)
    return neighbours, gaps


def row_costs(X: AnyRows, centres: ndarray, labels: ndarray, weights: ndarray) -> ndarray:
    costs = own_distances(X, centres, labels)
    if len(weights):
        costs *= weights
    return costs


def assign(X: AnyRows, centres: ndarray, weights: ndarray | None = None) -> tuple[ndarray, float]:
    """The labels, and the cost: the weighted sum of squared distances to the nearest centre."""
    X = X if isinstance(X, ndarray) else as_other_rows(X)
    labels = nearest(X, centres)
    return labels, float(row_costs(X, centres, labels, as_weights(weights, len(X))).sum())


def part_count(X: ndarray, k: int, work: float) -> int:
    """Into how many stretches a sum over rows is cut. The thread count must have no say in it."""
    return max(1, min(int(work) >> 15, 32, len(X) // (8 * k), (1 << 22) // (k * X.shape[1])))


def cluster_totals(X: AnyRows, labels: ndarray, k: int, weights: ndarray) -> ndarray:
    """For each label: the weighted column sums, the weight and the number of weighted rows."""
    if not isinstance(X, ndarray):
        return X.cluster_totals(labels, k, weights)
    work = _pass_work(X)
    parts = np.zeros((part_count(X, k, work / 2), k, X.shape[1] + 2))
    labels = frozen(np.ascontiguousarray(labels, np.int32))
    share(
        work if len(parts) > 1 else 0,
        exact.sum_clusters,
        frozen(X),
        weights,
        labels,
        parts,
    )
    return parts.sum(axis=0) if len(parts) > 1 else parts[0]


def label_means(
    X: AnyRows, labels: ndarray, k: int, weights: ndarray | None = None
) -> tuple[ndarray, ndarray]:
    """Each label's mean (NaN if it has no rows) and weight. Negative labels are left out."""
    X = X if isinstance(X, ndarray) else as_other_rows(X)
    if len(labels) != len(X) or labels.max() >= k:
        raise ValueError(f"expected {len(X)} labels below {k}")
    weights = as_weights(weights, len(X))
    totals = cluster_totals(X, labels, k, weights)
    mass = totals[:, -2]
    divisor = np.where(mass > 0, mass, np.nan)[:, None]
    means = totals[:, :-2] / divisor
    if k > 1 and isinstance(X, ndarray) and has_far_centre(X, squared_norms(means)):
        # The mean of the rows' differences from their mean takes out its rounding error.
        errors = sum(
            cluster_totals(X[rows] - means[labels[rows]], labels[rows], k, weights[rows])
            for rows in row_chunks(X)
        )
        means += np.asarray(errors)[:, :-2] / divisor
    return means, mass


def squared_norms(centres: ndarray) -> list[float]:
    """Those above 0, which leaves out NaN. For a few centres, a list is quicker than an array."""
    return [norm for norm in np.vecdot(centres, centres).tolist() if norm > 0]


def has_far_centre(X: ndarray, norms: list[float]) -> bool:
    """Whether one centre's rounding error could cost more than all the rows of another cluster.

    That is so where several rows hold a fill value such as 1e37.
    """
    return bool(norms) and max(norms) > 1e20 * min(norms) and X.dtype.kind == "f"


def mean_variance(X: AnyRows, weights: ndarray) -> float:
    """The columns' mean variance, which tolerances are relative to."""
    labels = np.zeros(len(X), np.int32)
    mean, mass = label_means(X, labels, 1, weights)
    return float(row_costs(X, mean, labels, weights).sum() / mass[0] / X.shape[1])


def distinct_rows(X: AnyRows, weights: ndarray, limit: int) -> ndarray:
    """The numbers of the first distinct rows that have weight, `limit` at most."""
    if not isinstance(X, ndarray):
        return X.distinct_rows(weights, limit)
    found = np.empty(limit, np.int64)
    return found[: exact.find_distinct(X, weights, found)]


def leading_means(X: ndarray, rows: ndarray, sizes: ndarray) -> ndarray:
    """For each size, the mean of that many of the first `rows`."""
    order = np.argsort(sizes)
    totals = np.zeros((len(sizes), X.shape[1] + 2))
    exact.sum_stretches(X, np.ascontiguousarray(rows, np.int64), sizes[order], totals)
    totals[order] = np.cumsum(totals, axis=0)
    return totals[:, :-2] / totals[:, -1:]


def distances_to(X: ndarray, rows: ndarray, points: ndarray) -> ndarray:
    """Squared distances from the given rows to the points, with no copy of all those rows."""
    step = max(1, (1 << 18) // X.shape[1])
    parts = [all_distances(X[rows[at : at + step]], points) for at in range(0, len(rows), step)]
    return np.concatenate(parts)
