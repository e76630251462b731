"""`guided` and `GuidedKMeans`, against the classes that the data were made or published with."""

import json
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from sklearn.datasets import load_breast_cancer, load_digits, load_wine, make_blobs, make_circles
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, confusion_matrix
from sklearn.preprocessing import scale
from sklearn.utils.estimator_checks import check_estimator
from threadpoolctl import threadpool_info, threadpool_limits

from kmeanslab import GuidedKMeans, KMeans
from kmeanslab.arrays import as_rows
from kmeanslab.cluster import guided
from kmeanslab.cluster.guided import sample
from kmeanslab.errors import InputError
from kmeanslab.kernels.threads import use_threads

DIGITS, WINE, CANCER = (
    load(return_X_y=True) for load in (load_digits, load_wine, load_breast_cancer)
)
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def fit(X, hints, k=None, **arguments):
    return GuidedKMeans(k, random_state=0).fit(X, hints, **arguments)


def blobs(n=600, d=5, k=4, spread=1.0):
    return make_blobs(n, d, centers=k, cluster_std=spread, random_state=1)


def spoil(y, rate, most_steps=None):
    rng, k = np.random.default_rng(0), y.max() + 1
    steps = rng.integers(1, 1 + (most_steps or k - 1), len(y))
    return np.where(rng.random(len(y)) < rate, (y + steps) % k, y)


def few(y, count=5):
    rng, hints = np.random.default_rng(0), np.full(len(y), -1)
    for label in np.unique(y):
        hints[rng.choice(np.flatnonzero(y == label), count, replace=False)] = label
    return hints


def errors(labels, y):
    return np.mean(labels != y)


def matched_errors(labels, y):
    table = confusion_matrix(labels, y)
    return 1 - table[linear_sum_assignment(table, maximize=True)].sum() / len(y)


def assert_consistent(model, X):
    labels, memberships = model.labels_, model.memberships_
    assert np.allclose(memberships.sum(axis=1), 1) and memberships.min() >= 0
    assert np.array_equal(memberships.argmax(axis=1), labels)
    assert 0 <= model.wrong_hint_proba_.min() <= model.wrong_hint_proba_.max() <= 1
    for label in np.unique(labels):
        assert np.allclose(model.cluster_centers_[label], X[labels == label].mean(axis=0))
    cost = cdist(X, model.cluster_centers_, "sqeuclidean").min(axis=1).sum()
    assert model.inertia_ == pytest.approx(cost)
    assert np.allclose(model.predict_proba(X).sum(axis=1), 1)


@pytest.mark.filterwarnings("ignore")
def test_passes_check_estimator():
    results = check_estimator(GuidedKMeans(), on_fail=None)
    assert len(results) > 40
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}


@pytest.mark.parametrize(("X", "y"), [DIGITS, WINE, CANCER], ids=["digits", "wine", "cancer"])
def test_real_classes_are_kept_or_restored(X, y):
    assert errors(fit(X, y).labels_, y) <= 0.01
    for hints in spoil(y, 0.3), spoil(y, 0.2, most_steps=1):
        model = fit(X, hints)
        assert errors(model.labels_, y) < errors(hints, y) / 5
        assert average_precision_score(hints != y, model.wrong_hint_proba_) > 0.93
        assert_consistent(model, X)
    assert errors(fit(X, few(y)).labels_, y) < 0.1


def test_right_hints_stay_where_classes_overlap():
    X, y = blobs(2000, 2, 5, spread=2.5)
    assert errors(LogisticRegression().fit(X, y).predict(X), y) > 0.15
    assert errors(fit(X, y).labels_, y) <= 0.01


def test_classes_need_not_be_round():
    X, y = make_circles(1000, noise=0.05, factor=0.5, random_state=0)
    assert errors(fit(X, spoil(y, 0.2)).labels_, y) < 0.02
    assert errors(fit(X, few(y)).labels_, y) < 0.02


def test_the_confusion_and_the_wrong_hints_are_those_that_were_planted():
    X, y = blobs(2000)
    hints = spoil(y, 0.25, most_steps=1)
    model = fit(X, hints)
    assert np.allclose(model.hint_confusion_, confusion_matrix(y, hints, normalize="true"))
    assert np.array_equal(np.sort(model.disagreements_), np.flatnonzero(hints != y))
    assert (np.diff(model.wrong_hint_proba_[model.disagreements_]) <= 0).all()
    assert model.wrong_hint_proba_.mean() == pytest.approx(errors(hints, y), abs=0.02)


