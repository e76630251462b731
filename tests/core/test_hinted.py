import numpy as np
import pandas as pd
import pytest
import reference
from sklearn.datasets import load_digits

from kmeanslab import KMeans
from kmeanslab import LearningAugmentedKMeans as Hinted
from kmeanslab.arrays import as_rows
from kmeanslab.cluster.hinted import ergun
from kmeanslab.estimators.augmented import METHODS
from kmeanslab.hints.corruption import corrupt, error_rate

CHECK_VALUES = np.array([0.0, 1, 2, 3, 4, 5, 6, 7, 50, 60])[:, None]


def noisy_blobs(seed, rate=0.3, k=5, spread=4.0):
    X, classes = reference.blobs(seed, 400, 1 + seed % 6, k, spread)
    return X, corrupt(classes, rate, "uniform", np.random.default_rng(seed), X), classes


@pytest.mark.parametrize(("alpha", "expected"), [(0, 13.8), (0.1, 78 / 9), (0.2, 3.5)])
def test_nguyens_check_values_also_at_a_large_offset(alpha, expected):
    for scale, offset in (1, 0), (0.01, 1e8):
        model = Hinted(method="nguyen", alpha=alpha).fit(CHECK_VALUES * scale + offset, [0] * 10)
        assert model.cluster_centers_[0, 0] - offset == pytest.approx(expected * scale, abs=1e-7)


@pytest.mark.parametrize("seed", range(8))
def test_the_estimates_follow_their_definitions(seed):
    X, hints, _ = noisy_blobs(seed)
    alpha, classes = [0.02, 0.1, 0.15, 0.19][seed % 4], [X[hints == h] for h in range(5)]
    assert np.allclose(
        Hinted(method="label_means").fit(X, hints).cluster_centers_,
        [rows.mean(axis=0) for rows in classes],
    )
    assert np.allclose(
        Hinted(method="nguyen", alpha=2 * alpha).fit(X, hints).cluster_centers_,
        [[reference.tightest_window_mean(v, 2 * alpha) for v in rows.T] for rows in classes],
    )
    assert np.allclose(
        ergun.estimate(as_rows(X), [np.arange(len(X))], np.array([alpha]))[0, 0],
        [reference.shortest_interval_mean(v[:200], v[200:], alpha) for v in X.T],
    )


def test_fast_filtering_averages_the_rows_nearest_its_candidate():
    X = np.append(np.linspace(0, 1, 380), np.full(20, 100))[:, None]
    model = Hinted(method="fast_filtering", alpha=0.05, random_state=0).fit(X, [0] * 400)
    assert model.cluster_centers_[0, 0] == pytest.approx(0.5)


def test_the_grid_keeps_its_cheapest_alpha():
    X, hints, _ = noisy_blobs(1)
    grid = np.linspace(0.01, 0.5, 15)
    costs = [Hinted(method="nguyen", alpha=alpha).fit(X, hints).inertia_ for alpha in grid]
    model = Hinted(method="nguyen").fit(X, hints)
    assert (model.alpha_, model.inertia_) == pytest.approx((grid[np.argmin(costs)], min(costs)))


@pytest.mark.parametrize("seed", range(30))
def test_auto_is_never_dearer_than_the_estimates_that_it_starts_from(seed):
    X, hints, _ = noisy_blobs(seed, rate=seed % 5 / 4, k=2 + seed % 7, spread=1 + seed % 4)
    cost = Hinted(random_state=seed).fit(X, hints).inertia_
    for method, slack in ("label_means", 1e-12), ("nguyen", 1e-12), ("lloyd", 0.005):
        assert cost <= Hinted(method=method).fit(X, hints).inertia_ * (1 + slack)


@pytest.mark.parametrize("seed", range(20))
def test_nguyen_stays_within_its_bound_for_the_true_alpha(seed):
    X = reference.blobs(seed, 400, 1 + seed % 6, 4, spread=50)[0]
    best, model = KMeans(4, n_init=3, random_state=0).fit(X), ("uniform", "adversarial")[seed % 2]
    hints = corrupt(best.labels_, 0.02 + seed / 100, model, np.random.default_rng(seed), X)
    alpha = error_rate(hints, best.labels_)
    bound = 1 + (5 * alpha - 2 * alpha**2) / ((1 - 2 * alpha) * (1 - alpha))
    assert 0 < alpha < 0.5
    assert Hinted(method="nguyen", alpha=alpha).fit(X, hints).inertia_ <= bound * best.inertia_


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("n_components", [None, 2])
def test_results_follow_a_shift_of_the_data(method, n_components):
    for seed in (2, 3, 5):
        X, hints, _ = noisy_blobs(seed)
        shift = np.random.default_rng(seed).normal(0, 1e5, X.shape[1])
        model = Hinted(method=method, n_components=n_components, random_state=0)
        near = model.fit(X, hints).cluster_centers_
        assert np.allclose(model.fit(X + shift, hints).cluster_centers_ - shift, near, atol=1e-6)
        assert model.inertia_ == pytest.approx(reference.cost(X, near))


def test_the_known_ratios_on_the_digits():
    X = as_rows(load_digits().data)
    best = KMeans(10, n_init=5, random_state=0).fit(X)
    draws = [
        corrupt(best.labels_, 0.2, "adversarial", np.random.default_rng(s), X) for s in range(5)
    ]
    known = {
        "label_means": 1.066,
        "ergun": 1.054,
        "nguyen": 1.038,
        "fast_filtering": 1.015,
        "lloyd": 1,
    }
    for method, ratio in known.items():
        costs = [Hinted(method=method, random_state=0).fit(X, hints).inertia_ for hints in draws]
        assert np.mean(costs) / best.inertia_ == pytest.approx(ratio, abs=0.02)


