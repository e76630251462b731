import itertools

import numpy as np
import pytest
import reference
from sklearn.datasets import load_iris
from sklearn.exceptions import ConvergenceWarning

from kmeanslab import KMeans, LearningAugmentedKMeans, SoftKMeans
from kmeanslab.cluster.lift import lift
from kmeanslab.cluster.result import Clustering
from kmeanslab.cluster.seeding import seed as choose_seeds
from kmeanslab.io import published

IRIS = [152.3480, 78.8514, 57.2285, 46.4462, 39.0400, 34.2982, 29.9889, 27.7861, 25.8341]
SEEDS = [1011.6123, 587.3186, 471.0034, 385.5073, 323.2703, 277.5347, 240.4023, 215.9681, 197.8406]
FRANTI = {
    "s1": (15, 8.91765e12),
    "s2": (15, 1.327919e13),
    "s3": (15, 1.688960e13),
    "s4": (15, 1.570557e13),
    "a1": (20, 1.214626e10),
    "a2": (35, 2.028674e10),
    "a3": (50, 2.893742e10),
    "unbalance": (8, 2.144921e11),
    "birch1": (100, 9.277286e13),
    "birch2": (100, 4.567245e11),
}
CLUSTERERS = [KMeans, SoftKMeans, LearningAugmentedKMeans]


def mean_cost(X, k):
    return np.mean([KMeans(k, random_state=seed).fit(X).inertia_ for seed in range(10)])


def test_near_the_best_known_costs_of_iris():
    for k, best in enumerate(IRIS, start=2):
        assert 0.9999 < mean_cost(load_iris().data, k) / best < 1.01


def test_near_the_best_known_costs_of_seeds(mirror):
    X = published.read_seeds(mirror / "seeds_dataset.txt").X
    for k, best in enumerate(SEEDS, start=2):
        assert 0.9999 < mean_cost(X, k) / best < 1.01


@pytest.mark.parametrize("name", FRANTI)
def test_near_the_best_known_costs_of_frantis_sets(mirror, name):
    X = published.read_franti(mirror / f"{name}.data.gz", mirror / f"{name}.labels0.gz").X
    k, best = FRANTI[name]
    assert 0.999 < mean_cost(X, k) / best < 1.001


def test_mostly_finds_the_optimum_that_exhaustive_search_finds_on_a_line():
    ratios = []
    for seed in range(20):
        values = np.sort(np.random.default_rng(seed).exponential(size=16))
        optimum = min(
            sum(part.var() * len(part) for part in np.split(values, cuts))
            for cuts in itertools.combinations(range(1, 16), 3)
        )
        ratios.append(KMeans(4, random_state=0).fit(values[:, None]).inertia_ / optimum)
    assert min(ratios) > 1 - 1e-9 and np.isclose(ratios, 1).sum() >= 18


def test_the_search_never_loses_to_lloyd_from_its_start():
    for seed in range(20):
        X = reference.blobs(seed, 300, 4, 9, spread=2)[0]
        costs = [KMeans(7, init=X[:7], split_merge=s).fit(X).inertia_ for s in (True, False)]
        assert costs[0] <= costs[1] * (1 + 1e-4)


def test_the_papers_move_cures_a_local_minimum():
    X = np.add.outer([0.0, 10, 20], [-0.2, -0.1, 0.1, 0.2]).reshape(-1, 1)
    start = [[-0.1], [0.1], [15]]
    assert KMeans(3, init=start, split_merge=False).fit(X).inertia_ > 200
    assert KMeans(3, init=start, split_merge="paper").fit(X).inertia_ == pytest.approx(0.3)


def test_plain_seeding_draws_in_proportion_to_weighted_squared_distance():
    X, rng = np.array([[0.0], [1], [2], [3]]), np.random.default_rng(0)
    seconds = [choose_seeds(X, 2, "plain", rng, [1e9, 9, 0, 3])[1, 0] for _ in range(1500)]
    assert set(seconds) == {1, 3}
    assert np.mean(np.array(seconds) == 3) == pytest.approx(27 / 36, abs=0.04)


@pytest.mark.parametrize("d", [2, 30])
def test_farthest_seeding_follows_its_definition(d):
    X = reference.blobs(0, 3000, d, 6)[0]
    centres = choose_seeds(X, 12, "farthest", np.random.default_rng(0))
    for count in range(1, 12):
        farthest = reference.squared_distances(X, centres[:count]).min(axis=1).argmax()
        assert (centres[count] == X[farthest]).all()


def test_greedy_seeding_is_as_good_as_scikit_learns():
    from sklearn.cluster import kmeans_plusplus

    X, rng = reference.blobs(0, 1500, 5, 25)[0], np.random.default_rng(0)
    ours = [reference.cost(X, choose_seeds(X, 25, "k-means++", rng)) for _ in range(40)]
    theirs = [reference.cost(X, kmeans_plusplus(X, 25, random_state=s)[0]) for s in range(40)]
    assert np.mean(ours) == pytest.approx(np.mean(theirs), rel=0.06)


@pytest.mark.parametrize("estimator", CLUSTERERS)
def test_no_cancellation_far_from_the_origin(estimator):
    X = np.add.outer([-50000, 50000], [0, 1, 8, 9]).reshape(-1, 1).astype(np.float32)
    model = estimator(4, random_state=0).fit(X)
    assert model.inertia_ == pytest.approx(2)
    assert model.labels_.tolist() == model.predict(X).tolist() == [0, 0, 1, 1, 2, 2, 3, 3]


