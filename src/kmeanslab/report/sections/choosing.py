"""Which K to take, where a study has several."""

from collections.abc import Iterator
from functools import lru_cache, partial

import pandas as pd
from matplotlib.figure import Figure as Drawing

from kmeanslab.report import plots, style
from kmeanslab.report.document import Figure, Section, Table
from kmeanslab.report.palette import MUTED, Look
from kmeanslab.report.study import Study
from kmeanslab.report.tables import means
from kmeanslab.segment.choose_k import (
    SAMPLE_ROWS,
    Candidate,
    Recommendation,
    Silhouette,
    recommend,
    stability,
)
from kmeanslab.study.statistics import summarise

MOST_REPEATS_SCORED = 10
MOST_DRAWN = 4
SCORES = {"cost": "Cost", "silhouette": "Silhouette", "stability": "Stability"}
METHOD = (
    "The silhouette is near 1 where rows lie far nearer their own cluster than the next, and is "
    f"taken on up to {SAMPLE_ROWS:,} sampled rows. Stability is the adjusted Rand index between "
    "repeats. The recommendation is the stable K with the best silhouette."
)


@lru_cache(1)
def recommendations(study: Study) -> dict[str, tuple[pd.DataFrame, Recommendation]]:
    """For each data set that has several Ks: the runs with their scores, and the K to take."""
    found = {}
    for name, rows in study.clean.groupby("dataset", sort=False):
        if (rows := _of_cheapest(rows)).k.nunique() > 1:
            rows = _scored(study, name, rows)
            scores = rows.groupby("k")[list(SCORES)].mean()
            found[name] = rows, recommend(Candidate(*values) for values in scores.itertuples())
    return found


def choosing(study: Study) -> Iterator[Section]:
    blocks: list[Figure | Table | str] = []
    scored, advice = [], []
    for name, (rows, choice) in recommendations(study).items():
        algorithm = rows.algorithm.iloc[0]
        scored.append(rows)
        advice.append((name, algorithm, choice.k, choice.reason))
        if rows.k.nunique() > 2 and len(blocks) < MOST_DRAWN:
            caption = f"From {algorithm}. The line marks the recommended K. {study.bands}"
            draw = partial(_draw, rows, study.looks[algorithm], choice.k)
            blocks.append(Figure(f"choose_k_{name}", f"Scores of each K: {name}", caption, draw))
    if not scored:
        return
    choices = pd.DataFrame(advice, columns=["dataset", "algorithm", "k", "reason"])
    frame = means(pd.concat(scored), study.varying("dataset", "k"), list(SCORES))
    caption = f"From up to {MOST_REPEATS_SCORED} repeats. {study.brackets}"
    blocks += [
        Table("recommended_k", "Recommended K", "Among the Ks that were tried.", choices),
        Table("choose_k", "Scores of each K", caption, frame, folded=len(scored) > 1),
    ]
    findings = [
        f"{f'For `{name}`, take' if study.varying('dataset') else 'Take'} K = {k}. {reason}"
        for name, _, k, reason in advice[:3]
    ]
    # A paper fixes its own Ks, so that advice on them is no finding.
    yield Section("Choosing K", [METHOD, *blocks], [] if study.manifest["paper"] else findings)


def _of_cheapest(rows: pd.DataFrame) -> pd.DataFrame:
    """The runs of the cheapest algorithm that has every K. Hints would make any K look stable."""
    algorithms = rows.groupby("algorithm", sort=False).agg(
        ks=("k", "nunique"), hinted=("hinted", "first"), cost=("cost_over_best", "mean")
    )
    best = algorithms.sort_values(["ks", "hinted", "cost"], ascending=[False, True, True]).index[0]
    return rows[(rows.algorithm == best) & (rows.repeat < MOST_REPEATS_SCORED)]


def _scored(study: Study, name: str, rows: pd.DataFrame) -> pd.DataFrame:
    silhouette = Silhouette(study.outputs.rows(name))
    parts = []
    for _, runs in rows.groupby("k"):
        labels = [study.outputs.labels(run) for _, run in runs.iterrows()]
        parts.append(
            runs.assign(silhouette=list(map(silhouette, labels)), stability=stability(labels))
        )
    return pd.concat(parts)


def _draw(rows: pd.DataFrame, look: Look, chosen: int) -> Drawing:
    scores = [score for score in SCORES if rows[score].notna().any()]
    figure, axes = style.panels(len(scores), height=2.0)
    for ax, score in zip(axes, scores, strict=True):
        plots.curve(ax, summarise(rows, ["k"], score), "k", look._replace(dashes="-"))
        ax.axvline(chosen, color=MUTED, lw=0.7)
        ax.set(title=SCORES[score], xlabel="K")
        style.whole_axis(ax, "x", list(rows.k))
        if score == "stability":
            style.at_least(ax, "y", 0.75, 1)
    style.log_axis(axes[0], "y")
    return figure
