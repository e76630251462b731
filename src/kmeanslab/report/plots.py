"""The marks that figures are made of: curves with bands, dots with bars, and clustered points."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array

from kmeanslab.report import style
from kmeanslab.report.palette import CLUSTER_COLOURS, INK, Look
from kmeanslab.study.statistics import summarise

ABOVE_BEST = "Cost above the best known"


def curve(ax: Axes, table: pd.DataFrame, x: str, look: Look, floor: float = -np.inf) -> None:
    """The means of a `summarise` table against `x`. The band ends at `floor`, as values must."""
    table = table.sort_values(x)
    if table.low.notna().any():
        low = table.low.clip(lower=floor)
        ax.fill_between(table[x], low, table.high, color=look.colour, alpha=0.13, lw=0)
    ax.plot(table[x], table["mean"], **style.stroke(look))


def curves(ax: Axes, rows: pd.DataFrame, x: str, value: str, looks: Mapping[str, Look]) -> None:
    for name, table in summarise(rows, ["algorithm", x], value).groupby("algorithm", sort=False):
        curve(ax, table, x, looks[name], floor=rows[value].min())


def dots(ax: Axes, table: pd.DataFrame, looks: Mapping[str, Look], floor: float = -np.inf) -> None:
    """A `summarise` table by algorithm as one line each, in the order of `looks`."""
    names = list(looks)
    for row in table.itertuples():
        look, place = looks[row.algorithm], names.index(row.algorithm)
        ax.plot([max(row.low, floor), row.high], [place, place], color=look.colour)
        ax.plot(row.mean, place, color=look.colour, marker=look.marker, ms=5)
    ax.set_yticks(range(len(names)), [style.short(name) for name in names])
    ax.tick_params(axis="y", length=0, labelcolor=INK)
    ax.set_ylim(len(names) - 0.4, -0.6)


def cluster_colours(labels: np.ndarray) -> np.ndarray:
    return to_rgba_array(CLUSTER_COLOURS)[labels % len(CLUSTER_COLOURS)]


def clustered(ax: Axes, points: np.ndarray, colours: np.ndarray, centres: np.ndarray) -> None:
    """Points in the plane, with a cross on each centre."""
    size = float(np.clip(5000 / len(points), 2, 9))
    ax.scatter(*points.T, c=colours, s=size, lw=0, alpha=0.75, rasterized=len(points) > 1000)
    ax.plot(*centres.T, "X", color=INK, ms=6.5, mec="white", mew=0.6)
    ax.grid(False)
