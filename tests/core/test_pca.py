import numpy as np
import pytest
import sklearn.decomposition
from sklearn.datasets import load_digits

from kmeanslab import PCA
from kmeanslab.arrays import as_rows
from kmeanslab.kernels.threads import use_threads
from kmeanslab.reduce.pca import by_covariance, by_gram, by_krylov, fit_pca

SOLVERS = [by_covariance, by_gram, by_krylov]


def decaying(n, d, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(n, d)) / np.arange(1, d + 1) @ np.linalg.qr(rng.normal(size=(d, d)))[0]


def test_equals_scikit_learn_on_the_digits():
    X = load_digits().data
    ours, theirs = PCA(10).fit(X), sklearn.decomposition.PCA(10, svd_solver="full").fit(X)
    assert np.allclose(ours.explained_variance_, theirs.explained_variance_, rtol=1e-10)
    assert np.allclose(ours.explained_variance_ratio_, theirs.explained_variance_ratio_, rtol=1e-10)
    assert np.allclose(ours.transform(X), theirs.transform(X), atol=1e-8)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize(
    ("dtype", "offset", "scale"),
    [("f8", 1e8, 1), ("f4", 1e4, 5), ("f4", 0, 1e25), ("f4", 0, 1e-25)],
)
def test_every_solver_finds_the_true_axes_with_one_sign_rule(solver, dtype, offset, scale):
    X = (decaying(301, 211) * scale + offset).astype(dtype)
    centred = X - X.mean(axis=0, dtype=np.float64)
    _, singular, axes = np.linalg.svd(centred, full_matrices=False)
    axes = axes[:5] * np.sign(axes[np.arange(5), np.abs(axes[:5]).argmax(axis=1)])[:, None]
    found = fit_pca(as_rows(X[::-1]), 5, solver=solver)
    assert np.allclose(found.variances / (singular[:5] ** 2 / 300), 1, rtol=1e-5)
    assert np.allclose(found.components, axes, atol=1e-3 if dtype == "f4" else 1e-6)
    assert found.total_variance / (centred**2).sum() * 300 == pytest.approx(1, rel=1e-5)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("rank", [0, 2])
def test_rank_below_the_components_asked_for(solver, rank):
    rng = np.random.default_rng(1)
    X = as_rows(rng.normal(size=(60, rank)) @ rng.normal(size=(rank, 200)) + 3)
    found = fit_pca(X, 6, solver=solver)
    assert np.allclose(found.components @ found.components.T, np.eye(6))
    assert np.allclose(found.variances[rank:], 0)
    assert np.allclose(found.restore(found.project(X)), X)


@pytest.mark.parametrize("solver", SOLVERS)
def test_weights_act_as_repeated_rows(solver):
    X, weights = decaying(80, 150), np.random.default_rng(2).integers(0, 4, 80)
    weighted = fit_pca(as_rows(X), 3, weights, solver)
    repeated = fit_pca(as_rows(X.repeat(weights, axis=0)), 3)
    assert np.allclose(weighted.components, repeated.components, atol=1e-6)
    assert np.allclose(weighted.variances, repeated.variances)


def test_small_components_beside_a_huge_one_in_float32():
    X = decaying(500, 40) + np.random.default_rng(3).normal(size=(500, 1)) * 1e3
    X = X.astype(np.float32)
    expected = np.linalg.eigvalsh(np.cov(X.T.astype(float)))[::-1][:4]
    assert np.allclose(PCA(4).fit(X).explained_variance_, expected, rtol=1e-6)


@pytest.mark.parametrize("solver", [by_covariance, by_krylov])
def test_threads_change_nothing(solver):
    X = as_rows(decaying(3000, 200).astype(np.float32))
    found = []
    for threads in (1, 2, 4):
        with use_threads(threads):
            found.append(fit_pca(X, 4, solver=solver).components)
    assert np.abs(np.ptp(found, axis=0)).max() < 1e-9


def test_no_components_reconstructs_the_mean():
    X = decaying(30, 4)
    model = PCA(0).fit(X)
    assert np.allclose(model.inverse_transform(model.transform(X)), X.mean(axis=0))
    assert model.reconstruction_error(X) == pytest.approx(X.var(axis=0).sum())


def test_too_many_components_is_refused():
    with pytest.raises(ValueError, match="from 0 to 4"):
        PCA(5).fit(decaying(30, 4))
