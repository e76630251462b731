"""What PCA does to the cost, in the space where it looks good and in the space that counts."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure as Drawing

from kmeanslab.report import plots, style
from kmeanslab.report.columns import above
from kmeanslab.report.document import Figure, Section, Table
from kmeanslab.report.palette import CLUSTER_COLOURS, MUTED, Look
from kmeanslab.report.study import Study, some
from kmeanslab.study.statistics import Interval, pair, ratios_by

RATIOS = {
    "reduced_ratio": "reduced_cost",
    "original_ratio": "cost",
    "stepped_ratio": "stepped_cost",
    "time_ratio": "seconds",
}
SPACES = {
    "reduced_ratio": "Reduced space",
    "original_ratio": "Original space",
    "stepped_ratio": "Same last step",
}
MOST_DRAWN = 3  # reductions in a figure, and figures
CAPTION = (
    "Each run with PCA over the same run without, as a geometric mean over K and all hints. The "
    "reduced space leaves out the discarded variance, so it flatters PCA. Centres return to the "
    "original space as the means of their rows, which is a step of Lloyd's iteration. Under “Same "
    "last step” the runs without PCA take that step too, so only PCA's own effect is left."
)


def reduction(study: Study) -> Iterator[Section]:
    if (study.runs.reduction == "none").all():
        return
    blocks: list[Figure | Table | str] = []
    effects = _effects(study.runs)
    if effects.dataset.isin(study.swept).any():
        effects = effects[effects.dataset.isin(study.swept)]
    for name in some(effects.dataset, MOST_DRAWN):
        title = f"The gain from PCA in the reduced and in the original space: {name}"
        draw = partial(_draw_effects, study, effects[effects.dataset == name])
        blocks.append(Figure(f"pca_gain_{name}", title, f"{CAPTION} {study.bars}", draw))
    if len(effects):
        caption = (
            "Paired ratios at each K. The column with the same last step decides whether PCA "
            f"lowers the cost. Times leave out the PCA itself. {study.brackets}"
        )
        by_k = _effects(study.runs, "k", *study.varying("predictor"))
        by_k = by_k.drop(columns=[] if study.varying("dataset") else "dataset")
        title = "With PCA over without"
        blocks.append(Table("paired_reductions", title, caption, by_k, folded=True))
    yield Section("PCA", [*blocks, *_scree(study)], _findings(study, effects))


def _effects(runs: pd.DataFrame, *also_by: str) -> pd.DataFrame:
    without = runs[runs.reduction == "none"]
    without = without.assign(reduced_cost=without.cost)
    keys = ["dataset", "reduction", *also_by, "algorithm"]
    ratios = {}
    for name, value in RATIOS.items():
        pairs = pair(runs[runs.reduction != "none"], without, "reduction", value)
        ratios[name] = ratios_by(pairs, keys)
    return pd.DataFrame(ratios).reset_index()


def _findings(study: Study, effects: pd.DataFrame) -> list[str]:
    """The strongest algorithm shows what PCA itself does, having no weakness to make up for."""
    if effects.empty:
        return []
    leader = study.plain.groupby("algorithm").cost_over_best.mean().idxmin()
    rows = effects[effects.algorithm == leader]
    return [
        f"{f'On `{row.dataset}`, with' if study.varying('dataset') else 'With'} `{row.reduction}`, "
        f"the cost of `{leader}` is {above(row.original_ratio.mean)} that without PCA. Scored in "
        f"the reduced space, which flatters PCA, it is {above(row.reduced_ratio.mean)} that."
        for row in rows.drop_duplicates("dataset").head(2).itertuples()
    ]


def _draw_effects(study: Study, effects: pd.DataFrame) -> Drawing:
    names = some(effects.reduction, MOST_DRAWN)
    height = 0.15 * len(study.looks) + 0.55
    figure, axes = style.panels(len(SPACES) * len(names), 3, height, extra=0.2, sharey=True)
    for row, name in enumerate(names):
        case = effects[effects.reduction == name]
        line = axes[3 * row : 3 * row + 3]
        for ax, (ratio, title) in zip(line, SPACES.items(), strict=True):
            table = pd.DataFrame(list(case[ratio]), columns=Interval._fields)
            plots.dots(ax, table.assign(algorithm=list(case.algorithm)), study.looks)
            ax.plot([1, 1], [-1, len(study.looks)], color=MUTED, lw=0.7, zorder=1)
            ax.set_title(title)
        line[0].set_ylabel(name, weight="bold")
        # The two panels of the original space share a scale, to show what the step explains.
        span = [*line[1].dataLim.intervalx, *line[2].dataLim.intervalx, 0.99, 1.01]
        for ax in line:
            style.at_least(ax, "x", *((0.99, 1.01) if ax is line[0] else (min(span), max(span))))
            style.log_axis(ax, "x")
    axes[-2].set_xlabel("Cost with PCA / cost without")
    return figure


def _scree(study: Study) -> Iterator[Figure | Table]:
    parts = []
    reduced = study.runs.dataset[study.runs.reduction != "none"]
    for name in reduced.unique():
        view = study.outputs.view(name)
        shares = pd.DataFrame({"share": view.variance_ratios})
        shares["cumulative"] = shares.share.cumsum()
        shares["standardised_share"] = pd.Series(view.standardised_variance_ratios)
        shares["standardised_cumulative"] = shares.standardised_share.cumsum()
        shares.insert(0, "component", np.arange(1, len(shares) + 1))
        shares.insert(0, "dataset", name)
        parts.append(shares)
    frame = pd.concat(parts, ignore_index=True)
    both = "as given and with standardised columns"
    if wide := [part for part in parts if len(part) > 3]:
        caption = f"The share of the variance that the first components keep, {both}."
        yield Figure("scree", "Explained variance", caption, partial(_draw_scree, wide[:6]))
    caption = f"The share of the variance in each component, {both}."
    yield Table("scree", "Scree table", caption, frame, folded=True)


def _draw_scree(parts: list[pd.DataFrame]) -> Drawing:
    looks = {
        "as given": Look(CLUSTER_COLOURS[0], "o"),
        "standardised": Look(CLUSTER_COLOURS[1], "s"),
    }
    figure, axes = style.panels(len(parts), extra=0.2, sharey=True)
    for ax, part in zip(axes, parts, strict=True):
        for look, value in zip(
            looks.values(), ("cumulative", "standardised_cumulative"), strict=True
        ):
            ax.plot(part.component, part[value], **style.stroke(look), ms=2.5)
        ax.set(title=style.short(part.dataset.iloc[0]), ylim=(0, 1.04))
        ax.locator_params(axis="x", integer=True)
        style.percent_axis(ax, "y")
    style.label(figure, axes, "Components", "Variance kept")
    style.legend(figure, looks)
    return figure
