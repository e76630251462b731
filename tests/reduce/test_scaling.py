import numpy as np
import pytest
from sklearn.preprocessing import MinMaxScaler, RobustScaler, StandardScaler

from kmeanslab.options import SCALES
from kmeanslab.reduce.scaling import fit_scaling, mean_and_deviation

PEERS = {"standard": StandardScaler, "minmax": MinMaxScaler, "robust": RobustScaler}


@pytest.mark.parametrize("method", PEERS)
@pytest.mark.parametrize("dtype", [np.uint8, np.float32, np.float64])
def test_scaling_matches_scikit_learn_and_can_be_undone(method, dtype):
    X = (np.random.default_rng(0).random((90_000, 3)) * [250, 20, 90]).astype(dtype)
    scaling = fit_scaling(X, method)
    Z = scaling.apply(X)
    np.testing.assert_allclose(Z, PEERS[method]().fit_transform(X.astype(float)), atol=1e-6)
    np.testing.assert_allclose(scaling.restore(Z), X, atol=1e-4)


@pytest.mark.parametrize("method", SCALES[1:])
def test_a_constant_column_becomes_zero_not_noise(method):
    X = np.full((1001, 1), 1e8 + 0.1)
    assert not fit_scaling(X, method).apply(X).any()


def test_no_scaling_makes_no_copy():
    X = np.ones((3, 2), np.uint8)
    assert fit_scaling(X, "none").apply(X) is X


@pytest.mark.parametrize("method", SCALES)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("value", [0.3, -7e12, 1e-9])
def test_rounding_noise_is_a_constant(method, dtype, value):
    X = np.array([[value], [np.nextafter(dtype(value), dtype(1))]] * 50, dtype)
    scaling = fit_scaling(X, method)
    assert mean_and_deviation(scaling.apply(X))[1] == 0
    np.testing.assert_allclose(scaling.restore(scaling.apply(X)), X, rtol=1e-6)


def test_noise_between_the_quartiles_is_no_unit():
    X = np.array([[0.3], [0.1 + 0.2]] * 50 + [[5]])
    assert np.abs(fit_scaling(X, "robust").apply(X)[:-1]).max() < 1e-12


@pytest.mark.parametrize("method", SCALES[1:])
@pytest.mark.parametrize(
    "column",
    [1e15 + np.array([0, 1, 8, 9]), np.float32([50000, 50001]), np.r_[1 + 1e-13, np.ones(10**4)]],
)
def test_small_true_differences_are_kept(method, column):
    X = column[:, None]
    assert np.ptp(fit_scaling(X, method).apply(X)) > 0.99
