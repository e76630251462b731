"""Every verdict rule, on made-up rows that make it hold, fail and stay undecided."""

import re
from itertools import product

import pandas as pd
import pytest

from kmeanslab.papers.ours import claims as auto
from kmeanslab.papers.paper_a import claims as paper_a
from kmeanslab.papers.paper_b import claims as paper_b
from kmeanslab.study.claims import (
    FAILS,
    HOLDS,
    UNDECIDED,
    Claim,
    in_every,
    in_some,
)
from kmeanslab.study.statistics import Interval


def grid(values, **axes):
    return pd.DataFrame(product(*axes.values()), columns=list(axes)).assign(**values)


def variants():
    return grid(
        {"cost": 1.0, "ari": 0.5, "distinct_centres": 3.0},
        family=["hard", "soft"],
        start=["random", "farthest"],
        split_merge=[False, True],
        k=[3, 10],
        repeat=range(4),
    )


def cells():
    ones = (
        "cost",
        "stepped_cost",
        "cost_over_best",
        "seconds",
        "seconds_to_1pct",
        "restored",
        "ari",
    )
    rows = grid(
        dict.fromkeys(ones, 1.0) | {"cost_over_yardstick": 0.5, "reduction_seconds": 0.0},
        dataset=["made_up"],
        algorithm=["kmeans", "seeding_lloyd", "lloyd", "ergun_fast", "auto"],
        k=[10, 25],
        reduction=["none", "pca-2"],
        corruption_model=["uniform"],
        corruption=[0.0, 0.25, 1.0],
        repeat=range(4),
    )
    return rows.assign(hinted=~rows.algorithm.isin(["kmeans", "seeding_lloyd"]))


def on_blobs(rows):
    rows = rows[rows.k == 3]
    sweep = rows.query("start == 'random' and not split_merge")
    return paper_a.blobs_claims(rows, sweep.assign(beta=sweep.family.map({"soft": 0.1, "hard": 9})))


def trainings():
    return grid({"error_over_pca": 1.0}, image=["a", "b"], components=[1, 2], repeat=range(4))


JUDGES = {
    "seeds": (variants, paper_a.seeds_claims),
    "blobs": (variants, on_blobs),
    "images": (trainings, paper_a.autoencoder_claims),
    "lowering": (cells, paper_b.lowering_claims),
    "common": (cells, paper_b.common_claims),
    "oregon": (cells, paper_b.oregon_claims),
    "cifar10": (cells, paper_b.cifar10_claims),
    "auto": (cells, lambda rows: auto.cost_claims(rows) + auto.hint_claims(rows)),
}
PCA, NO_PCA = "reduction == 'pca-2'", "reduction == 'none'"
FAST_WORST = "algorithm == 'ergun_fast' and corruption == 1"
AUTO = "algorithm == 'auto' and corruption == 0.25"
# Judge, the claims' wording, the rows to change, the column, a value that holds, one that fails.
RULES = [
    *(
        (judge, f"{name} helps.*by {measure}", rows, column, *values)
        for judge in ("seeds", "blobs")
        for name, rows in (("farthest start", "start == 'farthest'"), ("merge", "split_merge"))
        for measure, column, values in (("Rand", "ari", (0.6, 0.4)), ("cost", "cost", (0.9, 1.1)))
    ),
    ("seeds", "Hard k-means beats", "family == 'hard' and k == 3", "ari", 0.55, 0.5),
    ("seeds", "far better", "family == 'soft' and k == 10", "ari", 0.7, 0.55),
    ("blobs", "lower β", "family == 'soft'", "distinct_centres", 1, 3),
    ("images", "equals PCA", "image == 'b' and components == 2", "error_over_pca", 1, 1.002),
    ("lowering", "PCA lowers", PCA, "stepped_cost", 0.9, 1),
    ("common", "worsen", "algorithm == 'seeding_lloyd' and k == 25", "cost_over_best", 1.1, 1),
    (
        "common",
        "escapes",
        f"{PCA} and algorithm == 'seeding_lloyd' and k == 25",
        "stepped_cost",
        0.9,
        1.1,
    ),
    ("common", "saves time", PCA, "seconds", 0.5, 2),
    ("oregon", "above 20", f"{NO_PCA} and {FAST_WORST}", "cost_over_yardstick", 25, 15),
    ("oregon", "under 1 ", f"{PCA} and {FAST_WORST}", "cost_over_yardstick", 0.9, 1.05),
    ("oregon", "at most 1.1", f"{PCA} and {FAST_WORST}", "cost_over_yardstick", 1.05, 1.2),
    ("oregon", "does not help", PCA, "stepped_cost", 1, 0.9),
    ("cifar10", "classes match", "algorithm == 'seeding_lloyd'", "ari", 0.9, 0.04),
    ("auto", "best known", AUTO, "cost_over_best", 1.005, 1.02),
    ("auto", "other hinted", AUTO, "cost", 1.002, 1.01),
    ("auto", "93%", AUTO, "restored", 0.95, 0.9),
    ("auto", "half the time", AUTO, "seconds_to_1pct", 0.3, 0.8),
]


@pytest.mark.parametrize(("judge", "wording", "where", "column", "holding", "failing"), RULES)
def test_a_rule_holds_fails_and_stays_undecided(judge, wording, where, column, holding, failing):
    make, claims_of = JUDGES[judge]

    def verdicts(*by_repeat):
        rows = make().query(f"repeat < {len(by_repeat)}")
        chosen = rows.eval(where)
        rows.loc[chosen, column] = rows.repeat[chosen].map(dict(enumerate(by_repeat)))
        return {claim.verdict for claim in claims_of(rows) if re.search(wording, claim.statement)}

    assert verdicts(holding, holding) == {HOLDS}
    assert verdicts(failing, failing) == {FAILS}
    assert verdicts(holding, failing, holding, failing) == {UNDECIDED}
    assert verdicts(holding) == {UNDECIDED}


@pytest.mark.parametrize("judge", JUDGES)
def test_every_claim_has_such_a_test(judge):
    make, claims_of = JUDGES[judge]
    tested = "|".join(rule[1] for rule in RULES if rule[0] == judge)
    assert [c.statement for c in claims_of(make()) if not re.search(tested, c.statement)] == []


def test_the_time_of_pca_itself_can_turn_the_verdict():
    rows = cells()
    rows.loc[rows.eval(PCA), ["seconds", "reduction_seconds"]] = 0.5, 2
    timed = [claim.verdict for claim in paper_b.common_claims(rows) if "time" in claim.statement]
    assert timed == [HOLDS, FAILS]


def test_pca_gets_no_credit_for_the_step_that_returns_its_centres():
    rows = cells()
    rows.loc[rows.eval(NO_PCA), "cost"] = 2
    assert {claim.verdict for claim in paper_b.lowering_claims(rows)} == {FAILS}


def test_a_race_that_auto_never_finishes_is_lost():
    rows = cells()
    rows.loc[rows.algorithm == "auto", ["seconds", "seconds_to_1pct"]] = 0.01, None
    assert auto.hint_claims(rows)[-1].verdict == FAILS


def test_claims_without_rows_are_left_out():
    rows = cells().query("algorithm == 'kmeans'")
    assert [claims_of(rows) for make, claims_of in JUDGES.values() if make is cells] == [[]] * 5


def test_one_clear_case_outweighs_a_worse_but_unclear_one():
    clear, unclear = (
        Claim("", "", Interval(*values, 5), "below", 1) for values in ((2, 1.5, 2.5), (9, 0, 18))
    )
    assert in_every([unclear, clear]) == [clear]
    assert in_some([unclear, clear]) == [unclear]
