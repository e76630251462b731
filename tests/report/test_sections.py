"""The sections that need only runs.csv and study.json, on made-up runs with known answers."""

import json
from itertools import product

import numpy as np
import pandas as pd
import pytest

from kmeanslab.report import style
from kmeanslab.report.columns import NO_SPREAD
from kmeanslab.report.document import Figure, Table
from kmeanslab.report.methods import explain
from kmeanslab.report.sections.across import across
from kmeanslab.report.sections.comparison import comparison
from kmeanslab.report.sections.corruption import corruption
from kmeanslab.report.sections.tuning import tuning
from kmeanslab.report.study import Study
from kmeanslab.report.tables import flatten, lay_out

SECTIONS = (comparison, across, tuning, corruption)
# Algorithm, its parameter, cost, and accuracy with the good and with the poor predictor.
SCORES = [
    ("cheap", None, 1.0, 0.6, 0.6),
    ("right", None, 1.5, 0.9, 0.62),
    ("mine", 1, 1.2, 0.5, 0.5),
    ("mine", 2, 1.3, 0.8, 0.7),
]


def made_up(folder, rank_by="accuracy", change=lambda runs: runs):
    axes = SCORES, ["a", "algorithm", "rank"], ["good", "poor"], [0, 0.5], range(3)
    runs = pd.DataFrame(
        {"dataset": dataset, "algorithm": name, "k": 3, "reduction": "none", "predictor": hints}
        | {"corruption_model": "pair", "corruption": level, "repeat": repeat, "param_depth": depth}
        | dict.fromkeys(("cost", "cost_over_best", "cost_over_yardstick"), cost)
        | {"accuracy": (good if hints == "good" else poor) - level * repeat / 100}
        | {"rank": -cost, "seconds": 0.1, "hint_error": level, "hinted": True, "stored": True}
        for (name, depth, cost, good, poor), dataset, hints, level, repeat in product(*axes)
    )
    change(runs).to_csv(folder / "runs.csv", index=False)
    algorithms = {name: {"hinted": True, "grid": {}} for name in ("cheap", "right", "mine")}
    algorithms["mine"]["grid"] = {"depth": [1, 2]}
    manifest = {"datasets": {}, "algorithms": algorithms, "repeats": 3, "rank_by": rank_by}
    manifest["metrics"] = {"rank": {"higher_is_better": False}}  # named like a column of ours
    (folder / "study.json").write_text(json.dumps(manifest))
    return Study(folder)


def blocks(study, *parts, kind=Table):
    found = (block for part in parts for section in part(study) for block in section.blocks)
    return {block.name: block for block in found if isinstance(block, kind)}


@pytest.mark.parametrize(
    ("rank_by", "order", "tuned"),
    [
        ("cost", ["cheap", "mine", "right"], "depth = 1"),
        ("accuracy", ["right", "mine", "cheap"], "depth = 2"),
        ("rank", ["right", "mine", "cheap"], "depth = 2"),
    ],
)
def test_rank_by_steers_the_ranking_the_tuning_and_the_findings(tmp_path, rank_by, order, tuned):
    study = made_up(tmp_path, rank_by)
    tables = blocks(study, comparison, across, tuning)
    assert list(tables["ranking"].frame.algorithm) == order
    assert list(tables["across_datasets"].frame.algorithm) == order
    assert next(comparison(study)).findings[0].startswith(f"`{order[0]}` has the")
    assert list(tables["grid_mine"].frame.query("tuned").setting) == [tuned]
    for name in ("ranking", "across_datasets"):
        assert f"{tuned}). That was chosen on these same runs" in tables[name].caption
    assert set(tables["summary"].frame.setting) == {"", "depth = 1", "depth = 2"}


