"""The marks that figures are made of: curves with bands, dots with bars, and clustered points."""

from collections.abc import Mapping, Sequence
from math import inf
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from numpy.typing import ArrayLike
from scipy.cluster.hierarchy import fcluster, linkage

from kmeanslab.report import style
from kmeanslab.report.measure import Measure
from kmeanslab.report.palette import CLUSTER_COLOURS, INK, Look
from kmeanslab.study.statistics import summarise

ABOVE_BEST = "Cost above the best known"


def drawn(rows: pd.DataFrame, measure: Measure) -> tuple[pd.DataFrame, str]:
    """The rows, and their column that figures show for a measure. Of cost, it is the excess."""
    if measure.is_cost:
        return rows.assign(excess=rows.cost_over_best - 1), "excess"
    return rows, measure.column


def measure_axis(axes: Sequence[Axes], which: style.Which, measure: Measure) -> str:
    """Scale the axis that these panels share for what is `drawn`, and return its name."""
    if measure.is_cost:
        style.shared_excess_axis(axes, which)
        return ABOVE_BEST
    axes[0].locator_params(axis=which, nbins=5)
    if "%" in measure.format:
        style.percent_axis(axes[0], which)
    return style.short(measure.heading)


def curve(ax: Axes, table: pd.DataFrame, x: str, look: Look) -> None:
    """The means of a `summarise` table against `x`, with their intervals as a band."""
    table = table.sort_values(x)
    if table.low.notna().any():
        ax.fill_between(table[x], table.low, table.high, color=look.colour, alpha=0.11, lw=0)
    ax.plot(table[x], table["mean"], **style.stroke(look))


def curves(
    ax: Axes, rows: pd.DataFrame, x: str, value: str, looks: Mapping[str, Look], least: float = -inf
) -> None:
    """A curve for each algorithm, of a value that cannot fall below `least`.

    An algorithm without hints is level across corruption, so its interval is one bar at its end.
    """
    hinted = rows.groupby("algorithm").hinted.first()
    level = list(hinted.index[~hinted]) if x == "corruption" else []
    for name, table in summarise(rows, ["algorithm", x], value).groupby("algorithm", sort=False):
        table = table.assign(low=table.low.clip(lower=least))
        if name in level:
            end = table[x].max() + 0.02 * np.ptp(rows[x]) * (1.5 + level.index(name))
            ax.plot([end, end], table[["low", "high"]].iloc[0], color=looks[name].colour)
            table = table.assign(low=np.nan)
        curve(ax, table, x, looks[name])


def dots(ax: Axes, table: pd.DataFrame, looks: Mapping[str, Look]) -> None:
    """A `summarise` table by algorithm as one line each, in the order of `looks`."""
    names = list(looks)
    for row in table.itertuples():
        look, place = looks[row.algorithm], names.index(row.algorithm)
        ax.plot([row.low, row.high], [place, place], color=look.colour)
        ax.plot(row.mean, place, color=look.colour, marker=look.marker, ms=5)
    name_rows(ax, names)


def name_rows(ax: Axes, names: Sequence[str]) -> None:
    ax.set_yticks(range(len(names)), [style.short(name) for name in names])
    ax.tick_params(axis="y", length=0, labelcolor=INK)
    ax.set_ylim(len(names) - 0.4, -0.6)


def cluster_colours(labels: np.ndarray) -> np.ndarray:
    """Noise, which an estimator labels -1, is light grey."""
    places = np.where(labels < 0, -1, labels % len(CLUSTER_COLOURS))
    return to_rgba_array([*CLUSTER_COLOURS, "lightgrey"])[places]


def clustered(
    ax: Axes, points: np.ndarray, colours: np.ndarray, centres: np.ndarray, sizes: ArrayLike = 8
) -> None:
    """Points in the plane, with a cross on each centre."""
    x, y = points.T
    ax.scatter(x, y, c=colours, s=sizes, lw=0, alpha=0.75, rasterized=len(points) > 1000)
    ax.plot(*centres.T, "x", color="white", ms=6.5, mew=2.2, alpha=0.7)
    ax.plot(*centres.T, "x", color=INK, ms=6, mew=1.1)
    ax.grid(False)


def places_of(centres: np.ndarray, count: int) -> np.ndarray:
    """For each centre the first one in its place, where they lie in only `count` places."""
    tree = linkage(centres, "single") if count < len(centres) else None
    groups = np.arange(len(centres)) if tree is None else fcluster(tree, count, "maxclust")
    return (groups[:, None] == groups).argmax(axis=1)


def count_merged(ax: Axes, centres: np.ndarray, places: np.ndarray) -> None:
    """Write beside each cross that stands for several centres how many they are."""
    halo = {"boxstyle": "round,pad=0.12", "fc": "white", "ec": "none", "alpha": 0.8}
    text: dict[str, Any] = {"textcoords": "offset points", "weight": "bold", "bbox": halo}
    for place, count in zip(*np.unique(places, return_counts=True), strict=True):
        if count > 1:
            ax.annotate(f"×{count}", centres[place], (5, 3), **text)
