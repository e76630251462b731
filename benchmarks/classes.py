"""`GuidedKMeans` against other ways to get classes from hints: errors, time and memory."""

import time
import warnings
from contextlib import suppress
from functools import partial

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import average_precision_score, confusion_matrix
from sklearn.preprocessing import scale
from threadpoolctl import threadpool_limits

from kmeanslab import GuidedKMeans
from kmeanslab.io.cifar10n import CLEAN, KINDS, read_cifar10n
from kmeanslab.kernels.threads import use_threads

from . import class_peers as peers
from . import labelled
from .growth import peak_megabytes
from .timing import chosen, duration, geometric_mean, header, row

DRAWS = 5
AS_GIVEN = {"hints": [lambda X, hints: hints]}
KINDS_OF_HINTS = {
    "right": ("All hints right", {}),
    "uniform": ("30% moved to a random other class", AS_GIVEN | peers.CLEANLAB),
    "pair": ("20% moved to the next class", AS_GIVEN | peers.CLEANLAB),
    "five": ("Five hints a class", peers.FEW_LABELS),
    "classifier": ("A classifier's hints, trained on five a class", AS_GIVEN),
}


def ours(X, hints, k=None):
    return GuidedKMeans(k, random_state=0).fit(X, hints)


def wrong(labels, y, hints):
    """The share of rows in the wrong class. New clusters get the unhinted classes that fit best."""
    classes, new = np.arange(y.max() + 1), np.setdiff1d(y, hints)
    table = confusion_matrix(labels, y, labels=classes)[np.ix_(new, new)]
    classes[new] = new[linear_sum_assignment(table, maximize=True)[1]]
    return np.mean(classes[labels] != y)


def errors(X, y, kind, rivals):
    """Each rival's error with its best model, on raw or standardised columns; then ours."""
    draws = [kind(X, y, np.random.default_rng(seed)) for seed in range(DRAWS)]

    def mean_error(method, rows):
        return np.mean([wrong(method(rows, hints), y, hints) for hints in draws])

    theirs = [
        min(mean_error(method, rows) for method in methods for rows in (X, scale(X)))
        for methods in rivals.values()
    ]
    return [*theirs, mean_error(lambda X, hints: ours(X, hints, y.max() + 1).labels_, X)]


def percent(shares):
    return [f"{100 * share:.1f}" for share in shares]


def tables(name):
    title, rivals = KINDS_OF_HINTS[name]
    header(f"{title}: rows in the wrong class, in %", "data", *rivals, "guided")
    results = {}
    for table in (*labelled.TUNED, *labelled.UNTUNED):
        try:
            results[table] = errors(*labelled.table(table), getattr(labelled, name), rivals)
            row(table, *percent(results[table]))
        except labelled.Missing as reason:
            row(table, f"skipped: {reason}")
    if untuned := [results[table] for table in labelled.UNTUNED if table in results]:
        row("**mean of the untuned**", *percent(np.mean(untuned, axis=0)))
    row("**mean**", *percent(np.mean(list(results.values()), axis=0)))


def new_classes():
    header("Half the classes hinted, on half their rows", "data", "held k-means", "guided")
    rivals = {"held": [partial(peers.held_kmeans, 10)]}
    row("digits", *percent(errors(*labelled.table("digits"), labelled.half, rivals)))


def cifar10n():
    path = labelled.ROOT / "data/prepared/cifar10n/none/rows.npy"
    if not path.exists():
        raise labelled.Missing("`make papers` has not written CIFAR-10N's features")
    X, labels = np.load(path), read_cifar10n(labelled.published("CIFAR-10_human.pt"))
    return X, {kind: values[: len(X)] for kind, values in labels.items()}


