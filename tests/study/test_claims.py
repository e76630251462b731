"""Every verdict rule, on made-up rows that make it hold, fail and stay undecided."""

import re
from itertools import product

import numpy as np
import pandas as pd
import pytest

from kmeanslab.papers.ours import claims as auto
from kmeanslab.papers.ours import controls
from kmeanslab.papers.ours.experiments import classes, robustness
from kmeanslab.papers.paper_a import claims as paper_a
from kmeanslab.papers.paper_b import claims as paper_b
from kmeanslab.papers.paper_b.experiments import cifar10, oregon
from kmeanslab.report import verdicts
from kmeanslab.report.document import Claimant, Section
from kmeanslab.study.claims import FAILS, HOLDS, UNDECIDED, Case, claim, weakest
from kmeanslab.study.statistics import Interval, ratio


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
    ones = ["cost", "stepped_cost", "cost_over_best", "restored", "ari", "n_iter"]
    ones += ["seconds", "seconds_to_1pct", "cpu_seconds", "reduction_seconds"]
    rows = grid(
        dict.fromkeys(ones, 1.0) | {"cost_over_yardstick": 0.5, "accuracy": 0.8, "width": 50},
        dataset=["made_up"],
        algorithm=["kmeans", "kmeans_long", "seeding_lloyd", "lloyd", "ergun_fast", "auto"],
        k=[10, 25],
        reduction=["none", "pca-2"],
        predictor=["truth"],
        corruption_model=["uniform"],
        corruption=[0.0, 0.25, 1.0],
        repeat=range(4),
    )
    return rows.assign(method=rows.algorithm)


def labelled():
    names = {"lloyd": "hints", "ergun_fast": "guided"}
    return cells().query("k == 10 and reduction == 'none'").replace({"algorithm": names})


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
    "lowering": (cells, paper_b.lowering_claim),
    "common": (cells, paper_b.common_claims),
    "oregon": (cells, oregon.claims),
    "cifar10": (cells, cifar10.claims),
    "auto": (cells, lambda rows: auto.cost_claims(rows) + auto.restoring_claim(rows)),
    "guided": (labelled, lambda rows: classes.claims(classes.with_hints(rows))),
}
PCA, NO_PCA = "reduction == 'pca-2'", "reduction == 'none'"
FAST_WORST = "algorithm == 'ergun_fast' and corruption == 1"
AUTO, GUIDED = "algorithm == 'auto' and corruption == 0.25", "algorithm == 'guided'"
CLASSIC = "algorithm == 'seeding_lloyd' and k == 25"
# Judge, the claims' wording, the rows to change, the column, a value that holds, one that fails.
RULES = [
    *(
        (judge, name, rows, column, *values)
        for judge in ("seeds", "blobs")
        for name, rows in (("farthest", "start == 'farthest'"), ("Split-and", "split_merge"))
        for column, values in (("ari", (0.6, 0.4)), ("cost", (0.9, 1.1)))
    ),
    ("seeds", "tends to beat", "family == 'hard' and k == 3", "ari", 0.55, 0.5),
    ("seeds", "far better", "family == 'soft' and k == 10", "ari", 0.7, 0.55),
    ("blobs", "lower β", "family == 'soft'", "distinct_centres", 1, 3),
    ("images", "equals PCA", "image == 'b' and components == 2", "error_over_pca", 1, 1.002),
    ("lowering", "PCA lowers", PCA, "stepped_cost", 0.9, 1),
    ("common", "worsen", CLASSIC, "cost_over_best", 1.1, 1),
    ("common", "escape", f"{PCA} and {CLASSIC}", "stepped_cost", 0.9, 1.1),
    ("common", "efficient", NO_PCA, "n_iter", 5, 1),
    ("oregon", "above 20", f"{NO_PCA} and {FAST_WORST}", "cost_over_yardstick", 25, 15),
    ("oregon", "below 1$", f"{PCA} and {FAST_WORST}", "cost_over_yardstick", 0.9, 1.05),
    ("oregon", "below 1.1", f"{PCA} and {FAST_WORST}", "cost_over_yardstick", 1.05, 1.2),
    ("oregon", "may not help", PCA, "stepped_cost", 1, 0.9),
    ("cifar10", "classes go", "algorithm == 'seeding_lloyd'", "ari", 0.9, 0.04),
    ("auto", "best known", AUTO, "cost_over_best", 1.005, 1.02),
    ("auto", "any published", AUTO, "cost", 1.002, 1.01),
    ("auto", "93%", AUTO, "restored", 0.95, 0.9),
    ("guided", "keeps 99%", GUIDED, "accuracy", 1, 0.97),
    ("guided", "than those", GUIDED, "accuracy", 0.9, 0.7),
    ("guided", "than `auto`", GUIDED, "accuracy", 0.9, 0.7),
]


@pytest.mark.parametrize(("judge", "wording", "where", "column", "holding", "failing"), RULES)
def test_a_rule_holds_fails_and_stays_undecided(judge, wording, where, column, holding, failing):
    make, claims_of = JUDGES[judge]

    def given(*by_repeat):
        rows = make().query(f"repeat < {len(by_repeat)}")
        chosen = rows.eval(where)
        rows.loc[chosen, column] = rows.repeat[chosen].map(dict(enumerate(by_repeat)))
        return {each.verdict for each in claims_of(rows) if re.search(wording, each.statement)}

    assert given(holding, holding) == {HOLDS}
    assert given(failing, failing) == {FAILS}
    assert given(holding, failing, holding, failing) == {UNDECIDED}
    assert given(holding) == {UNDECIDED}


