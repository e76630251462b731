"""The methods `auto`, `label_means` and `lloyd` on the workers."""

from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import dask.array as da
import numpy as np
import pandas as pd
from numpy import ndarray

from ..arrays import as_rows
from ..cluster.assign import nearest
from ..cluster.cosine import unit_rows
from ..cluster.hinted import auto
from ..cluster.hinted.common import name_clusters, to_centres
from ..cluster.hinted.lloyd import MAX_ITER
from ..cluster.problem import make_problem
from ..cluster.result import Clustering
from ..cluster.rows import is_dask
from ..errors import InputError
from ..hints import labels as hint_labels
from ..hints.names import earned_names, vanished_classes
from . import passes
from .client import plain_failures
from .collections import aligned, as_array, as_column, with_sizes
from .kmeans import Run
from .loading import load
from .pca import fit_reduced
from .rows import Chunk

_MOST_VALUES = 100_000  # different ones among the hints


class Hinted(NamedTuple):
    result: Clustering
    hint_of: ndarray  # only the names that were earned
    vanished: ndarray
    disagreements: Any  # these two are Dask arrays
    margins: Any


def encode(y: Any) -> tuple[Any, ndarray]:
    """`hints.labels.encode`, which leaves a Dask collection on the workers."""
    if not is_dask(y):
        return hint_labels.encode(y)
    y = as_column(y)
    if y.shape[1:] not in ((), (1,)):
        raise InputError(f"the hints must be one label for each row, but their shape is {y.shape}")
    y = y[:, 0] if y.ndim == 2 else y
    with plain_failures():
        values = da.reduction(y, _distinct, _distinct, dtype=y.dtype, keepdims=True, meta=y._meta)
        values = values.compute()
    if len(values) > _MOST_VALUES:
        raise InputError(
            f"the hints have over {_MOST_VALUES:,} different values. Are they ids or measurements?"
        )
    codes, names = hint_labels.encode(values)
    look_up = partial(_look_up, values, np.append(codes, np.int32(-1)))
    return y.map_blocks(look_up, meta=np.empty(0, np.int32)), names


def _distinct(values: ndarray, **_: Any) -> ndarray:
    return pd.factorize(values)[1][: _MOST_VALUES + 1]  # it leaves out None, NaN and NA


def _look_up(values: ndarray, codes: ndarray, block: ndarray) -> ndarray:
    places, found = pd.factorize(block)
    return codes[np.append(pd.Index(values, dtype=object).get_indexer(found), -1)][places]


def keep_numbers(codes: Any, names: ndarray, k: int) -> tuple[Any, ndarray]:
    """`hints.labels.keep_numbers`, for codes in Dask or in memory."""
    table, names = hint_labels.keep_numbers(np.arange(len(names), dtype=np.int32), names, k)
    take = np.append(table, np.int32(-1)).take
    return codes.map_blocks(take, meta=table[:0]) if is_dask(codes) else take(codes), names


def fit(
    method: str,
    X: Any,
    k: int,
    hints: Any,
    classes: int,
    weights: Any = None,
    seed: Any = 0,
    metric: str = "euclidean",
    n_components: int | None = None,
) -> Hinted:
    """`hints` are codes below `classes`. The method may work after PCA to `n_components`."""
    with load(X := as_array(X), weights, hints, metric) as rows:
        run = Run(rows, k, seed, classes)
        result = fit_reduced(run, n_components, partial(fit_rows, method=method))
        hint_of, vanished = judge_names(run, result)
        result = run.finish(replace(result, hint_of=hint_of), X)
        X, hints = with_sizes(X, rows.sizes), aligned(hints, rows.sizes, "y")
        count = int(rows.total(_count_disagreements, result.centres, hint_of)[0])
    return Hinted(result, hint_of, vanished, *_disagreements(X, hints, result, count))


def fit_rows(run: Run, method: str) -> Clustering:
    """Class means and Lloyd are exact, on all rows. The rest is worked out on the sample."""
    means = _class_means(run) if run.classes else None
    if method == "auto":
        result = run.descend(run.on_sample(auto.fit).centres)
        if means is not None and run.score(means).cost < result.cost:
            result = run.descend(means)
    else:
        assert means is not None
        result = run.score(means) if method == "label_means" else run.descend(means, MAX_ITER)
    seen = run.on_sample(lambda problem: problem.score(result.centres, "naming"))
    named = name_clusters(run.sample, seen, rematch=method == "auto" and run.classes > 0)
    return replace(result, centres=named.centres, hint_of=named.hint_of)


def _class_means(run: Run) -> ndarray:
    means, mass = passes.label_means(run.rows, passes.by_hint, run.classes)
    if len(present := np.flatnonzero(mass)) <= run.k:
        return run.on_sample(partial(to_centres, estimates=means))
    # Classes are merged by their weights, which the sample only estimates.
    classes = make_problem(means[present], run.k, mass[present], present, 0)
    return run.sample.allowed(to_centres(classes, means))


def judge_names(run: Run, result: Clustering) -> tuple[ndarray, ndarray]:
    """The hint that each cluster has earned, and the hints that name none."""
    sample = run.sample
    seen = replace(result, labels=nearest(sample.X, result.centres))
    hint_of = earned_names(sample.X, seen, sample.hints, sample.weights)
    return hint_of, vanished_classes(sample.hints, hint_of)


def _count_disagreements(chunk: Chunk, centres: ndarray, hint_of: ndarray) -> ndarray:
    labels = nearest(chunk.X, centres)
    rows, _ = hint_labels.disagreements(chunk.X, centres, labels, chunk.hints, hint_of)
    return np.array([len(rows)], np.float64)


def _disagreements(
    X: da.Array, hints: da.Array, result: Clustering, count: int
) -> tuple[da.Array, da.Array]:
    """Lazily, and in one chunk, since they are sorted."""
    firsts = da.from_array(np.cumsum((0, *X.chunks[0][:-1])), chunks=1)
    find = partial(_find_disagreements, result.centres, result.hint_of, result.metric)
    settings = {"concatenate": True, "align_arrays": False, "meta": np.empty((0, 2))}
    sizes = {"adjust_chunks": {"i": lambda _: np.nan}, "new_axes": {"k": 2}}
    found = da.blockwise(find, "ik", X, "ij", hints, "i", firsts, "i", **sizes, **settings)
    ranked = da.blockwise(_rank, "nk", found, "ik", new_axes={"n": count}, **settings)
    return ranked[:, 0].astype(np.int64), ranked[:, 1]


def _find_disagreements(
    centres: ndarray, hint_of: Any, metric: str, X: Any, hints: ndarray, first: ndarray
) -> ndarray:
    if not len(X):
        return np.empty((0, 2))
    X = unit_rows(X) if metric == "cosine" else as_rows(X)
    rows, margins = hint_labels.disagreements(X, centres, nearest(X, centres), hints, hint_of)
    return np.column_stack([rows + first, margins])


def _rank(found: ndarray) -> ndarray:
    return found[np.lexsort((found[:, 0], -found[:, 1]))]
