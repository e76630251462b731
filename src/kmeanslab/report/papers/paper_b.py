"""Paper B's Figures 1 to 12 and its published numbers, on Oregon, PHY and CIFAR-10."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure as Drawing

from kmeanslab.report import plots, style
from kmeanslab.report.columns import cell, in_words, listed
from kmeanslab.report.document import Figure, Section, Table
from kmeanslab.report.papers.robustness import auto_table
from kmeanslab.report.sections.corruption import sweep
from kmeanslab.report.sections.data import SAMPLED, accuracies, scatter
from kmeanslab.report.study import Study, cheapest
from kmeanslab.report.verdicts import OURS
from kmeanslab.study.claims import auto
from kmeanslab.study.claims.paper_b import (
    PCA,
    PLOTTED,
    cifar10_claims,
    common_claims,
    lowering_claims,
    oregon_claims,
)
from kmeanslab.study.claims.rule import HOLDS, Claim
from kmeanslab.study.statistics import mean_of


class Counterpart(NamedTuple):
    number: int
    k: int
    reductions: tuple[str, ...]


SCATTER_NUMBERS = {"oregon": (1, 2), "phy": (3, 4), "cifar10": (5, 6)}
CURVES = {
    "oregon": [
        Counterpart(7, 10, ("none",)),
        Counterpart(8, 10, (PCA,)),
        Counterpart(9, 25, (PCA,)),
    ],
    "phy": [Counterpart(10, 10, ("none",)), Counterpart(11, 10, (PCA,))],
    "cifar10": [Counterpart(12, 10, ("none", PCA))],  # its caption says without, its text with
}
PUBLISHED_ACCURACY = 0.9307
METHODS = (
    "The paper prints one method, Lloyd's iteration from the hints' means (`lloyd`), and says that "
    "it ran another, Algorithm 3 of Ergun and others (`ergun_fast`). Both are judged. It names "
    "no yardstick for its costs; its source divides by the mean cost of plain k-means++ seedings. "
    "After PCA, centres return to the original space as the means of their rows. That is one step "
    "of Lloyd's iteration, which by itself helps a method that otherwise takes none. So the "
    "claims that compare costs with and without PCA give that step to both sides."
)


def paper_b(study: Study) -> Iterator[Section]:
    paper = study.manifest["paper"]
    main = next((name for name in study.swept if not _is_pairs(study, name)), None)
    main = main or next(iter(study.datasets))
    runs = study.runs[study.runs.corruption_model == study.runs.corruption_model.iloc[0]]
    rows = runs[runs.dataset == main]

    judged = study.swept or [main]
    lowering = lowering_claims(runs[runs.dataset.isin(judged)])
    claims = lowering + common_claims(rows)
    if paper == "oregon":
        claims += oregon_claims(rows)
    if paper == "cifar10":
        claims += cifar10_claims(rows)
    # The main data set, and beside it the other reading of the same data.
    others = [name for name in study.datasets if name != main and not _is_embedding(study, name)]
    shown = [main, *others[:1]]
    blocks: list[Figure | Table | str] = [
        f"{METHODS} A claim that names no data set is judged on `{main}`."
    ]
    blocks += _scatters(study, shown, SCATTER_NUMBERS[paper])
    for counterpart in CURVES[paper]:
        blocks += _curves(study, runs, shown, counterpart)
    blocks += _published(study, paper, rows)
    findings = [*_findings(lowering, judged), *accuracies(study)]
    yield Section("The paper's figures", blocks, findings, claims, "Paper B")
    if paper == "cifar10" and (own := auto.cost_claims(study.runs)):
        yield Section(OURS, [auto_table(study)], [], own, OURS)


def _is_pairs(study: Study, name: str) -> bool:
    return study.datasets[name]["settings"].get("embedding") == "pairs"


def _is_embedding(study: Study, name: str) -> bool:
    return bool(study.datasets[name]["eigenvalues"])


def _findings(lowers: list[Claim], names: list[str]) -> list[str]:
    if not lowers:
        return []
    ratios = sorted(claim.evidence.mean for claim in lowers)
    held = sum(claim.verdict == HOLDS for claim in lowers)
    return [
        f"Paper B's main claim, that PCA lowers the cost, holds in {held} of {len(lowers)} cases "
        f"on {listed(names, code=True)}. With 2 components, the cost in the original space is "
        f"{ratios[0]:.3f} to {ratios[-1]:.3f} times that without, if both take the same last step."
    ]


def _scatters(study: Study, names: list[str], numbers: tuple[int, int]) -> Iterator[Figure]:
    rows = study.runs[study.runs.dataset.isin(names) & study.runs.stored]
    rows = rows[(rows.k == rows.k.min()) & (rows.corruption == rows.corruption.min())]
    rows = rows[rows.algorithm == "lloyd"] if "lloyd" in study.looks else rows
    for number, reduction in zip(numbers, ("none", PCA), strict=True):
        cases = [rows[(rows.dataset == name) & (rows.reduction == reduction)] for name in names]
        runs = [cheapest(case) for case in cases if len(case)]
        if not runs:
            continue
        axes = "its two columns of most variance" if reduction == "none" else "its two components"
        caption = f"The clusters of {runs[0].algorithm} at K = {runs[0].k}, on {axes}. {SAMPLED}"
        if any(_is_pairs(study, name) for name in names):
            caption += (
                " On the left is the spectral embedding that the paper describes. On the right "
                "each edge is a pair of raw node numbers, the other reading of the paper's axes."
            )
        if study.manifest["paper"] == "phy":
            caption += " In raw PHY the codes for missing values pile the rows onto a few places."
        title = f"The data {'without' if reduction == 'none' else 'with'} PCA"
        draw = partial(_draw_scatter, study, runs)
        yield Figure(f"figure_{number}", title, caption, draw, f"Paper B, Figure {number}")


def _draw_scatter(study: Study, runs: list[pd.Series]) -> Drawing:
    figure, axes = style.panels(len(runs), height=2.9)
    for ax, run in zip(axes, runs, strict=True):
        scatter(ax, study, run, projected=run.reduction != "none")
        ax.set_title(style.short(run.dataset))
        ax.margins(0.08)
    return figure


def _curves(
    study: Study, runs: pd.DataFrame, names: list[str], counterpart: Counterpart
) -> Iterator[Figure]:
    number, k, reductions = counterpart
    columns: dict[str, pd.DataFrame] = {}
    for reduction in reductions:
        rows = runs[(runs.k == k) & (runs.reduction == reduction)]
        graphs = [name for name in rows.dataset.unique() if _is_embedding(study, name)]
        if len(graphs) > 1:
            series = rows[rows.dataset.isin(graphs) & (rows.corruption == rows.corruption.min())]
            snapshot = series.dataset.str.rpartition("_")[2]
            columns["Each graph, uncorrupted" if not series.corruption.any() else "Each graph"] = (
                series.assign(graph=pd.to_numeric(snapshot, errors="coerce"))
            )
        for name in names:
            if name in study.swept and (rows.dataset == name).any():
                pca = study.describe(reduction=reduction) if len(reductions) > 1 else ""
                columns[pca or name] = rows[rows.dataset == name]
    if columns:
        how = " and ".join("without" if name == "none" else "with" for name in reductions)
        caption = (
            "Cost in the original space: above over the paper's likely yardstick, a plain seeding, "
            f"and below against the best known. Dashed lines see no hints. {study.bands}"
        )
        draw = partial(_draw_curves, study, columns)
        title = f"Cost at K = {k}, {how} PCA"
        yield Figure(f"figure_{number}", title, caption, draw, f"Paper B, Figure {number}")


def _draw_curves(study: Study, columns: dict[str, pd.DataFrame]) -> Drawing:
    figure, axes = style.panels(2 * len(columns), len(columns), 2.3, sharex="col")
    for upper, lower, (title, rows) in zip(
        axes, axes[len(columns) :], columns.items(), strict=False
    ):
        x = "graph" if "graph" in rows else "corruption"
        least = (rows.best_known / rows.yardstick).min()
        plots.curves(upper, rows, x, "cost_over_yardstick", study.looks, least)
        sweep(lower, study, rows, x)
        upper.set_title(style.short(title))
        lower.set_xlabel(x.capitalize())
        style.log_axis(upper, "y")
        style.excess_axis(lower, "y")
    axes[0].set_ylabel("Cost / seeding's")
    axes[len(columns)].set_ylabel(plots.ABOVE_BEST)
    figure.align_ylabels()
    style.legend(figure, study.looks)
    return figure


def _published(study: Study, paper: str, rows: pd.DataFrame) -> Iterator[Table]:
    lines = list(_oregon_numbers(study, rows)) if paper == "oregon" else []
    name = rows.dataset.iloc[0]
    dataset = study.datasets[name]
    if paper != "oregon":
        lines.append(("Rows", "10,000", f"{dataset['n_rows']:,}"))
    accuracy = next(iter(dataset["by_k"].values()))["predictor_accuracy"]
    if paper == "cifar10" and accuracy is not None:
        own = "" if dataset["predictor"]["kind"] == "resnet18" else ", from another network"
        lines.append(
            ("The ResNet18's accuracy", f"{PUBLISHED_ACCURACY:.2%}", f"{accuracy:.2%}{own}")
        )
    if paper == "oregon" or len(lines) > 1:
        frame = pd.DataFrame(lines, columns=["quantity", "published", "ours"])
        caption = "The paper has no table of results. These are the numbers in its text."
        yield Table("published", "Published numbers", caption, frame, "Paper B", headline=True)


def _oregon_numbers(study: Study, rows: pd.DataFrame) -> Iterator[tuple[str, str, str]]:
    def span(values: np.ndarray, spec: str) -> str:
        return f"{cell(float(values.min()), spec).text} to {cell(float(values.max()), spec).text}"

    for k, reduction, published in (
        (10, "none", "above 20"),
        (10, PCA, "under 1"),
        (25, PCA, "1.1"),
    ):
        case = rows[(rows.algorithm == PLOTTED) & (rows.k == k) & (rows.reduction == reduction)]
        if len(case):
            highest = max(
                mean_of(at, "cost_over_yardstick") for _, at in case.groupby("corruption")
            )
            how = "without" if reduction == "none" else "with"
            yield f"Highest cost of {PLOTTED} at K = {k}, {how} PCA", published, in_words(highest)
    for name in study.datasets:
        if _is_pairs(study, name) or name == rows.dataset.iloc[0]:
            view, spec = study.outputs.view(name), ",.0f" if _is_pairs(study, name) else ".2g"
            yield f"Coordinates of {name}", "0 to 60,000", span(view.raw, spec)
            yield (
                f"Coordinates of {name} after PCA",
                "−10,000 to 20,000",
                span(view.projected, spec),
            )
