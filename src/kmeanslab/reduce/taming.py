"""What `scale: auto` looks for: columns in one unit, skew, and a few far values."""

import numpy as np
from numpy import ndarray

_SAMPLE_ROWS = 50_000
_SAMPLE_CELLS = 2_000_000
_FEWEST_IN_ONE_UNIT = 8  # fewer columns may share a range by chance
_WIDE = 32
_SKEWED = 1.0
_MILD = 0.5
_FAR = 3  # times the reach of the other rows


def sample_rows(count: int, most: int) -> ndarray | slice:
    """An index of at most `most` of so many rows. It is the same in every run."""
    if count <= most:
        return slice(None)
    return np.sort(np.random.default_rng(0).choice(count, most, replace=False))


def sample_of(X: ndarray) -> ndarray:
    """Enough rows to judge the columns by, in float64."""
    most = max(500, min(_SAMPLE_ROWS, _SAMPLE_CELLS // X.shape[1]))
    return np.asarray(X[sample_rows(len(X), most)], np.float64)


def far_limit(distances: ndarray) -> float:
    """The distance from the middle beyond which only a few lie, far from all the others."""
    count = len(distances)
    few = max(count // 50, min(3, count // 8))
    reach = np.partition(distances, count - 1 - few)[count - 1 - few]
    return float(_FAR * reach) if reach > 0 else np.inf


def without_far(values: ndarray) -> ndarray:
    distances = np.abs(values - np.median(values))
    return values[distances <= far_limit(distances)]


def shares_a_unit(sample: ndarray) -> bool:
    """Whether many columns cover much the same values, as pixels and embeddings do."""
    low, high = sample.min(axis=0), sample.max(axis=0)
    varies = high > low
    if (count := np.count_nonzero(varies)) < _FEWEST_IN_ONE_UNIT:
        return False
    low, high, sample = low[varies], high[varies], sample[:, varies]
    covered = (high - low) / (high.max() - low.min())
    if np.median(covered) >= 0.3 and (count >= _WIDE or covered.min() >= 0.15):
        return True
    # An embedding's axes may differ in spread, but all lie around zero.
    around_zero = (np.abs(sample.mean(axis=0)) < sample.std(axis=0)) & (low < 0) & (high > 0)
    return bool(count >= _WIDE and around_zero.mean() > 0.8 and covered.min() >= 0.01)


def has_heavy_tail(sample: ndarray) -> bool:
    """Whether a twentieth of the rows hold most of the variance, as with countries' populations."""
    squared = np.sort(((sample - np.median(sample, axis=0)) ** 2).sum(axis=1))
    return bool(squared[len(squared) - len(squared) // 20 :].sum() > 0.5 * squared.sum())


def _skew(values: ndarray) -> float:
    centred = values - values.mean()
    centred /= np.abs(centred).max() or 1  # cubes of large values would overflow
    squares = centred * centred
    return float((squares * centred).mean() / (squares.mean() ** 1.5 or 1))


def bend_for(values: ndarray) -> tuple[float, float]:
    """The origin and knee of the mildest asinh((x - origin) / knee) that takes out the skew.

    Both follow the values, so that their unit has no say. A knee of 0 means that none is needed.
    """
    skew = _skew(values)
    if abs(skew) <= _SKEWED or len(np.unique(values)) <= 2:
        return 0.0, 0.0
    origin = float(np.percentile(values, 1 if skew > 0 else 99))
    beyond = (values - origin) * np.sign(skew)
    if not (beyond > 0).any():
        return 0.0, 0.0
    for knee in np.median(beyond[beyond > 0]) * np.array([4, 2, 1, 0.5, 0.25]):
        if _skew(np.arcsinh(beyond / knee)) <= _MILD:
            break
    return origin, float(knee)
