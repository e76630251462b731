"""What we claim for our own method, `auto`."""

from collections.abc import Iterator

import pandas as pd

from kmeanslab.study.claims import Claim, in_every, measured
from kmeanslab.study.statistics import Interval, pair, ratio, summarise

OURS = "Our method"
NEAR_BEST = 1.01
NEAR_RIVALS = 1.005
RESTORED = 0.93
RESTORED_UP_TO = 0.5
RACE_LEVEL = 0.25
RACE_RATIO = 0.5
CONDITION = ["dataset", "k", "corruption_model", "corruption"]


def cost_claims(runs: pd.DataFrame) -> list[Claim]:
    near_best = "At every corruption, auto costs at most 1.01 times the best known"
    near_rivals = "At every corruption, auto costs at most 0.5% more than any other hinted method"
    return [
        *in_every(
            Claim(near_best, f"Cost over the best known {where}", value, "below", NEAR_BEST)
            for where, value in _cases(over_best(runs))
        ),
        *in_every(
            Claim(near_rivals, f"Cost over the best rival's {where}", value, "below", NEAR_RIVALS)
            for where, value in _cases(over_rivals(runs))
        ),
    ]


def hint_claims(runs: pd.DataFrame) -> list[Claim]:
    restores = "Up to 50% uniform corruption, auto returns at least 93% of rows to their label"
    speed = Claim(
        "With hints at 25% corruption, auto nears the best cost in half the time of kmeans",
        "Time to get within 1% of the best known, auto over kmeans, as a geometric mean",
        ratio(race(runs)),
        "below",
        RACE_RATIO,
    )
    return [
        *in_every(
            Claim(restores, f"Share of rows restored {where}", value, "above", RESTORED)
            for where, value in _cases(restored(runs))
        ),
        *measured([speed]),
    ]


def over_best(runs: pd.DataFrame) -> pd.DataFrame:
    return summarise(_of(runs, "auto"), CONDITION, "cost_over_best")


def over_rivals(runs: pd.DataFrame) -> pd.DataFrame:
    """For each condition, auto's paired cost over the mean of the cheapest other hinted method."""
    rivals = runs[runs.hinted & (runs.algorithm != "auto") & (runs.reduction == "none")]
    pairs = pair(rivals, _of(runs, "auto"), "algorithm", "cost")
    mean = pairs.groupby([*CONDITION, "algorithm"])["first"].transform("mean")
    pairs = pairs.assign(over=1 + (pairs["second"] - pairs["first"]) / mean)
    table = summarise(pairs, [*CONDITION, "algorithm"], "over")
    return table.loc[table.dropna(subset="mean").groupby(CONDITION, sort=False)["mean"].idxmax()]


def restored(runs: pd.DataFrame) -> pd.DataFrame:
    rows = _of(runs, "auto")
    rows = rows[(rows.corruption_model == "uniform") & (rows.corruption <= RESTORED_UP_TO)]
    return summarise(rows, CONDITION, "restored")


def race(runs: pd.DataFrame) -> pd.DataFrame:
    """Paired times to get within 1% of the best known: auto's is `first`, kmeans's is `second`.

    A run that never gets there counts against auto: kmeans is taken to have arrived when it
    stopped, and auto to have been no faster than kmeans.
    """
    rows = runs[(runs.corruption_model == "uniform") & (runs.corruption == RACE_LEVEL)]
    rows = rows.assign(time=rows.seconds_to_1pct.fillna(rows.seconds))
    pairs = pair(_of(rows, "auto"), _of(rows, "kmeans"), "algorithm", "time")
    cell = ["dataset", "k", "repeat"]
    pairs = pairs.merge(_of(rows, "auto")[[*cell, "seconds_to_1pct"]], on=cell)
    slower = pairs[["first", "second"]].max(axis=1)
    return pairs.assign(first=pairs["first"].where(pairs.seconds_to_1pct.notna(), slower))


def _of(runs: pd.DataFrame, algorithm: str) -> pd.DataFrame:
    return runs[(runs.algorithm == algorithm) & (runs.reduction == "none")]


def _cases(table: pd.DataFrame) -> Iterator[tuple[str, Interval]]:
    for row in table.dropna(subset="mean").itertuples():
        level = f"{row.corruption:.0%} {row.corruption_model} corruption"
        where = f"in the worst case ({row.dataset}, K = {row.k}, {level})"
        yield where, Interval(row.mean, row.low, row.high, row.n)
