"""Which algorithm is best by the study's measure, by how much, and at what price in time."""

from collections.abc import Iterator
from functools import partial

import pandas as pd
from matplotlib.figure import Figure as Drawing

from kmeanslab.report import plots, style
from kmeanslab.report.columns import Column, duration, listed
from kmeanslab.report.document import Figure, Section, Table
from kmeanslab.report.measure import Measure
from kmeanslab.report.paired import gap, paired_table
from kmeanslab.report.study import Study, some
from kmeanslab.report.tables import means
from kmeanslab.study.statistics import ranks, shared_by_all, summarise

MOST_PANELS = 9
NEGLIGIBLE = 1e-4  # a relative gap that no reader would act on
POOLED = {
    "dataset": "data set",
    "k": "K",
    "predictor": "predictor",
    "corruption": "level of corruption",
}


def comparison(study: Study) -> Iterator[Section]:
    measure, rows = study.measure, shared_by_all(study.scored)
    if rows.empty:
        yield Section("Algorithms", [*_remarks(study, rows), _summary_table(study)])
        return
    rows = rows.assign(rank=ranks(rows, measure.loss(rows[measure.column])))
    names = list(measure.means(rows).index)
    over = [POOLED[name] for name in study.varying(*POOLED)]
    pooled = f"Means over {'every ' + listed(over) if over else 'the runs'}{_reduction_note(study)}"

    blocks: list[Figure | Table | str] = [*_remarks(study, rows)]
    if len(names) > 1:
        caption = f"{pooled}. The best is at the top. {study.bars}"
        title = f"Each algorithm's {measure.noun}, rank and time"
        blocks.append(Figure("ranking", title, caption, partial(_draw_ranking, study, rows, names)))
    caption = f"{pooled}. {study.tuning} {study.brackets}"
    blocks.append(Table("ranking", "Ranking", caption, _ranking(rows, measure, [])))
    if study.varying("predictor"):
        blocks += _by_predictor(study, rows, names)
    if len(names) > 1:
        blocks += [_timing(rows, names[0]), _time_figure(study, rows)]
        blocks += [*_best_table(study), paired_table(study, names)]
    blocks.append(_summary_table(study))
    yield Section("Algorithms", blocks, [_finding(study, rows, names)])


def _remarks(study: Study, rows: pd.DataFrame) -> Iterator[str]:
    measure = study.measure
    if (asked := study.manifest.get("rank_by", "cost")) != measure.name:
        yield f"No run has a value of `{asked}`, so cost stands in for it."
    yield f"This study ranks by {measure.noun}, so its aim is {measure.aim}. {measure.meaning}"
    if len(rows) < len(study.plain):
        yield "The ranking covers only the cells in which all of its algorithms have a value."
    if absent := [name for name in study.looks if name not in set(rows.algorithm)]:
        yield f"For want of such cells it leaves out {listed(absent, code=True)}."
    if study.repeats == 1:
        yield "With one repeat there are no intervals, and small gaps may be chance."


def _reduction_note(study: Study) -> str:
    used = list(study.plain.reduction.unique())
    if used == ["none"]:
        return ", without reduction" if study.varying("reduction") else ""
    return f", with the reduction {listed(used)}"


def _ranking(rows: pd.DataFrame, measure: Measure, by: list[str]) -> pd.DataFrame:
    values = list(dict.fromkeys([measure.column, "rank", "cost_over_best", "seconds"]))
    frame = means(rows, [*by, "algorithm"], values)
    losses = measure.loss(frame[measure.column].map(lambda value: value.mean))
    group = frame.groupby(by, sort=False).ngroup() if by else 0
    order = pd.DataFrame({"group": group, "loss": losses}).sort_values(["group", "loss"])
    return frame.loc[order.index]


def _finding(study: Study, rows: pd.DataFrame, names: list[str]) -> str:
    measure, of = study.measure, dict(tuple(rows.groupby("algorithm")))
    leader = names[0]
    value = measure.say(of[leader][measure.column].mean())
    if len(names) == 1:
        return f"The mean {measure.noun} of `{leader}` is {value}."
    sentence = f"`{leader}` has the {measure.best} mean {measure.noun}, {value}."
    least = NEGLIGIBLE * abs(of[leader][measure.column].mean())
    gaps = {name: gap(of[name], of[leader], measure) for name in names[1:]}
    level = [name for name, each in gaps.items() if each.mean <= least or each.low <= 0]
    if level:
        sentence += f" These runs cannot tell it from {listed(level, code=True, most=4)}."
    if behind := [name for name in gaps if name not in level]:
        value = measure.say(of[behind[0]][measure.column].mean()).removesuffix(" the best known")
        sentence += f" Next comes `{behind[0]}`, {value if measure.is_cost else 'with ' + value}."
    if study.varying("predictor"):
        leaders = {
            predictor: measure.means(case).index[0]
            for predictor, case in rows.groupby("predictor", sort=False)
        }
        for predictor, name in [each for each in leaders.items() if each[1] != leader][:2]:
            sentence += f" With the hints of `{predictor}`, `{name}` leads."
    return sentence


def _timing(rows: pd.DataFrame, leader: str) -> str:
    seconds = rows.groupby("algorithm").seconds.mean()
    sentence = f"A fit of `{leader}` takes {duration(seconds[leader])}"
    if (fastest := seconds.idxmin()) == leader:
        return f"{sentence}, which is the least."
    return f"{sentence}. The fastest is `{fastest}`, with {duration(seconds[fastest])}."


