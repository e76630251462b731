import numpy as np
import pytest
from sklearn.preprocessing import MinMaxScaler, RobustScaler, StandardScaler

from kmeanslab.reduce.scaling import METHODS, fit_scaling

PEERS = {"standard": StandardScaler, "minmax": MinMaxScaler, "robust": RobustScaler}


@pytest.mark.parametrize("method", PEERS)
@pytest.mark.parametrize("dtype", [np.uint8, np.float32, np.float64])
def test_scaling_matches_scikit_learn_and_can_be_undone(method, dtype):
    X = (np.random.default_rng(0).random((90_000, 3)) * [250, 20, 90]).astype(dtype)
    scaling = fit_scaling(X, method)
    Z = scaling.apply(X)
    np.testing.assert_allclose(Z, PEERS[method]().fit_transform(X.astype(float)), atol=1e-6)
    np.testing.assert_allclose(scaling.restore(Z), X, atol=1e-4)


@pytest.mark.parametrize("method", METHODS[1:])
def test_a_constant_column_becomes_zero_not_noise(method):
    X = np.full((1001, 1), 1e8 + 0.1)
    assert not fit_scaling(X, method).apply(X).any()


def test_no_scaling_makes_no_copy():
    X = np.ones((3, 2), np.uint8)
    assert fit_scaling(X, "none").apply(X) is X
