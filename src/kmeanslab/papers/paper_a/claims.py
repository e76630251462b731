"""Paper A's claims.

Its rows carry three more columns: `family` (hard or soft), `start` (random or farthest) and
`split_merge` (true or false).
"""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from kmeanslab.study.claims import BETTER_RAND, CHEAPER, Claim, in_every, measured
from kmeanslab.study.statistics import difference, interval, mean_of, ratio

FAR_BETTER_RAND = 0.1
EQUAL_ERROR = 1.001
VARIANT = ("family", "start", "split_merge", "k", "repeat")


def claimant_of(settings: dict[str, Any]) -> str:
    """Whose claims a study of blobs or images judges. Only the paper's own counts in its tally."""
    return "Paper A" if settings["paper"] else "Paper A, on other data"


def seeds_claims(runs: pd.DataFrame) -> list[Claim]:
    hard, soft = (runs[runs.family == family] for family in ("hard", "soft"))
    claims: list[Claim] = []
    for name, column, tried, plain in (
        ("The farthest start", "start", "farthest", "random"),
        ("Split-and-merge", "split_merge", True, False),
    ):
        for k, rows in hard.groupby("k"):
            claims += helps(f"{name} helps k-means at K = {k}", rows, column, tried, plain)
        claims += helps(f"{name} helps soft k-means", soft, column, tried, plain)
    for statement, k, first, second, threshold in (
        ("Hard k-means beats soft at K = 3", 3, "hard", "soft", BETTER_RAND),
        ("Soft k-means is far better than hard at K = 10", 10, "soft", "hard", FAR_BETTER_RAND),
    ):
        gain = difference(_pairs(runs[runs.k == k], "family", first, second, "ari"))
        measure = f"Adjusted Rand index, {first} minus {second}"
        claims.append(Claim(statement, measure, gain, "above", threshold))
    return measured(claims)


def blobs_claims(runs: pd.DataFrame, sweep: pd.DataFrame) -> list[Claim]:
    """`sweep` has the soft fits at each `beta`, with their `distinct_centres`."""
    claims: list[Claim] = []
    for family, rows in runs.groupby("family"):
        plain, random = rows[~rows.split_merge], rows[rows.start == "random"]
        on = f"helps {family} k-means on separated blobs"
        claims += helps(f"The farthest start {on}", plain, "start", "farthest", "random")
        claims += helps(f"Split-and-merge {on}", random, "split_merge", True, False)
    counts = sweep.pivot(index="repeat", columns="beta", values="distinct_centres")
    softest, hardest = counts.columns.min(), counts.columns.max()
    measure = f"Distinct centres at β = {softest:g} minus those at β = {hardest:g}"
    lost = interval(counts[softest] - counts[hardest])
    return measured([*claims, Claim("A lower β merges centres", measure, lost, "below", 0)])


def autoencoder_claims(runs: pd.DataFrame) -> list[Claim]:
    """`runs` has each training's `error_over_pca`, which is missing where PCA is exact."""
    return in_every(
        Claim(
            "The linear autoencoder equals PCA",
            f"Its error over PCA's, in the worst case ({image}, {components} of 3 components)",
            mean_of(rows, "error_over_pca"),
            "below",
            EQUAL_ERROR,
        )
        for (image, components), rows in runs.dropna(subset="error_over_pca").groupby(
            ["image", "components"]
        )
        if components > 0
    )


def helps(
    statement: str, runs: pd.DataFrame, column: str, tried: object, plain: object
) -> Iterator[Claim]:
    """That a setting helps, judged once by the Rand index and once by the cost."""
    gain = difference(_pairs(runs, column, tried, plain, "ari"))
    measure = "Adjusted Rand index, with it minus without"
    yield Claim(f"{statement}, by Rand index", measure, gain, "above", BETTER_RAND)
    costs = ratio(_pairs(runs, column, tried, plain, "cost"))
    yield Claim(f"{statement}, by cost", "Cost with it over cost without", costs, "below", CHEAPER)


def _pairs(
    runs: pd.DataFrame, column: str, first: object, second: object, value: str
) -> pd.DataFrame:
    shared = [name for name in VARIANT if name != column]
    left, right = (
        runs.loc[runs[column] == wanted, [*shared, value]].rename(columns={value: side})
        for side, wanted in (("first", first), ("second", second))
    )
    return left.merge(right, on=shared)
