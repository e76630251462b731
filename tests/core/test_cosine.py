"""Spherical k-means."""

from functools import partial

import numpy as np
import pytest
import reference
from scipy import sparse
from scipy.spatial.distance import cdist

from kmeanslab import KMeans, LearningAugmentedKMeans
from kmeanslab.cluster import registry
from kmeanslab.cluster.cosine import cosine_cost, unit_rows
from kmeanslab.cluster.lift import lift
from kmeanslab.errors import InputError

X, CLASSES = reference.blobs(0, 400, 12, 6)
COSINE = [
    name
    for name, entry in registry.ALGORITHMS.items()
    if "metric" in entry.settings and entry.settings["metric"].is_valid("cosine")
]
KINDS = [np.asarray, sparse.csr_array]


def cost(rows, centres):
    return cdist(rows, centres, "cosine").min(axis=1).sum()


@pytest.mark.parametrize("seed", range(9))
def test_lloyd_follows_the_definition(seed):
    rows = reference.blobs(seed, 600, [3, 20, 80][seed % 3], 5, spread=1)[0]
    labels, centres = reference.spherical_lloyd(rows, rows[:9])
    model = KMeans(9, metric="cosine", init=rows[:9]).fit(rows)
    assert (model.labels_ == labels).all() and (model.predict(rows) == labels).all()
    np.testing.assert_allclose(model.cluster_centers_, centres, atol=1e-12)
    np.testing.assert_allclose(model.transform(rows), cdist(rows, centres, "cosine"), atol=1e-12)
    assert model.inertia_ == pytest.approx(cost(rows, centres)) == -model.score(rows)


@pytest.mark.parametrize("name", COSINE)
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("k", [4, 6, 8])
def test_centres_have_length_one_and_a_rows_length_changes_nothing(name, kind, k):
    lengths = 2.0 ** np.random.default_rng(0).integers(-700, 400, (400, 1))
    plain, stretched = (
        registry.fit(name, kind(rows), k, hints=CLASSES, metric="cosine")
        for rows in (X, X * lengths)
    )
    assert (plain.labels == stretched.labels).all()
    np.testing.assert_allclose(np.linalg.norm(plain.centres, axis=1), 1)
    assert plain.cost == pytest.approx(cost(X, plain.centres)) == plain.history[-1, 1]
    assert cosine_cost(kind(X * lengths), 3 * plain.centres) == pytest.approx(plain.cost)


def test_the_search_leaves_a_local_minimum():
    model = partial(KMeans, 6, metric="cosine", init="random")
    plain, searched = (
        [model(split_merge=search, random_state=seed).fit(X).inertia_ for seed in range(8)]
        for search in (False, True)
    )
    best = cost(X, [reference.unit(X[j == CLASSES]).mean(axis=0) for j in range(6)])
    assert max(searched) == pytest.approx(best) and max(plain) > 1.5 * best


@pytest.mark.parametrize("kind", KINDS)
def test_rows_of_zeros_have_no_say(kind):
    rows = kind(np.vstack([X, np.zeros((500, 12))]))
    plain, padded = (KMeans(6, metric="cosine", random_state=0).fit(data) for data in (X, rows))
    np.testing.assert_allclose(padded.cluster_centers_, plain.cluster_centers_)
    assert padded.inertia_ == pytest.approx(plain.inertia_) == -padded.score(rows)
    assert not padded.labels_[400:].any() and (padded.predict(rows) == padded.labels_).all()
    assert (padded.transform(rows)[400:] == 1).all()
    with pytest.raises(InputError, match="all rows are 0"):
        KMeans(2, metric="cosine").fit(kind(np.zeros((5, 3))))


@pytest.mark.parametrize("kind", KINDS)
def test_rows_that_cancel_still_get_a_unit_centre(kind):
    model = KMeans(1, metric="cosine").fit(kind(np.array([[0.0, 2], [0, -5]])))
    assert np.linalg.norm(model.cluster_centers_) == 1 and model.inertia_ == pytest.approx(2)


def test_weights_act_as_copies():
    weights, model = np.arange(400) % 3, KMeans(6, metric="cosine", init=X[:6])
    weighted = model.fit(X, sample_weight=weights).cluster_centers_
    np.testing.assert_allclose(weighted, model.fit(X.repeat(weights, axis=0)).cluster_centers_)


@pytest.mark.parametrize("components", [None, 6])
def test_hints_keep_their_names(components):
    lengths = np.random.default_rng(0).lognormal(0, 3, (400, 1))
    hints = np.where(np.arange(400) < 60, (CLASSES + 1) % 6, CLASSES)
    model = LearningAugmentedKMeans(metric="cosine", n_components=components, random_state=0)
    assert (model.fit(X * lengths, hints).predict_names(X) == CLASSES).all()
    assert model.inertia_ == pytest.approx(cost(X, model.cluster_centers_))


@pytest.mark.parametrize("method", ["label_means", "lloyd", "auto"])
def test_random_hints_earn_no_name_on_wide_rows(method):
    rows = reference.documents(0, 600, 3000, 1, words=30)[0]
    hints = np.random.default_rng(0).integers(4, size=600)
    model = LearningAugmentedKMeans(method=method, metric="cosine", random_state=0)
    assert model.fit(rows, hints).cluster_names_.tolist() == [None] * 4


def test_a_lift_keeps_the_metric():
    lifted = lift(X, registry.fit("kmeans", X[:, :5], 6, metric="cosine"))
    assert lifted.cost == pytest.approx(cost(X, lifted.centres))


def test_unit_rows_are_not_copied_and_whole_numbers_become_floats():
    rows = unit_rows(X)
    assert np.shares_memory(unit_rows(rows), rows)
    np.testing.assert_allclose(unit_rows(np.array([[3, 4]], np.uint8)), [[0.6, 0.8]])


def test_what_has_no_direction_or_no_cosine_is_refused():
    with pytest.raises(InputError, match="row 1 of init is all 0"):
        KMeans(2, metric="cosine", init=X[:2] * [[1], [0]]).fit(X)
    with pytest.raises(InputError, match="euclidean or cosine"):
        KMeans(2, metric="manhattan").fit(X)
    with pytest.raises(InputError, match="nguyen has no setting 'metric'"):
        LearningAugmentedKMeans(method="nguyen", metric="cosine").fit(X, CLASSES)
