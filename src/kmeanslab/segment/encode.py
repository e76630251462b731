"""From a table's features to the space in which distances are measured."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy import ndarray

from kmeanslab import pipeline
from kmeanslab.arrays import as_rows, row_chunks
from kmeanslab.cluster.cosine import unit_rows
from kmeanslab.cluster.rows import as_any_rows
from kmeanslab.errors import InputError
from kmeanslab.io.dataset import Dataset, Feature, listing, numbered
from kmeanslab.reduce.scaling import Scaling, mean_and_deviation, resolve_scale
from kmeanslab.reduce.taming import sample_of

MOST_LEVELS = 100  # of one category that get a column each; the rarer ones share a point
_LEAST_VARIANCE = 0.25  # of a category, or a rare level would lie far from everything
_MOST_COPIES = 200_000
_SERIES = re.compile(r"(\D{0,4}?)(?:19|20)\d\d(?:[-_/ ]?[QM]?\d\d?)*|(.+)\[\d+\]|()\d+(?:\.\d+)?")


@dataclass
class Encoding:
    """Scaled numbers, followed by a column for each level of each category; or sparse rows."""

    features: list[Feature]
    #: The places in `features` of the numbers and of the categories. Each goes by name, so that
    #: the order of a file's columns changes no sum.
    numbers: list[int]
    categories: list[int]
    method: str  # what the scale came to
    scaling: Scaling  # of the numbers
    #: For each category: the shares of its levels, and the length of a level's vector.
    shares: list[ndarray] = field(default_factory=list)
    lengths: list[float] = field(default_factory=list)
    metric: str = "euclidean"  # under "cosine", the encoded rows have length 1

    @property
    def is_sparse(self) -> bool:
        return self.features[0].is_sparse

    @cached_property
    def owners(self) -> ndarray:
        """For each encoded column, the place of its feature."""
        if self.is_sparse:
            return np.zeros(len(self.scaling.spread), np.int64)
        widths = [1] * len(self.numbers) + [len(shares) for shares in self.shares]
        return np.repeat(self.numbers + self.categories, widths)

    @cached_property
    def _stretch(self) -> ndarray:
        return np.sqrt([self.features[owner].weight for owner in self.owners])

    @property
    def column_names(self) -> list[str]:
        if self.is_sparse:
            return self.features[0].levels or numbered(len(self.owners))
        names = [self.features[place].name for place in self.numbers]
        for place, shares in zip(self.categories, self.shares, strict=True):
            feature = self.features[place]
            names += [
                f"{feature.name} = {level}" for level in (feature.levels or [""])[: len(shares)]
            ]
        return names

    @property
    def only_scales(self) -> bool:
        return not self.categories and bool((self._stretch == 1).all())

    def apply(self, X: Any) -> Any:
        """Encode a block of rows that has no gaps. Sparse rows stay sparse."""
        if self.is_sparse and X.shape[1] != len(self.owners):
            raise InputError(
                f"The matrix has {X.shape[1]:,} columns, and the model needs {len(self.owners):,}."
            )
        Z = pipeline.apply_scaling(X, self.scaling) if self.is_sparse else self._apply_dense(X)
        return unit_rows(Z) if self.metric == "cosine" else Z

    def _apply_dense(self, X: ndarray) -> ndarray:
        Z = self.scaling.apply(_take(X, self.numbers)) if self.numbers else X[:, :0]
        if not self.only_scales:
            blocks = [Z]
            for place, shares, length in zip(
                self.categories, self.shares, self.lengths, strict=True
            ):
                # The last row serves the code -1: a gap or an unseen level lies amid the others.
                points = np.vstack([np.eye(len(shares) + 1, len(shares)), shares]) * length
                blocks.append(points[np.minimum(X[:, place], len(shares)).astype(np.int64)])
            Z = np.hstack(blocks) * self._stretch
        return as_rows(Z, "The scaled data")

    def blocks(self, X: Any) -> list[slice]:
        """Stretches of rows that are small enough to encode at once."""
        if self.is_sparse:
            return [slice(None)]
        return row_chunks(np.broadcast_to(0, (len(X), len(self.owners))))


def fit_encoding(
    dataset: Dataset,
    scale: str,
    store: pipeline.Store = pipeline.in_memory,
    by_name: bool = True,
    metric: str = "euclidean",
) -> tuple[Any, Encoding]:
    """The encoded rows and their encoding. Rows that need no change are not copied.

    Without `by_name`, the numbers keep the order that the file gives them.
    """
    if scale == "auto" and (dataset.is_sparse or metric == "cosine"):
        scale = "none"  # a shift would fill in the zeros, and turn the rows
    if dataset.is_sparse:
        rows = as_any_rows(dataset.X, "The data")
        counted = rows if dataset.weights is None else rows[copies(dataset.weights)]
        scaling = pipeline.scale(counted, scale)[1]
        encoding = Encoding(dataset.features, [], [], scale, scaling, metric=metric)
        return encoding.apply(rows), encoding
    X, features = dataset.X, _with_fills(dataset)
    if not any(feature.weight for feature in features):
        raise InputError("all `column_weights` are 0.")
    order = list(range(len(features)))
    if by_name:
        order.sort(key=lambda i: re.sub(r"\d+", lambda n: n[0].zfill(20), features[i].name))
    numbers = [i for i in order if features[i].kind != "category"]
    categories = [i for i in order if features[i].kind == "category"]
    population = X if dataset.weights is None else X[copies(dataset.weights)]

    method, scaling, variance = "none", Scaling(np.zeros(0), np.ones(0)), 1.0
    if numbers:
        values = _take(population, numbers)
        one_unit = dataset.one_unit or _is_series([features[i].name for i in numbers])
        method = resolve_scale(values, scale, one_unit)
        is_final = population is X and not categories and all(f.weight == 1 for f in features)
        is_final = is_final and metric != "cosine"
        Z, scaling = pipeline.scale(values, method, store if is_final else pipeline.in_memory)
        if is_final:
            return Z, Encoding(features, numbers, [], method, scaling)
        if (deviations := mean_and_deviation(Z)[1]).any() and method not in ("tamed", "standard"):
            variance = float(np.median(deviations[deviations > 0] ** 2))

    encoding = Encoding(features, numbers, categories, method, scaling, metric=metric)
    for place in categories:
        codes = population[:, place].astype(np.int64)
        counts = np.bincount(codes[codes >= 0], minlength=1)
        shares = counts[:MOST_LEVELS] / (counts.sum() or 1)
        encoding.shares.append(shares)
        # All of its columns together then vary as much as one column of numbers does.
        own = max(float(shares @ (1 - shares)), _LEAST_VARIANCE)
        encoding.lengths.append((variance / own) ** 0.5)
    encoded = store(len(X), (encoding.apply(X[rows]) for rows in encoding.blocks(X)))
    return as_rows(encoded, check=False), encoding


def copies(weights: ndarray) -> ndarray:
    """Row numbers, each as often as its weight says: exactly so for small whole weights."""
    if weights.sum() <= _MOST_COPIES and not (weights % 1).any():
        return np.repeat(np.arange(len(weights)), weights.astype(np.int64))
    totals = np.cumsum(weights / weights.max())
    return np.searchsorted(totals, (np.arange(_MOST_COPIES) + 0.5) / _MOST_COPIES * totals[-1])


def describe_scaling(encoding: Encoding) -> str:
    """What `auto` did, in a sentence or two."""
    if encoding.metric == "cosine":
        return "The columns were not scaled, as cosine compares the rows' directions."
    if encoding.method == "none":
        return "The columns seem to be in one unit, so they were not scaled."
    if encoding.method == "shared":
        return (
            "The columns seem to be in one unit, but a few rows dwarf the rest, so all columns "
            "were put on one logarithm-like scale."
        )
    assert encoding.scaling.knee is not None
    bent = sorted(np.array(encoding.numbers)[encoding.scaling.knee > 0])
    names = [encoding.features[place].name for place in bent]
    skew = f" The skew of {listing(names)} was tamed." if names else ""
    return f"The columns were put on one scale.{skew}"


def _take(X: ndarray, columns: list[int]) -> ndarray:
    return X if columns == list(range(X.shape[1])) else X.take(columns, axis=1)


def _with_fills(dataset: Dataset) -> list[Feature]:
    """Each feature with a value for gaps, as later rows may have some where these have none."""
    medians = np.median(sample_of(dataset.X), axis=0).tolist()
    return [
        replace(feature, fill=-1.0 if feature.kind == "category" else median)
        if feature.fill is None
        else feature
        for feature, median in zip(dataset.features, medians, strict=True)
    ]


def _is_series(names: list[str]) -> bool:
    """Whether the headings are years, times or the places of one vector."""
    matches = [_SERIES.fullmatch(name) for name in names]
    return len(names) > 2 and all(matches) and len({m.groups() for m in matches if m}) == 1
