"""What PCA does to the cost, in the space where it looks good and in the space that counts."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure as Drawing

from kmeanslab.report import plots, style
from kmeanslab.report.columns import in_words
from kmeanslab.report.document import Figure, Section, Table
from kmeanslab.report.palette import CLUSTER_COLOURS, MUTED, Look
from kmeanslab.report.study import Study, some
from kmeanslab.study.statistics import Interval, pair, ratios_by

RATIOS = {"reduced_ratio": "reduced_cost", "original_ratio": "cost", "time_ratio": "seconds"}
MOST_ROWS_DRAWN = 4


def reduction(study: Study) -> Iterator[Section]:
    if (study.runs.reduction == "none").all():
        return
    blocks: list[Figure | Table | str] = []
    effects = _effects(study.runs)
    if len(effects):
        caption = (
            "Each run with PCA over the same run without, as a geometric mean over K and "
            "corruption. The reduced space leaves out the discarded variance, so it flatters PCA; "
            "only the original space compares like with like."
        )
        title = "The gain from PCA in the reduced and in the original space"
        draw = partial(_draw_effects, study, effects)
        by_k = _effects(study.runs, "k")
        blocks += [
            Figure("pca_gain", title, f"{caption} {study.bands}", draw),
            Table(
                "paired_reductions",
                "With PCA over without",
                f"Paired ratios at each K. Times leave out the PCA itself. {study.brackets}",
                by_k.drop(columns=[] if study.varying("dataset") else "dataset"),
                folded=True,
            ),
        ]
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
    rows = rows[rows.dataset.isin(study.swept)] if rows.dataset.isin(study.swept).any() else rows
    return [
        f"{f'On {row.dataset}, with' if study.varying('dataset') else 'With'} {row.reduction}, "
        f"{leader} seems to cost {row.reduced_ratio.mean:.3g} times as much as without PCA, in the "
        "reduced space. In the original space it costs "
        f"{in_words(row.original_ratio, '.4f')} times as much."
        for row in rows.drop_duplicates("dataset").head(2).itertuples()
    ]


def _draw_effects(study: Study, effects: pd.DataFrame) -> Drawing:
    if effects.dataset.isin(study.swept).any():
        effects = effects[effects.dataset.isin(study.swept)]
    cases = some(zip(effects.dataset, effects.reduction, strict=True), MOST_ROWS_DRAWN)
    height = 0.17 * len(study.looks) + 0.55
    figure, axes = style.panels(2 * len(cases), 2, height, extra=0.2, sharey=True)
    for index, (dataset, name) in enumerate(cases):
        case = effects[(effects.dataset == dataset) & (effects.reduction == name)]
        for ax, space in zip(axes[2 * index :], ("reduced", "original"), strict=False):
            table = pd.DataFrame(list(case[f"{space}_ratio"]), columns=Interval._fields)
            plots.dots(ax, table.assign(algorithm=list(case.algorithm)), study.looks)
            ax.plot([1, 1], [-1, len(study.looks)], color=MUTED, lw=0.7, zorder=1)
            where = study.describe(dataset=dataset)
            ax.set_title(", ".join(filter(None, [style.short(where, 18), name, f"{space} space"])))
            style.at_least(ax, "x", 0.99, 1.01)
            style.log_axis(ax, "x")
    for ax in axes[-2:]:
        ax.set_xlabel("Cost with PCA / cost without")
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
    caption = "The share of the variance in each component, as given and with standardised columns."
    if wide := [part for part in parts if len(part) > 3]:
        yield Figure("scree", "Explained variance", caption, partial(_draw_scree, wide[:6]))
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
