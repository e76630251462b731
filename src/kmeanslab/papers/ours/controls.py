"""How much of the low cost of `auto` comes from its hints, and how much from its search."""

from collections.abc import Iterator

import pandas as pd

from kmeanslab.papers.ours.claims import CONDITION, of
from kmeanslab.report.columns import Column, above, digits, listed, own
from kmeanslab.report.document import Table
from kmeanslab.report.measure import COST
from kmeanslab.report.tables import best_of
from kmeanslab.study.statistics import Interval, pair, ratio, ratios_by

EQUAL_EFFORT = "kmeans_long"
RACE_LEVEL = 0.25


def worst_costs(runs: pd.DataFrame) -> pd.DataFrame:
    """The highest mean cost at any corruption, with a column for each data set."""
    means = runs.groupby(["algorithm", *CONDITION], sort=False).cost_over_best.mean()
    return means.groupby(["algorithm", "dataset"], sort=False).max().unstack(sort=False)


def tables(runs: pd.DataFrame) -> Iterator[Table]:
    searching = runs[runs.method.isin(["kmeans", EQUAL_EFFORT, "then_search", "auto"])]
    worst = worst_costs(searching)
    yield Table(
        "controls",
        "The methods that search, each at its worst",
        "The highest mean cost at any corruption, over the best known. `kmeans` sees no hints, nor "
        f"does `{EQUAL_EFFORT}`, which searches as long as `auto`. The others are published "
        "estimators followed by that search.",
        worst.rename(columns=own).reset_index(),
        headline=True,
        columns={own(name): Column(name, COST.format) for name in worst},
        bold=best_of(worst.rename(columns=own), COST),
    )
    if len(pairs := _against_equal_effort(runs)):
        frame = ratios_by(pairs, ["corruption", "corruption_model"]).unstack(sort=False)
        yield Table(
            "hints_gain",
            "What the hints add",
            f"The cost of `auto` over that of `{EQUAL_EFFORT}`, as a geometric mean over the data "
            "sets. Below 1, the hints help. Brackets hold 95% intervals.",
            frame.rename(columns=own).reset_index(),
            headline=True,
            columns={own(name): Column(name.capitalize(), COST.format) for name in frame},
        )


def findings(runs: pd.DataFrame) -> Iterator[str]:
    worst = worst_costs(runs).max(axis="columns")
    if "kmeans" in worst:
        sentence = (
            f"With no hints at all, `kmeans` is at worst {above(worst.kmeans)} the best known "
            "cost, by its search alone."
        )
        if EQUAL_EFFORT in worst:
            sentence += (
                f" With the longer search of `auto`, it is {above(worst[EQUAL_EFFORT])} the best."
            )
        if len(followed := worst[runs.algorithm[runs.method == "then_search"].unique()]):
            sentence += (
                " The published estimators, followed by the same search, are at worst "
                f"{above(followed.max())} the best."
            )
        yield sentence
    pairs = _against_equal_effort(runs)
    pairs = pairs[(pairs.corruption_model == "uniform") & (pairs.corruption > 0)]
    if len(pairs):
        low = RACE_LEVEL if (pairs.corruption == RACE_LEVEL).any() else pairs.corruption.min()
        levels: dict[str, list[str]] = {}
        for level in dict.fromkeys([low, pairs.corruption.max()]):
            gain = _gain(ratio(pairs[pairs.corruption == level]))
            levels.setdefault(gain, []).append(f"{level:.0%}")
        gains = [f"{gain} at {listed(where)} corruption" for gain, where in levels.items()]
        yield f"At equal effort of search, the hints of `auto` {', and '.join(gains)}."


def race(runs: pd.DataFrame) -> pd.DataFrame:
    """Paired times to get within 1% of the best known: auto's is `first`, kmeans's is `second`.

    A run that never gets there counts against auto: kmeans is taken to have arrived when it
    stopped, and auto to have been no faster than kmeans.
    """
    rows = runs[(runs.corruption_model == "uniform") & (runs.corruption == RACE_LEVEL)]
    rows = rows.assign(time=rows.seconds_to_1pct.fillna(rows.seconds))
    pairs = pair(of(rows, "auto"), of(rows, "kmeans"), "algorithm", "time")
    cell = ["dataset", "k", "predictor", "repeat"]
    pairs = pairs.merge(of(rows, "auto")[[*cell, "seconds_to_1pct"]], on=cell)
    slower = pairs[["first", "second"]].max(axis=1)
    return pairs.assign(first=pairs["first"].where(pairs.seconds_to_1pct.notna(), slower))


def _against_equal_effort(runs: pd.DataFrame) -> pd.DataFrame:
    return pair(of(runs, "auto"), of(runs, EQUAL_EFFORT), "algorithm", "cost")


def _gain(costs: Interval) -> str:
    if costs.low <= 1 <= costs.high or abs(costs.mean - 1) < 1e-4:
        return "make no clear difference"
    return (
        f"{'lower' if costs.mean < 1 else 'raise'} the cost by {digits(100 * abs(costs.mean - 1))}%"
    )
