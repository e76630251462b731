"""Our method `guided`, at recovering the true classes from hints."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure as Drawing

from kmeanslab.papers.ours.claims import OURS
from kmeanslab.report import clustering, plots, style
from kmeanslab.report.columns import Column, counted, listed, own
from kmeanslab.report.document import Figure, Report, Section, Table
from kmeanslab.report.measure import ACCURACY
from kmeanslab.report.study import MOST_DATASETS_DRAWN, Study, some
from kmeanslab.report.tables import best_of
from kmeanslab.study.claims import Case, Claim, claim
from kmeanslab.study.statistics import difference, mean_of, pair, summarise

RIGHT = "all right"
KEPT = 0.99
CASE = ["dataset", "hints"]


def report(folder: Path) -> Report:
    return clustering.report(folder, _sections, cover="classes")


def _sections(study: Study) -> Iterator[Section]:
    if "accuracy" not in study.measures:
        return
    runs = with_hints(study.plain.dropna(subset="accuracy"))
    if not (runs.algorithm == "guided").any():
        return
    blocks: list[Figure | Table | str] = [
        "The aim here is the true classes, not a low cost. `hints` is the labels as given, `auto` "
        f"turns them into the cheapest k-means, and `kmeans` sees none. {ACCURACY.meaning}",
        Figure(
            "classes",
            "Accuracy with each kind of hints",
            f"Further right is better. Percentages are shares of corrupted labels. {study.bars}",
            partial(_draw, study, runs),
        ),
        _table(runs),
    ]
    yield Section("Keeping the classes", blocks, list(_findings(runs)), claims(runs), OURS)


def with_hints(runs: pd.DataFrame) -> pd.DataFrame:
    """Adds the column `hints`, which names a predictor and its corruption, and drops repeats.

    No corruption is the same under every model.
    """
    level = runs.corruption.map("{:.0%} ".format).astype(str) + runs.corruption_model
    is_truth = runs.predictor == "truth"
    spoilt = level.where(is_truth, runs.predictor + ", " + level)
    hints = spoilt.where(runs.corruption > 0, runs.predictor.mask(is_truth, RIGHT))
    return runs.assign(hints=hints).drop_duplicates([*CASE, "algorithm", "k", "repeat"])


def claims(runs: pd.DataFrame) -> list[Claim]:
    """Hints that are all right cannot be bettered, so they have a claim of their own."""
    wrong, right = runs[runs.hints != RIGHT], runs[runs.hints == RIGHT]
    kept = (
        Case(name, "", "Accuracy", mean_of(rows, "accuracy"), "above", KEPT)
        for name, rows in right[right.algorithm == "guided"].groupby("dataset", sort=False)
    )
    return [
        *claim("From labels that are all right, `guided` keeps 99% of them", "every case", kept),
        *claim(
            "From wrong labels, `guided` tends to be more accurate than those labels",
            "most cases",
            _gains(wrong, ["hints"]),
        ),
        *claim(
            "From wrong labels, `guided` tends to be more accurate than `auto` and `kmeans`",
            "most cases",
            _gains(wrong, ["auto", "kmeans"]),
        ),
    ]


def _gains(runs: pd.DataFrame, rivals: list[str]) -> Iterator[Case]:
    for (name, hints), rows in runs.groupby(CASE, sort=False):
        if len(order := ACCURACY.means(rows[rows.algorithm.isin(rivals)])):
            guided, rival = (rows[rows.algorithm == each] for each in ("guided", order.index[0]))
            gain = difference(pair(guided, rival, "algorithm", "accuracy"))
            measure = f"Accuracy of guided minus that of {order.index[0]}"
            yield Case(name, hints, measure, gain, "above", 0)


def _scores(runs: pd.DataFrame) -> pd.DataFrame:
    """A row for each data set and kind of hints, and a column for each algorithm."""
    return pd.DataFrame(
        [ACCURACY.means(rows) for _, rows in runs.groupby(CASE, sort=False)],
        index=pd.MultiIndex.from_frame(runs[CASE].drop_duplicates()),
        columns=runs.algorithm.unique(),
    )


def _table(runs: pd.DataFrame) -> Table:
    scores = _scores(runs).rename(columns=own)
    return Table(
        "classes",
        "Accuracy on each data set",
        "The mean over the repeats. The best of each row is in bold.",
        scores.reset_index(),
        headline=True,
        columns={own(name): Column(name, ACCURACY.format) for name in runs.algorithm.unique()},
        bold=best_of(scores.T, ACCURACY).T,
    )


def _findings(runs: pd.DataFrame) -> Iterator[str]:
    scores = _scores(runs)
    is_right = scores.index.get_level_values("hints") == RIGHT
    if len(wrong := scores[~is_right].dropna()):
        errors, sets = 1 - wrong.mean(), wrong.index.unique("dataset")
        others = [f"{errors[name]:.1%} for `{name}`" for name in errors.index if name != "guided"]
        sentence = (
            f"For the true classes: from wrong labels on {counted(len(sets), 'data set')}, "
            f"`guided` leaves {errors.guided:.1%} of the rows in the wrong class on average"
        )
        yield f"{sentence}, against {listed(others)}." if others else f"{sentence}."
        if "hints" in wrong and len(lost := (wrong.hints - wrong.guided).loc[lambda gap: gap > 0]):
            name, hints = lost.idxmax()
            yield (
                f"In {len(lost)} of {len(wrong)} settings `guided` is less accurate than its "
                f"hints, at most by {100 * lost.max():.2g} points (`{name}`, {hints})."
            )
    if len(right := scores[is_right].dropna()):
        changed = 1 - right.mean()
        shares = [f"`{n}` changes {changed[n]:.1%}" for n in ("guided", "auto") if n in changed]
        yield f"Of labels that are all right, {listed(shares)} on average."


def _draw(study: Study, runs: pd.DataFrame) -> Drawing:
    datasets = some(runs.dataset, MOST_DATASETS_DRAWN)
    tallest = runs.groupby("dataset").hints.nunique().max()
    figure, axes = style.panels(len(datasets), 2, 0.22 * tallest + 0.55, 0.2, sharex=True)
    for ax, name in zip(axes, datasets, strict=True):
        table = summarise(runs[runs.dataset == name], ["hints", "algorithm"], "accuracy")
        kinds = list(table.hints.unique())
        for algorithm, rows in table.groupby("algorithm", sort=False):
            look, places = study.looks[algorithm], rows.hints.map(kinds.index)
            ax.hlines(places, rows.low, rows.high, look.colour, lw=0.7)
            ax.plot(rows["mean"], places, **style.stroke(look, line=False), ms=5.5)
        plots.name_rows(ax, kinds)
        style.percent_axis(ax, "x")
        style.title(ax, name)
    style.label(figure, axes, ACCURACY.heading, "")
    style.legend(figure, study.looks, lines=False)
    return figure
