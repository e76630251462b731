"""What a page needs to draw a data set: see `study.outputs.View`."""

import numpy as np

from kmeanslab.reduce.pca import Axes, fit_pca
from kmeanslab.reduce.scaling import fit_scaling, mean_and_deviation

_DRAWN_ROWS = 5000
_SCREE_LENGTH = 50
#: Beyond this many values, the standardised spectrum comes from a sample of rows.
_MOST_VALUES = 32_000_000


def view(output: str, X: np.ndarray) -> None:
    sample = _sample(len(X), _DRAWN_ROWS)
    columns = np.sort(np.argsort(-mean_and_deviation(X)[1], kind="stable")[:2])
    axes = fit_pca(X, min(_SCREE_LENGTH, *X.shape))
    some = X[_sample(len(X), max(_MOST_VALUES // X.shape[1], 1))]
    scaled = fit_scaling(some, "standard").apply(some)
    np.savez(
        output,
        sample=sample,
        columns=columns,
        raw=X[np.ix_(sample, columns)].astype(np.float64),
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
