"""How an algorithm's score depends on the parameters of its grid."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure as Drawing

from kmeanslab.report import plots, style
from kmeanslab.report.document import Figure, Section, Table
from kmeanslab.report.palette import MUTED, looks
from kmeanslab.report.study import Study, some, spelled, unreduced
from kmeanslab.report.tables import means
from kmeanslab.study.statistics import summarise

MOST_DRAWN = 6  # data sets, and predictors
LETTERS_ACROSS = 26  # of tick labels in a panel


def tuning(study: Study) -> Iterator[Section]:
    measure = study.measure
    runs = unreduced(study.every_setting).dropna(subset=measure.column)
    blocks: list[Figure | Table | str] = [study.tuning]
    findings = []
    for name, tuned in study.tuned.items():
        rows = runs[runs.algorithm == name]
        if not (rows.setting == tuned).any():
            continue
        for parameter, values in study.grids[name].items():
            if len(values) > 1:
                blocks.append(_figure(study, name, parameter, rows))
        frame = means(rows, ["setting"], [measure.column, "seconds"])
        frame["runs"] = rows.groupby("setting", sort=False).size().to_numpy()
        frame["tuned"] = frame.setting == tuned
        caption = (
            "Means over all runs of a setting. The tuned one is the best of those that failed "
            f"least. {study.brackets}"
        )
        bold = pd.DataFrame({"setting": frame.tuned, measure.column: frame.tuned})
        blocks.append(Table(f"grid_{name}", f"Each setting of {name}", caption, frame, bold=bold))
        if len(scores := measure.means(rows, "setting")) > 1:
            findings.append(
                f"`{name}` does best with {tuned}, where its mean {measure.noun} is "
                f"{measure.say(scores[tuned])}; at its worst setting it is "
                f"{measure.say(scores.iloc[-1])}. The setting was chosen on these same runs."
            )
    if len(blocks) > 1:
        yield Section("Tuning", blocks, findings)


def _figure(study: Study, name: str, parameter: str, rows: pd.DataFrame) -> Figure:
    best = rows[rows.setting == study.tuned[name]].iloc[0]
    others = [f"param_{other}" for other in study.grids[name] if other != parameter]
    for other in others:
        rows = rows[rows[other].map(spelled) == spelled(best[other])]
    caption = (
        f"The grey line marks the tuned value. {'Other parameters are as tuned. ' * bool(others)}"
        f"{study.bands}"
    )
    values = rows[f"param_{parameter}"].map(spelled)
    draw = partial(_draw, study, parameter, rows, values, spelled(best[f"param_{parameter}"]))
    title = f"Sensitivity of {name} to {parameter}"
    return Figure(f"sensitivity_{name}_{parameter}", title, caption, draw)


def _draw(
    study: Study, parameter: str, rows: pd.DataFrame, values: pd.Series, tuned: str
) -> Drawing:
    """A panel for each data set and a curve for each predictor. Values stand evenly apart."""
    ticks = list(values.unique())
    if (numbers := pd.to_numeric(pd.Series(ticks), errors="coerce")).notna().all():
        ticks = [ticks[place] for place in np.argsort(numbers)]
    rows, score = plots.drawn(rows.assign(place=values.map(ticks.index)), study.measure)
    datasets = some(rows.dataset, MOST_DRAWN)
    if not rows.hinted.iloc[0]:  # its runs are the same under every predictor
        rows = rows.assign(predictor="")
    curves = looks(some(rows.predictor, MOST_DRAWN))
    figure, axes = style.panels(
        len(datasets), style.columns_for(len(datasets)), extra=0.2, sharey=True
    )
    names = [style.short(tick, 14) for tick in ticks]
    for ax, dataset in zip(axes, datasets, strict=True):
        table = summarise(rows[rows.dataset == dataset], ["predictor", "place"], score)
        for predictor, look in curves.items():
            plots.curve(ax, table[table.predictor == predictor], "place", look)
        ax.axvline(ticks.index(tuned), color=MUTED, lw=0.7)
        places = some(range(len(ticks)), 10)
        crowded = (max(map(len, names)) + 1) * len(places) > LETTERS_ACROSS
        ax.set_xticks(places, [names[place] for place in places], rotation=90 * crowded)
        style.title(ax, dataset)
    style.label(figure, axes, style.short(parameter), plots.measure_axis(axes, "y", study.measure))
    if len(curves) > 1:
        style.legend(figure, curves)
    return figure
