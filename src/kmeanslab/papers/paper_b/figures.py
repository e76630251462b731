"""Paper B's Figures 1 to 12, which its three experiments share."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from matplotlib.figure import Figure as Drawing

from kmeanslab.papers.paper_b import claims as judged
from kmeanslab.papers.paper_b.claims import PAPER_B, PCA
from kmeanslab.report import clustering, plots, style, verdicts
from kmeanslab.report.columns import above, digits
from kmeanslab.report.document import Figure, Report, Section, Table
from kmeanslab.report.sections.across import across
from kmeanslab.report.sections.corruption import sweep
from kmeanslab.report.sections.data import SAMPLED, scatter
from kmeanslab.report.study import Study, cheapest
from kmeanslab.study.claims import Claim

MOST_SHOWN = 3  # data sets side by side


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
    findings: Callable[[pd.DataFrame], Iterable[str]] = lambda rows: []
    note: str = ""  # under the scatter plots


METHODS = (
    "The paper prints one method, Lloyd's iteration from the hints' means (`lloyd`), and says that "
    "it ran another, Algorithm 3 of Ergun and others (`ergun_fast`). Both are judged. It names "
    "no yardstick for its costs; its source divides by the mean cost of plain k-means++ seedings. "
    "After PCA, centres return to the original space as the means of their rows. That is one step "
    "of Lloyd's iteration, which by itself helps a method that otherwise takes none. So the "
    "claims that compare costs with and without PCA give that step to both sides."
)


def report(folder: Path, experiment: Experiment, *more: clustering.Sections, cover: str) -> Report:
    # A study's data sets are here forms of one, which the tests across data sets don't allow.
    general = [part for part in clustering.GENERAL if part is not across]
    own = partial(_sections, experiment)
    return clustering.report(folder, own, *more, cover=cover, general=general)


def _sections(experiment: Experiment, study: Study) -> Iterator[Section]:
    names = study.swept or [study.runs.dataset.iloc[0]]
    runs = study.runs[study.runs.corruption_model == study.runs.corruption_model.iloc[0]]
    rows = runs[runs.dataset.isin(names)]
    if rows.empty:
        return
    rows = rows.assign(width=rows.dataset.map(lambda name: study.datasets[name]["n_columns"]))
    lowering = judged.lowering_claim(rows)
    claims = lowering + judged.common_claims(rows) + experiment.claims(rows)
    blocks: list[Figure | Table | str] = [METHODS]
    blocks += _scatters(study, names[:MOST_SHOWN], experiment)
    for counterpart in experiment.curves:
        blocks += _curves(study, runs, names[:MOST_SHOWN], counterpart)
    if lines := list(experiment.numbers(study, rows)):
        frame = pd.DataFrame(lines, columns=["quantity", "published", "ours"])
        caption = "The paper has no table of results. These are the numbers in its text."
        blocks.append(
            Table("published", "Published numbers", caption, frame, "Paper B", headline=True)
        )
    findings = [*experiment.findings(rows), *map(_lowering, lowering), *_timing(rows)]
    yield Section("The paper's figures", blocks, findings, claims, PAPER_B)


def is_pairs(study: Study, name: str) -> bool:
    return study.datasets[name]["settings"].get("embedding") == "pairs"


def _lowering(claim: Claim) -> str:
    """A count for each data set, since a total would hide where the claim holds."""
    parts = []
    for name in dict.fromkeys(case.dataset for case in claim.cases):
        cases = [case for case in claim.cases if case.dataset == name]
        parts.append(f"On `{name}`, {verdicts.tally(verdicts.counts_of(cases), 'case')}.")
    low, *_, high = sorted(2 * [case.evidence.mean for case in claim.cases])
    return (
        f"Paper B says that PCA lowers the cost. {' '.join(parts)} If both sides take the same "
        f"last step, the cost with PCA runs from {above(low)} to {above(high)} that without."
    )


def _timing(rows: pd.DataFrame) -> Iterator[str]:
    rows = rows[rows.algorithm.isin(judged.METHODS) & (rows.width > judged.COMPONENTS)]
    rows = rows.assign(total=rows.seconds + rows.reduction_seconds.fillna(0))
    fit, total = (judged.with_over_without(rows, value) for value in ("seconds", "total"))
    if fit.n:
        yield (
            f"With 2 components a fit took {digits(fit.mean)} times as long as without, or "
            f"{digits(total.mean)} times with the PCA's own time. Timings follow the machine's "
            "load, so they get no verdict."
        )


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
        title = f"The data {'without' if reduction == 'none' else 'with'} PCA"
        draw = partial(_draw_scatter, study, runs)
        yield Figure(
            f"figure_{number}", title, caption + experiment.note, draw, f"Paper B, Figure {number}"
        )


def _draw_scatter(study: Study, runs: list[pd.Series]) -> Drawing:
    figure, axes = style.panels(len(runs), height=2.9 if len(runs) < 3 else 2.4)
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
        stem = names[0].rpartition("_")[0]
        graphs = [
            name
            for name in rows.dataset.unique()
            if study.datasets[name]["eigenvalues"] and name.rpartition("_")[0] == stem
        ]
        if len(graphs) > 1:
            series = rows[rows.dataset.isin(graphs) & (rows.corruption == rows.corruption.min())]
            snapshot = series.dataset.str.rpartition("_")[2]
            columns["Each graph"] = series.assign(graph=pd.to_numeric(snapshot, errors="coerce"))
        for name in names:
            if name in study.swept and (rows.dataset == name).any():
                pca = study.describe(reduction=reduction) if len(reductions) > 1 else ""
                columns[f"{name}, {pca}" if pca else name] = rows[rows.dataset == name]
    if columns:
        how = " and ".join("without" if name == "none" else "with" for name in reductions)
        caption = (
            "Cost in the original space: first over the paper's likely yardstick, a plain seeding, "
            f"and then against the best known. Dashed lines see no hints. {study.bands}"
        )
        draw = partial(_draw_curves, study, columns)
        title = f"Cost at K = {k}, {how} PCA"
        yield Figure(f"figure_{number}", title, caption, draw, f"Paper B, Figure {number}")


def _draw_curves(study: Study, columns: dict[str, pd.DataFrame]) -> Drawing:
    figure, axes = style.panels(2 * len(columns), len(columns), 2.3, sharex="col", sharey="row")
    for upper, lower, (title, rows) in zip(
        axes, axes[len(columns) :], columns.items(), strict=False
    ):
        x = "graph" if "graph" in rows else "corruption"
        least = (rows.best_known / rows.yardstick).min()
        plots.curves(upper, rows, x, "cost_over_yardstick", study.looks, least)
        sweep(lower, study, rows, x)
        upper.set_title(style.short(title))
        lower.set_xlabel(x.capitalize())
    style.log_axis(axes[0], "y")
    style.shared_excess_axis(axes[len(columns) :])
    axes[0].set_ylabel("Cost / seeding's")
    axes[len(columns)].set_ylabel(plots.ABOVE_BEST)
    figure.align_ylabels()
    style.legend(figure, study.looks)
    return figure
