"""The classes among scikit-learn's tools, threads and processes."""

import multiprocessing
import pickle
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from inspect import signature

import numpy as np
import pytest
import reference
from sklearn.datasets import load_wine
from sklearn.decomposition import PCA as TheirPCA
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import (
    check_estimator,
    check_estimator_sparse_array,
    check_estimator_sparse_matrix,
)

from kmeanslab import PCA, KMeans, LearningAugmentedKMeans, LinearAutoencoder, SoftKMeans
from kmeanslab.cluster.problem import make_problem
from kmeanslab.cluster.registry import ALGORITHMS

ESTIMATORS = [KMeans, SoftKMeans, LearningAugmentedKMeans, PCA, LinearAutoencoder]


def seeded(estimator, size=3):
    return estimator(size, random_state=0)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_passes_check_estimator(estimator):
    results = check_estimator(estimator(), on_fail=None)
    assert len(results) > 40
    failed = {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}
    if estimator is SoftKMeans:  # these two demand four columns of any `predict_proba`
        for check in check_estimator_sparse_array, check_estimator_sparse_matrix:
            check("SoftKMeans", SoftKMeans(4))
            failed.pop(check.__name__, None)
    assert failed == {}


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_data_frames_in_a_pickled_pipeline(estimator):
    X, y = load_wine(return_X_y=True, as_frame=True)
    pipeline = make_pipeline(StandardScaler(), seeded(estimator)).set_output(transform="pandas")
    out = pipeline.fit_transform(X, y)
    assert out.shape == (178, 3) and (out.index == X.index).all()
    assert np.allclose(pickle.loads(pickle.dumps(pipeline)).transform(X), out)
    with pytest.raises(ValueError, match="feature names"):
        pipeline[-1].transform(X[X.columns[::-1]])


def test_a_pipeline_passes_the_hints_on():
    X, y = load_wine(return_X_y=True)
    pipeline = make_pipeline(StandardScaler(), PCA(4), LearningAugmentedKMeans(random_state=0))
    assert (pipeline.fit_predict(X, y) == y).mean() > 0.9


@pytest.mark.parametrize("estimator", ESTIMATORS[:3])
def test_a_grid_search_finds_the_number_of_blobs(estimator):
    X, classes = reference.blobs(0, 200, 2, 4, spread=30)
    grid = {"n_clusters": [2, 4, 7]}
    search = GridSearchCV(seeded(estimator), grid, scoring="adjusted_rand_score", cv=KFold(3))
    assert search.fit(X, classes).best_params_ == {"n_clusters": 4}
    assert adjusted_rand_score(classes, search.predict(X)) == 1


def fitted(task):
    X, classes = reference.blobs(task, 30_000, 6, 5)
    return seeded(ESTIMATORS[task % 5], 5).fit(X, classes).transform(X[:10])


@pytest.mark.filterwarnings("ignore:.*fork")
def test_several_threads_or_forked_processes_at_once():
    alone = [fitted(task) for task in range(10)]
    with ThreadPoolExecutor(4) as pool:
        assert np.array_equal(list(pool.map(fitted, range(10))), alone)
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert np.array_equal(pool.map_async(fitted, range(10)).get(timeout=120), alone)


@pytest.mark.parametrize(("name", "estimator"), [("kmeans", KMeans), ("soft_kmeans", SoftKMeans)])
def test_the_class_the_registry_and_the_function_have_the_same_defaults(name, estimator):
    algorithm = ALGORITHMS[name]
    for face in estimator, import_module(algorithm.module).fit:
        parameters = signature(face).parameters
        own = {"split_merge": "auto"} if face is KMeans else {}  # True, with the default init
        defaults = {key: parameters[key].default for key in algorithm.settings if key in parameters}
        if name == "kmeans" and face is not KMeans:
            defaults["metric"] = signature(make_problem).parameters["metric"].default
        assert defaults == algorithm.defaults | own


def test_takes_scikit_learns_usual_arguments():
    X = StandardScaler().fit_transform(load_wine().data)
    for share in 0.3, 0.8, 0.95:
        assert PCA(share).fit(X).n_components_ == TheirPCA(share).fit(X).n_components_
    one, auto = (KMeans(6, n_init=n, random_state=0).fit(X).inertia_ for n in (1, "auto"))
    assert one == auto


def test_a_frames_odd_columns_are_named_and_its_whole_numbers_stay_whole():
    X, y = load_wine(return_X_y=True, as_frame=True)
    with pytest.raises(ValueError, match="no numbers: day, name"):
        KMeans(2).fit(X.assign(day=np.datetime64("2024-01-01"), name="a"))
    hints = (y + 10).astype("Int64").mask(y.index == 3)
    names = LearningAugmentedKMeans().fit(X, hints).cluster_names_
    assert list(map(str, names)) == ["10", "11", "12"]