@pytest.mark.parametrize("judge", JUDGES)
def test_every_claim_has_such_a_test(judge):
    make, claims_of = JUDGES[judge]
    tested = "|".join(rule[1] for rule in RULES if rule[0] == judge)
    assert [c.statement for c in claims_of(make()) if not re.search(tested, c.statement)] == []


@pytest.mark.parametrize("judge", JUDGES)
def test_no_verdict_reads_a_clock(judge):
    make, claims_of = JUDGES[judge]
    untimed = make().drop(columns=make().filter(like="seconds").columns)
    assert claims_of(untimed)


def test_pca_gets_no_credit_for_the_step_that_returns_its_centres():
    rows = cells()
    rows.loc[rows.eval(NO_PCA), "cost"] = 2
    assert paper_b.lowering_claim(rows)[0].verdict == FAILS


def test_a_rotation_of_2d_points_is_no_case():
    rows = cells().assign(width=2)
    (lowering,) = paper_b.lowering_claim(rows)
    assert {case.setting.split()[0] for case in lowering.cases} == {"ergun_fast"}
    assert [each.statement.split()[0] for each in paper_b.common_claims(rows)] == ["Local"]


def test_oregon_holds_if_one_reading_does():
    unit = cells().assign(dataset="unit", cost_over_yardstick=30.0)
    rises, *_ = oregon.claims(pd.concat([cells(), unit], ignore_index=True))
    assert [(case.dataset, case.verdict) for case in rises.cases] == [
        ("made_up", FAILS),
        ("unit", HOLDS),
    ]
    assert rises.verdict == HOLDS


def test_the_collapse_is_noted_only_where_it_happens():
    assert "on 3 places" in paper_a.seeds_claims(variants())[-1].note
    assert not paper_a.seeds_claims(variants().assign(distinct_centres=10))[-1].note


def test_the_worst_case_is_one_number_in_the_claim_and_the_table():
    rows = cells()
    rows["cost"] = rows["cost_over_best"] = np.random.default_rng(0).uniform(1, 2, len(rows))
    table = robustness.auto_table(rows).frame
    for column, each in zip(table.columns[2:], auto.cost_claims(rows), strict=True):
        assert list(table[column]) == [case.evidence for case in each.cases]


def test_the_controls_part_the_hints_from_the_search():
    rows = cells().query(NO_PCA)
    for where, cost in {"algorithm == 'kmeans'": 1.013, AUTO: 0.998}.items():
        rows.loc[rows.eval(where), ["cost", "cost_over_best"]] = cost
    search, hints = controls.findings(rows)
    assert "`kmeans` is at worst 1.3% above" in search
    assert "lower the cost by 0.2% at 25% corruption, and make no clear difference at 100%" in hints
    _, hints = controls.findings(cells().query(NO_PCA))
    assert hints.endswith("make no clear difference at 25% and 100% corruption.")


def test_a_race_that_auto_never_finishes_is_not_won():
    rows = cells()
    rows.loc[rows.algorithm == "auto", ["seconds", "seconds_to_1pct"]] = 0.01, None
    assert ratio(controls.race(rows)).mean == 1


def test_claims_without_rows_are_left_out():
    rows = cells().query("algorithm == 'kmeans'")
    assert [claims_of(rows) for make, claims_of in JUDGES.values() if make is cells] == [[]] * 5


def case(verdict, dataset="a"):
    ends = {HOLDS: (0.5, 0.4, 0.6), FAILS: (2, 1.5, 2.5), UNDECIDED: (9, 0, 18)}[verdict]
    return Case(dataset, "", "measure", Interval(*ends, 5), "below", 1)


@pytest.mark.parametrize(
    ("given", "every", "most", "one"),
    [
        ([HOLDS, HOLDS, FAILS], FAILS, HOLDS, HOLDS),
        ([HOLDS, FAILS], FAILS, FAILS, HOLDS),
        ([HOLDS, UNDECIDED], UNDECIDED, UNDECIDED, HOLDS),
        ([FAILS, UNDECIDED, FAILS], FAILS, FAILS, UNDECIDED),
    ],
)
def test_a_claim_is_judged_as_strongly_as_it_is_worded(given, every, most, one):
    for needs, expected in {"every case": every, "most cases": most, "one case": one}.items():
        assert claim("", needs, map(case, given))[0].verdict == expected


def test_one_clear_case_outweighs_a_worse_but_unclear_one():
    assert weakest([case(UNDECIDED), case(FAILS)]) == [case(FAILS)]


def test_a_claim_of_several_studies_counts_once_and_hides_no_case():
    def summary(name, *cases):
        section = Section("", [], [], claim("It can", "one case", cases), Claimant("Paper"))
        return {"name": name, "claims": verdicts.worded([section])}

    shared = case(FAILS)
    studies = [summary("x", shared, case(UNDECIDED, "b")), summary("y", shared, case(HOLDS, "c"))]
    (merged,) = verdicts.merged(studies)
    assert merged["count"] == "of 3 cases, 1 holds, 1 does not hold and 1 is undecided"
    assert verdicts.tallies([merged]) == {"Paper": "Paper: the one claim holds."}
