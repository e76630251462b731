"""What paper B's pages say and draw, on made-up runs."""

from itertools import product
from types import SimpleNamespace

import numpy as np
import pandas as pd

from kmeanslab.papers.paper_b import claims, figures
from kmeanslab.papers.paper_b.experiments import oregon
from kmeanslab.report.palette import looks
from kmeanslab.study.outputs import View


def runs():
    axes = {
        "dataset": ["raw", "scaled"],
        "algorithm": claims.METHODS,
        "k": [10, 25],
        "reduction": ["none", "pca-2"],
        "corruption": [0, 1],
        "repeat": [0, 1],
    }
    rows = pd.DataFrame(product(*axes.values()), columns=list(axes))
    helped = rows.eval("dataset == 'raw' and (k == 10 or algorithm == 'ergun_fast')")
    cost = np.where(rows.reduction == "none", 2, np.where(helped, 1, 30))
    costs = dict.fromkeys(("stepped_cost", "cost_over_best", "cost_over_yardstick"), cost)
    return rows.assign(**costs, predictor="noisy", hinted=True, width=9, best_known=1, yardstick=1)


def test_the_finding_gives_the_cases_that_favour_the_paper():
    finding = figures._lowering(*claims.lowering_claim(runs()))
    assert "On `raw`, of 4 cases, 3 hold and 1 does not hold." in finding
    assert "On `scaled`, none of the 4 cases holds." in finding


def test_panels_side_by_side_have_one_scale():
    panels = dict(tuple(runs().query("dataset == 'scaled'").groupby("reduction")))
    axes = figures._draw_curves(SimpleNamespace(looks=looks(claims.METHODS)), panels).axes
    for left, right in (axes[:2], axes[2:]):
        assert (left.get_ylim(), left.get_yscale()) == (right.get_ylim(), right.get_yscale())
        assert left.get_ylim()[1] > 29


def test_oregons_ranges_come_from_all_rows_and_not_the_drawn_sample():
    X = np.array([[1.0, 2], [3, 4], [-500, 70_000]])
    view = View(np.arange(2), np.arange(2), X[:2], X[:2], np.ones(2), np.eye(2), *np.ones((2, 2)))
    outputs = SimpleNamespace(rows=lambda _: X, view=lambda _: view)
    study = SimpleNamespace(outputs=outputs, datasets={"raw": {"settings": {"embedding": "pairs"}}})
    *_, raw, projected = oregon._numbers(study, runs().query("dataset == 'raw'"))
    assert (raw[2], projected[2]) == ("−500 to 70,000", "−501 to 69,999")