def test_predictors_are_told_apart(tmp_path):
    study = made_up(tmp_path)
    tables = blocks(study, comparison, across)
    best = tables["best"].frame.query("corruption == 0").groupby("predictor")[["best", "gap"]]
    assert best.first().to_dict("list") == {
        "best": ["right", "mine"],
        "gap": pytest.approx([0.1, 0.08]),
    }
    pairs = flatten(tables["paired_algorithms"].frame).query("against == 'mine'")
    assert list(pairs.difference) == pytest.approx([0.1, -0.08])
    assert list(pairs.better) == [1, 0]
    assert "With the hints of `poor`, `mine` leads." in next(comparison(study)).findings[0]
    first, *others = lay_out(tables["across_datasets_poor"]).rows
    assert [(cell.text, cell.bold) for cell in first[:2]] == [("mine", False), ("69.75%", True)]
    assert not any(cell.bold for row in others for cell in row)
    assert list(tables["friedman"].frame.datasets) == [3, 3, 3]  # and not the number of runs


def test_equal_repeats_show_no_interval_of_zero_width(tmp_path):
    table = blocks(made_up(tmp_path), comparison)["summary"]
    flat = flatten(table.frame)
    assert list(flat.accuracy_low.isna()) == list(flat.corruption == 0)
    place = table.frame.columns.get_loc("accuracy")
    marked = [row[place].bounds == NO_SPREAD for row in lay_out(table).rows]
    assert marked == list(flat.corruption == 0)


def without(where, *columns):
    return lambda runs: runs.assign(**{c: runs[c].mask(runs.eval(where)) for c in columns})


def test_no_setting_or_algorithm_gains_by_failing(tmp_path):
    study = made_up(tmp_path, change=without("param_depth == 2 and repeat == 0", "cost"))
    assert study.tuned == {"mine": "depth = 1"}
    study = made_up(tmp_path, change=without("algorithm == 'right' and dataset == 'a'", "cost"))
    tables = blocks(study, across)
    assert "leave out a," in tables["across_datasets"].caption
    assert set(tables["friedman"].frame.datasets) == {2}


@pytest.mark.parametrize("column", ["cost", "accuracy"])
@pytest.mark.parametrize(
    "where",
    [
        "algorithm == 'mine'",
        "algorithm != 'cheap'",
        "dataset != 'a'",
        "(algorithm == 'cheap') == (dataset == 'a')",
        "(algorithm == 'cheap') == (predictor == 'good')",
        "param_depth == 2 and dataset == 'a'",
    ],
)
def test_failed_cells_and_missing_values_break_no_section(tmp_path, where, column):
    study = made_up(tmp_path, change=without(where, column))
    found = blocks(study, *SECTIONS, kind=Table | Figure)
    for block in found.values():
        if isinstance(block, Table):
            assert "nan" not in {cell.text for row in lay_out(block).rows for cell in row}
        elif column == "accuracy":
            block.draw()
    assert "summary" in found


def test_a_measure_without_any_value_gives_way_to_cost(tmp_path):
    study = made_up(tmp_path, change=lambda runs: runs.assign(accuracy=np.nan))
    assert "No run has a value of `accuracy`" in next(comparison(study)).blocks[0]
    assert study.measure.is_cost


def test_settings_of_one_method_are_told_apart():
    def setting(method, **params):
        return {"method": method, "hinted": False, "params": params | {"max_iter": 300}}

    algorithms = {
        "plain": setting("kmeans", init="random", split_merge=False),
        "kmeans": setting("kmeans", init="k-means++", split_merge=True),
        "soft": setting("soft_kmeans", beta=2),
    }
    plain, _, soft = explain({"algorithms": algorithms}).values()
    assert plain.startswith("A setting of `kmeans`, with init = random and split_merge = false. ")
    assert soft.startswith("A setting of `soft_kmeans`. ")


def test_a_logarithmic_axis_has_at_least_two_ticks():
    rng = np.random.default_rng(0)
    for low, span in [(0.12, 60), *10 ** rng.uniform([-6, 1.01], [3, 7], (25, 2))]:
        _, (ax, *_) = style.panels(3)
        ax.plot([low, low * span], [0, 1])
        style.log_axis(ax, "x")
        left, right = ax.get_xlim()
        assert sum(left <= tick <= right for tick in ax.get_xticks()) >= 2, (low, span)
