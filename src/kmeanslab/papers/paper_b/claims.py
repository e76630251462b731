"""The claims that paper B makes of all its data, each as strongly as it is worded there.

Costs are those in the original space. A run with PCA returns there by a step of Lloyd's iteration,
so it is set against `stepped_cost`, for which the run without PCA takes that step too. The rows
carry one more column, `width`: the number of columns of their data set.
"""

from collections.abc import Iterator

import pandas as pd

from kmeanslab.report.document import Claimant
from kmeanslab.study.claims import CHEAPER, DEARER, Case, Claim, Side, claim
from kmeanslab.study.statistics import Interval, pair, ratio

PAPER_B = Claimant(
    "Paper B",
    "Jabari, Shofiyah, Kahvi, Putriwijaya and Yudistira, “Learning-Augmented K-Means Clustering "
    "Using Dimensional Reduction”, arXiv 2401.03198.",
)
# The paper prints one method (its Table 1) and says that it ran another (Ergun's Algorithm 3).
PRINTED, PLOTTED = METHODS = "lloyd", "ergun_fast"
CLASSIC = "seeding_lloyd"
PCA, COMPONENTS = "pca-2", 2
ROTATION = (
    "On 2-D points two components are a rotation, which cannot change a run of Lloyd's iteration. "
    f"Only `{PLOTTED}`, which works column by column, is judged there."
)


def lowering_claim(runs: pd.DataFrame) -> list[Claim]:
    """The main claim."""
    note = ROTATION if (runs.width <= COMPONENTS).any() else ""
    statement = "At K = 10 and K = 25, PCA lowers the cost"
    return claim(statement, "every case", cost_cases(runs, "below"), note)


def common_claims(runs: pd.DataFrame) -> list[Claim]:
    reduced = runs[runs.width > COMPONENTS]
    return [
        *claim("Local minima tend to worsen as K grows", "most cases", _worsening(runs)),
        *claim("PCA can escape local minima", "one case", _escapes(reduced)),
        *claim(
            "PCA can make the clustering more efficient",
            "one case",
            _less_work(reduced),
            "The work of the PCA itself is not counted.",
        ),
    ]


def cost_cases(runs: pd.DataFrame, side: Side) -> Iterator[Case]:
    """The cost with PCA against the cost without, for each data set, K and method."""
    runs = runs[
        (runs.algorithm == PLOTTED) | (runs.algorithm == PRINTED) & (runs.width > COMPONENTS)
    ]
    measure = "Cost with 2 components over cost without, across the corruption levels"
    for (name, predictor, k, method), rows in runs.groupby(
        ["dataset", "predictor", "k", "algorithm"], sort=False
    ):
        setting = f"{method} at K = {k}, {predictor} hints"
        yield Case(name, setting, measure, with_over_without(rows), side, CHEAPER)


def with_over_without(runs: pd.DataFrame, value: str = "stepped_cost") -> Interval:
    return ratio(
        pair(runs[runs.reduction == PCA], runs[runs.reduction == "none"], "reduction", value)
    )


def _worsening(runs: pd.DataFrame) -> Iterator[Case]:
    plain = runs[(runs.algorithm == CLASSIC) & (runs.reduction == "none")]
    for name, rows in plain.groupby("dataset", sort=False):
        if (low := rows.k.min()) < (high := rows.k.max()):
            growth = ratio(pair(rows[rows.k == high], rows[rows.k == low], "k", "cost_over_best"))
            measure = f"Cost over the best known, at K = {high} against K = {low}"
            yield Case(name, CLASSIC, measure, growth, "above", DEARER)


def _escapes(runs: pd.DataFrame) -> Iterator[Case]:
    measure = "Cost with 2 components over cost without"
    for (name, k), rows in runs[runs.algorithm == CLASSIC].groupby(["dataset", "k"], sort=False):
        yield Case(
            name, f"{CLASSIC} at K = {k}", measure, with_over_without(rows), "below", CHEAPER
        )


def _less_work(runs: pd.DataFrame) -> Iterator[Case]:
    """Work is counted, since a clock would follow the machine's load."""
    runs = runs[runs.algorithm == PRINTED]
    reduced = runs.n_iter * COMPONENTS + runs.width  # one more step returns to all columns
    runs = runs.assign(work=reduced.where(runs.reduction == PCA, runs.n_iter * runs.width))
    measure = "Iterations × columns, with 2 components over without"
    for (name, predictor, k), rows in runs.groupby(["dataset", "predictor", "k"], sort=False):
        setting = f"{PRINTED} at K = {k}, {predictor} hints"
        yield Case(name, setting, measure, with_over_without(rows, "work"), "below", 1)
