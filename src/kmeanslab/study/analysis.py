"""One clustering of one data set, as `kmeanslab cluster` makes it: scale, reduce, fit, choose K."""

import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count
from math import nan
from pathlib import Path
from typing import Any

import numpy as np

from kmeanslab import pipeline
from kmeanslab.cluster import registry
from kmeanslab.cluster.assign import nearest
from kmeanslab.cluster.result import Clustering
from kmeanslab.errors import InputError
from kmeanslab.hints.labels import disagreements, encode, keep_numbers
from kmeanslab.io.memory import FIT_BYTES_A_ROW, available_memory, require_memory
from kmeanslab.progress import announce
from kmeanslab.reduce.scaling import Scaling
from kmeanslab.study import choose_k

DEFAULT_KS = range(2, 11)
MOST_HINT_CLASSES = 1000  # to take K from; more are likelier ids than segments
_STABILITY_ROWS = 10_000
_FREE_WORK = 100_000  # rows × columns × K: a fit this small is restarted, as that takes no time


@dataclass(frozen=True)
class Request:
    ks: Sequence[int] = ()  # empty: the hints' number of classes, or else DEFAULT_KS
    scale: str = "none"
    pca: int | None = None
    method: str = "auto"  # with hints
    soft: bool = False
    beta: float | None = None
    seed: int = 0


@dataclass
class Analysis:
    request: Request
    X: np.ndarray  # scaled: the space of the fit and of its cost
    scaling: Scaling
    fit: Clustering
    names: list[str]  # of the clusters
    candidates: list[choose_k.Candidate]
    reason: str  # for the choice of K, where there was one
    notes: list[str]
    hints: np.ndarray | None = None  # codes into `hint_names`
    hint_names: list[str] = field(default_factory=list)
    #: The rows that are not in their hint's cluster, the clearest case first, and their margins.
    disputed: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))
    margins: np.ndarray = field(default_factory=lambda: np.empty(0))

    @property
    def centres(self) -> np.ndarray:
        """In the original units."""
        return self.scaling.restore(self.fit.centres)


