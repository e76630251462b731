import numpy as np
import pytest
from scipy.linalg import subspace_angles
from sklearn.datasets import load_digits
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.estimator_checks import check_estimator

from kmeanslab import LinearAutoencoder
from kmeanslab.errors import InputError
from kmeanslab.io.images import read_image
from kmeanslab.reduce import autoencoder


def spectrum(X):
    values, vectors = np.linalg.eigh(np.cov(X.T, bias=True))
    return values[::-1], vectors[:, ::-1]


def error(model, X):
    return ((model.inverse_transform(model.transform(X)) - X) ** 2).sum(axis=1).mean()


def assert_reaches_pca(X, m, **settings):
    model = LinearAutoencoder(m, random_state=m, **settings).fit(X)
    assert error(model, X) == pytest.approx(spectrum(X)[0][m:].sum(), rel=1e-3)
    return model


@pytest.fixture
def X():
    rng = np.random.default_rng(0)
    return (
        rng.normal(size=(300, 5)) * [5, 3, 1, 0.5, 0.2] @ np.linalg.qr(rng.normal(size=(5, 5)))[0]
    )


@pytest.mark.parametrize("m", [1, 2, 10])
def test_learns_pcas_subspace_of_the_digits_but_not_its_axes(m):
    X = load_digits().data
    model, axes = assert_reaches_pca(X, m), spectrum(X)[1][:, :m]
    assert subspace_angles(model.components_.T, axes).max() < 0.01
    assert model.loss_curve_[0] > 0.95 * X.var(axis=0).sum()
    assert np.all(np.diff(model.loss_curve_) <= 0)
    assert model.loss_curve_[-1] == pytest.approx(error(model, X)) == -model.score(X)
    assert m < 10 or np.abs(np.diag(model.components_ @ axes)).min() < 0.9


def test_reaches_pca_on_the_real_data(mirror):
    for m in range(1, 7):
        assert_reaches_pca(np.loadtxt(mirror / "seeds_dataset.txt")[:, :7], m)
    for name in ("starry_night.jpg", "coffee.png"):
        pixels = read_image(mirror / name).pixels()
        for m in (1, 2):
            model = LinearAutoencoder(m, random_state=0).fit(pixels)
            assert -model.score(pixels) == pytest.approx(spectrum(pixels)[0][m:].sum(), rel=1e-3)


@pytest.mark.parametrize(("scale", "shift"), [(1e-9, 0), (1e9, 0), (1, 1e7)])
def test_the_default_rate_works_at_any_scale(X, scale, shift):
    assert_reaches_pca(X * scale + shift, 2)


@pytest.mark.parametrize("settings", [{"batch_size": 16}, {"learning_rate": 0.1}])
def test_batches_and_a_fixed_rate_learn_too(X, settings):
    assert_reaches_pca(X, 2, **settings)


def test_wide_data():
    assert_reaches_pca(np.random.default_rng(0).normal(size=(12, 40)) * np.arange(40), 3)


def test_no_component_gives_the_mean_and_all_give_the_data(X):
    none, full = (LinearAutoencoder(m, random_state=0).fit(X + 7) for m in (0, 5))
    restored = none.inverse_transform(none.transform(X))
    np.testing.assert_allclose(restored, np.tile(X.mean(axis=0) + 7, (300, 1)), atol=1e-4)
    assert error(full, X + 7) < 1e-9


def test_constant_data():
    X = np.full((10, 3), 4.0)
    assert error(LinearAutoencoder(2, random_state=0).fit(X), X) < 1e-9


def test_both_gradients_match_finite_differences(X):
    rows, theta = X - X.mean(axis=0), np.random.default_rng(1).normal(size=27)

    def loss(theta):
        W, V, b, c = autoencoder._unpack(theta, 5)
        return (((rows @ W.T + b) @ V + c - rows) ** 2).sum(axis=1).mean()

    numeric = [(loss(theta + step) - loss(theta - step)) / 2e-5 for step in 1e-5 * np.eye(27)]
    C = rows.T @ rows / 300
    value, slope = autoencoder._full_gradient(theta, 5, lambda W: W @ C, np.trace(C))
    assert value == pytest.approx(loss(theta))
    np.testing.assert_allclose(slope, numeric, rtol=1e-6)
    batch = autoencoder._batch_gradient(theta, rows, np.ones(300))
    np.testing.assert_allclose(batch, numeric, rtol=1e-6)


def test_full_batch_epochs_never_touch_the_rows(X, monkeypatch):
    moments, expected = autoencoder._moments, spectrum(X)[0][2:].sum()

    def then_wipe(rows, weights):
        found = moments(rows, weights)
        rows[:] = np.nan
        return found

    monkeypatch.setattr(autoencoder, "_moments", then_wipe)
    assert autoencoder.fit_autoencoder(X, 2).loss_curve[-1] == pytest.approx(expected, rel=1e-3)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("batch_size", [None, 8])
def test_divergence_is_an_error(X, batch_size):
    with pytest.raises(InputError, match="diverged"):
        LinearAutoencoder(2, learning_rate=50, batch_size=batch_size, random_state=0).fit(X)


def test_running_out_of_epochs_warns(X):
    with pytest.warns(ConvergenceWarning):
        assert LinearAutoencoder(2, max_epochs=5).fit(X).n_iter_ == 5


@pytest.mark.parametrize(
    "settings", [{"n_components": 6}, {"learning_rate": "fast"}, {"batch_size": 0}, {"tol": -1}]
)
def test_bad_settings_are_named(X, settings):
    with pytest.raises(InputError, match=next(iter(settings))):
        LinearAutoencoder(**settings).fit(X)


def test_scikit_learns_checks():
    check_estimator(LinearAutoencoder(1), on_skip=None)
