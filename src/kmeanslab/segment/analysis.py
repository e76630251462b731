"""One clustering of one data set: encode, reduce, choose K, fit, and make the model."""

import re
import tempfile
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy import ndarray

from kmeanslab import pipeline
from kmeanslab.cluster import registry
from kmeanslab.cluster.assign import assign, own_distances
from kmeanslab.cluster.cosine import cosine_assign
from kmeanslab.cluster.result import Clustering
from kmeanslab.cluster.rows import check_room_for_centres
from kmeanslab.cluster.sizes import size_limits
from kmeanslab.errors import InputError
from kmeanslab.hints.labels import keep_numbers
from kmeanslab.hints.names import earned_names
from kmeanslab.io.dataset import Dataset, listing
from kmeanslab.io.memory import FIT_BYTES_A_ROW, available_memory, require_memory
from kmeanslab.io.settings import ReadSettings
from kmeanslab.progress import announce
from kmeanslab.reduce.taming import far_limit, sample_of, sample_rows
from kmeanslab.segment import choose_k
from kmeanslab.segment.drift import histograms
from kmeanslab.segment.encode import describe_scaling, fit_encoding
from kmeanslab.segment.hinted import Hinted, compare_with_hints, encode_hints
from kmeanslab.segment.methods import default_method
from kmeanslab.segment.model import Model, Placed, distances_to, placed_at, zero_rows
from kmeanslab.segment.request import Request
from kmeanslab.segment.search_k import Choice, imbalance, search_k, stray_rows

DEFAULT_KS = range(2, 11)
_FREE_WORK = 100_000  # rows × columns × K: a fit this small is restarted, as that takes no time
_ROWS_FOR_LIMITS = 200_000


@dataclass
class Analysis:
    request: Request
    Z: Any  # the encoded rows, dense or sparse: the space of the fit and of its cost
    fit: Clustering
    method: str
    model: Model
    placed: Placed
    #: The weights that the fit gave the rows: the user's, but 0 for rows far from all others.
    weights: ndarray | None
    choice: Choice | None  # where there were several K
    hinted: Hinted | None
    memberships: ndarray | None  # those of `guided`; soft k-means works out its own when asked
    notes: list[str] = field(default_factory=list)

    @property
    def names(self) -> list[str]:
        return self.model.names


