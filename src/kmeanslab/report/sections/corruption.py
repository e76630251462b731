"""How each algorithm's score changes as its hints get worse."""

from collections.abc import Iterator
from functools import partial

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Drawing

from kmeanslab.report import plots, style
from kmeanslab.report.columns import above, listed
from kmeanslab.report.document import Figure, Section, Table
from kmeanslab.report.measure import COST, Measure
from kmeanslab.report.study import HINTS, MOST_DATASETS_DRAWN, MOST_KS_DRAWN, Study, some
from kmeanslab.report.tables import means

NEAR = 1.01
MODELS = {
    "uniform": "Uniform corruption draws that share of the hints anew, from all classes.",
    "adversarial": "Adversarial corruption mislabels that share of each cluster, nearest its mean.",
    "pair": "Pair corruption gives that share of the hints the label of the next class.",
}


def corruption(study: Study, figures: bool = True) -> Iterator[Section]:
    measure, rows = study.measure, _swept(study.runs)
    if rows.empty:
        return
    blocks: list[Figure | Table | str] = [
        " ".join(MODELS[model] for model in rows.corruption_model.unique())
    ]
    scored = rows.dropna(subset=measure.column)
    for name in some(scored.dataset, MOST_DATASETS_DRAWN) if figures else []:
        title = f"The {measure.noun} against corruption: {name}"
        caption = f"Dashed lines see no hints. {study.tuning} {study.bands}"
        draw = partial(_draw, study, scored[scored.dataset == name])
        blocks.append(Figure(f"corruption_{name}", title, caption, draw))
    hinted = _swept(study.plain[study.plain.hinted])
    if hinted.hint_error.notna().any():
        by = study.varying("dataset", "k", "predictor", "corruption_model", "corruption")
        caption = (
            "The error rate of the published guarantees on cost: the largest share by which any "
            "hinted class and its k-means cluster differ. Uneven clusters put it far above the "
            "corruption."
        )
        frame = means(hinted, by, ["hint_error"])
        blocks.append(Table("hint_error", "How wrong the hints are", caption, frame, folded=True))
    findings = []
    if len(hinted := hinted.dropna(subset=measure.column)):
        findings = [_cost_finding(hinted) if measure.is_cost else _finding(hinted, measure)]
    yield Section("Corruption", blocks, findings)


def _swept(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows.groupby(HINTS).corruption.transform("nunique") > 1]


def sweep(
    ax: Axes, study: Study, rows: pd.DataFrame, x: str = "corruption", measure: Measure = COST
) -> None:
    """A measure against `x`, with a curve for each algorithm."""
    shown, value = plots.drawn(rows, measure)
    plots.curves(ax, shown, x, value, study.looks)
    if x == "corruption":
        style.percent_axis(ax, "x")
    else:
        style.whole_axis(ax, "x", list(rows[x]))


def _draw(study: Study, rows: pd.DataFrame) -> Drawing:
    rows = rows[rows.k.isin(some(rows.k, MOST_KS_DRAWN))]
    keys = ["k", "predictor", "corruption_model", "reduction"]
    cases = list(rows.groupby(keys, sort=False))
    per_k = len(cases) // rows.k.nunique()
    across = per_k if 1 < per_k <= 4 and len(cases) > per_k else style.columns_for(len(cases))
    figure, axes = style.panels(len(cases), across, extra=0.2, sharey=True)
    for ax, (values, case) in zip(axes, sorted(cases, key=lambda c: c[0][0]), strict=True):
        sweep(ax, study, case, measure=study.measure)
        style.title(ax, study.describe(**dict(zip(keys, values, strict=True))))
    style.label(figure, axes, "Corruption", plots.measure_axis(axes, "y", study.measure))
    style.legend(figure, study.looks)
    return figure


def _cost_finding(hinted: pd.DataFrame) -> str:
    cases = ["algorithm", *HINTS, "k", "corruption_model", "corruption"]
    worst = hinted.groupby(cases).cost_over_best.mean().groupby("algorithm").max().sort_values()
    span = f"from {hinted.corruption.min():.0%} to {hinted.corruption.max():.0%} corruption"
    if near := list(worst.index[worst <= NEAR]):
        verb = "stays" if len(near) == 1 else "stay"
        sentence = f"{listed(near, code=True)} {verb} within 1% of the best known cost {span}."
    else:
        sentence = (
            f"No hinted method stays within 1% of the best known cost {span}. The steadiest is "
            f"`{worst.index[0]}`, at worst {above(worst.iloc[0])} it."
        )
    if len(worst) > 1 and worst.iloc[-1] > NEAR:
        sentence += f" `{worst.index[-1]}` costs up to {above(worst.iloc[-1])} the best."
    return sentence


def _finding(hinted: pd.DataFrame, measure: Measure) -> str:
    level = hinted.corruption.max()
    order = measure.means(hinted[hinted.corruption == level])
    return (
        f"At {level:.0%} corruption, the hinted method with the {measure.best} mean {measure.noun} "
        f"is `{order.index[0]}`, with {measure.say(order.iloc[0])}."
    )