@pytest.mark.parametrize("init", ["k-means++", "random", "farthest"])
def test_numbers_dont_depend_on_the_seed(init):
    X = reference.blobs(0, 300, 3, 5, spread=20)[0]
    assert (
        len({KMeans(5, init=init, random_state=s).fit(X).labels_.tobytes() for s in range(6)}) == 1
    )


def test_numbers_follow_a_given_start():
    X, classes = reference.blobs(0, 300, 3, 5, spread=20)
    assert (KMeans(5, init=X[:5], split_merge=True, random_state=0).fit(X).labels_ == classes).all()


@pytest.mark.parametrize("estimator", CLUSTERERS)
def test_fewer_distinct_rows_than_k(estimator):
    with pytest.warns(ConvergenceWarning, match="only 2 distinct"):
        model = estimator(3, random_state=0).fit([[0], [0], [0], [5], [5], [5]])
    assert model.inertia_ == pytest.approx(0)
    assert model.labels_.tolist() == [0, 0, 0, 1, 1, 1]


@pytest.mark.parametrize("estimator", CLUSTERERS)
def test_weights_act_as_repeated_rows(estimator):
    model = estimator(1).fit([[0], [2], [100]], sample_weight=[1, 3, 0])
    assert (model.cluster_centers_[0, 0], model.inertia_) == pytest.approx((1.5, 3))
    X, weights = reference.blobs(0, 90, 2, 4, spread=20)[0], np.arange(90) % 3
    weighted = estimator(4, random_state=0).fit(X, sample_weight=weights)
    repeated = estimator(4, random_state=0).fit(X.repeat(weights, axis=0))
    assert np.allclose(weighted.cluster_centers_, repeated.cluster_centers_)


@pytest.mark.parametrize("estimator", [KMeans, SoftKMeans])
@pytest.mark.parametrize("split_merge", [True, False, "paper"])
def test_cost_labels_and_centres_agree_after_one_iteration(estimator, split_merge):
    X = reference.blobs(0, 500, 5, 1)[0]
    model = estimator(6, max_iter=1, split_merge=split_merge, random_state=0).fit(X)
    assert model.inertia_ == pytest.approx(reference.cost(X, model.cluster_centers_))
    assert (model.labels_ == model.predict(X)).all()
    seconds, costs = model.history_.T
    assert (np.diff(seconds) >= 0).all() and (np.diff(costs) <= 0).all()
    assert costs[-1] == model.inertia_


def test_any_layout_and_type_of_array_gives_one_result_and_stays_unchanged():
    X = np.random.default_rng(0).integers(0, 256, (200, 3)).astype(np.uint8)
    expected = KMeans(4, random_state=0).fit(X.astype(float))
    strided = np.repeat(X, 2, axis=1)[:, ::2]
    for same in X, X.astype(">i4"), X.astype("f2"), np.asfortranarray(X), strided, X.tolist():
        assert KMeans(4, random_state=0).fit(same).inertia_ == pytest.approx(expected.inertia_)
        assert (np.asarray(same) == X).all()


def test_lifting_leaves_noise_out_of_the_means_and_fills_an_empty_cluster():
    X = np.array([[0.0], [2], [50]])
    reduced = Clustering(np.zeros((2, 1)), np.array([0, 0, -1], np.int32), 0.0)
    assert lift(X, reduced).centres.ravel().tolist() == [1, 50]


def test_the_search_ends_where_differences_are_too_small_to_square():
    X = np.array([[1, 1e-300], [1, 2e-300], [1, 5e-299], [1, 6e-299]])
    assert KMeans(2, random_state=0).fit(X).inertia_ == 0


@pytest.mark.parametrize("estimator", CLUSTERERS)
@pytest.mark.parametrize(
    ("X", "message"),
    [
        ([[0, 1], [2, np.nan], [3, 4]], "NaN in row 1, column 1"),
        ([[0, 1], [2, 3], [-np.inf, 4]], "infinity in row 2, column 0"),
        ([[0, 1], [2, 3], [1e200, 4]], "beyond the limit"),
        ([[0, 2e-300], [2e-300, 4e-300], [5e-299, 0]], "below the limit"),
        ([[0, 1]], "too few rows"),
        (np.empty((0, 2)), "0 sample"),
    ],
)
def test_unusable_rows_are_named(estimator, X, message):
    with pytest.raises(ValueError, match=message):
        estimator(2).fit(np.array(X))


@pytest.mark.parametrize(("d", "k"), [(1, 1), (3, 2), (20, 9), (100, 1), (600, 5)])
@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_predict_names_unusable_rows(d, k, value, dtype):
    X = reference.blobs(0, 50, d, k)[0].astype(dtype)
    model = KMeans(k, random_state=0).fit(X)
    X[49, -1] = value
    with pytest.raises(ValueError, match=f"in row 49, column {d - 1}"):
        model.predict(X)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"n_clusters": 0}, "n_clusters"),
        ({"n_clusters": 2.5}, "n_clusters"),
        ({"init": "kmeans++"}, r"k-means\+\+, random, farthest"),
        ({"init": np.zeros((3, 4))}, r"shape \(8, 4\)"),
        ({"split_merge": "yes"}, "split_merge"),
        ({"tol": -1}, "tol"),
    ],
)
def test_impossible_settings_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        KMeans(**settings).fit(load_iris().data)
