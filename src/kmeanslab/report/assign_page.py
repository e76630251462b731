"""The page of `kmeanslab assign`."""

import numpy as np

from kmeanslab.report.cluster_page import HELPERS, MOST_ROWS
from kmeanslab.report.page import render
from kmeanslab.segment.profile import MOST_COLUMNS, MOST_SEGMENTS
from kmeanslab.segment.result import Assignment


def assign_page(title: str, result: Assignment, command: str) -> str:
    placed, features = result.placed, result.model.encoding.features
    far = np.flatnonzero(placed.outliers)
    shifts = sorted(
        zip(features, result.shifts, strict=False),
        key=lambda p: (not p[1].has_drifted, -p[1].index),
    )
    return render(
        "assign.html",
        title=title,
        command=command,
        result=result,
        dataset=result.dataset,
        names=result.model.names,
        shown=np.sort(np.argsort(-result.model.sizes, kind="stable")[:MOST_SEGMENTS]),
        shifts=shifts[:MOST_COLUMNS],
        furthest=far[np.argsort(-placed.distances[far], kind="stable")[:MOST_ROWS]],
        **HELPERS,
    )
