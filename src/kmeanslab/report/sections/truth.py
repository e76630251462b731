"""How the clusters agree with a column of true classes."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from kmeanslab.hints.agreement import confusion
from kmeanslab.report.columns import in_words
from kmeanslab.report.document import Figure, Section, Table
from kmeanslab.report.study import MOST_DATASETS_DRAWN, Study, cheapest, some
from kmeanslab.report.tables import means
from kmeanslab.study.statistics import mean_of

LARGEST_CONFUSION = 200  # classes; more than that are ids, not classes


def truth(study: Study) -> Iterator[Section]:
    rows = study.clean.dropna(subset="ari")
    if rows.empty:
        return
    by = study.varying("dataset", "k", "algorithm", always=["algorithm"])
    caption = (
        "Both scores are 1 for the true classes; the Rand index is 0 for chance. "
        f"{'At the lowest corruption. ' if study.swept else ''}{study.brackets}"
    )
    frame = means(rows, by, ["ari", "nmi"])
    blocks: list[Figure | Table | str] = [
        Table(
            "agreement", "Agreement with the true classes", caption, frame, folded=len(frame) > 16
        )
    ]
    names = some(rows.dataset, MOST_DATASETS_DRAWN)
    for name in names:
        blocks += _confusion(study, rows[rows.dataset == name], folded=len(names) > 1)
    # A paper's claims already say what matters of the true classes.
    told = [] if len(names) > 2 or study.manifest["paper"] else names
    yield Section("True classes", blocks, [_finding(study, rows[rows.dataset == n]) for n in told])


def _finding(study: Study, rows: pd.DataFrame) -> str:
    algorithm, k = rows.groupby(["algorithm", "k"], sort=False).ari.mean().idxmax()
    score = in_words(mean_of(rows[(rows.algorithm == algorithm) & (rows.k == k)], "ari"), ".3f")
    of = f" of `{rows.dataset.iloc[0]}`" if study.varying("dataset") else ""
    return (
        f"`{algorithm}` at K = {k} agrees best with the true classes{of}, with an adjusted Rand "
        f"index of {score}."
    )


def _confusion(study: Study, rows: pd.DataFrame, folded: bool) -> Iterator[Table]:
    name = rows.dataset.iloc[0]
    classes, codes = study.datasets[name]["truth_names"], study.outputs.truth(name)
    if codes is None or len(classes) > LARGEST_CONFUSION:
        return
    k = min(rows.k.unique(), key=lambda k: abs(k - len(classes)))
    run = cheapest(rows[rows.k == k])
    counts = confusion(np.asarray(codes), study.outputs.labels(run))
    # In the order of their main class, the clusters put agreement on the diagonal.
    order = np.lexsort((-counts.max(axis=0), counts.argmax(axis=0)))
    frame = pd.DataFrame(counts[:, order], columns=[f"cluster_{number}" for number in order])
    frame.insert(0, "class", [str(text) for text in classes[: len(frame)]])
    caption = (
        f"The rows of each class in each cluster of the cheapest run at K = {k} ({run.algorithm})."
    )
    yield Table(f"confusion_{name}", f"Confusion table: {name}", caption, frame, folded=folded)