def test_a_classifiers_borders_move_into_the_gaps():
    X, y = DIGITS
    known = few(y) >= 0
    classifier = LogisticRegression().fit(scale(X)[known], y[known])
    hints = classifier.predict(scale(X))
    for given in hints, classifier.predict_proba(scale(X)):
        assert errors(fit(X, given).labels_, y) < 0.7 * errors(hints, y)


def test_segments_made_by_rules_on_skewed_columns_are_kept():
    rng = np.random.default_rng(0)
    visits = rng.geometric(0.2, 3000)
    X = np.column_stack([rng.exponential(200, 3000), visits, visits * rng.lognormal(5, 1, 3000)])
    tiers = np.digitize(X[:, 2], np.quantile(X[:, 2], [0.4, 0.8, 0.99]))
    for y in tiers, tiers + 4 * (X[:, 0] > 150):
        assert confusion_matrix(y, fit(X, y).labels_, normalize="true").diagonal().min() >= 0.9


def test_units_and_offsets_of_columns_have_no_say():
    X, y = WINE
    hints, units = spoil(y, 0.3), 10.0 ** np.arange(-60, 70, 10)
    moved = fit((X + 1e6) * units, hints)
    assert np.allclose(moved.memberships_, fit(X, hints).memberships_, atol=0.01)


def test_columns_that_are_mostly_zero_with_a_long_tail():
    rng, y = np.random.default_rng(0), np.arange(1500) % 2
    is_used = rng.random((1500, 30)) < np.where(np.arange(30) % 2 == y[:, None], 0.4, 0.05)
    assert errors(fit(is_used * rng.lognormal(0, 1.5, (1500, 30)), few(y)).labels_, y) < 0.05


def test_right_hints_stay_where_the_features_say_little():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(4000, 3))
    y = np.digitize(X[:, 0] + 1.5 * rng.normal(size=4000), [-0.7, 0.7])
    assert errors(fit(X, y).labels_, y) == 0


def test_one_wild_value_harms_no_other_row():
    X, y = blobs()
    X[0] = 1e100
    assert errors(fit(X, spoil(y, 0.2)).labels_[1:], y[1:]) == 0


def test_new_rows_are_predicted_by_name_and_after_a_trip_through_json():
    X, y = DIGITS
    names = np.array(list("abcdefghij"), object)
    hints = names[spoil(y, 0.2)]
    hints[::7], hints[1::7] = None, ""
    model = fit(X[::2], hints[::2])
    assert errors(model.predict_names(X[1::2]), names[y[1::2]]) < 0.04
    assert not model.wrong_hint_proba_[::7].any()
    for fitted in model, fit(X, None, 3):
        text = json.dumps(guided.to_dict(fitted.predictor_), allow_nan=False)
        restored = guided.from_dict(json.loads(text))
        assert np.allclose(restored.predict_proba(as_rows(X)), fitted.predict_proba(X), atol=1e-12)


def test_a_large_predictor_is_saved_packed_and_unchanged():
    predictor = fit(*DIGITS).predictor_
    plain = json.loads(json.dumps(guided.to_dict(predictor)))
    assert np.array_equal(guided.from_dict(plain).points, predictor.points)
    plain["points"]["base64"] = plain["points"]["base64"][:-8]
    with pytest.raises(InputError, match="damaged"):
        guided.from_dict(plain)


def test_a_damaged_predictor_is_refused():
    plain = guided.to_dict(fit(*WINE).predictor_)
    plain["labels"]["values"][0] = 3
    for damaged in plain, {"kind": "classifier"}, {}:
        with pytest.raises(InputError, match="damaged"):
            guided.from_dict(damaged)


def test_probabilities_count_by_how_sure_they_are():
    X, y = blobs(d=2, k=2, spread=4)
    chances = np.eye(2)[y]
    row = np.abs(fit(X, y).predict_proba(X)[:, 0] - 0.85).argmin()
    for lean, label in (0.55, 0), (0.999, 1):
        chances[row], chances[-1] = (1 - lean, lean), np.nan
        model = fit(X, pd.DataFrame(chances, columns=["yes", "no"]))
        assert model.labels_[row] == label and model.cluster_names_.tolist() == ["yes", "no"]
        assert_consistent(model, X)


