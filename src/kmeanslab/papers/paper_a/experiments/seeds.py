"""Paper A's Tables I to IV, on the wheat seeds."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure as Drawing

from kmeanslab.papers.paper_a.claims import PAPER_A, seeds_claims
from kmeanslab.report import clustering, style
from kmeanslab.report.columns import listed
from kmeanslab.report.document import Figure, Report, Section, Table
from kmeanslab.report.palette import INK, Look
from kmeanslab.report.sections.data import scatter
from kmeanslab.report.study import Study
from kmeanslab.report.tables import means
from kmeanslab.study.statistics import mean_of

FAMILIES = {"kmeans": "hard", "soft_kmeans": "soft"}
VARIANTS = (("random", False), ("random", True), ("farthest", False), ("farthest", True))
# By table, family and K: the adjusted Rand index and the momentum of each of VARIANTS.
PUBLISHED = {
    ("I", "hard", 3): (
        (0.7166, 313.2168),
        (0.7166, 313.2168),
        (0.7103, 313.7343),
        (0.7166, 313.2168),
    ),
    ("II", "soft", 3): ((0.6715, 7.7976), (0.6712, 7.7882), (0.6715, 7.7976), (0.6717, 7.7646)),
    ("III", "hard", 10): (
        (0.3303, 193.2378),
        (0.3224, 191.5293),
        (0.3750, 199.1581),
        (0.3112, 200.5471),
    ),
    ("IV", "soft", 10): (
        (0.6033, 26.0271),
        (0.6085, 26.0117),
        (0.6033, 26.0269),
        (0.6033, 26.0266),
    ),
}
# A run matches if its Rand index rounds to the paper's, and its momentum is within the spread that
# the paper's own equal rows show.
SAME_RAND, SAME_MOMENTUM = 0.00005, 0.001
TERMS = (
    "The paper calls the adjusted Rand index “accuracy”. Its momentum is the sum of unsquared "
    "distances to the own centre, and for soft k-means the sum over the centres of their weighted "
    "mean distances. Each of its rows is one run; we repeat each, and show the run nearest to it."
)


def report(folder: Path) -> Report:
    return clustering.report(folder, _sections, cover="collapse")


def _sections(study: Study) -> Iterator[Section]:
    runs = _variants(study)
    tables = {key: _table(runs, *key) for key in PUBLISHED if len(_case(runs, *key[1:]))}
    if not tables:
        return
    blocks: list[Figure | Table | str] = [TERMS]
    for (number, family, k), frame in tables.items():
        title = f"{'Soft k-means' if family == 'soft' else 'K-means'} at K = {k}"
        rows = _case(runs, family, k)
        caption = (
            f"Our {len(rows):,} runs have Rand indices from {rows.ari.min():.4f} to "
            f"{rows.ari.max():.4f}, and momenta from {rows.momentum_sum.min():.4f} to "
            f"{rows.momentum_sum.max():.4f}. {study.brackets}"
        )
        answers = f"Paper A, Table {number}"
        blocks.append(Table(f"table_{number}", title, caption, frame, answers, headline=True))
    caption = "Each mark is one or more of our runs. Black rings are the paper's four rows."
    draw = partial(_draw_spread, study, runs, list(tables))
    blocks.append(
        Figure(
            "published_runs", "Our runs around the paper's", caption, draw, "Paper A, Tables I–IV"
        )
    )
    yield Section(
        "The paper's tables", blocks, [_matches(runs, tables)], seeds_claims(runs), PAPER_A
    )
    yield from _collapse(study, runs)


def _variants(study: Study) -> pd.DataFrame:
    """The runs of the paper's eight variants, which are known by their settings."""
    variants = pd.DataFrame(
        [
            (name, FAMILIES[entry["method"]], params["init"], bool(move), params["max_iter"])
            for name, entry in study.manifest["algorithms"].items()
            if entry["method"] in FAMILIES
            and (params := entry["params"])["init"] in ("random", "farthest")
            and (move := params["split_merge"]) is not True
        ],
        columns=["algorithm", "family", "start", "split_merge", "max_iter"],
    )
    return study.clean.merge(variants, on="algorithm")


def _case(runs: pd.DataFrame, family: str, k: int) -> pd.DataFrame:
    return runs[(runs.family == family) & (runs.k == k)]


