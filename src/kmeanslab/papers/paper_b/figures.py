"""Paper B's Figures 1 to 12, which its three experiments share."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

import pandas as pd
from matplotlib.figure import Figure as Drawing

from kmeanslab.papers.paper_b.claims import PCA, common_claims, lowering_claims
from kmeanslab.report import plots, style
from kmeanslab.report.columns import listed
from kmeanslab.report.document import Figure, Section, Table
from kmeanslab.report.sections.corruption import sweep
from kmeanslab.report.sections.data import SAMPLED, accuracies, scatter
from kmeanslab.report.study import Study, cheapest
from kmeanslab.study.claims import HOLDS, Claim


class Counterpart(NamedTuple):
    number: int
    k: int
    reductions: tuple[str, ...]


class Experiment(NamedTuple):
    """What the paper shows and claims on one of its three kinds of data."""

    scatters: tuple[int, int]  # the numbers of its figures without and with PCA
    curves: list[Counterpart]
    claims: Callable[[pd.DataFrame], list[Claim]] = lambda rows: []
    #: Each quantity in the paper's text, with its value there and here.
    numbers: Callable[[Study, pd.DataFrame], Iterable[tuple[str, str, str]]] = lambda *_: []
    note: str = ""  # under the scatter plots


METHODS = (
    "The paper prints one method, Lloyd's iteration from the hints' means (`lloyd`), and says that "
    "it ran another, Algorithm 3 of Ergun and others (`ergun_fast`). Both are judged. It names "
    "no yardstick for its costs; its source divides by the mean cost of plain k-means++ seedings. "
    "After PCA, centres return to the original space as the means of their rows. That is one step "
    "of Lloyd's iteration, which by itself helps a method that otherwise takes none. So the "
    "claims that compare costs with and without PCA give that step to both sides."
)


def sections(experiment: Experiment, study: Study) -> Iterator[Section]:
    main = next((name for name in study.swept if not is_pairs(study, name)), None)
    main = main or next(iter(study.datasets))
    runs = study.runs[study.runs.corruption_model == study.runs.corruption_model.iloc[0]]
    rows = runs[runs.dataset == main]

    judged = study.swept or [main]
    lowering = lowering_claims(runs[runs.dataset.isin(judged)])
    claims = lowering + common_claims(rows) + experiment.claims(rows)
    # The main data set, and beside it the other reading of the same data.
    others = [name for name in study.datasets if name != main and not _is_embedding(study, name)]
    shown = [main, *others[:1]]
    blocks: list[Figure | Table | str] = [
        f"{METHODS} A claim that names no data set is judged on `{main}`."
    ]
    blocks += _scatters(study, shown, experiment)
    for counterpart in experiment.curves:
        blocks += _curves(study, runs, shown, counterpart)
    if lines := list(experiment.numbers(study, rows)):
        frame = pd.DataFrame(lines, columns=["quantity", "published", "ours"])
        caption = "The paper has no table of results. These are the numbers in its text."
        blocks.append(
            Table("published", "Published numbers", caption, frame, "Paper B", headline=True)
        )
    findings = [*_findings(lowering, judged), *accuracies(study)]
    yield Section("The paper's figures", blocks, findings, claims, "Paper B")


def is_pairs(study: Study, name: str) -> bool:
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


def _scatters(study: Study, names: list[str], experiment: Experiment) -> Iterator[Figure]:
    rows = study.runs[study.runs.dataset.isin(names) & study.runs.stored]
    rows = rows[(rows.k == rows.k.min()) & (rows.corruption == rows.corruption.min())]
    rows = rows[rows.algorithm == "lloyd"] if "lloyd" in study.looks else rows
    for number, reduction in zip(experiment.scatters, ("none", PCA), strict=True):
        cases = [rows[(rows.dataset == name) & (rows.reduction == reduction)] for name in names]
        runs = [cheapest(case) for case in cases if len(case)]
        if not runs:
            continue
        axes = "its two columns of most variance" if reduction == "none" else "its two components"
        caption = f"The clusters of {runs[0].algorithm} at K = {runs[0].k}, on {axes}. {SAMPLED}"
        if any(is_pairs(study, name) for name in names):
            caption += (
                " On the left is the spectral embedding that the paper describes. On the right "
                "each edge is a pair of raw node numbers, the other reading of the paper's axes."
            )
        title = f"The data {'without' if reduction == 'none' else 'with'} PCA"
        draw = partial(_draw_scatter, study, runs)
        yield Figure(
            f"figure_{number}", title, caption + experiment.note, draw, f"Paper B, Figure {number}"
        )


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
