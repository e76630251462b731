"""Paper A's claims, each as strongly as it is worded there.

Its rows carry three more columns: `family` (hard or soft), `start` (random or farthest) and
`split_merge` (true or false).
"""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from kmeanslab.report.document import Claimant
from kmeanslab.study.claims import BETTER_RAND, CHEAPER, Case, Claim, claim
from kmeanslab.study.statistics import difference, interval, mean_of, ratio

PAPER_A = Claimant(
    "Paper A", "Li, “Comparative Analysis of Clustering and Dimensionality Reduction Techniques”."
)
FAR_BETTER_RAND = 0.1
EQUAL_ERROR = 1.001
VARIANT = ("family", "start", "split_merge", "k", "repeat")


def claimant_of(settings: dict[str, Any]) -> Claimant:
    """Whose claims a study of blobs or images judges. Only the paper's own counts in its tally."""
    return PAPER_A if settings["paper"] else PAPER_A._replace(name="Paper A, on other data")


def seeds_claims(runs: pd.DataFrame) -> list[Claim]:
    soft = runs[(runs.family == "soft") & (runs.k == 10)]
    note = ""
    if len(soft) and (places := soft.distinct_centres.mean()) < 9.5:
        note = (
            f"Soft k-means gets its score by collapsing: on average its 10 centres end on "
            f"{places:.2g} places, so it does not make 10 clusters."
        )
    return [
        *_strategy_claims("seeds", runs, runs),
        *claim(
            "At K = 3, hard k-means tends to beat soft",
            "most cases",
            _beats(runs[runs.k == 3], "hard", "soft", BETTER_RAND),
        ),
        *claim(
            "At K = 10, soft k-means is far better than hard",
            "every case",
            _beats(runs[runs.k == 10], "soft", "hard", FAR_BETTER_RAND),
            note,
        ),
    ]


def blobs_claims(runs: pd.DataFrame, sweep: pd.DataFrame) -> list[Claim]:
    """`sweep` has the soft fits at each `beta`, with their `distinct_centres`."""
    counts = sweep.pivot(index="repeat", columns="beta", values="distinct_centres")
    softest, hardest = counts.columns.min(), counts.columns.max()
    measure = f"Distinct centres at β = {softest:g} minus those at β = {hardest:g}"
    merges = Case("blobs", "", measure, interval(counts[softest] - counts[hardest]), "below", 0)
    return [
        *_strategy_claims("blobs", runs[~runs.split_merge], runs[runs.start == "random"]),
        *claim("A lower β merges centres", "every case", [merges] if softest < hardest else []),
    ]


def autoencoder_claims(runs: pd.DataFrame) -> list[Claim]:
    """With no component both give the mean, and with all three PCA is exact: those are no tests."""
    runs = runs[runs.components.isin([1, 2])]
    cases = (
        Case(
            image,
            f"{components} of 3 components",
            "The autoencoder's error over PCA's",
            mean_of(rows, "error_over_pca"),
            "below",
            EQUAL_ERROR,
        )
        for (image, components), rows in runs.groupby(["image", "components"], sort=False)
    )
    return claim("The linear autoencoder equals PCA", "every case", cases)


def _strategy_claims(dataset: str, starts: pd.DataFrame, moves: pd.DataFrame) -> list[Claim]:
    return [
        *claim(
            "The farthest start can improve a clustering",
            "one case",
            _helps(dataset, starts, "start", "farthest", "random"),
        ),
        *claim(
            "Split-and-merge can improve a clustering",
            "one case",
            _helps(dataset, moves, "split_merge", True, False),
        ),
    ]


def _helps(
    dataset: str, runs: pd.DataFrame, column: str, tried: object, plain: object
) -> Iterator[Case]:
    """That a setting helps, judged once by the Rand index and once by the cost."""
    for (family, k), rows in runs.groupby(["family", "k"]):
        where = dataset, f"{family} k-means at K = {k}"
        gain = difference(_pairs(rows, column, tried, plain, "ari"))
        yield Case(*where, "Adjusted Rand index, with it minus without", gain, "above", BETTER_RAND)
        costs = ratio(_pairs(rows, column, tried, plain, "cost"))
        yield Case(*where, "Cost with it over cost without", costs, "below", CHEAPER)


def _beats(runs: pd.DataFrame, first: str, second: str, threshold: float) -> Iterator[Case]:
    for (start, move), rows in runs.groupby(["start", "split_merge"], sort=False):
        gain = difference(_pairs(rows, "family", first, second, "ari"))
        setting = f"{start} start{', split-and-merge' * bool(move)}"
        measure = f"Adjusted Rand index, {first} minus {second}"
        yield Case("seeds", setting, measure, gain, "above", threshold)


def _pairs(
    runs: pd.DataFrame, column: str, first: object, second: object, value: str
) -> pd.DataFrame:
    shared = [name for name in VARIANT if name != column]
    left, right = (
        runs.loc[runs[column] == wanted, [*shared, value]].rename(columns={value: side})
        for side, wanted in (("first", first), ("second", second))
    )
    return left.merge(right, on=shared)
