"""The page of `kmeanslab cluster`. Its charts are HTML and SVG, as Matplotlib is slow to load."""

from typing import Any

import numpy as np

from kmeanslab.report.cluster_map import cluster_map
from kmeanslab.report.page import render
from kmeanslab.report.palette import cluster_colour
from kmeanslab.segment.compare import Comparison, confused_classes
from kmeanslab.segment.profile import MOST_COLUMNS, MOST_SEGMENTS
from kmeanslab.segment.result import Segmentation
from kmeanslab.segment.wording import number, percent, sparse_columns, value_of

MOST_ROWS = 50  # the tables that are written hold everything; the page stays readable


def _shade(contrast: float) -> str:
    """Orange above the mean and blue below it, fully so at two standard deviations."""
    strength = min(abs(contrast) / 2, 1) * 0.6
    return f"rgb({'230 120 0' if contrast > 0 else '0 114 178'} / {strength:.2f})"


HELPERS: dict[str, Any] = {
    "number": number,
    "percent": percent,
    "value_of": value_of,
    "count": "{:,}".format,
    "colour": cluster_colour,
    "shade": _shade,
}


def cluster_page(title: str, result: Segmentation, command: str, has_files: bool = True) -> str:
    """`command` repeats the result. `has_files` says whether tables lie beside the page."""
    profile, analysis = result.profile, result.analysis
    return render(
        "cluster.html",
        title=title,
        command=command,
        has_files=has_files,
        result=result,
        dataset=result.dataset,
        analysis=analysis,
        profile=profile,
        names=analysis.names,
        shown=profile.shown,
        sparse_columns=result.dataset.is_sparse and sparse_columns(result.dataset),
        outliers=analysis.model.outliers,
        heaviest=np.argsort(-profile.influence, kind="stable")[:MOST_COLUMNS],
        scatter=cluster_map(result),
        hints=result.hints and _crosstab(result.hints, profile.shown),
        confused=result.hints and confused_classes(result.hints, analysis.names)[:8],
        truth=result.truth and _crosstab(result.truth, profile.shown),
        disputed=_disputed(result),
        **HELPERS,
    )


def _crosstab(comparison: Comparison, shown: list[int]) -> dict[str, Any]:
    totals = comparison.counts.sum(axis=1)
    rows = np.sort(np.argsort(-totals, kind="stable")[:MOST_SEGMENTS])
    return {
        "comparison": comparison,
        "hidden": np.count_nonzero(totals) - np.count_nonzero(totals[rows]),
        "rows": [
            (comparison.names[row], comparison.counts[row, shown], totals[row])
            for row in rows
            if totals[row]
        ],
    }


def _disputed(result: Segmentation) -> list[dict[str, Any]]:
    dataset, hinted = result.dataset, result.analysis.hinted
    if hinted is None:
        return []
    columns = np.argsort(-result.profile.separation, kind="stable")[:4]

    def cells(row: int) -> dict[str, str]:
        if dataset.is_sparse:
            return {}
        return {
            dataset.feature_names[i]: value_of(dataset.features[i], float(dataset.X[row, i]))
            for i in columns
        }

    return [
        {
            "row": row,
            "name": dataset.name_of(row),
            "hint": hinted.classes[hinted.codes[row]],
            "cluster": result.analysis.fit.labels[row],
            "margin": margin,
            "cells": cells(row),
        }
        for row, margin in zip(hinted.disputed[:MOST_ROWS], hinted.margins, strict=False)
    ]
