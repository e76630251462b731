"""What a page needs to draw a data set: see `study.outputs.View`."""

from typing import Any

import numpy as np

from kmeanslab import pipeline
from kmeanslab.cluster.rows import as_any_rows, is_sparse
from kmeanslab.reduce.pca import Axes, fit_pca

_DRAWN_ROWS = 5000
_SCREE_LENGTH = 50
#: Beyond this many values, the standardised spectrum comes from a sample of rows.
_MOST_VALUES = 32_000_000


def view(output: str, rows: Any) -> None:
    X = as_any_rows(rows, check=False)
    sample = _sample(len(X), _DRAWN_ROWS)
    axes = fit_pca(X, min(_SCREE_LENGTH, *X.shape))
    some = X[_sample(len(X), max(_MOST_VALUES * len(X) // max(X.size, 1), 1))]
    scaled, scaling = pipeline.scale(some, "standard")
    columns = np.sort(np.argsort(-scaling.spread, kind="stable")[:2])
    raw = rows[np.ix_(sample, columns)]
    np.savez(
        output,
        sample=sample,
        columns=columns,
        raw=(raw.toarray() if is_sparse(raw) else raw).astype(np.float64),
        projected=axes.project(X[sample])[:, :2],
        mean=axes.mean,
        components=axes.components[:2],
        variance_ratios=_ratios(axes),
        standardised_variance_ratios=_ratios(fit_pca(scaled, min(_SCREE_LENGTH, *some.shape))),
    )


def _sample(rows: int, most: int) -> np.ndarray:
    return np.sort(np.random.default_rng(0).choice(rows, min(rows, most), replace=False))


def _ratios(axes: Axes) -> np.ndarray:
    return axes.variances / (axes.total_variance or 1)
