"""The map on the page of `kmeanslab cluster`: a sample of rows on two principal axes."""

from typing import Any

import numpy as np

from kmeanslab.arrays import as_rows
from kmeanslab.cluster.assign import label_means
from kmeanslab.io.dataset import Feature
from kmeanslab.reduce.pca import fit_pca
from kmeanslab.segment.result import Segmentation

_POINTS = 1500
_COLUMNS = 256
_SIZE = np.array([720, 480])
_MARGIN = 36
_MARKER = 50  # the room that a segment's marker takes on a phone, where it is largest


def cluster_map(result: Segmentation) -> dict[str, Any] | None:
    """At one scale across and up. Outliers are left out, or they would squeeze the rest."""
    analysis, shown = result.analysis, result.profile.shown
    Z, owners = analysis.Z, analysis.model.encoding.owners
    rows = np.random.default_rng(0).choice(len(Z), min(len(Z), _POINTS), replace=False)
    rows = rows[~analysis.placed.outliers[rows]]
    if min(len(rows), Z.shape[1]) < 2 or not result.profile.influence.any():
        return None
    dataset, means = result.dataset, analysis.fit.centres
    if dataset.is_sparse:
        drawn = Z[rows].matrix.astype(np.float64)
        variances = drawn.power(2).mean(axis=0) - drawn.mean(axis=0) ** 2
    else:
        variances = (drawn := Z[rows]).var(axis=0, dtype=np.float64)
    columns = np.argsort(-variances, kind="stable")[:_COLUMNS]
    drawn = drawn[:, columns].astype(np.float64)
    sample = as_rows(drawn.toarray() if dataset.is_sparse else drawn)
    if analysis.request.is_cosine:  # a centre of length 1 would lie outside its rows
        means = np.nan_to_num(label_means(Z, analysis.fit.labels, len(means))[0])
    axes = fit_pca(sample, 2)
    points, centres = axes.project(sample), axes.project(means[shown][:, columns])
    both = np.vstack([points, centres])
    low, high = both.min(axis=0), both.max(axis=0)
    unit = ((high - low) / (_SIZE - 2 * _MARGIN)).max() or 1.0

    def place(points: np.ndarray) -> np.ndarray:
        return ((points - (low + high) / 2) / unit * [1, -1] + _SIZE / 2).round(1)

    def meaning(component: np.ndarray) -> str:
        """The features that make up most of an axis."""
        parts: dict[int, str] = {}
        for at in np.argsort(-np.abs(component), kind="stable"):
            if dataset.is_sparse:
                feature = Feature(dataset.feature_names[owner := columns[at]])
            else:
                feature = dataset.features[owner := owners[columns[at]]]
            if len(parts) < 3 and abs(component[at]) >= 0.5 * np.abs(component).max():
                sign = "higher " if component[at] > 0 else "lower "
                if dataset.documents is not None:
                    sign = "with " if component[at] > 0 else "without "
                parts.setdefault(owner, sign * (feature.kind != "category") + feature.name)
        return ", ".join(parts.values())

    labels, places = analysis.fit.labels[rows], place(centres)
    markers = _apart(places)
    return {
        "size": _SIZE,
        "rows": len(rows),
        "share": min(1, axes.variances.sum() * (1 - 1 / len(rows)) / (variances.sum() or 1)),
        "axes": [meaning(component) for component in axes.components],
        "groups": [(each, place(points[labels == each]).tolist()) for each in np.unique(labels)],
        "centres": list(zip(shown, places.tolist(), markers.tolist(), strict=True)),
    }


def _apart(places: np.ndarray) -> np.ndarray:
    """For each centre, the nearest spot on the map where its marker covers no earlier one."""
    across, up = (np.arange(_MARGIN, size - _MARGIN + 1, 8) for size in _SIZE)
    grid = np.stack(np.meshgrid(across, up), axis=-1).reshape(-1, 2)
    markers = np.empty((0, 2))
    for place in places:
        spots = np.vstack([place, grid])
        is_taken = (np.linalg.norm(spots[:, None] - markers, axis=2) < _MARKER).any(axis=1)
        cost = np.linalg.norm(spots - place, axis=1) + 1e6 * is_taken
        markers = np.vstack([markers, spots[cost.argmin()]])
    return markers
