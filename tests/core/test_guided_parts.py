"""The neighbours and the embedding of `guided`, against brute force and an exact SVD."""

import numpy as np
import pytest
import reference
from scipy.spatial.distance import cdist

from kmeanslab.cluster.guided.embedding import COMPONENTS, fit_embedding
from kmeanslab.cluster.guided.neighbours import Leaves
from kmeanslab.cluster.problem import make_problem


@pytest.mark.parametrize(("n", "count"), [(2, 1), (9, 8), (70, 24), (257, 64), (2501, 24)])
@pytest.mark.parametrize(("levels", "d"), [(1, 2), (2, 3), (1000, 1), (1000, 3), (5, 20)])
def test_neighbours_are_brute_forces_with_ties_to_the_first(n, count, levels, d):
    rng = np.random.default_rng(n)  # whole numbers, whose distances are exact in float32
    points = rng.integers(levels, size=(n, d))
    rows = np.vstack([points[:300], rng.integers(-levels, 2 * levels, size=(101, d))])
    wanted = np.argsort(cdist(rows, points, "sqeuclidean"), kind="stable")[:, :count]
    assert np.array_equal(Leaves(points).nearest(rows, count), wanted)


def test_the_embedding_of_wide_sparse_rows_keeps_nearly_the_variance_that_pca_does():
    rows, topics = reference.documents(0, 1100, 1200, 4, words=30)
    problem = make_problem(rows, 4, None, topics.astype(np.int32), 0)
    embedding = fit_embedding(problem)
    assert np.allclose(embedding.axes.T @ embedding.axes, np.eye(COMPONENTS), atol=1e-5)
    centred = rows.toarray() - rows.mean(axis=0)
    best = np.linalg.svd(centred, compute_uv=False)[:COMPONENTS] ** 2 / len(centred)
    kept = embedding.features(problem.X).var(axis=0)
    assert kept[:3] == pytest.approx(best[:3], rel=1e-3)  # the topics
    assert kept.sum() > 0.95 * best.sum()
