"""The algorithms across data sets, where the data set is the unit and not the seed."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from kmeanslab.report import critical_difference
from kmeanslab.report.columns import Column, counted, digits, listed, own
from kmeanslab.report.document import Figure, Section, Table
from kmeanslab.report.study import Study
from kmeanslab.report.tables import best_of
from kmeanslab.study.friedman import Comparison, compare
from kmeanslab.study.statistics import shared_by_all

EVERY_PREDICTOR = "all"
FEW = 6  # with fewer data sets, Wilcoxon's test cannot reach the 5% level
METHOD = (
    "Each data set gives each algorithm one score, the mean of its runs there, so these tests say "
    "what to expect of other data like it. Friedman's test asks whether any algorithms differ in "
    "rank. Nemenyi's test, and Wilcoxon's with Holm's correction, ask it of each pair. All "
    "three take the data sets to be independent."
)


def across(study: Study) -> Iterator[Section]:
    rows = study.scored
    if rows.dataset.nunique() < 2 or rows.algorithm.nunique() < 2:
        return
    parts = [("", rows)]
    if study.varying("predictor"):
        by_predictor = rows.groupby("predictor", sort=False)
        parts += [(str(name), part) for name, part in by_predictor if part.dataset.nunique() > 1]
    blocks: list[Figure | Table | str] = [METHOD]
    compared: dict[str, Comparison] = {}
    for predictor, part in parts:
        scores = _scores(study, part)
        complete = scores.dropna(axis="columns")
        if min(complete.shape) > 1:
            compared[predictor] = compare(study.measure.loss(complete.T))
        blocks += _table_and_diagram(study, predictor, scores, compared.get(predictor))
    if compared:
        blocks += _tests(compared)
    yield Section("Across data sets", blocks, _findings(study, compared.get("")))


def _scores(study: Study, rows: pd.DataFrame) -> pd.DataFrame:
    """A row for each algorithm and a column for each data set."""
    return pd.DataFrame(
        {
            name: study.measure.means(shared_by_all(part))
            for name, part in rows.groupby("dataset", sort=False)
        },
        index=rows.algorithm.unique(),
    )


def _table_and_diagram(
    study: Study, predictor: str, scores: pd.DataFrame, comparison: Comparison | None
) -> Iterator[Figure | Table]:
    measure, suffix = study.measure, predictor and f"_{predictor}"
    hints = f" with the hints of {predictor}" if predictor else ""
    pooled = " Means over the predictors." if not predictor and study.varying("predictor") else ""
    frame = scores.rename(columns=own)
    columns = {own(name): Column(name, measure.format) for name in scores}
    bold = best_of(frame, measure)
    caption = f"The mean of each algorithm's runs. The {measure.best} is in bold.{pooled}"
    if comparison:
        frame = frame.assign(rank=comparison.ranks).loc[comparison.ranks.index]
    if len(gaps := scores.columns[scores.isna().any()]):
        caption += f" Ranks and tests leave out {listed(list(gaps))}, where a value is missing."
    yield Table(
        f"across_datasets{suffix}",
        f"{measure.heading} on each data set{hints}",
        f"{caption} {study.tuning}",
        frame.reset_index(names="algorithm"),
        columns=columns,
        bold=bold.loc[frame.index],
    )
    if comparison:
        bars = (
            "A bar joins algorithms that differ by less than the critical difference (CD) of "
            "Nemenyi's test at the 5% level."
            if comparison.differ
            else "One bar joins all, since the test finds no difference at the 5% level."
        )
        yield Figure(
            f"critical_difference{suffix}",
            f"Critical-difference diagram{hints}",
            f"Mean ranks by {measure.noun} over {comparison.datasets} data sets; 1 is the best."
            f"{pooled} {_test(comparison)} gives {_p(comparison)}. {bars} {study.tuning}",
            partial(critical_difference.draw, comparison),
            draw_narrow=partial(critical_difference.draw, comparison, narrow=True),
        )


def _tests(compared: dict[str, Comparison]) -> Iterator[Table]:
    names = {name: name or EVERY_PREDICTOR for name in compared}
    spare = [] if len(compared) > 1 else ["predictor"]
    frame = pd.DataFrame(
        {"predictor": names[name], "datasets": each.datasets, "algorithms": len(each.ranks)}
        | {key: getattr(each, key) for key in ("statistic", "p_value", "critical_difference")}
        for name, each in compared.items()
    )
    caption = "With the correction for ties. It needs at least three algorithms."
    yield Table("friedman", "Friedman's test", caption, frame.drop(columns=spare))
    pairs = pd.concat({names[name]: each.pairs for name, each in compared.items()})
    frame = pairs.droplevel(1).reset_index(names="predictor").drop(columns=spare)
    caption = (
        "Wins, ties and losses count data sets. Nemenyi's and Holm's p-values allow for the number "
        f"of pairs. On fewer than {FEW} data sets, Wilcoxon's test cannot reach the 5% level."
    )
    yield Table("pairwise_tests", "Tests of each pair", caption, frame, folded=True)


def _test(comparison: Comparison) -> str:
    return "Friedman's test" if len(comparison.ranks) > 2 else "Wilcoxon's test"


def _p(comparison: Comparison) -> str:
    p = comparison.overall_p
    return "p < 0.001" if p < 0.001 else f"p = {digits(p)}"


def _findings(study: Study, comparison: Comparison | None) -> list[str]:
    if not comparison:
        return []
    ranks, test = comparison.ranks, f"{_test(comparison)} ({_p(comparison)})"
    leaders = list(ranks.index[ranks == ranks.iloc[0]])
    sentence = (
        f"Over {counted(comparison.datasets, 'data set')}, {listed(leaders, code=True, most=4)} "
        f"{'has' if len(leaders) == 1 else 'share'} the best mean rank by {study.measure.noun}, "
        f"{ranks.iloc[0]:.1f}."
    )
    if not comparison.differ:
        return [f"{sentence} {test} finds no difference."]
    beaten = list(ranks.index[ranks > ranks.iloc[0] + comparison.critical_difference])
    if not beaten:
        return [f"{sentence} {test} finds a difference, but Nemenyi's parts no pair."]
    behind = listed(beaten, code=True, most=4)
    return [f"{sentence} {test} finds a difference, and Nemenyi's puts {behind} behind."]