@pytest.mark.parametrize("row", [(0.5, 0.2, 0.1), (1.5, -0.5, 0), (np.nan, 1, 0), (np.inf, 0, 0)])
def test_probabilities_must_be_probabilities(row):
    X, y = WINE
    chances = np.eye(3)[y]
    chances[17] = row
    with pytest.raises(InputError, match="sum to 1, but row 17"):
        fit(X, chances)


def test_unhinted_digits_form_new_clusters():
    X, y = DIGITS
    model = fit(X, np.where((y < 5) & (np.arange(len(y)) % 2 == 0), y, -1), 10)
    assert model.cluster_names_.tolist() == [0, 1, 2, 3, 4, *[None] * 5]
    assert errors(model.labels_[y < 5], y[y < 5]) < 0.03
    assert matched_errors(model.labels_, y) < 0.1
    assert_consistent(model, X)


@pytest.mark.parametrize("kind", ["unknown", "few", "jumbled", "borrowed"])
def test_a_group_that_fits_no_class_is_new(kind):
    X, y = blobs()
    X, y = X[(y < 3) | (np.arange(600) < 400)], y[(y < 3) | (np.arange(600) < 400)]
    others = {"jumbled": np.arange(len(y)) % 3, "borrowed": 0}.get(kind, -1)
    model = fit(X, np.where(y == 3, others, few(y) if kind == "few" else y), 4)
    assert model.cluster_names_.tolist() == [0, 1, 2, None]
    assert errors(model.labels_, y) == errors(model.predict(X), y) == 0


def test_spare_clusters_take_little_from_classes_that_fit():
    X, y = CANCER
    model = fit(X, y, 4)
    assert set(model.labels_) == {0, 1, 2, 3} and errors(model.labels_, y) < 0.02
    assert_consistent(model, X)


def test_a_class_with_no_hint_keeps_its_number_and_has_no_name():
    X, y = blobs()
    model = fit(X, np.where(y == 1, -1, y), 4)
    assert errors(model.labels_, y) == 0 and model.cluster_names_.tolist() == [0, None, 2, 3]
    chances = np.eye(4)[y]
    chances[y == 1] = np.nan
    assert errors(fit(X, chances).labels_, y) == 0


def test_fewer_clusters_merge_the_closest_classes():
    centres = [[0, 0], [50, 50], [6, 0], [50, 56]]
    X, y = make_blobs([100, 200, 150, 100], centers=centres, random_state=0)
    model = fit(X, np.array(list("abcd"))[y], 2)
    assert model.cluster_names_.tolist() == ["b", "c"]
    assert np.array_equal(model.labels_, 1 - y % 2) and not len(model.disagreements_)
    assert np.array_equal(model.predict(X), model.labels_)


def test_one_class():
    X, y = blobs(k=2)
    assert fit(X, ["a"] * len(X)).predict_names(X).tolist() == ["a"] * len(X)
    for count in 1, 50:
        model = fit(X, np.where(y == 0, few(y, count), -1), 2)
        assert errors(model.labels_, y) == 0 and model.cluster_names_.tolist() == [0, None]


@pytest.mark.parametrize("rate", [0, 0.2])
def test_classes_of_one_or_two_rows_are_kept(rate):
    X, y = blobs()
    X = np.vstack([X, X[:1] + 20, X[:1] - 20, X[:1] - 21])
    assert fit(X, [*spoil(y, rate), 4, 5, 5]).labels_.tolist() == [*y, 4, 5, 5]


@pytest.mark.filterwarnings("ignore:only")
def test_a_hint_that_is_strewn_over_all_classes_names_no_cluster():
    X, y = blobs(2000)
    hints = np.where(np.arange(len(y)) % 10, np.array(list("abcd"))[y], "other")
    model = fit(X, hints)
    assert model.vanished_classes_.tolist() == ["other"]
    assert model.cluster_names_.tolist() == [*"abcd", None] and errors(model.labels_, y) < 0.01


def test_one_hint_a_class():
    X, y = blobs()
    assert errors(fit(X, few(y, 1)).labels_, y) == 0


@pytest.mark.parametrize(("X", "k"), [(DIGITS[0], 10), (WINE[0], 3), (CANCER[0], 2)])
@pytest.mark.parametrize("seed", range(3))
def test_hints_of_pure_noise_give_kmeans_unnamed(X, k, seed):
    model = fit(X, np.random.default_rng(seed).integers(k, size=len(X)))
    assert np.array_equal(model.labels_, KMeans(k, random_state=0).fit(X).labels_)
    assert np.array_equal(model.predict(X), model.labels_)
    assert model.cluster_names_.tolist() == [None] * k and not len(model.disagreements_)
    assert_consistent(model, X)


