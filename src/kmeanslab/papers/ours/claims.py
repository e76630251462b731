"""What we claim for `auto`, whose aim is a low cost."""

from collections.abc import Iterator

import pandas as pd

from kmeanslab.report.document import Claimant
from kmeanslab.study.claims import Case, Claim, Side, claim, weakest
from kmeanslab.study.statistics import CELL, Interval, summarise

OURS = Claimant(
    "Our methods", "The methods of kmeanslab: `auto` for a low cost, `guided` for the true classes."
)
PUBLISHED = ("label_means", "sampling", "lloyd", "ergun", "ergun_fast", "nguyen", "fast_filtering")
NEAR_BEST = 1.01
NEAR_RIVALS = 1.005
RESTORED = 0.93
RESTORED_UP_TO = 0.5
CASE = ["dataset", "k", "predictor"]
CONDITION = [*CASE, "corruption_model", "corruption"]
# The weakest level of corruption of each data set, K and predictor. Claims and tables share them.
type Weakest = dict[tuple[str, int, str], Case]


def cost_claims(runs: pd.DataFrame) -> list[Claim]:
    near_best = "At every corruption, `auto` costs at most 1% more than the best known"
    near_rivals = "At every corruption, `auto` costs at most 0.5% more than any published method"
    return [
        *claim(near_best, "every case", over_best(runs).values()),
        *claim(near_rivals, "every case", over_rivals(runs).values()),
    ]


def restoring_claim(runs: pd.DataFrame) -> list[Claim]:
    return claim(
        "Up to 50% uniform corruption, `auto` returns 93% of the rows to their k-means cluster",
        "every case",
        restored(runs).values(),
        "These labels are those of the best known k-means clustering. They are not true classes.",
    )


def over_best(runs: pd.DataFrame) -> Weakest:
    measure = "Cost over the best known"
    return _weakest(of(runs, "auto"), "cost_over_best", measure, "below", NEAR_BEST)


def over_rivals(runs: pd.DataFrame) -> Weakest:
    cell = [name for name in CELL if name != "algorithm"]
    rivals = runs[runs.method.isin(PUBLISHED)].groupby(cell).cost.min().rename("rival")
    rows = of(runs, "auto").join(rivals, on=cell)
    # A win in one run must not make up for a loss in another.
    rows = rows.assign(over=(rows.cost / rows.rival).clip(lower=1))
    measure = "Cost over the cheapest published method's in the same run, with wins counted as 1"
    return _weakest(rows, "over", measure, "below", NEAR_RIVALS)


def restored(runs: pd.DataFrame) -> Weakest:
    rows = of(runs, "auto")
    rows = rows[(rows.corruption_model == "uniform") & (rows.corruption <= RESTORED_UP_TO)]
    return _weakest(rows, "restored", "Share of rows in their k-means cluster", "above", RESTORED)


def of(runs: pd.DataFrame, algorithm: str) -> pd.DataFrame:
    return runs[(runs.algorithm == algorithm) & (runs.reduction == "none")]


def _weakest(rows: pd.DataFrame, value: str, measure: str, side: Side, limit: float) -> Weakest:
    def levels(table: pd.DataFrame) -> Iterator[Case]:
        for row in table.itertuples():
            level = f"{row.corruption:.0%} {row.corruption_model} corruption"
            setting = f"K = {row.k}, {row.predictor} hints, weakest at {level}"
            evidence = Interval(row.mean, row.low, row.high, row.n)
            yield Case(row.dataset, setting, measure, evidence, side, limit)

    by_case = summarise(rows, CONDITION, value).groupby(CASE, sort=False)
    return {key: case for key, table in by_case for case in weakest(levels(table))}
