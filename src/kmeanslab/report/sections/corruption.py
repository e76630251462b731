"""How each algorithm's cost grows as its hints get worse."""

from collections.abc import Iterator
from functools import partial

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Drawing

from kmeanslab.report import plots, style
from kmeanslab.report.columns import listed
from kmeanslab.report.document import Figure, Section, Table
from kmeanslab.report.study import MOST_DATASETS_DRAWN, MOST_KS_DRAWN, Study, some
from kmeanslab.report.tables import means

NEAR = 1.01
MODELS = {
    "uniform": "Uniform corruption draws that share of the hints anew, from all classes.",
    "adversarial": "Adversarial corruption mislabels that share of each cluster, nearest its mean.",
}


def corruption(study: Study) -> Iterator[Section]:
    if not study.swept:
        return
    rows = study.runs[study.runs.dataset.isin(study.swept)]
    blocks: list[Figure | Table | str] = [
        " ".join(MODELS[model] for model in rows.corruption_model.unique())
    ]
    told_already = study.manifest["paper"] == "robustness"
    for name in [] if told_already else some(study.swept, MOST_DATASETS_DRAWN):
        caption = f"Dashed lines see no hints. {study.bands}"
        draw = partial(_draw, study, rows[rows.dataset == name])
        blocks.append(
            Figure(f"corruption_{name}", f"Cost against corruption: {name}", caption, draw)
        )
    hinted = study.plain[study.plain.hinted & study.plain.dataset.isin(study.swept)]
    if hinted.hint_error.notna().any():
        by = study.varying("dataset", "k", "corruption_model", "corruption")
        caption = (
            "The error rate of the published guarantees: the largest share by which any hinted "
            "class and its true cluster differ. Uneven clusters put it far above the corruption."
        )
        frame = means(hinted, by, ["hint_error"])
        blocks.append(Table("hint_error", "How wrong the hints are", caption, frame, folded=True))
    yield Section("Corruption", blocks, [] if hinted.empty or told_already else _findings(hinted))


def sweep(ax: Axes, study: Study, rows: pd.DataFrame, x: str = "corruption") -> None:
    """Cost above the best known against `x`, a curve for each algorithm."""
    plots.curves(ax, rows.assign(excess=rows.cost_over_best - 1), x, "excess", study.looks)
    if x == "corruption":
        style.percent_axis(ax, "x")
    else:
        style.whole_axis(ax, "x", list(rows[x]))


def _draw(study: Study, rows: pd.DataFrame) -> Drawing:
    rows = rows[rows.k.isin(some(rows.k, MOST_KS_DRAWN))]
    keys = ["k", "corruption_model", "reduction"]
    cases = list(rows.groupby(keys, sort=False))
    per_k = len(cases) // rows.k.nunique()
    across = per_k if 1 < per_k <= 4 else 3
    figure, axes = style.panels(len(cases), across, extra=0.2, sharey=True)
    for ax, (values, case) in zip(axes, sorted(cases, key=lambda c: c[0][0]), strict=True):
        sweep(ax, study, case)
        style.title(ax, study.describe(**dict(zip(keys, values, strict=True))))
    style.shared_excess_axis(axes)
    style.label(figure, axes, "Corruption", plots.ABOVE_BEST)
    style.legend(figure, study.looks)
    return figure


def _findings(hinted: pd.DataFrame) -> list[str]:
    cases = ["algorithm", "dataset", "k", "corruption_model", "corruption"]
    worst = hinted.groupby(cases).cost_over_best.mean().groupby("algorithm").max().sort_values()
    span = f"from {hinted.corruption.min():.0%} to {hinted.corruption.max():.0%} corruption"
    if near := list(worst.index[worst <= NEAR]):
        verb = "stays" if len(near) == 1 else "stay"
        sentence = f"{listed(near, code=True)} {verb} within 1% of the best known cost {span}."
    else:
        sentence = (
            f"No hinted method stays within 1% of the best known cost {span}. The steadiest is "
            f"`{worst.index[0]}`, at {worst.iloc[0]:.3f} times in its worst case."
        )
    if len(worst) > 1 and worst.iloc[-1] > NEAR:
        sentence += f" `{worst.index[-1]}` costs up to {worst.iloc[-1]:,.2f} times the best."
    return [sentence]
