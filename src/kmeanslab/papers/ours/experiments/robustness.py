"""Our method, `auto`, against the published ones on hard data and bad hints."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Drawing

from kmeanslab.papers.ours import claims as auto
from kmeanslab.papers.ours import controls
from kmeanslab.papers.ours.claims import OURS
from kmeanslab.report import clustering, plots, style
from kmeanslab.report.columns import above, counted, digits
from kmeanslab.report.document import Figure, Report, Section, Table
from kmeanslab.report.palette import MUTED
from kmeanslab.report.sections.corruption import corruption, sweep
from kmeanslab.report.study import MOST_DATASETS_DRAWN, Study, some
from kmeanslab.study.statistics import ratio, ratios_by

CASE = ["dataset", "k"]
type Cases = list[tuple[str, pd.DataFrame]]


def report(folder: Path) -> Report:
    general = [  # this page has its own figures of corruption
        partial(corruption, figures=False) if part is corruption else part
        for part in clustering.GENERAL
    ]
    return clustering.report(folder, _sections, cover="overview", general=general)


def _sections(study: Study) -> Iterator[Section]:
    runs = study.runs[study.runs.reduction == "none"]
    if not (runs.algorithm == "auto").any():
        return
    blocks: list[Figure | Table | str] = [
        "These claims are ours, and their aim is a low cost. The hints are each data set's best "
        "known k-means clusters, corrupted, and every hinted method gets the same ones.",
        _overview(study, runs),
        auto_table(runs, restoring=True),
        *controls.tables(runs),
    ]
    for model, rows in runs.groupby("corruption_model", sort=False):
        caption = f"Dashed lines see no hints. {study.bands}"
        draw = partial(_draw_costs, study, _cases(rows))
        blocks.append(Figure(f"cost_{model}", f"Cost under {model} corruption", caption, draw))
    if cases := _cases(runs[runs.corruption_model == "uniform"]):
        blocks += _hint_figures(study, cases)
    claims = auto.cost_claims(runs) + auto.restoring_claim(runs)
    yield Section(OURS.name, blocks, list(_findings(runs)), claims, OURS)


def _cases(rows: pd.DataFrame) -> Cases:
    cases = [(f"{name}, K = {k}", case) for (name, k), case in rows.groupby(CASE, sort=False)]
    return [cases[index] for index in some(range(len(cases)), MOST_DATASETS_DRAWN)]


def auto_table(runs: pd.DataFrame, restoring: bool = False) -> Table:
    """The cases of our claims, side by side."""
    cases = {"worst_over_best": auto.over_best(runs), "worst_over_rivals": auto.over_rivals(runs)}
    caption = "The cases of our claims, each at the level of corruption where it is weakest."
    if restoring:
        cases["least_restored"] = auto.restored(runs)
        caption += (
            " The share is taken up to 50% uniform corruption. The time is that to get within 1% "
            "of the best cost at 25% corruption, over that of `kmeans`, and gets no verdict."
        )
        times = ratios_by(controls.race(runs), auto.CASE).to_dict()
    frame = pd.DataFrame(
        dict(zip(auto.CASE, key, strict=True))
        | {name: own[key].evidence for name, own in cases.items() if key in own}
        | ({"time_ratio": times.get(key)} if restoring else {})
        for key in cases["worst_over_best"]
    )
    frame = frame.drop(columns=[] if runs.predictor.nunique() > 1 else "predictor")
    return Table("auto", "The worst case of auto on each data set", caption, frame, headline=True)


def _findings(runs: pd.DataFrame) -> Iterator[str]:
    worst = controls.worst_costs(runs).max(axis="columns")
    sentence = (
        f"For a low cost: on {counted(runs.dataset.nunique(), 'data set')}, with up to "
        f"{runs.corruption.max():.0%} of the hints corrupted, `auto` is at worst "
        f"{above(worst.auto)} the best known."
    )
    if len(rivals := worst[runs.algorithm[runs.method.isin(auto.PUBLISHED)].unique()]):
        sentence += (
            f" The steadiest published method, `{rivals.idxmin()}`, has no search, and at worst "
            f"its cost is {above(rivals.min())} the best."
        )
    yield sentence
    yield from controls.findings(runs)
    if shares := [case.evidence.mean for case in auto.restored(runs).values()]:
        yield (
            f"Up to 50% uniform corruption, `auto` restores at least {min(shares):.1%} of the "
            "rows on each data set. What it restores are k-means labels, not true classes."
        )
    if len(race := controls.race(runs)):
        yield (
            "At 25% corruption, `auto` got within 1% of the best cost in "
            f"{digits(ratio(race).mean)} times the time of `kmeans`. Timings follow the machine's "
            "load, so this gets no verdict."
        )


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
        "Rows returned to their k-means cluster",
        "Under uniform corruption. The labels are those of the best known k-means clustering, not "
        f"true classes. The grey line marks {auto.RESTORED:.0%}. {study.bands}",
        partial(_draw_restored, study, cases),
    )
    raced = [(title, rows[rows.corruption == controls.RACE_LEVEL]) for title, rows in cases]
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