def _draw_ranking(study: Study, rows: pd.DataFrame, names: list[str]) -> Drawing:
    figure, axes = style.panels(3, height=0.21 * len(names), extra=0.7, sharey=True)
    looks = {name: study.looks[name] for name in names}
    rows, score = plots.drawn(rows, study.measure)
    for ax, value in zip(axes, (score, "rank", "seconds"), strict=True):
        plots.dots(ax, summarise(rows, ["algorithm"], value), looks)
    axes[0].set_xlabel(plots.measure_axis(axes[:1], "x", study.measure))
    axes[1].set(xlabel="Mean rank", xlim=(0.5, len(names) + 0.5))
    axes[2].set_xlabel("Time of a fit")
    style.whole_axis(axes[1], "x", range(1, len(names) + 1))
    style.time_axis(axes[2], rows.groupby("algorithm").seconds.mean())
    return figure


def _by_predictor(study: Study, rows: pd.DataFrame, names: list[str]) -> Iterator[Figure | Table]:
    measure, predictors = study.measure, some(rows.predictor, MOST_PANELS)

    def draw() -> Drawing:
        across, height = style.columns_for(len(predictors)), 0.21 * len(names) + 0.45
        figure, axes = style.panels(len(predictors), across, height, 0.3, sharex=True, sharey=True)
        shown, score = plots.drawn(rows, measure)
        for ax, predictor in zip(axes, predictors, strict=True):
            table = summarise(shown[shown.predictor == predictor], ["algorithm"], score)
            plots.dots(ax, table, {name: study.looks[name] for name in names})
            style.title(ax, predictor)
        style.label(figure, axes, plots.measure_axis(axes, "x", measure), "")
        return figure

    caption = "Each predictor's means cover the data sets and levels that it ran on."
    title = f"The {measure.noun} with each predictor's hints"
    yield Figure("predictors", title, f"{caption} {study.bars}", draw)
    frame, caption = _ranking(rows, measure, ["predictor"]), f"{caption} {study.brackets}"
    yield Table("ranking_by_predictor", "Ranking for each predictor", caption, frame, folded=True)


def _time_figure(study: Study, rows: pd.DataFrame) -> Figure:
    count = len(rows[["dataset", "k"]].drop_duplicates())
    if count > MOST_PANELS and (swept := rows.dataset.isin(study.swept)).any():
        rows = rows[swept]
    rows, score = plots.drawn(rows, study.measure)
    cases = some(zip(rows.dataset, rows.k, strict=True), MOST_PANELS)

    def draw() -> Drawing:
        across = style.columns_for(len(cases))
        figure, axes = style.panels(len(cases), across, extra=0.2, sharey=True)
        every_time = rows.groupby(["dataset", "k", "algorithm"]).seconds.mean()
        for ax, (dataset, k) in zip(axes, cases, strict=True):
            case = rows[(rows.dataset == dataset) & (rows.k == k)]
            for row in summarise(case, ["algorithm"], score).itertuples():
                look, time = study.looks[row.algorithm], every_time[dataset, k, row.algorithm]
                ax.plot([time] * 2, [row.low, row.high], color=look.colour, lw=0.7)
                ax.plot(time, row.mean, **style.stroke(look), ms=5.5)
            style.title(ax, study.describe(dataset=dataset, k=k))
            style.time_axis(ax, every_time)
        style.label(figure, axes, "Time of a fit", plots.measure_axis(axes, "y", study.measure))
        style.legend(figure, study.looks, lines=False)
        return figure

    corner = "upper" if study.measure.higher_is_better else "lower"
    caption = (
        f"The {corner} left corner is best. Times are the fit's alone, on a possibly busy machine. "
        f"{'Means over the predictors. ' * bool(study.varying('predictor'))}{study.bars}"
    )
    if count > len(cases):
        caption += f" Of the {count} pairs of data set and K, {len(cases)} are drawn."
    return Figure("cost_against_time", f"The {study.measure.noun} against time", caption, draw)


def _best_table(study: Study) -> Iterator[Table]:
    measure = study.measure
    by = study.varying("dataset", "k", "predictor", "corruption_model", "corruption")
    if not by:
        return
    scores = study.scored.groupby([*by, "algorithm"], sort=False)[measure.column].mean()
    lines = []
    for keys, case in scores.reset_index().groupby(by, sort=False):
        order = measure.means(case)
        line = dict(zip(by, keys, strict=True)) | {"best": order.index[0]}
        line[measure.column] = order.iloc[0]
        if len(order) > 1:
            line |= {"runner_up": order.index[1], "gap": abs(order.iloc[1] - order.iloc[0])}
        lines.append(line)
    caption = f"By mean {measure.noun}. The gap is the best one's lead over the runner-up."
    yield Table(
        "best",
        "The best algorithm in each setting",
        caption,
        pd.DataFrame(lines),
        folded=len(lines) > 16,
        columns={"gap": Column("Gap", ".2%" if measure.is_cost else measure.format)},
    )


def _summary_table(study: Study) -> Table:
    metrics = [study.measures[name].column for name in study.measures if name not in ("ari", "nmi")]
    values = ["cost", "cost_over_best", "cost_over_yardstick", *metrics, study.measure.column]
    by = study.varying(always=["algorithm"]) + ["setting"] * bool(study.grids)
    frame = means(study.every_setting, by, [*dict.fromkeys(values), "seconds"])
    caption = (
        "The mean over the repeats. The second yardstick is the mean cost of 20 plain k-means++ "
        f"seedings with no further step. {study.brackets}"
    )
    return Table("summary", "Every setting", caption, frame, folded=True)