def human_labels():
    X, labels = cifar10n()
    columns = "hints", "cleanlab", "guided", "cleanlab's precision", "guided's"
    header("CIFAR-10N: errors in %, and average precision at finding them", "labels", *columns)
    for kind in KINDS:
        hints, y, model = labels[kind], labels[CLEAN], ours(X, labels[kind])
        theirs = [
            peers.cleanlab_scores(peer, rows, hints)
            for peer in (peers.LOGISTIC, peers.NEIGHBOURS)
            for rows in (X, scale(X))
        ]
        least = min(np.mean(found != y) for found, _ in theirs)
        best = max(average_precision_score(hints != y, suspicion) for _, suspicion in theirs)
        precision = average_precision_score(hints != y, model.wrong_hint_proba_)
        shares = percent([np.mean(hints != y), least, np.mean(model.labels_ != y)])
        row(kind, *shares, f"{best:.3f}", f"{precision:.3f}")


def segments():
    frame = pd.read_parquet(labelled.published("rfm.parquet"))
    model = ours(frame[["Recency", "Frequency", "TotalSpend"]], frame["Segment"])
    kept = (model.cluster_names_[model.labels_] == frame["Segment"]).groupby(frame["Segment"])
    header("The segments of rfm.parquet", "segment", "rows", "kept, in %")
    for segment, rows in kept:
        row(segment, len(rows), *percent([rows.mean()]))


def cpu_time(call, repeats=5):
    """The least processor time on one thread, which other work on the machine disturbs little."""
    times = []
    with threadpool_limits(1), use_threads(1):
        for _ in range(repeats):
            began = time.process_time()
            call()
            times.append(time.process_time() - began)
    return min(times)


def speed():
    cases = {}
    for name in (*labelled.TUNED, *labelled.UNTUNED):
        with suppress(labelled.Missing):
            X, y = labelled.table(name)
            cases[name] = X, scale(X), labelled.uniform(X, y, np.random.default_rng(0))
    with suppress(labelled.Missing):
        X, labels = cifar10n()
        cases["cifar10n"] = X, X, labels["random_label1"]
    columns = "guided", "over CleanLearning", "on scaled columns", "and only flagging"
    header("Processor time, against cleanlab with logistic regression", "data", *columns)
    ratios = []
    for name, (X, scaled, hints) in cases.items():
        seconds = cpu_time(partial(ours, X, hints))
        calls = [partial(peers.clean_learning, rows, hints) for rows in (X, scaled)]
        calls.append(partial(peers.cleanlab, peers.LOGISTIC, scaled, hints))
        ratios.append([cpu_time(call, 2) / seconds for call in calls])
        row(name, duration(seconds), *(f"{ratio:.1f}×" for ratio in ratios[-1]))
    row("**geometric mean**", "", *(f"{geometric_mean(r):.1f}×" for r in np.transpose(ratios)))


def growth():
    rng = np.random.default_rng(0)
    y = rng.integers(100, size=1_000_000)
    X = rng.normal(size=(len(y), 64))
    X += rng.normal(size=(100, 64))[y]
    hints = labelled.uniform(X, y, rng)
    columns = "processor time", "over a tenth of the rows", "input and peak allocation"
    header("64 columns, 100 classes, 30% wrong hints", "rows", *columns)
    before = None
    for n in 1000, 10_000, 100_000, 1_000_000:
        call = partial(ours, X[:n], hints[:n])
        memory = X[:n].nbytes / 1e6 + peak_megabytes(call)
        seconds = cpu_time(call, 1 if n > 10_000 else 3)
        ratio = f"{seconds / before:.1f}×" if before else ""
        row(f"{n:,}", duration(seconds), ratio, f"{memory:.0f} MB")
        before = seconds


PARTS = {name: partial(tables, name) for name in KINDS_OF_HINTS}
PARTS |= {"new": new_classes, "cifar10n": human_labels, "rfm": segments}
PARTS |= {"speed": speed, "growth": growth}


def main():
    warnings.simplefilter("ignore")  # the peers' notes on convergence and on small classes
    for name in chosen(PARTS):
        try:
            PARTS[name]()
        except labelled.Missing as reason:
            print(f"\n{name} is skipped: {reason}.")
