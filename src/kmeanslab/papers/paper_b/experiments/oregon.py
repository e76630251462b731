"""Paper B on the Oregon router graphs."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from kmeanslab.papers.paper_b.claims import PCA, PLOTTED, oregon_claims
from kmeanslab.papers.paper_b.figures import Counterpart, Experiment, is_pairs, sections
from kmeanslab.report import clustering
from kmeanslab.report.columns import cell, in_words
from kmeanslab.report.document import Report
from kmeanslab.report.study import Study
from kmeanslab.study.statistics import mean_of


def report(folder: Path) -> Report:
    curves = [Counterpart(7, 10, ("none",)), Counterpart(8, 10, (PCA,)), Counterpart(9, 25, (PCA,))]
    experiment = Experiment((1, 2), curves, oregon_claims, _numbers)
    return clustering.report(folder, partial(sections, experiment), cover="figure_7")


def _numbers(study: Study, rows: pd.DataFrame) -> Iterator[tuple[str, str, str]]:
    def span(values: np.ndarray, spec: str) -> str:
        return f"{cell(float(values.min()), spec).text} to {cell(float(values.max()), spec).text}"

    for k, reduction, published in (
        (10, "none", "above 20"),
        (10, PCA, "under 1"),
        (25, PCA, "1.1"),
    ):
        case = rows[(rows.algorithm == PLOTTED) & (rows.k == k) & (rows.reduction == reduction)]
        if len(case):
            highest = max(
                mean_of(at, "cost_over_yardstick") for _, at in case.groupby("corruption")
            )
            how = "without" if reduction == "none" else "with"
            yield f"Highest cost of {PLOTTED} at K = {k}, {how} PCA", published, in_words(highest)
    for name in study.datasets:
        if is_pairs(study, name) or name == rows.dataset.iloc[0]:
            view, spec = study.outputs.view(name), ",.0f" if is_pairs(study, name) else ".2g"
            yield f"Coordinates of {name}", "0 to 60,000", span(view.raw, spec)
            yield (
                f"Coordinates of {name} after PCA",
                "−10,000 to 20,000",
                span(view.projected, spec),
            )
