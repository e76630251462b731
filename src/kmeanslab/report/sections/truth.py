"""How the clusters agree with a column of true classes."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from kmeanslab.hints.agreement import confusion
from kmeanslab.report.columns import Column
from kmeanslab.report.document import Figure, Section, Table
from kmeanslab.report.study import MOST_DATASETS_DRAWN, Study, some
from kmeanslab.report.tables import means

LARGEST_CONFUSION = 200  # classes; more than that are ids, not classes
NEAR_CHANCE = 0.1  # a best Rand index below this names no winner


def truth(study: Study) -> Iterator[Section]:
    rows = study.least_corrupted.dropna(subset="ari")
    if rows.empty:
        return
    by = study.varying("dataset", "k", "predictor", "algorithm", always=["algorithm"])
    caption = (
        "These scores serve the aim of the true classes, not that of a low cost. Each is at its "
        "highest for the true classes, and the Rand index is 0 for chance. "
        f"{'At the lowest corruption. ' if study.swept else ''}{study.brackets}"
    )
    frame = means(rows, by, ["accuracy", "ari", "nmi"])
    blocks: list[Figure | Table | str] = [
        Table(
            "agreement", "Agreement with the true classes", caption, frame, folded=len(frame) > 16
        )
    ]
    rows = _unless_all(rows, rows.method == "hints")  # they say nothing of a clustering
    names = some(rows.dataset, MOST_DATASETS_DRAWN)
    for name in names:
        blocks += _confusion(study, _telling(study, name), folded=len(names) > 1)
    told = [] if len(names) > 2 else names
    yield Section("True classes", blocks, [_finding(study, rows[rows.dataset == n]) for n in told])


def _finding(study: Study, rows: pd.DataFrame) -> str:
    scores = rows.groupby(["algorithm", "k", "predictor"], sort=False).ari.mean()
    algorithm, k, predictor = scores.idxmax()
    is_hinted = study.manifest["algorithms"][algorithm]["hinted"]
    hints = f" with the hints of `{predictor}`" if is_hinted and study.varying("predictor") else ""
    of = f" of `{rows.dataset.iloc[0]}`" if study.varying("dataset") else ""
    if scores.max() < NEAR_CHANCE:
        return (
            f"No clustering agrees with the true classes{of} much better than chance: the highest "
            f"adjusted Rand index is {scores.max():z.2f}."
        )
    return (
        f"`{algorithm}` at K = {k}{hints} agrees best with the true classes{of}, with an "
        f"adjusted Rand index of {scores.max():.2f}."
    )


def _telling(study: Study, name: str) -> pd.DataFrame:
    """A data set's least corrupted runs, less those that were handed the true classes."""
    rows = study.plain[(study.plain.dataset == name) & study.plain.stored].dropna(subset="ari")
    perfect = [hints for hints, share in study.predictor_accuracies(name).items() if share == 1]
    rows = _unless_all(rows, rows.method == "hints")
    rows = _unless_all(rows, rows.predictor.isin(perfect) & (rows.corruption == 0))
    return rows[rows.corruption == rows.groupby("predictor").corruption.transform("min")]


def _unless_all(rows: pd.DataFrame, unwanted: pd.Series) -> pd.DataFrame:
    return rows if unwanted.all() else rows[~unwanted]


def _confusion(study: Study, rows: pd.DataFrame, folded: bool) -> Iterator[Table]:
    name = rows.dataset.iloc[0]
    classes, codes = study.datasets[name]["truth_names"], study.outputs.truth(name)
    if codes is None or len(classes) > LARGEST_CONFUSION:
        return
    k = min(rows.k.unique(), key=lambda k: abs(k - len(classes)))
    run = study.best_run(rows[rows.k == k])
    counts = confusion(np.asarray(codes), study.outputs.labels(run))
    # In the order of their main class, the clusters put agreement on the diagonal.
    order = np.lexsort((-counts.max(axis=0), counts.argmax(axis=0)))
    frame = pd.DataFrame(counts[:, order], columns=[f"cluster_{number}" for number in order])
    frame.insert(0, "class", [str(text) for text in classes[: len(frame)]])
    caption = (
        f"The rows of each class in each numbered cluster of the best run by "
        f"{study.measure.noun} at K = {k} ({study.name_of(run)})."
    )
    columns = {f"cluster_{number}": Column(str(number)) for number in order}
    title = f"Confusion table: {name}"
    yield Table(f"confusion_{name}", title, caption, frame, folded=folded, columns=columns)