@pytest.mark.parametrize("d", [300, 3000])
def test_more_columns_than_rows(d):
    X, y = blobs(90, d, 3, spread=8)
    assert errors(fit(X, y).labels_, y) == errors(fit(X, few(y)).labels_, y) == 0
    assert errors(fit(X, spoil(y, 0.15)).labels_, y) < 0.03


def test_constant_columns_change_nothing():
    X, y = WINE
    hints, padded = spoil(y, 0.3), np.column_stack([np.zeros(len(X)), X, np.full(len(X), 1e9)])
    assert np.allclose(fit(padded, hints).memberships_, fit(X, hints).memberships_, atol=1e-3)


@pytest.mark.filterwarnings("ignore:only")
@pytest.mark.parametrize("n", [1, 2, 3, 40])
@pytest.mark.parametrize("is_constant", [False, True])
def test_tiny_or_constant_tables(n, is_constant):
    X = np.ones((n, 2)) if is_constant else np.arange(2.0 * n).reshape(n, 2)
    for hints in np.arange(n) % 2, np.where(np.arange(n), -1, 0), np.arange(n):
        for k in {1, min(n, 2), min(n, 3), n}:
            assert_consistent(fit(X, hints, k), X)


def test_thousands_of_classes_are_refused():
    with pytest.raises(InputError, match=r"at most 1000 classes.* 3000 classes"):
        fit(blobs(6000)[0], np.arange(6000) // 2)


def test_weights_act_as_repeated_rows_in_any_order():
    X, y = WINE
    rng, hints = np.random.default_rng(0), spoil(y, 0.3)
    weights = rng.integers(0, 4, len(X))
    rows = rng.permutation(np.repeat(np.arange(len(X)), weights))
    weighted, repeated = fit(X, hints, sample_weight=weights), fit(X[rows], hints[rows])
    assert np.allclose(weighted.memberships_[rows], repeated.memberships_)
    assert np.allclose(weighted.cluster_centers_, repeated.cluster_centers_)
    assert weighted.inertia_ == pytest.approx(repeated.inertia_)
    assert errors(weighted.labels_, y) < 0.05  # copies don't vouch for a wrong hint


def test_equal_rows_with_hints_of_their_own_outvote_the_wrong_ones():
    X = np.random.default_rng(0).integers(2, size=(3000, 3))
    y = X.sum(axis=1) % 2
    assert errors(fit(X, spoil(y, 0.2)).labels_, y) == 0


def test_rows_beyond_the_sample_and_scarce_hints(monkeypatch):
    monkeypatch.setattr(sample, "MOST_ROWS", 500)
    X, y = blobs(5000)
    for hints in spoil(y, 0.3), few(y, 2):
        model = fit(X, hints)
        assert len(model.predictor_.points) < 700 and errors(model.labels_, y) == 0


@pytest.mark.parametrize("k", [10, 12])
def test_the_same_bits_on_any_number_of_threads(k, monkeypatch):
    monkeypatch.setattr(sample, "MOST_ROWS", 3000)
    X, y = blobs(7000, 150, 10, spread=20)
    results = []
    for threads in 1, 2, 4:
        with use_threads(threads), threadpool_limits(threads):
            limits = threadpool_info()
            model = fit(X, spoil(y, 0.2), k)
            results.append(np.column_stack([model.memberships_, model.predict_proba(X)]))
            assert threadpool_info()[: len(limits)] == limits
    assert np.array_equal(results[0], results[1]) and np.array_equal(results[0], results[2])


@pytest.mark.slow
def test_a_million_rows_in_a_hundred_classes_fit_in_2_gb():
    X, y = blobs(1_000_000, 64, 100, spread=6)
    hints = spoil(y, 0.3)
    tracemalloc.start()
    model = fit(X, hints)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert X.nbytes + peak < 1.5e9 and errors(model.labels_, y) < 0.01


@pytest.mark.parametrize("rows", [30, 90])
def test_a_wrong_hint_in_a_small_clear_table_is_corrected(rows):
    groups = np.arange(rows) % 3
    X = 20 * np.eye(3, 2)[groups] + np.random.default_rng(0).normal(size=(rows, 2))
    hints = np.r_[1, groups[1:]]
    assert GuidedKMeans(random_state=0).fit(X, hints).disagreements_.tolist() == [0]
