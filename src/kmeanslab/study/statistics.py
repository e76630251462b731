"""Means, intervals, paired comparisons and ranks over the rows of runs.csv.

The repeat is the independent unit. Rows that share a repeat are averaged first, so that a sweep
over many conditions does not pass for many observations.
"""

from collections.abc import Sequence
from math import inf, nan
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import stdtrit

CELL = (
    "dataset",
    "algorithm",
    "k",
    "reduction",
    "predictor",
    "corruption_model",
    "corruption",
    "repeat",
)
TIE = 1e-9  # costs this close, relatively, differ only by rounding
_ROUNDING = 1e-13  # what summing equal values leaves of a deviation
# A mean cannot leave its measure's range, so an interval cut off there covers it no less often.
RANGES = {
    **dict.fromkeys(("cost", "cost_over_yardstick", "excess", "seconds"), (0, inf)),
    **dict.fromkeys(("cost_over_best", "rank", "distinct_centres"), (1, inf)),
    **dict.fromkeys(("accuracy", "nmi", "restored", "hint_error"), (0, 1)),
    **dict.fromkeys(("ari", "silhouette", "stability"), (-1, 1)),
}


class Interval(NamedTuple):
    """A mean with its 95% interval, whose ends are NaN where there is none.

    One observation has no interval. Nor have equal ones, such as a deterministic method gives on
    fixed hints: a width of 0 would pass for certainty.
    """

    mean: float
    low: float = nan
    high: float = nan
    n: int = 1

    @property
    def bounded(self) -> bool:
        return bool(np.isfinite(self.low))

    @property
    def constant(self) -> bool:
        return self.n > 1 and not self.bounded

    def exp(self) -> Interval:
        mean, low, high = np.exp(self[:3]).tolist()
        return Interval(mean, low, high, self.n)


def interval(values: ArrayLike) -> Interval:
    """Student's t interval for the mean of independent values. Missing ones are left out."""
    known = np.asarray(values, dtype=np.float64)
    known = known[np.isfinite(known)]
    if len(known) < 2:
        return Interval(float(known[0]) if len(known) else nan, n=len(known))
    mean, half = (
        float(known.mean()),
        float(_half_width(known.mean(), known.std(ddof=1), len(known))),
    )
    return Interval(mean, mean - half, mean + half, len(known))


def mean_of(rows: pd.DataFrame, value: str) -> Interval:
    """The mean of a column, with its interval over repeats."""
    whole = interval(rows.groupby("repeat")[value].mean())
    low, high = np.clip([whole.low, whole.high], *RANGES.get(value, (-inf, inf))).tolist()
    return whole._replace(low=low, high=high)


def summarise(rows: pd.DataFrame, by: Sequence[str], value: str) -> pd.DataFrame:
    """`mean_of` for each group, in order of appearance: the keys, then mean, low, high and n."""
    repeats = rows.groupby([*by, "repeat"], sort=False, dropna=False)[value].mean()
    table = repeats.groupby(list(by), sort=False, dropna=False).agg(["mean", "std", "count"])
    half = _half_width(table["mean"], table.pop("std"), table["count"])
    least, most = RANGES.get(value, (-inf, inf))
    table["low"] = (table["mean"] - half).clip(least, most)
    table["high"] = (table["mean"] + half).clip(least, most)
    return table.assign(n=table.pop("count")).reset_index()


def pair(first: pd.DataFrame, second: pd.DataFrame, differing: str, value: str) -> pd.DataFrame:
    """Match rows that are the same cell but for the column `differing`.

    The result has the cell's columns as `first` has them, and the values `first` and `second`.
    """
    shared = [column for column in CELL if column != differing and column in first]
    left = first[[*shared, differing, value]].rename(columns={value: "first"})
    return left.merge(second[[*shared, value]].rename(columns={value: "second"}), on=shared)


def difference(pairs: pd.DataFrame) -> Interval:
    """The mean of first − second."""
    return mean_of(pairs.assign(gap=pairs["first"] - pairs["second"]), "gap")


def ratio(pairs: pd.DataFrame) -> Interval:
    """The geometric mean of first / second, so that halving and doubling cancel."""
    return mean_of(_with_logs(pairs), "log").exp()


def ratios_by(pairs: pd.DataFrame, by: Sequence[str]) -> pd.Series:
    """`ratio` for each group, indexed by the keys."""
    table = summarise(_with_logs(pairs), by, "log").set_index(list(by))
    return intervals(table).map(Interval.exp)


def intervals(summary: pd.DataFrame) -> pd.Series:
    """The rows of a `summarise` table as `Interval`s."""
    fields = summary[list(Interval._fields)].itertuples(index=False)
    return pd.Series([Interval(*row) for row in fields], index=summary.index, dtype=object)


def ranks(rows: pd.DataFrame, losses: pd.Series) -> pd.Series:
    """Each row's rank among the algorithms of its cell: 1 is the lowest, and ties share a mean."""
    cell = _cell_numbers(rows)
    return rounded(losses, losses.abs().groupby(cell).transform("median")).groupby(cell).rank()


def rounded(values: Any, scale: pd.Series) -> Any:
    """Whole numbers in the order of the values, and equal where only rounding parts those."""
    return (values / scale.where(scale > 0, 1) / TIE).round()


def shared_by_all(rows: pd.DataFrame) -> pd.DataFrame:
    """The cells that have the most algorithms, so that none gains by failing at the hard ones."""
    cell = _cell_numbers(rows)
    if len(rows) == cell.nunique() * rows.algorithm.nunique():
        return rows
    present = rows.algorithm.groupby(cell).agg(frozenset)
    return rows[cell.map(present) == max(present, key=len)]


def _cell_numbers(rows: pd.DataFrame) -> pd.Series:
    """Equal for rows that differ only in their algorithm."""
    shared = [column for column in CELL if column != "algorithm" and column in rows]
    return rows.groupby(shared, sort=False, dropna=False).ngroup()


def _with_logs(pairs: pd.DataFrame) -> pd.DataFrame:
    """Adds the log of each ratio: 0 for equal values, and missing where only one of them is 0."""
    with np.errstate(divide="ignore", invalid="ignore"):
        logs = np.log(pairs["first"] / pairs["second"])
    return pairs.assign(
        log=logs.where(np.isfinite(logs)).where(pairs["first"] != pairs["second"], 0)
    )


def _half_width(mean: ArrayLike, deviation: ArrayLike, n: ArrayLike) -> np.ndarray:
    n = np.asarray(n, dtype=np.float64)
    deviation = np.where(np.greater(deviation, _ROUNDING * np.abs(mean)), deviation, nan)
    with np.errstate(divide="ignore", invalid="ignore"):
        return stdtrit(n - 1, 0.975) * deviation / np.sqrt(n)