def analyse(
    rows: np.ndarray, hints: np.ndarray | None, request: Request, scratch: Path
) -> Analysis:
    """Cluster `rows`. A converted copy that is too large for memory goes into `scratch`."""
    notes: list[str] = []
    codes, classes = (None, np.empty(0)) if hints is None else encode(hints)
    ks = _ks_to_try(request, len(rows), None if hints is None else len(classes), notes)
    _check_memory(rows, request, max(ks))
    store = partial(pipeline.in_memory, allocate=partial(_room_for, scratch))
    announce("preparing")
    (X, scaling), reduced = pipeline.scale(rows, request.scale, store), None
    if request.pca is not None:
        announce("PCA")
        reduced, axes = pipeline.reduce(X, request.pca, store=store)
        if axes.total_variance > 0:
            share = axes.variances.sum() / axes.total_variance
            notes.append(f"PCA to {request.pca} dimensions keeps {share:.1%} of the variance.")

    def fit(
        k: int, space: np.ndarray, subset: Any = np.s_[:], seed: int = request.seed
    ) -> Clustering:
        if codes is None:
            starts = min(10, max(1, _FREE_WORK // (space.size * k)))
            return registry.fit("kmeans", space[subset], k, seed=seed, n_init=starts)
        own = keep_numbers(codes[subset], classes, k)[0]
        return registry.fit(request.method, space[subset], k, hints=own, seed=seed)

    silhouette = choose_k.Silhouette(X)
    fits, candidates = {}, []
    for number, k in enumerate(ks, 1):
        announce(f"K = {k}" + (f" ({number} of {len(ks)})" if len(ks) > 1 else ""))
        _, result = pipeline.fit_and_lift(partial(fit, k), X, reduced)
        refit = partial(fit, k, X if reduced is None else reduced)
        steadiness = _stability(refit, k, result, request.seed) if len(ks) > 1 else nan
        candidates.append(choose_k.Candidate(k, result.cost, silhouette(result.labels), steadiness))
        # The labels of many Ks could take more memory than the data, and are quick to redo.
        fits[k] = replace(result, labels=result.labels[:0].copy()) if len(ks) > 1 else result
    reason = ""
    if len(ks) > 1:
        choice = choose_k.recommend(candidates)
        result = replace(fits[choice.k], labels=nearest(X, fits[choice.k].centres))
        reason = choice.reason
    if request.soft:
        result = _soften(X, result, request)

    k = len(result.centres)
    if (found := len(np.flatnonzero(np.bincount(result.labels)))) < k:
        notes.append(f"Only {found} of the {k} clusters exist: no row is nearest to the others.")
    analysis = Analysis(
        request, X, scaling, result, list(map(str, range(k))), candidates, reason, notes
    )
    if codes is not None:
        _compare_with_hints(analysis, *keep_numbers(codes, classes, k))
    return analysis


def _ks_to_try(request: Request, rows: int, classes: int | None, notes: list[str]) -> list[int]:
    if classes == 0:
        raise InputError("The column of `hints` is empty.")
    if not request.ks and (classes or 0) > min(MOST_HINT_CLASSES, max(rows // 2, 10)):
        raise InputError(
            f"The `hints` have {classes:,} classes for {rows:,} rows. Are they ids? "
            "If not, set `k`."
        )
    wanted = request.ks or ([classes] if classes else DEFAULT_KS)
    if not (ks := [k for k in wanted if k <= rows]):
        raise InputError(f"There are too few rows, {rows}, for {min(wanted)} clusters.")
    if len(ks) < len(wanted):
        notes.append(f"K stops at {ks[-1]}, as there are {rows} rows.")
    return ks


def _check_memory(rows: np.ndarray, request: Request, k: int) -> None:
    n, d = rows.shape
    sample = min(n, choose_k.SAMPLE_ROWS)
    needed = n * FIT_BYTES_A_ROW + 8 * (8 * k * d + k * k + sample * (sample + 2 * d))
    require_memory(needed, f"Clustering {n:,} rows into {k:,} clusters")


def _room_for(scratch: Path, shape: tuple[int, int], dtype: type) -> np.ndarray:
    if shape[0] * shape[1] * np.dtype(dtype).itemsize < available_memory() / 3:
        return np.empty(shape, dtype)
    with tempfile.TemporaryFile(dir=scratch) as file:  # the map outlives the name
        return np.memmap(file, dtype, "w+", shape=shape)


def _stability(fit: Callable[..., Clustering], k: int, result: Clustering, seed: int) -> float:
    """How well fits from other seeds, on a sample if the rows are many, agree with this one."""
    n = len(result.labels)
    size = min(n, max(_STABILITY_ROWS, 20 * k))
    subset = np.sort(np.random.default_rng(seed).choice(n, size, replace=False))
    repeats = [fit(subset, seed + other).labels for other in (1, 2)]
    return float(choose_k.stability([result.labels[subset], *repeats]).mean())


def _soften(X: np.ndarray, hard: Clustering, request: Request) -> Clustering:
    """Soft k-means from the hard centres, so that each cluster keeps its place and its name."""
    beta = request.beta or "auto"
    k = len(hard.centres)
    soft = registry.fit("soft_kmeans", X, k, init=hard.centres, split_merge=False, beta=beta)
    return replace(soft, hint_of=hard.hint_of)


def _compare_with_hints(analysis: Analysis, hints: np.ndarray, classes: np.ndarray) -> None:
    fit = analysis.fit
    assert fit.hint_of is not None
    analysis.hints, analysis.hint_names = hints, [str(name) for name in classes]
    # Clusters that answer to no hint get names of the same kind that are not taken.
    if classes.dtype.kind in "iu":
        offered = (str(number) for number in count(int(classes.max()) + 1))
    else:
        offered = (f"new {number}" for number in count(1))
    spare = (name for name in offered if name not in analysis.hint_names)
    analysis.names = [analysis.hint_names[h] if h >= 0 else next(spare) for h in fit.hint_of]
    analysis.disputed, analysis.margins = disagreements(
        analysis.X, fit.centres, fit.labels, hints, fit.hint_of
    )