def analyse(
    dataset: Dataset, request: Request, settings: ReadSettings, scratch: Path | None = None
) -> Analysis:
    """Cluster a data set. An encoded copy that is too large for memory goes into `scratch`."""
    notes: list[str] = []
    request = request.settled_for(dataset)
    metric = str(request.metric)
    hints = next(iter(dataset.hints.values()), None)
    codes, classes = (None, np.empty(0)) if hints is None else encode_hints(hints, not request.ks)
    ks = _ks_to_try(request, dataset, len(classes), notes)
    ks = _ks_within_sizes(ks, request, dataset.rows, notes)
    _check_memory(dataset, max(ks))
    store = partial(pipeline.in_memory, allocate=partial(_room_for, scratch))
    announce("preparing")
    Z, encoding = fit_encoding(dataset, request.scale, store, metric=metric)
    if request.scale == "auto" and encoding.numbers:
        notes.append(describe_scaling(encoding))
    weights, far = dataset.weights, np.empty(0, np.int64)
    if len(zeros := zero_rows(Z, metric)):
        weights = _without(zeros, weights, len(Z))
        if np.count_nonzero(weights) < max(ks):  # type: ignore[arg-type]
            raise InputError(
                f"{len(zeros):,} of the {len(Z):,} rows are all 0, and have no direction for "
                f"cosine. Too few are left for {max(ks)} clusters."
            )
        notes.append(
            f"Rows of zeros, which have no direction: {len(zeros):,}. They had no say in the "
            "centres, and are marked as outliers."
        )
    # Directions have no far ones, and under limits on size no row gets a cluster to itself.
    is_plain = codes is None and not (dataset.is_sparse or request.is_cosine or request.sizes)
    if is_plain and (len(ks) > 1 or encoding.method in ("tamed", "shared")):
        far = _far_rows(Z, weights, max(ks))
        weights = _without(far, weights, len(Z))

    reduced = axes = None
    if request.pca is not None:
        announce("PCA")
        reduced, axes = pipeline.reduce(Z, request.pca, weights, store)
        if axes.total_variance > 0:
            share = axes.variances.sum() / axes.total_variance
            notes.append(f"PCA to {request.pca} dimensions keeps {share:.1%} of the variance.")
    space = Z if reduced is None else reduced

    choice = None
    if len(ks) > 1:
        owners = encoding.owners if reduced is None else np.arange(space.shape[1])
        choice = search_k(space, ks, owners, weights)
        if is_plain and len(strays := stray_rows(space, choice, weights)):
            far, weights = np.union1d(far, strays), _without(strays, weights, len(Z))
            choice = search_k(space, ks, owners, weights)
    if len(far):
        notes.append(
            f"Rows far from all others: {len(far):,}. They had no say in the centres, and are "
            "marked as outliers of the nearest segment."
        )
    k = ks[0] if choice is None else choice.options[0].k
    announce(f"K = {k}")
    if codes is None:
        method = "kmeans"
        run = partial(_fit_unhinted, k, weights, request, choice if is_plain else None)
    else:
        method = request.method or default_method(k, len(classes))
        codes, classes = keep_numbers(codes, classes, k)
        run = partial(registry.fit, method, k=k, hints=codes, weights=weights, seed=request.seed)
        run = partial(run, metric=metric) if request.is_cosine else run
    request.check_method(method, dataset.is_sparse and reduced is None)
    found, fit = pipeline.fit_and_lift(run, Z, reduced, weights)

    guided: Any = found if method == "guided" else None
    if guided:
        assert codes is not None
        fit = _keep_classes(fit, guided, space, codes, request)
    else:
        if codes is not None:
            fit = replace(fit, hint_of=earned_names(Z, fit, codes, weights))
        if request.soft:
            fit = _soften(Z, fit, weights, request)
        if codes is None:
            fit = _number_by_size(Z, fit, dataset.weights, weights)
    hinted = None if codes is None else compare_with_hints(Z, fit, codes, classes, guided)

    sizes = np.bincount(fit.labels, minlength=k)
    if (filled := np.count_nonzero(sizes)) < k:
        notes.append(f"Only {filled} of the {k} clusters exist: no row is nearest to the others.")
    distances = distances_to(Z, fit.centres, fit.labels, metric)
    limits = outlier_limits(distances, fit, far)
    placed = placed_at(fit.labels, distances, limits, zeros)
    model = Model(
        encoding,
        fit.centres,
        hinted.names if hinted else list(map(str, range(k))),
        limits,
        sizes,
        int(placed.outliers.sum()),
        [] if dataset.is_sparse else histograms(dataset.X, dataset.features),
        predictor=guided and guided.predictor,
        axes=axes if guided else None,
        missing_values=settings.missing_values,
        min_size=request.min_size,
        max_size=request.max_size,
    )
    memberships = guided.memberships if guided and request.soft else None
    return Analysis(
        request, Z, fit, method, model, placed, weights, choice, hinted, memberships, notes
    )


