"""Paper B's claims, each on the rows of one data set.

Costs are those in the original space. A run with PCA returns there by a step of Lloyd's iteration,
so it is set against `stepped_cost`, for which the run without PCA takes that step too.
"""

from collections.abc import Iterator

import pandas as pd

from kmeanslab.study.claims import CHEAPER, DEARER, Claim, in_every, in_some, measured
from kmeanslab.study.statistics import Interval, mean_of, pair, ratio

# The paper prints one method (its Table 1) and says that it ran another (Ergun's Algorithm 3).
METHODS = ("ergun_fast", "lloyd")
PLOTTED = "ergun_fast"
CLASSIC = "seeding_lloyd"
PCA = "pca-2"
MATCHING_RAND = 0.5


def lowering_claims(runs: pd.DataFrame) -> list[Claim]:
    """The main claim, for each data set, K and method."""
    return measured(
        Claim(
            f"PCA lowers the cost of {method} on {name} at K = {k}",
            "Cost with 2 components over cost without, across the corruption levels",
            _with_over_without(rows),
            "below",
            CHEAPER,
        )
        for (name, k, method), rows in runs[runs.algorithm.isin(METHODS)].groupby(
            ["dataset", "k", "algorithm"]
        )
    )


def common_claims(runs: pd.DataFrame) -> list[Claim]:
    return measured([*_local_minima(runs), *_saves_time(runs)])


def oregon_claims(runs: pd.DataFrame) -> list[Claim]:
    def levels(statement: str, k: int, reduction: str, side: str, limit: float) -> Iterator[Claim]:
        rows = runs[(runs.algorithm == PLOTTED) & (runs.k == k) & (runs.reduction == reduction)]
        for level, at in rows.groupby("corruption"):
            measure = f"Cost of {PLOTTED} over the seeding's, at {level:.0%} corruption"
            evidence = mean_of(at, "cost_over_yardstick")
            yield Claim(statement, measure, evidence, side, limit)  # type: ignore[arg-type]

    no_help = [
        Claim(
            f"PCA does not help low-dimensional data ({method})",
            "Cost with PCA over cost without, on 2-D points",
            _with_over_without(runs[runs.algorithm == method]),
            "above",
            CHEAPER,
        )
        for method in METHODS
    ]
    return [
        *in_some(levels("Without PCA the cost rises above 20 at K = 10", 10, "none", "above", 20)),
        *in_every(levels("With PCA the cost stays under 1 at K = 10", 10, PCA, "below", 1)),
        *in_every(levels("With PCA the cost is at most 1.1 at K = 25", 25, PCA, "below", 1.1)),
        *measured(no_help),
    ]


def cifar10_claims(runs: pd.DataFrame) -> list[Claim]:
    rows = runs[(runs.algorithm == CLASSIC) & (runs.k == 10) & (runs.reduction == "none")]
    statement = "CIFAR-10's classes match its k-means clusters"
    measure = f"Adjusted Rand index of the classes and the clusters of {CLASSIC} at K = 10"
    return measured([Claim(statement, measure, mean_of(rows, "ari"), "above", MATCHING_RAND)])


def _with_over_without(runs: pd.DataFrame, value: str = "stepped_cost") -> Interval:
    return ratio(
        pair(runs[runs.reduction == PCA], runs[runs.reduction == "none"], "reduction", value)
    )


def _local_minima(runs: pd.DataFrame) -> Iterator[Claim]:
    classic = runs[runs.algorithm == CLASSIC]
    plain, low, high = classic[classic.reduction == "none"], classic.k.min(), classic.k.max()
    if low < high:
        growth = ratio(pair(plain[plain.k == high], plain[plain.k == low], "k", "cost_over_best"))
        measure = f"Cost of {CLASSIC} over the best known, at K = {high} against K = {low}"
        yield Claim("Local minima worsen as K grows", measure, growth, "above", DEARER)
    measure = f"Cost of {CLASSIC} at K = {high}, with 2 components over without"
    escape = _with_over_without(classic[classic.k == high])
    yield Claim("PCA escapes local minima", measure, escape, "below", CHEAPER)


def _saves_time(runs: pd.DataFrame) -> Iterator[Claim]:
    rows = runs[runs.algorithm.isin(METHODS)]
    rows = rows.assign(total=rows.seconds + rows.reduction_seconds.fillna(0))
    measure = f"Time of {' and '.join(METHODS)} with 2 components over their time without"
    for statement, value in (
        ("PCA saves time in each fit", "seconds"),
        ("PCA saves time, also when its own time is added to each fit", "total"),
    ):
        yield Claim(statement, measure, _with_over_without(rows, value), "below", 1)
