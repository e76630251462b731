"""Each cluster's probability for new rows. A predictor holds only arrays and numbers."""

from base64 import b64decode, b64encode
from dataclasses import dataclass, fields, is_dataclass
from functools import cached_property
from typing import Any, get_type_hints

import numpy as np
from numpy import ndarray

from ...errors import InputError
from ...kernels.threads import share_each, use_threads
from ..assign import all_distances
from . import blend, neighbours
from .blas import one_blas_thread
from .embedding import Embedding, dense_block
from .gaussians import Gaussians
from .space import Columns

FAINT_VOTE = 0.05
MOST_LISTED = 10_000  # a larger array is saved as base64, since millions of numbers print slowly


def vote_scores(found: ndarray, labels: ndarray, weights: ndarray, k: int) -> ndarray:
    return np.log(neighbours.votes(found, labels, weights, k) + FAINT_VOTE)


class Predictor:
    """X comes from `rows.as_any_rows`, with the columns that the fit saw."""

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of clusters and of columns."""
        raise NotImplementedError

    def chances(self, X: ndarray) -> ndarray:
        """Clusters × rows, for a block of rows."""
        raise NotImplementedError

    def each_block(self, X: ndarray, work: Any) -> None:
        """Call `work` on slices of rows whose edges the thread count has no say in."""
        k, d = self.shape
        if X.shape[1] != d:
            raise InputError(f"X has {X.shape[1]} columns, but the model was fitted to {d}")
        step = int(np.clip((1 << 18) // max(k, d), 64, 2048))

        def alone(rows: slice) -> None:
            with use_threads(1):
                work(rows)

        with one_blas_thread():
            blocks = [slice(first, first + step) for first in range(0, len(X), step)]
            share_each(1e6 * (len(blocks) - 1), alone, blocks)

    def predict_proba(self, X: ndarray) -> ndarray:
        """Rows × clusters."""
        out = np.empty((len(X), self.shape[0]))
        self.each_block(X, lambda rows: np.copyto(out[rows], self.chances(X[rows]).T))
        return out

    def predict(self, X: ndarray) -> ndarray:
        """Each row's likeliest cluster."""
        out = np.empty(len(X), np.int32)
        self.each_block(X, lambda rows: np.copyto(out[rows], self.chances(X[rows]).argmax(axis=0)))
        return out


@dataclass
class NearestCentre(Predictor):
    """Round Gaussians of one variance, for fits that had no use for the hints."""

    centres: ndarray
    variance: float

    @property
    def shape(self) -> tuple[int, int]:
        return self.centres.shape[0], self.centres.shape[1]

    def chances(self, X: ndarray) -> ndarray:
        squared = all_distances(X, self.centres).T
        with np.errstate(over="ignore"):
            return blend.softmax((squared.min(axis=0) - squared) / (2 * self.variance))


@dataclass
class Classifier(Predictor):
    """The blend of the classes' Gaussians and the votes of the rows that were learnt from."""

    columns: Columns
    mean: ndarray
    to_gaussians: ndarray  # columns × axes
    gaussians: Gaussians
    to_points: ndarray  # columns × axes
    points: ndarray
    labels: ndarray  # the points'
    weights: ndarray
    mix: ndarray  # the scores' weights
    floor: ndarray
    cluster_of: ndarray  # for each class; several share one where clusters are fewer

    @property
    def shape(self) -> tuple[int, int]:
        return int(self.cluster_of.max()) + 1, len(self.mean)

    @cached_property
    def _leaves(self) -> neighbours.Leaves:
        return neighbours.Leaves(self.points)

    def class_chances(self, X: ndarray) -> ndarray:
        """Classes × rows."""
        k, centred = len(self.cluster_of), self.columns.apply(X) - self.mean
        count = min(neighbours.COUNT, len(self.points))
        found = self._leaves.nearest(centred @ self.to_points, count)
        scores = [
            self.gaussians.scores(*self.gaussians.distances(centred @ self.to_gaussians)),
            vote_scores(found, self.labels, self.weights, k),
        ]
        stacked = blend.with_sizes(scores, np.bincount(self.labels, self.weights, k))
        return blend.class_chances(stacked, self.mix, self.floor)

    def merge(self, chances: ndarray) -> ndarray:
        """From classes × rows to clusters × rows."""
        if np.array_equal(self.cluster_of, np.arange(len(chances))):
            return chances
        return (np.arange(self.shape[0])[:, None] == self.cluster_of) @ chances

    def chances(self, X: ndarray) -> ndarray:
        return self.merge(self.class_chances(dense_block(X)))


@dataclass
class Embedded(Predictor):
    """A predictor that sees the rows through an embedding."""

    embedding: Embedding
    inner: Predictor

    @property
    def shape(self) -> tuple[int, int]:
        return self.inner.shape[0], len(self.embedding.mean)

    def chances(self, X: ndarray) -> ndarray:
        return self.inner.chances(self.embedding.apply(X))


_KINDS = {"nearest_centre": NearestCentre, "classifier": Classifier, "embedded": Embedded}


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        plain = {field.name: _plain(getattr(value, field.name)) for field in fields(value)}
        names = [name for name, kind in _KINDS.items() if type(value) is kind]
        return {"kind": names[0], **plain} if names else plain
    if isinstance(value, ndarray):
        plain = {"type": value.dtype.name, "shape": [*value.shape]}
        if value.size <= MOST_LISTED:
            return plain | {"values": value.ravel().tolist()}
        packed = value.astype(value.dtype.newbyteorder("<")).tobytes()
        return plain | {"base64": b64encode(packed).decode()}
    return float(value)


def _restore(kind: Any, plain: Any) -> Any:
    if kind is ndarray:
        dtype = np.dtype(plain["type"])
        if "base64" in plain:
            values = np.frombuffer(b64decode(plain["base64"]), dtype.newbyteorder("<"))
        else:
            values = plain["values"]
        return np.array(values, dtype).reshape(plain["shape"])
    if kind is Predictor:
        return from_dict(plain)
    if kind is float:
        return float(plain)
    return kind(**{name: _restore(of, plain[name]) for name, of in get_type_hints(kind).items()})


def to_dict(predictor: Predictor) -> dict[str, Any]:
    """Dicts, lists, text and finite numbers, for JSON."""
    return dict(_plain(predictor))


def from_dict(plain: dict[str, Any]) -> Predictor:
    """The predictor that `to_dict` described."""
    try:
        predictor: Predictor = _restore(_KINDS[plain["kind"]], plain)
        if isinstance(predictor, Classifier):  # compiled loops trust these
            labels, size = predictor.labels, len(predictor.points)
            if not labels.shape == predictor.weights.shape == (size,):
                raise ValueError("the points, labels and weights differ in number")
            if not 0 <= labels.min() <= labels.max() < len(predictor.cluster_of):
                raise ValueError("a label has no class")
            if predictor.points.shape[1] != predictor.to_points.shape[1]:
                raise ValueError("the points have other axes than their projection")
        predictor.chances(np.zeros((1, predictor.shape[1])))
    except (KeyError, IndexError, TypeError, ValueError) as error:
        raise InputError(f"the saved predictor is damaged: {error!r}") from error
    return predictor