def _ks_to_try(request: Request, dataset: Dataset, classes: int, notes: list[str]) -> list[int]:
    rows = dataset.rows if dataset.weights is None else np.count_nonzero(dataset.weights)
    wanted = request.ks or ([classes] if classes else DEFAULT_KS)
    # Among a handful of rows, clusters of one or two would always look tight.
    most = rows if request.ks or classes else min(rows, max(2, rows // 3))
    if not (ks := [k for k in wanted if k <= most]):
        raise InputError(f"There are too few rows, {rows}, for {min(wanted)} clusters.")
    if len(ks) < len(wanted):
        notes.append(f"K stops at {ks[-1]}, as there are {rows} rows.")
    return ks


def _ks_within_sizes(ks: list[int], request: Request, rows: int, notes: list[str]) -> list[int]:
    """Those for which the limits on size can be met."""
    able, faults = [], []
    for k in ks:
        try:
            size_limits(rows, k, request.min_size, request.max_size)
            able.append(k)
        except InputError as error:
            faults.append(re.sub(r"^(m.._size)=", r"`\1` ", f"{error}."))
    if not able:
        nearest = faults[0] if faults[0].startswith("`min_size`") else faults[-1]
        raise InputError(nearest + " Or set another `k`." * (len(ks) > 1))
    if faults:
        notes.append(f"The limits on size can be met only for K = {listing(able)}.")
    return able


def _check_memory(dataset: Dataset, k: int) -> None:
    n, d = dataset.X.shape
    sample = min(n, choose_k.SAMPLE_ROWS)
    dense_columns = 0 if dataset.is_sparse else d
    if dataset.is_sparse:
        check_room_for_centres(k, d)
    needed = n * FIT_BYTES_A_ROW + 8 * (8 * k * d + k * k + sample * (sample + 2 * dense_columns))
    require_memory(needed, f"Clustering {n:,} rows into {k:,} clusters")


def _room_for(scratch: Path | None, shape: tuple[int, int], dtype: type) -> ndarray:
    if shape[0] * shape[1] * np.dtype(dtype).itemsize < available_memory() / 3:
        return np.empty(shape, dtype)
    with tempfile.TemporaryFile(dir=scratch) as file:  # the map outlives the name
        return np.memmap(file, dtype, "w+", shape=shape)


def _far_rows(Z: ndarray, weights: ndarray | None, k: int) -> ndarray:
    """The few rows, if any, that lie so far out that each would get a cluster of its own."""
    middle = np.median(sample_of(Z), axis=0)[None]
    distances = np.sqrt(own_distances(Z, middle, np.zeros(len(Z), np.int32)))
    is_far = distances > far_limit(distances)
    own = np.ones(len(Z)) if weights is None else weights
    # Heavy rows stand for many, so they are no outliers.
    is_light = own[is_far].mean() <= 2 * own.mean() if is_far.any() else False
    return np.flatnonzero(is_far & (is_light and np.count_nonzero(own[~is_far]) >= k))


def _without(rows: ndarray, weights: ndarray | None, count: int) -> ndarray | None:
    """The weights, with 0 for these rows."""
    if len(rows):
        weights = np.ones(count) if weights is None else weights.copy()
        weights[rows] = 0
    return weights


def _fit_unhinted(
    k: int, weights: ndarray | None, request: Request, choice: Choice | None, space: Any
) -> Clustering:
    starts = min(10, max(1, _FREE_WORK // (max(space.size, 1) * k)))
    settings: dict[str, Any] = {"n_init": starts, "metric": request.metric, **request.sizes}
    if request.quick:
        settings |= {"n_init": 1, "split_merge": "quick"}
    fit = registry.fit("kmeans", space, k, weights=weights, seed=request.seed, **settings)
    mass = np.bincount(fit.labels, weights, k)
    if choice and imbalance(mass / mass.sum()) and not imbalance(choice.options[0].shares):
        start = choice.options[0].centres  # the partition for which this K was chosen
        return registry.fit("kmeans", space, k, weights=weights, init=start, split_merge=False)
    return fit


def _keep_classes(
    lifted: Clustering, guided: Any, space: ndarray, codes: ndarray, request: Request
) -> Clustering:
    """The labels of `guided`, which lifting would replace by the nearest centre's."""
    if request.beta is not None:
        raise InputError("`beta` is for soft k-means, so it needs another `method`, such as auto.")
    # A row with no hint gets what the saved model will say of it.
    if len(unhinted := np.flatnonzero(codes < 0)):
        for part in np.array_split(unhinted, 1 + len(unhinted) * space.shape[1] // (1 << 22)):
            chances = guided.predictor.predict_proba(space[part])
            guided.labels[part], guided.memberships[part] = chances.argmax(axis=1), chances
    return replace(lifted, labels=guided.labels)


def _soften(Z: ndarray, hard: Clustering, weights: ndarray | None, request: Request) -> Clustering:
    """Soft k-means from the hard centres, so that each cluster keeps its place and its name."""
    k, beta = len(hard.centres), request.beta or "auto"
    soft = registry.fit(
        "soft_kmeans", Z, k, weights=weights, init=hard.centres, split_merge=False, beta=beta
    )
    return replace(soft, hint_of=hard.hint_of)


def _number_by_size(
    Z: ndarray, fit: Clustering, counted: ndarray | None, weights: ndarray | None
) -> Clustering:
    mass = np.bincount(fit.labels, counted, len(fit.centres))
    order = np.argsort(-mass, kind="stable")
    centres = fit.centres[order]
    if fit.limits is not None:
        return replace(fit, centres=centres, labels=np.argsort(order).astype(np.int32)[fit.labels])
    # Anew, since a tie goes to the lower number.
    labels, cost = (cosine_assign if fit.metric == "cosine" else assign)(Z, centres, weights)
    return replace(fit, centres=centres, labels=labels, cost=cost)


def outlier_limits(distances: ndarray, fit: Clustering, far: ndarray) -> ndarray:
    """Tukey's outer fence on each cluster's distances, but no tighter than that on all of them."""

    def fence(values: ndarray) -> float:
        low, high = np.percentile(values, [25, 75]) if len(values) else (0, 0)
        return float(max(high + 3 * (high - low), 1.5 * high))

    rows = sample_rows(len(distances), _ROWS_FOR_LIMITS)
    labels, sample = fit.labels[rows], distances[rows]
    ends = np.cumsum(np.bincount(labels, minlength=len(fit.centres)))[:-1]
    groups = np.split(sample[np.argsort(labels, kind="stable")], ends)
    rounding = 1e-9 * float(np.abs(fit.centres).max())
    limits = np.maximum([fence(group) for group in groups], max(fence(sample), rounding))
    np.minimum.at(limits, fit.labels[far], 0.999 * distances[far])
    return limits
