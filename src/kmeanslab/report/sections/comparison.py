"""Which algorithm is cheapest, by how much, and at what price in time."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd
from matplotlib.figure import Figure as Drawing

from kmeanslab.report import plots, style
from kmeanslab.report.columns import duration, in_words, listed
from kmeanslab.report.document import Figure, Section, Table
from kmeanslab.report.study import MOST_DATASETS_DRAWN, Study, some
from kmeanslab.report.tables import means
from kmeanslab.study.statistics import TIE, mean_of, pair, ranks, ratio, shared_by_all, summarise

MOST_PANELS = 9
NEGLIGIBLE = 1e-4  # a gap in cost that no reader would act on
POOLED = {"dataset": "data set", "k": "K", "corruption": "level of corruption"}
BEST_KNOWN = (
    "Cost is the sum of squared distances to the nearest centre, in the data's space before any "
    "reduction. The best known cost is the least that any run of this study, or ten runs of the "
    "default k-means, reached on the same data set and K."
)


def comparison(study: Study) -> Iterator[Section]:
    rows = shared_by_all(study.plain)
    rows = rows.assign(rank=ranks(rows), excess=rows.cost_over_best - 1)
    order = rows.groupby("algorithm", sort=False).cost_over_best.mean().sort_values(kind="stable")
    names = list(order.index)
    ranking = means(rows, ["algorithm"], ["cost_over_best", "rank", "seconds"])
    ranking = ranking.set_index("algorithm").loc[names].reset_index()
    over = [POOLED[name] for name in study.varying(*POOLED)]
    pooled = f"Means over {'every ' + listed(over) if over else 'the runs'}{_reduction_note(study)}"

    blocks: list[Figure | Table | str] = [BEST_KNOWN]
    if len(rows) < len(study.plain):
        blocks.append("The ranking covers only the cells in which none of these algorithms failed.")
    if study.repeats == 1:
        blocks.append("With one repeat there are no intervals, and small gaps may be chance.")
    blocks.append(Table("ranking", "Ranking", f"{pooled}. {study.brackets}", ranking))
    if len(names) > 1:
        caption = f"{pooled}. Further left is better. {study.bars}"
        draw = partial(_draw_ranking, study, rows, names)
        blocks.insert(-1, Figure("ranking", "Cost, rank and time of each algorithm", caption, draw))
        blocks += [_time_figure(study, rows), _paired_table(study.plain, names)]
    blocks.append(_summary_table(study))
    yield Section("Algorithms", blocks, _findings(rows, names))


def _reduction_note(study: Study) -> str:
    used = list(study.plain.reduction.unique())
    if used == ["none"]:
        return ", without reduction" if study.varying("reduction") else ""
    return f", with the reduction {listed(used)}"


def _findings(rows: pd.DataFrame, names: list[str]) -> list[str]:
    of = dict(tuple(rows.groupby("algorithm")))
    leader = names[0]
    cost = f"{in_words(mean_of(of[leader], 'cost_over_best'), '.4f')} times the best known"
    if len(names) == 1:
        return [f"On average `{leader}` costs {cost}."]
    gaps = {name: ratio(pair(of[name], of[leader], "algorithm", "cost")) for name in names[1:]}
    level = [name for name, gap in gaps.items() if gap.mean < 1 + NEGLIGIBLE or gap.low <= 1]
    sentence = f"`{leader}` has the lowest mean cost, {cost}."
    if level:
        sentence += f" These runs cannot tell it from {listed(level, code=True)}."
    if behind := [name for name in gaps if name not in level]:
        gap = in_words(gaps[behind[0]], ".4f")
        sentence += f" Next comes `{behind[0]}`, at {gap} times its cost in paired runs."
    seconds = rows.groupby("algorithm").seconds.mean()
    fastest = seconds.idxmin()
    timing = f"`{leader}` is also the fastest, at {duration(seconds[leader])} a fit."
    if fastest != leader:
        timing = (
            f"A fit of `{leader}` takes {duration(seconds[leader])}. The fastest is `{fastest}`, "
            f"with {duration(seconds[fastest])} and {of[fastest].cost_over_best.mean():,.3f} times "
            "the best known cost."
        )
    return [sentence, timing]


def _draw_ranking(study: Study, rows: pd.DataFrame, names: list[str]) -> Drawing:
    figure, axes = style.panels(3, height=0.21 * len(names), extra=0.7, sharey=True)
    looks = {name: study.looks[name] for name in names}
    for ax, value, label in zip(
        axes,
        ("excess", "rank", "seconds"),
        (plots.ABOVE_BEST, "Mean rank by cost", "Time of a fit"),
        strict=True,
    ):
        plots.dots(ax, summarise(rows, ["algorithm"], value), looks)
        ax.set_xlabel(label)
    style.excess_axis(axes[0], "x")
    axes[1].set_xlim(0.5, len(names) + 0.5)
    style.whole_axis(axes[1], "x", range(1, len(names) + 1))
    style.time_axis(axes[2], rows.groupby("algorithm").seconds.mean())
    return figure


def _time_figure(study: Study, rows: pd.DataFrame) -> Figure:
    rows = rows[rows.dataset.isin(some(study.swept or rows.dataset, MOST_DATASETS_DRAWN))]
    cases = some(zip(rows.dataset, rows.k, strict=True), MOST_PANELS)

    def draw() -> Drawing:
        across = style.columns_for(len(cases))
        figure, axes = style.panels(len(cases), across, extra=0.2, sharey=True)
        for ax, (dataset, k) in zip(axes, cases, strict=True):
            case = rows[(rows.dataset == dataset) & (rows.k == k)]
            times, costs = (summarise(case, ["algorithm"], v) for v in ("seconds", "excess"))
            for time, cost in zip(times.itertuples(), costs.itertuples(), strict=True):
                look = study.looks[time.algorithm]
                ax.plot([time.mean] * 2, [cost.low, cost.high], color=look.colour, lw=0.7)
                ax.plot(time.mean, cost.mean, **style.stroke(look), ms=5.5)
            style.title(ax, study.describe(dataset=dataset, k=k))
            style.time_axis(ax, rows.groupby(["dataset", "k", "algorithm"]).seconds.mean())
        style.shared_excess_axis(axes)
        style.label(figure, axes, "Time of a fit", plots.ABOVE_BEST)
        style.legend(figure, study.looks, lines=False)
        return figure

    caption = (
        "The lower left corner is best. Times are the fit's alone, on a possibly busy machine."
    )
    return Figure("cost_against_time", "Cost against time", f"{caption} {study.bars}", draw)


def _paired_table(rows: pd.DataFrame, names: list[str]) -> Table:
    of = dict(tuple(rows.groupby("algorithm")))
    lines = []
    for first, second in combinations(names, 2):
        pairs = pair(of[first], of[second], "algorithm", "cost")
        tied = np.isclose(pairs["first"], pairs["second"], rtol=TIE, atol=0)
        cheaper = (pairs["first"] < pairs["second"]) & ~tied
        lines.append((first, second, ratio(pairs), cheaper.mean(), tied.mean()))
    caption = (
        "The first one's cost over the second's, as a geometric mean over runs that share their "
        "seed and hints. The intervals make no allowance for the number of pairs."
    )
    frame = pd.DataFrame(lines, columns=["algorithm", "against", "cost_ratio", "cheaper", "tied"])
    return Table("paired_algorithms", "Each pair of algorithms", caption, frame, folded=True)


def _summary_table(study: Study) -> Table:
    values = ["cost", "cost_over_best", "cost_over_yardstick", "seconds"]
    frame = means(study.runs, study.varying(always=["algorithm"]), values)
    caption = (
        "The mean over the repeats. The second yardstick is the mean cost of 20 plain k-means++ "
        f"seedings with no further step. {study.brackets}"
    )
    return Table("summary", "Every setting", caption, frame, folded=True)
