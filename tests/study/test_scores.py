"""Agreement, silhouettes and statistics, against scikit-learn and SciPy."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics

from kmeanslab.hints.agreement import adjusted_rand, normalised_mutual_information
from kmeanslab.segment.choose_k import Candidate, Silhouette, recommend, stability
from kmeanslab.study import statistics


@pytest.mark.parametrize("seed", range(20))
def test_agreement_matches_scikit_learn_on_the_known_rows(seed):
    rng = np.random.default_rng(seed)
    first, second = (
        rng.integers(-1, rng.integers(1, 6), 60),
        rng.integers(rng.integers(1, 6), size=60),
    )
    known = first[first >= 0], second[first >= 0]
    assert adjusted_rand(first, second) == pytest.approx(metrics.adjusted_rand_score(*known))
    assert normalised_mutual_information(first, second) == pytest.approx(
        metrics.normalized_mutual_info_score(*known), abs=1e-12
    )


def test_the_silhouette_matches_scikit_learn_far_from_the_origin():
    rng = np.random.default_rng(0)
    labels = np.append(rng.integers(3, size=200), 7)
    X = rng.normal(size=(201, 4)) + labels[:, None]
    assert Silhouette(X + 1e8)(labels) == pytest.approx(metrics.silhouette_score(X, labels))
    assert np.isnan(Silhouette(X)(0 * labels))


def test_stability_ignores_the_clusters_numbers():
    labels = np.arange(30) % 3
    assert stability([labels, 2 - labels]).tolist() == [1, 1]
    assert np.isnan(stability([labels])).all()


@pytest.mark.parametrize(
    ("silhouettes", "stabilities", "k", "words"),
    [
        ([0.4, 0.7, 0.5, 0.4], [1, 1, 1, 1], 3, "elbow lies there too"),
        ([0.71, 0.7, 0.5, 0.4], [1, 1, 1, 1], 3, "within 0.02"),
        ([0.8, 0.7, 0.5, 0.4], [1, 1, 1, 1], 2, "at K = 3"),
        ([0.4, 0.5, 0.9, 0.4], [1, 1, 0.3, 1], 3, "of the stable Ks"),
        ([0.1, 0.1, 0.1, 0.2], [np.nan] * 4, 5, "no distinct clusters. It is the largest K"),
    ],
)
def test_the_recommendation_gives_its_reason(silhouettes, stabilities, k, words):
    advice = recommend(
        map(Candidate, [2, 3, 4, 5], [100, 30, 27, 25], silhouettes, stabilities, strict=True)
    )
    assert advice.k == k
    assert words in advice.reason


def test_intervals_are_students():
    values = np.random.default_rng(0).normal(size=7)
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert statistics.interval(values)[1:3] == pytest.approx(tuple(expected))
    assert not statistics.interval([3.0]).bounded


def test_copies_of_a_repeat_do_not_narrow_an_interval():
    once = pd.DataFrame({"algorithm": "a", "repeat": range(4), "cost": [11.0, 12, 14, 18]})
    table = statistics.summarise(pd.concat([once] * 11), ["algorithm"], "cost")
    assert tuple(table.iloc[0, 1:]) == pytest.approx(statistics.interval(once.cost))


def test_an_interval_ends_where_its_measure_does():
    rows = pd.DataFrame({"algorithm": "a", "repeat": range(3), "seconds": [1.0, 1, 10]})
    uncut = statistics.interval(rows.seconds)
    assert uncut.low < 0
    assert statistics.mean_of(rows, "seconds") == uncut._replace(low=0)
    assert statistics.summarise(rows, ["algorithm"], "seconds").low.tolist() == [0]


def test_pairing_sees_a_gain_that_the_spread_would_hide():
    noise = np.random.default_rng(0).uniform(1, 100, 10)
    first = pd.DataFrame({"algorithm": "a", "repeat": range(10), "cost": 0.99 * noise})
    jitter = 1 + 1e-4 * (-1) ** np.arange(10)
    second = first.assign(algorithm="b", cost=noise * jitter).sample(frac=1, random_state=0)
    pairs = statistics.pair(first, second, "algorithm", "cost")
    assert statistics.ratio(pairs)[:3] == pytest.approx([0.99] * 3, abs=1e-3)
    assert statistics.difference(pairs).high < 0


def test_ranks_share_a_tie_within_rounding():
    rows = pd.DataFrame({"algorithm": list("abc"), "repeat": 0, "cost": [5, 5 + 1e-13, 4]})
    assert statistics.ranks(rows, rows.cost).tolist() == [2.5, 2.5, 1]
