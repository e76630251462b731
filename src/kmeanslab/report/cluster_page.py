"""The page of `kmeanslab cluster`. Its charts are HTML and SVG, as Matplotlib is slow to load."""

from collections.abc import Sequence
from math import isnan
from typing import Any

import numpy as np

from kmeanslab.arrays import as_rows
from kmeanslab.io.dataset import Dataset
from kmeanslab.reduce.pca import fit_pca
from kmeanslab.report.page import render
from kmeanslab.report.palette import cluster_colour
from kmeanslab.study.analysis import Analysis
from kmeanslab.study.profile import Comparison, Profile, compare

# The CSV files hold everything; the page stays readable.
MOST_CLUSTERS = 30
MOST_COLUMNS = 30
MOST_ROWS = 50
_MAP_POINTS = 1500
_MAP_COLUMNS = 256
_MAP_SIZE = np.array([760, 440])


def cluster_page(
    title: str,
    dataset: Dataset,
    analysis: Analysis,
    profile: Profile,
    truth: Comparison | None,
    findings: list[str],
    command: str,
) -> str:
    shown = np.sort(np.argsort(-profile.sizes, kind="stable")[:MOST_CLUSTERS])
    shown = shown[profile.sizes[shown] > 0]
    columns = np.argsort(-profile.separation, kind="stable")[:MOST_COLUMNS]
    centres = analysis.centres
    hints = None
    if analysis.hints is not None:
        hints = compare(analysis.hints, analysis.hint_names, analysis)
    return render(
        "cluster.html",
        title=title,
        command=command,
        number=number,
        dataset=dataset,
        analysis=analysis,
        profile=profile,
        centres=centres,
        findings=findings,
        notes=dataset.notes + analysis.notes,
        k=len(centres),
        silhouette=next(c.silhouette for c in analysis.candidates if c.k == len(centres)),
        shown=shown,
        columns=columns,
        heaviest=np.argsort(-profile.weights, kind="stable")[:MOST_COLUMNS],
        colour=cluster_colour,
        shade=_shade,
        scatter=_scatter(analysis, profile, shown),
        curves=_curves(analysis),
        hints=hints and _crosstab(hints, shown),
        truth=truth and _crosstab(truth, shown),
        disputed=_disputed(dataset, analysis, columns[:4]),
    )


def number(value: float, scale: float | None = None) -> str:
    """Four digits of `scale`, or of the value itself: 1,235 and 12.35, but never 1.235e+03."""
    if isnan(value):
        return "–"
    size = abs(value if scale is None else scale)
    if size == 0 or not 1e-4 <= size < 1e13:
        return f"{value:.4g}"
    return f"{value:z,.{max(0, 3 - int(np.floor(np.log10(size))))}f}"


def _shade(contrast: float) -> str:
    """Orange above the mean and blue below it, fully so at two standard deviations."""
    strength = min(abs(contrast) / 2, 1) * 0.6
    return f"rgb({'230 120 0' if contrast > 0 else '0 114 178'} / {strength:.2f})"


def _scatter(analysis: Analysis, profile: Profile, shown: np.ndarray) -> dict[str, Any] | None:
    """A sample of rows on its first two principal axes, at one scale across and up."""
    X, fit = analysis.X, analysis.fit
    if min(X.shape) < 2 or not profile.weights.any():
        return None
    rows = np.random.default_rng(0).choice(len(X), min(len(X), _MAP_POINTS), replace=False)
    columns = np.argsort(-profile.weights, kind="stable")[:_MAP_COLUMNS]
    sample = as_rows(X[rows][:, columns].astype(np.float64))
    axes = fit_pca(sample, 2)
    points, centres = axes.project(sample), axes.project(fit.centres[:, columns])
    both = np.vstack([points, centres])
    low, high = both.min(axis=0), both.max(axis=0)
    unit = ((high - low) / (_MAP_SIZE - 70)).max() or 1.0

    def place(points: np.ndarray) -> list[list[float]]:
        return ((points - (low + high) / 2) / unit * [1, -1] + _MAP_SIZE / 2).round(1).tolist()

    labels = fit.labels[rows]
    return {
        "size": _MAP_SIZE,
        "rows": len(rows),
        "share": axes.variances.sum() / (axes.total_variance or 1) * profile.weights[columns].sum(),
        "groups": [(cluster, place(points[labels == cluster])) for cluster in np.unique(labels)],
        "centres": list(zip(shown, place(centres[shown]), strict=True)),
    }


def _curves(analysis: Analysis) -> list[dict[str, Any]]:
    if len(analysis.candidates) < 2:
        return []
    ks = [candidate.k for candidate in analysis.candidates]
    return [
        _curve(title, ks, [getattr(candidate, score) for candidate in analysis.candidates])
        for score, title in [
            ("cost", "Cost (lower is tighter)"),
            ("silhouette", "Silhouette (higher is more distinct)"),
        ]
    ]


def _curve(title: str, ks: list[int], values: Sequence[float]) -> dict[str, Any]:
    """A line from a baseline of 0, in a box of 380 × 200."""
    known = [(k, value) for k, value in zip(ks, values, strict=True) if not isnan(value)]
    low = min([0, *(value for _, value in known)])
    high = max([0, *(value for _, value in known)]) or 1

    def x(k: int) -> float:
        return round(85 + 280 * (k - ks[0]) / (ks[-1] - ks[0]), 1)

    def y(value: float) -> float:
        return round(165 - 150 * (value - low) / (high - low), 1)

    return {
        "title": title,
        "points": [(k, x(k), y(value)) for k, value in known],
        "ticks": [(k, x(k)) for k in ks[:: -(-len(ks) // 12)]],
        "levels": [(f"{v:.3g}" if v > 1e8 else number(v), y(v)) for v in (0, high / 2, high)],
    }


def _crosstab(comparison: Comparison, shown: np.ndarray) -> dict[str, Any]:
    totals = comparison.counts.sum(axis=1)
    rows = np.sort(np.argsort(-totals, kind="stable")[:MOST_CLUSTERS])
    return {
        "comparison": comparison,
        "hidden": np.count_nonzero(totals) - np.count_nonzero(totals[rows]),
        "rows": [
            (comparison.names[row], comparison.counts[row, shown], totals[row])
            for row in rows
            if totals[row]
        ],
    }


def _disputed(dataset: Dataset, analysis: Analysis, columns: np.ndarray) -> list[dict[str, Any]]:
    if analysis.hints is None:
        return []
    in_file = np.arange(len(dataset.X)) if dataset.kept is None else np.flatnonzero(dataset.kept)
    places = in_file if dataset.places is None else dataset.places
    return [
        {
            "place": places[row],
            "id": None if dataset.ids is None else dataset.ids[row],
            "hint": analysis.hint_names[analysis.hints[row]],
            "cluster": analysis.fit.labels[row],
            "margin": margin,
            "cells": [f"{value:,.7g}" for value in dataset.X[row][columns].astype(float)],
        }
        for row, margin in zip(analysis.disputed[:MOST_ROWS], analysis.margins, strict=False)
    ]
