"""The data sets: their size, their yardsticks, their hints, and a look at their clusters."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Drawing

from kmeanslab.report import plots, style
from kmeanslab.report.document import Figure, Section, Table
from kmeanslab.report.sections.choosing import recommendations
from kmeanslab.report.study import MOST_DATASETS_DRAWN, Study, cheapest, some

USUAL_PANELS = 6  # with fewer data sets, each is drawn at several Ks
MOST_EIGENVALUES = 4
# Smaller data is drawn whole, since a sample misses the few far rows that get their own centres.
MOST_ROWS_DRAWN, MOST_VALUES_DRAWN = 25_000, 2_000_000
SAMPLED = "A cross marks each centre. Of large data, a sample of rows is drawn."


def data(study: Study) -> Iterator[Section]:
    blocks: list[Figure | Table | str] = [_clusters(study), _facts(study)]
    blocks += [*_predictors(study), *_eigenvalues(study)]
    if notes := [(name, " ".join(d["notes"])) for name, d in study.datasets.items() if d["notes"]]:
        frame = pd.DataFrame(notes, columns=["dataset", "notes"])
        blocks.append(Table("notes", "Notes", "From reading the data.", frame, folded=True))
    yield Section("Data", blocks, _accuracy_findings(study))


def scatter(ax: Axes, study: Study, run: pd.Series, projected: bool) -> None:
    """One run's clusters, on the first two principal components or the two widest columns."""
    view, centres = study.outputs.view(run.dataset), study.outputs.centres(run)
    distinct = len(centres) if pd.isna(run.distinct_centres) else int(run.distinct_centres)
    places = plots.places_of(centres, distinct)
    labels, X = study.outputs.labels(run), study.outputs.rows(run.dataset)
    whole = isinstance(X, np.ndarray) and len(X) <= MOST_ROWS_DRAWN and X.size <= MOST_VALUES_DRAWN
    labels = labels if whole else labels[view.sample]
    if projected:
        points, centres = view.project(X) if whole else view.projected, view.project(centres)
        names = ["Component 1", "Component 2"]
    else:
        points, centres = X[:, view.columns] if whole else view.raw, centres[:, view.columns]
        names = [study.datasets[run.dataset]["feature_names"][column] for column in view.columns]
    if points.shape[1] == 1:  # spread a single column out by cluster
        points = np.column_stack([points, labels])
        centres, names = np.column_stack([centres, np.arange(len(centres))]), [names[0], "Cluster"]
    _, own, counts = np.unique(labels, return_inverse=True, return_counts=True)
    sizes = np.clip(600 / counts[own], 3, 10)  # small clusters stay visible
    plots.clustered(ax, points, plots.cluster_colours(labels), centres, sizes)
    plots.count_merged(ax, centres, places)
    ax.set(xlabel=style.short(names[0]), ylabel=style.short(names[1]))


def _clusters(study: Study) -> Figure:
    chosen = {name: choice.k for name, (_, choice) in recommendations(study).items()}
    rows = study.clean
    count = rows.dataset.nunique()
    rows = rows[rows.dataset.isin(some(rows.dataset, MOST_DATASETS_DRAWN))]
    ks_each = min(3, max(1, USUAL_PANELS // count))
    runs = [
        cheapest(case[case.k == k])
        for name, case in rows.groupby("dataset", sort=False)
        for k in _around(sorted(set(case.k)), chosen.get(name), ks_each)
    ]

    def draw() -> Drawing:
        height = 2.3 + 0.7 * (len(runs) < 3)
        across = min(3, style.columns_for(len(runs)))  # each panel needs room for its own axes
        figure, axes = style.panels(len(runs), across, height)
        for ax, run in zip(axes, runs, strict=True):
            scatter(ax, study, run, projected=study.datasets[run.dataset]["n_columns"] > 2)
            name = style.short(study.describe(dataset=run.dataset), 22)
            style.title(ax, f"{name}, K = {run.k}" if name else f"K = {run.k}")
        return figure

    caption = (
        f"{SAMPLED} Data of more than two columns is shown on its first two principal components, "
        "where distinct clusters may overlap."
    )
    if count > MOST_DATASETS_DRAWN:
        caption += f" Of the {count} data sets, {MOST_DATASETS_DRAWN} are drawn."
    return Figure("clusters", "The cheapest clustering found", caption, draw)


def _around(ks: list[int], chosen: int | None, count: int) -> list[int]:
    """The chosen K and its neighbours."""
    middle = ks.index(chosen) if chosen in ks else 0
    return sorted(sorted(ks, key=lambda k: abs(ks.index(k) - middle))[:count])


def _facts(study: Study) -> Table:
    several = study.varying("predictor")
    frame = pd.DataFrame(
        {
            "dataset": name,
            "rows": dataset["n_rows"],
            "columns": dataset["n_columns"],
            "k": int(k),
            "one_centre_cost": dataset["one_centre_cost"],
            **{key: facts[key] for key in ("yardstick", "best_known")},
            "predictor_accuracy": None if several else facts["predictor_accuracy"],
        }
        for name, dataset in study.datasets.items()
        for k, facts in dataset["by_k"].items()
    )
    caption = "A seeding's cost is the mean of 20 plain k-means++ seedings with no further step."
    frame = frame.dropna(axis="columns", how="all")
    return Table("datasets", "Sizes and yardsticks", caption, frame, folded=len(frame) > 12)


def _eigenvalues(study: Study) -> Iterator[Table]:
    frame = pd.DataFrame(
        {"dataset": name}
        | {
            f"eigenvalue_{number}": round(value, 9)
            for number, value in enumerate(dataset["eigenvalues"][:MOST_EIGENVALUES], 1)
        }
        for name, dataset in study.datasets.items()
        if dataset["eigenvalues"]
    )
    if len(frame):
        caption = "The smallest eigenvalues of each graph's normalised Laplacian."
        yield Table("eigenvalues", "Spectra", caption, frame, folded=True)


def _accuracies(study: Study) -> pd.DataFrame:
    lines = [
        (name, predictor, share)
        for name in study.datasets
        for predictor, share in study.predictor_accuracies(name).items()
    ]
    return pd.DataFrame(lines, columns=["dataset", "predictor", "predictor_accuracy"])


def _predictors(study: Study) -> Iterator[Table]:
    if study.varying("predictor") and len(frame := _accuracies(study)):
        caption = "The share of the hints that are the true class, before any corruption."
        yield Table("predictors", "How good each predictor is", caption, frame)


def _accuracy_findings(study: Study) -> list[str]:
    frame = _accuracies(study).query("predictor != 'truth'")
    return [
        f"The hints of `{predictor}` give the true class for {share:.1%} of the rows of `{name}` "
        "that they label."
        for name, predictor, share in (frame.to_numpy() if len(frame) <= 2 else [])
    ]
