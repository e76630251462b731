"""Our method, `auto`, against the published ones on hard data and bad hints."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Drawing

from kmeanslab.papers.ours import claims as auto
from kmeanslab.papers.ours.claims import OURS
from kmeanslab.report import clustering, plots, style
from kmeanslab.report.columns import counted, in_words
from kmeanslab.report.document import Figure, Report, Section, Table
from kmeanslab.report.palette import MUTED
from kmeanslab.report.sections.corruption import sweep
from kmeanslab.report.study import MOST_DATASETS_DRAWN, Study, some
from kmeanslab.study.statistics import ratio, ratios_by

CASE = ["dataset", "k"]
Cases = list[tuple[str, pd.DataFrame]]


def report(folder: Path) -> Report:
    return clustering.report(folder, _sections, cover="overview")


def _sections(study: Study) -> Iterator[Section]:
    runs = study.runs[study.runs.reduction == "none"]
    if not (runs.algorithm == "auto").any():
        return
    blocks: list[Figure | Table | str] = [
        "These claims are ours, not a paper's. The hints are each data set's best known clusters, "
        "corrupted. Every method gets the same hints; `kmeans`, the default search, sees none.",
        _overview(study, runs),
        auto_table(study),
    ]
    for model, rows in runs.groupby("corruption_model", sort=False):
        caption = f"Dashed lines see no hints. {study.bands}"
        draw = partial(_draw_costs, study, _cases(rows))
        blocks.append(Figure(f"cost_{model}", f"Cost under {model} corruption", caption, draw))
    if cases := _cases(runs[runs.corruption_model == "uniform"]):
        blocks += _hint_figures(study, cases)
    claims = auto.cost_claims(runs) + auto.hint_claims(runs)
    yield Section(OURS, blocks, _findings(runs), claims, OURS)


def _cases(rows: pd.DataFrame) -> Cases:
    cases = [(f"{name}, K = {k}", case) for (name, k), case in rows.groupby(CASE, sort=False)]
    return [cases[index] for index in some(range(len(cases)), MOST_DATASETS_DRAWN)]


def auto_table(study: Study) -> Table:
    """The worst case of `auto` on each data set, by each measure that is claimed for it."""
    runs = study.runs
    frame = pd.DataFrame(
        {
            "worst_over_best": auto.over_best(runs).groupby(CASE, sort=False)["mean"].max(),
            "worst_over_rivals": auto.over_rivals(runs).groupby(CASE, sort=False)["mean"].max(),
        }
    )
    caption = "The largest mean cost of auto at any corruption."
    if study.manifest["paper"] == "robustness":
        frame["least_restored"] = auto.restored(runs).groupby(CASE)["mean"].min()
        frame["time_ratio"] = ratios_by(auto.race(runs), CASE)
        caption += (
            " Then the least share of rows that it returns to their uncorrupted label, up to 50% "
            "uniform corruption; and at 25%, its time to get within 1% of the best cost over that "
            "of kmeans."
        )
    frame = frame.dropna(axis="columns", how="all").reset_index()
    return Table("auto", "The worst case on each data set", caption, frame, headline=True)


def _findings(runs: pd.DataFrame) -> list[str]:
    hinted = runs[runs.hinted]
    means = hinted.groupby(["algorithm", *auto.CONDITION]).cost_over_best.mean()
    worst = means.groupby("algorithm").max().sort_values()
    sentence = (
        f"On {counted(runs.dataset.nunique(), 'data set')}, with up to {runs.corruption.max():.0%} "
        f"of the hints corrupted, the mean cost of `auto` is at most {worst.pop('auto'):.4f} times "
        "the best known."
    )
    if len(worst):
        sentence += (
            f" The steadiest other hinted method, `{worst.index[0]}`, reaches {worst.iloc[0]:,.2f}."
        )
    findings = [sentence]
    if len(restored := auto.restored(runs).dropna(subset="mean")):
        hardest = restored.loc[restored["mean"].idxmin()]
        findings.append(
            f"Up to 50% uniform corruption, `auto` returns at least {hardest['mean']:.1%} of the "
            f"rows to their uncorrupted label, on average. The hardest set is `{hardest.dataset}`."
        )
    if len(race := auto.race(runs)):
        findings.append(
            "At 25% corruption, `auto` gets within 1% of the best cost in "
            f"{in_words(ratio(race), '.2f')} times the time that `kmeans` needs without hints."
        )
    return findings


def _overview(study: Study, runs: pd.DataFrame) -> Figure:
    keys = ["corruption_model", "algorithm", "hinted", "corruption", "repeat"]
    logs = runs.assign(cost_over_best=np.log(runs.cost_over_best))
    pooled = np.exp(logs.groupby(keys, sort=False).cost_over_best.mean()).reset_index()
    models = list(pooled.groupby("corruption_model", sort=False))

    def draw() -> Drawing:
        figure, axes = style.panels(len(models), height=2.5, sharey=True)
        for ax, (model, rows) in zip(axes, models, strict=True):
            sweep(ax, study, rows)
            ax.set_title(f"{model.capitalize()} corruption")
        style.shared_excess_axis(axes)
        style.label(figure, axes, "Share of the hints corrupted", plots.ABOVE_BEST)
        style.legend(figure, study.looks)
        return figure

    caption = (
        f"The geometric mean over {counted(runs.dataset.nunique(), 'data set')}. Dashed lines see "
        f"no hints. {study.bands}"
    )
    return Figure("overview", "Cost as the hints get worse", caption, draw)


def _hint_figures(study: Study, cases: Cases) -> Iterator[Figure]:
    yield Figure(
        "restored",
        "Rows returned to their uncorrupted label",
        f"Under uniform corruption. The grey line marks {auto.RESTORED:.0%}. {study.bands}",
        partial(_draw_restored, study, cases),
    )
    raced = [(title, rows[rows.corruption == auto.RACE_LEVEL]) for title, rows in cases]
    if "kmeans" in study.looks and all(len(rows) for _, rows in raced):
        yield Figure(
            "race",
            "The best cost so far against time",
            "A line for each repeat, at 25% uniform corruption. The grey line marks 1%.",
            partial(_draw_race, study, raced),
        )


def _panels(cases: Cases) -> tuple[Drawing, list[Axes]]:
    across = style.columns_for(len(cases))
    figure, axes = style.panels(len(cases), across, extra=0.2, sharey=True)
    for ax, (title, _) in zip(axes, cases, strict=True):
        style.title(ax, title)
    return figure, axes


def _draw_costs(study: Study, cases: Cases) -> Drawing:
    figure, axes = _panels(cases)
    for ax, (_, rows) in zip(axes, cases, strict=True):
        sweep(ax, study, rows)
    style.shared_excess_axis(axes)
    style.label(figure, axes, "Corruption", plots.ABOVE_BEST)
    style.legend(figure, study.looks)
    return figure


def _draw_restored(study: Study, cases: Cases) -> Drawing:
    figure, axes = _panels(cases)
    looks = {name: study.looks[name] for name in study.runs.algorithm[study.runs.hinted].unique()}
    for ax, (_, rows) in zip(axes, cases, strict=True):
        ax.axhline(auto.RESTORED, color=MUTED, lw=0.7)
        plots.curves(ax, rows[rows.hinted], "corruption", "restored", looks)
        ax.set_ylim(0, 1.05)
        style.percent_axis(ax, "x")
        style.percent_axis(ax, "y")
    style.label(figure, axes, "Corruption", "Rows restored")
    style.legend(figure, looks)
    return figure


def _draw_race(study: Study, cases: Cases) -> Drawing:
    figure, axes = _panels(cases)
    looks = {name: study.looks[name] for name in ("kmeans", "auto")}
    for ax, (_, rows) in zip(axes, cases, strict=True):
        ax.axhline(auto.NEAR_BEST - 1, color=MUTED, lw=0.7)
        for _, run in rows[rows.algorithm.isin(looks)].iterrows():
            seconds, cost = study.outputs.history(run).T
            excess, line = cost / run.best_known - 1, style.stroke(looks[run.algorithm])
            ax.step(1000 * seconds, excess, where="post", markevery=[-1], lw=0.7, **line)
        style.log_axis(ax, "x")
    style.shared_excess_axis(axes)
    style.label(figure, axes, "Milliseconds", plots.ABOVE_BEST)
    style.legend(figure, looks)
    return figure
