"""Paper B on the Oregon router graphs, under each reading of what its points are."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from kmeanslab.papers.paper_b import figures
from kmeanslab.papers.paper_b.claims import PCA, PLOTTED, ROTATION, cost_cases
from kmeanslab.papers.paper_b.figures import Counterpart, Experiment, is_pairs
from kmeanslab.report.columns import cell, digits, in_words
from kmeanslab.report.document import Report
from kmeanslab.report.study import Study
from kmeanslab.study.claims import Case, Claim, Side, claim
from kmeanslab.study.statistics import Interval, mean_of

HIGHEST = "The highest cost, over that of a seeding"
READINGS = (
    "The paper leaves open what its points are, so the claim holds if it does under any reading."
)
# The curves' highest values in the paper: K, the reduction, the side and the limit.
PUBLISHED: dict[str, tuple[int, str, Side, float]] = {
    "On Oregon at K = 10, the cost without PCA rises above 20": (10, "none", "above", 20),
    "On Oregon at K = 10, the cost with PCA stays below 1": (10, PCA, "below", 1),
    "On Oregon at K = 25, the cost with PCA stays below 1.1": (25, PCA, "below", 1.1),
}


def report(folder: Path) -> Report:
    curves = [Counterpart(7, 10, ("none",)), Counterpart(8, 10, (PCA,)), Counterpart(9, 25, (PCA,))]
    note = (
        " The paper describes a spectral embedding, which may or may not have rows of unit length. "
        "Its axes fit a third reading, in which each edge is a pair of raw node numbers."
    )
    experiment = Experiment((1, 2), curves, claims, _numbers, _findings, note)
    return figures.report(folder, experiment, cover="figure_7")


def claims(runs: pd.DataFrame) -> list[Claim]:
    found = []
    for statement, (k, reduction, side, limit) in PUBLISHED.items():
        cases = [
            Case(name, f"{PLOTTED} at {level:.0%} corruption", HIGHEST, cost, side, limit)
            for name, level, cost in _highest(runs, k, reduction)
        ]
        found += claim(statement, "one case", cases, READINGS)
    statement = "PCA may not help low-dimensional data"
    return found + claim(statement, "one case", cost_cases(runs, "above"), ROTATION)


def _highest(runs: pd.DataFrame, k: int, reduction: str) -> Iterator[tuple[str, float, Interval]]:
    """For each reading, the level of corruption at which the paper's curve peaks, and the peak."""
    runs = runs[(runs.algorithm == PLOTTED) & (runs.k == k) & (runs.reduction == reduction)]
    for name, rows in runs.dropna(subset="cost_over_yardstick").groupby("dataset", sort=False):
        level = rows.groupby("corruption").cost_over_yardstick.mean().idxmax()
        yield name, level, mean_of(rows[rows.corruption == level], "cost_over_yardstick")


def _numbers(study: Study, runs: pd.DataFrame) -> Iterator[tuple[str, str, str]]:
    def span(values: np.ndarray, spec: str) -> str:
        return f"{cell(float(values.min()), spec).text} to {cell(float(values.max()), spec).text}"

    for k, reduction, side, limit in PUBLISHED.values():
        how = "without" if reduction == "none" else "with"
        for name, _, cost in _highest(runs, k, reduction):
            quantity = f"Highest cost of {PLOTTED} on {name} at K = {k}, {how} PCA"
            yield quantity, f"{side} {limit:g}", in_words(cost, ".3g")
    for name in runs.dataset.unique():
        X, spec = study.outputs.rows(name), ",.0f" if is_pairs(study, name) else ".2g"
        yield f"Coordinates of {name}", "0 to 60,000", span(X, spec)
        projected = study.outputs.view(name).project(X)
        yield f"Coordinates of {name} after PCA", "−10,000 to 20,000", span(projected, spec)


def _findings(runs: pd.DataFrame) -> Iterator[str]:
    """The reading in which PCA seems to gain most, and how much of that the last step explains."""
    rows = runs[(runs.algorithm == PLOTTED) & (runs.k == 10)]
    rows = rows[rows.corruption == rows.corruption.max()]
    rows = rows.assign(stepped=rows.stepped_cost / rows.yardstick)
    plain, reduced = (
        rows[rows.reduction == name].groupby("dataset")[["cost_over_yardstick", "stepped"]].mean()
        for name in ("none", PCA)
    )
    if (gains := (plain.cost_over_yardstick / reduced.cost_over_yardstick).dropna()).empty:
        return
    name = gains.idxmax()
    yield (
        f"The paper's Oregon cost falls from above 20 to below 1 with PCA. Our largest fall is on "
        f"`{name}`, from {digits(plain.cost_over_yardstick[name])} to "
        f"{digits(reduced.cost_over_yardstick[name])} at {rows.corruption.max():.0%} corruption. "
        "Returning from PCA is a step of Lloyd's iteration, and that step without PCA gives "
        f"{digits(plain.stepped[name])}."
    )
