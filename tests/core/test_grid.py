"""The grid of integers only filters: labels stay those of brute force."""

import numpy as np
import pytest
import reference

from kmeanslab.arrays import UNWEIGHTED, as_rows
from kmeanslab.cluster.assign import frame_for, nearest
from kmeanslab.cluster.lloyd import Lloyd
from kmeanslab.kernels.frame import GRID_ERROR


def brute_force(X, centres):
    return reference.squared_distances(X, centres).argmin(axis=1)


@pytest.mark.parametrize("d", [8, 15, 16, 17, 31, 100, 777])
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_rows_that_are_nearer_to_a_border_than_the_grid_can_tell(d, dtype):
    rng = np.random.default_rng(d)
    centres = rng.normal(5, 1, (24, d))
    a, b = centres[rng.integers(24, size=(2, 1200))]
    off_centre = rng.choice([-1, 1], (1200, 1)) * 10 ** rng.uniform(-7, -2, (1200, 1))
    X = as_rows((a + (0.5 + off_centre) * (b - a)).astype(dtype))
    state = Lloyd(X, centres, UNWEIGHTED)
    assert state.frame.numbers[GRID_ERROR] > 0
    assert (state.labels == brute_force(X, centres)).all()
    assert (nearest(X, centres) == state.labels).all()
    for step in 1e-6, 1e-4, 1e-2:
        state.move_to(centres + step * rng.normal(size=centres.shape))
        assert (state.labels == brute_force(X, state.centres)).all()


@pytest.mark.parametrize("seed", range(6))
def test_rows_and_centres_that_leave_the_grid(seed):
    rng = np.random.default_rng(seed)
    X = reference.blobs(seed, 1500, 20, 12, 1)[0]
    X[1:1500:97] *= 10 ** rng.uniform(0, 1 + seed, (16, 1))
    state = Lloyd(X := as_rows(X), X[2:16], UNWEIGHTED)
    assert (state.labels == brute_force(X, state.centres)).all()
    state.select(np.arange(12), X[[1, 98]] * 50)
    for _ in range(4):
        assert (state.labels == brute_force(X, state.centres)).all()
        state.run(2)


def test_opposite_points_at_the_rim_do_not_overflow():
    rng = np.random.default_rng(0)
    directions = rng.normal(size=(16, 64))
    centres = np.vstack([directions, -directions])
    X = as_rows(np.vstack([np.zeros((1, 64)), *(centres * s for s in np.linspace(0, 2.5, 60))]))
    assert frame_for(X, centres).numbers[GRID_ERROR] > 0
    assert (nearest(X, centres)[33:] == brute_force(X, centres)[33:]).all()


def test_a_nan_is_still_named():
    X = np.random.default_rng(0).random((2000, 32))
    X[1234, 5] = np.nan
    with pytest.raises(ValueError, match="NaN in row 1234, column 5"):
        nearest(X, X[:20])