def _table(runs: pd.DataFrame, number: str, family: str, k: int) -> pd.DataFrame:
    lines = []
    for (start, move), (ari, momentum) in zip(VARIANTS, PUBLISHED[number, family, k], strict=True):
        rows = _case(runs[(runs.start == start) & (runs.split_merge == move)], family, k)
        if rows.empty:
            continue
        gaps = (rows.ari - ari).abs(), (rows.momentum_sum - momentum).abs()
        nearest = rows.loc[(gaps[0] / ari + gaps[1] / momentum).idxmin()]
        lines.append(
            {
                "start": start,
                "split_merge": move,
                "paper_ari": ari,
                "nearest_ari": nearest.ari,
                "paper_momentum": momentum,
                "nearest_momentum": nearest.momentum_sum,
                "matching": ((gaps[0] <= SAME_RAND) & (gaps[1] <= SAME_MOMENTUM)).mean(),
                "mean_ari": mean_of(rows, "ari"),
                "mean_momentum": mean_of(rows, "momentum_sum"),
            }
        )
    return pd.DataFrame(lines)


def _matches(runs: pd.DataFrame, tables: dict[tuple[str, str, int], pd.DataFrame]) -> str:
    counts = [
        f"{(frame.matching > 0).sum()} of {len(frame)} in Table {number}"
        for (number, _, _), frame in tables.items()
    ]
    sentence = f"Our runs reproduce both numbers of these rows of paper A: {listed(counts)}."
    for (number, family, k), frame in tables.items():
        if not frame.matching.any():
            ours = _case(runs, family, k)
            inside = frame.paper_ari.between(ours.ari.min(), ours.ari.max())
            inside &= frame.paper_momentum.between(ours.momentum_sum.min(), ours.momentum_sum.max())
            sentence += (
                f" Table {number} shows single runs among many local optima; {inside.sum()} of its "
                f"{len(frame)} rows lie within the range of ours."
            )
    return sentence


def _draw_spread(study: Study, runs: pd.DataFrame, keys: list[tuple[str, str, int]]) -> Drawing:
    figure, axes = style.panels(len(keys), across=2, extra=0.2)
    paper = Look(INK, "o")
    for ax, (number, family, k) in zip(axes, keys, strict=True):
        for name, rows in _case(runs, family, k).groupby("algorithm", sort=False):
            marks = rows[["momentum_sum", "ari"]].round(5).drop_duplicates().to_numpy()
            ax.plot(*marks.T, **style.stroke(study.looks[name], line=False), alpha=0.8)
        published = np.array(PUBLISHED[number, family, k])
        ax.plot(*published.T[::-1], **style.stroke(paper, line=False), ms=11, mew=1)
        ax.set_title(f"Table {number}: {family}, K = {k}")
        ax.margins(0.1)
    style.label(figure, axes, "Momentum", "Adjusted Rand index")
    looks = {name: study.looks[name] for name in runs.algorithm.unique()}
    style.legend(figure, looks | {"the paper": paper}, lines=False)
    return figure


def _collapse(study: Study, runs: pd.DataFrame) -> Iterator[Section]:
    soft = runs[runs.family == "soft"]
    if soft.empty:
        return
    beta = f"β = {soft.beta.median():g}"
    counts = soft.groupby("k").distinct_centres
    fewest = counts.min()
    places = [
        f"{k} centres end on {fewest[k]:g} places in {(found == fewest[k]).mean():.0%} of the runs"
        for k, found in counts
    ]
    finding = f"In soft k-means at {beta}, {listed(places)}."
    if (fewest < fewest.index).all():
        finding += (
            " Its high Rand index at a large K comes of this collapse, and rests on the slight "
            "gaps left between merged centres."
        )
    # Centres merge slowly, so a run that is cut short passes for a better one.
    if cut := (soft.n_iter >= soft.max_iter).sum():
        finding += f" {cut:,} runs stopped at `max_iter`; raise it before you trust their verdicts."
    shown = runs.drop_duplicates(["k", "family"]).sort_values(["k", "family"])

    def draw() -> Drawing:
        figure, axes = style.panels(len(shown), across=2, height=2.2, sharex=True, sharey=True)
        for ax, (_, run) in zip(axes, shown.iterrows(), strict=True):
            scatter(ax, study, run, projected=True)
            found = f": {run.distinct_centres:g} distinct centres" if run.family == "soft" else ""
            ax.set_title(f"{run.family.capitalize()}, K = {run.k}{found}")
            ax.label_outer()
        return figure

    caption = (
        f"The first run of each kind. At {beta} the soft centres fall onto each other, and ×n "
        "counts those under one cross. Each row has the colour of its nearest centre, so the "
        "slight gaps left between merged centres still part the rows."
    )
    by = ["k", "split_merge", "start"]
    frame = means(soft.sort_values(by), by, ["distinct_centres", "cost_over_best"])
    blocks: list[Figure | Table | str] = [
        "The paper gives no β. With the unsquared distance, β = 0.5 reproduces its numbers.",
        Figure("collapse", "Where the centres end", caption, draw),
        Table("collapse", "Distinct soft centres", f"At {beta}. {study.brackets}", frame),
    ]
    yield Section("Collapsing centres", blocks, [finding])