def test_auto_restores_small_clusters_that_noise_swamps():
    rng = np.random.default_rng(0)
    classes = np.repeat(np.arange(6), [3000, 3000, 30, 30, 30, 30])
    X = rng.normal(0, 100, (6, 2))[classes] + rng.normal(size=(len(classes), 2))
    hints = corrupt(classes, 0.5, "uniform", rng, X)
    model = Hinted(random_state=0).fit(X, hints)
    assert (model.labels_ == classes).all()
    assert sorted(model.disagreements_) == np.flatnonzero(hints != classes).tolist()
    assert Hinted(method="nguyen").fit(X, hints).inertia_ > 10 * model.inertia_


def test_auto_leaves_the_hinted_optimum_only_for_a_clear_gain():
    corners = np.array([[0, 0], [0, 1], [1, 0], [1, 1.0]]).repeat(5, axis=0)
    by_height = corners[:, 1].astype(int)
    nearly_square, wide = corners * [1.001, 1], corners * [1.1, 1]
    assert (Hinted(random_state=0).fit(nearly_square, by_height).labels_ == by_height).all()
    assert Hinted(random_state=0).fit(wide, by_height).inertia_ == pytest.approx(5)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("unknown", ["", None, np.nan, pd.NA])
def test_text_and_missing_hints(method, unknown):
    X, classes = reference.blobs(0, 90, 2, 3, spread=30)
    names = np.array(["silver", "gold", "bronze"], dtype=object)[classes]
    hints = np.where(np.arange(90) % 2, names, np.array(unknown, dtype=object))
    for y in hints, hints.tolist(), pd.Series(hints, dtype="category"):
        model = Hinted(method=method, random_state=0).fit(X + 1000, y)
        assert model.cluster_names_.tolist() == ["bronze", "gold", "silver"]
        assert (model.predict_names(X + 1000) == names).all()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("hint_of_class", [[0, 1, 3, -1], [2, 2, 2, 2], [0, 0, 1, 1]])
def test_fewer_classes_than_k_leave_no_centre_at_the_origin(method, hint_of_class):
    X, classes = reference.blobs(0, 200, 2, 4, spread=30)
    model = Hinted(4, method=method, random_state=0).fit(X + 1000, np.take(hint_of_class, classes))
    assert (model.cluster_centers_ > 800).all()
    if method == "auto":
        assert len(set(zip(classes, model.labels_, strict=True))) == len(set(model.labels_)) == 4
    if -1 in hint_of_class:
        assert model.labels_[:4].tolist() == [0, 1, 3, 2]


@pytest.mark.parametrize("method", METHODS)
def test_more_classes_than_k(method):
    X, classes = reference.blobs(0, 300, 2, 3, spread=30)
    hints = [f"{c}{'ab'[row >= 240]}" for row, c in enumerate(classes)]
    model = Hinted(3, method=method, random_state=0).fit(X, hints)
    assert model.predict_names(X).tolist() == [f"{c}a" for c in classes]


def test_the_most_clearly_wrong_hints_come_first():
    X = np.array([-6, 0, 0, 0, 4, 0, 2, 10, 10, 10, 10, 10.0])[:, None]
    model = Hinted(random_state=0).fit(X, list("aaaabbbbbbbb"))
    assert model.disagreements_.tolist() == [5, 6, 4]
    assert np.allclose(model.disagreement_margins_, [1, 1 - 2 / 8, 1 - 4 / 6])


@pytest.mark.parametrize(
    ("settings", "rows", "message"),
    [
        ({}, 399, "399 hints, but X has 400 rows"),
        ({"method": "ergun", "alpha": 0.2}, 400, "under 0.2"),
        ({"method": "nguyen", "alpha": 0.51}, 400, "from 0 to 0.5"),
        ({"method": "fast_filtering", "alpha": -0.1}, 400, "from 0 to 0.5"),
        ({"alpha": 0.1}, 400, "auto has no setting 'alpha'"),
        ({"method": "best"}, 400, "one of label_means"),
        ({"n_components": 9}, 400, "at most 2 principal components"),
    ],
)
def test_bad_input_is_named(settings, rows, message):
    X, hints, _ = noisy_blobs(1)
    with pytest.raises(ValueError, match=message):
        Hinted(**settings).fit(X, hints[:rows])


def test_uniform_corruption_redraws_from_all_classes():
    hints = np.tile([0, 1, 2, 5, -1], 10_000)
    spoilt = corrupt(hints, 0.4, "uniform", np.random.default_rng(0), None)
    assert set(spoilt[hints >= 0]) == {0, 1, 2, 5} and (spoilt[hints < 0] == -1).all()
    assert (spoilt != hints)[hints >= 0].mean() == pytest.approx(0.4 * 3 / 4, abs=0.01)


def test_adversarial_corruption_takes_the_rows_nearest_each_mean():
    X, classes = reference.blobs(0, 270, 3, 3)
    spoilt = corrupt(classes, 0.7, "adversarial", np.random.default_rng(0), as_rows(X))
    for c in range(3):
        rows = X[classes == c]
        inner = np.argsort(((rows - rows.mean(axis=0)) ** 2).sum(axis=1))[:63]
        assert np.flatnonzero(spoilt[classes == c] != c).tolist() == sorted(inner)


def test_the_error_rate_is_that_of_the_worst_class():
    truth, hints = np.array([0] * 8 + [1] * 2), np.array([0] * 6 + [1] * 4)
    assert error_rate(hints, truth) == 0.5
