"""Choose K for a table, by how much tighter its clusters are than those of data with no groups.

This is the gap statistic of Tibshirani, Walther and Hastie, on a sample and with two references.
It draws from fixed seeds of its own, so the user's seed has no say in the choice.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import exp, log
from statistics import NormalDist

import numpy as np
from numpy import ndarray

from kmeanslab import pipeline
from kmeanslab.arrays import as_rows
from kmeanslab.cluster import registry
from kmeanslab.cluster.assign import label_means, nearest
from kmeanslab.cluster.result import Clustering
from kmeanslab.cluster.rows import AnyRows
from kmeanslab.progress import announce
from kmeanslab.reduce.taming import sample_rows
from kmeanslab.segment.choose_k import STABLE, Silhouette, stability

SAMPLE_ROWS = 3000
SMALLEST, LARGEST = 0.02, 0.85  # the shares of rows between which a segment is of use
PRACTICAL = 4  # segments, where the data prefers no number
CLEAR_GAP = 0.1  # the logarithm of the reference's cost over the data's
PRICE = 0.03  # the gap that a further segment must add; less beyond ten segments
FALSE_ALARMS = 0.05  # the chance that any K stands out in data with no groups
APART = 0.65  # the silhouette of groups that lie well apart
_CUT_GAIN = 0.16  # of the gap: what one cut of a stretched group may gain
_SMALL = 0.05  # a share that is too small for a segment that the data does not ask for
_FEW_ROWS = 3
_FEW_VALUES = 12
_FEWEST_AXES = 20
_EXACT = 20.0  # the gap of a fit with no cost


@dataclass(frozen=True)
class Option:
    """One K, as it did on the sample."""

    k: int
    shares: list[float]  # of the rows, the largest first
    gap: float
    noise: float  # the deviation of the gap in data that has no groups
    silhouette: float
    stability: float
    centres: ndarray

    @property
    def tighter(self) -> float:
        """By what share its cost is below that of data with no groups."""
        return 1 - exp(-self.gap)

    @property
    def flaw(self) -> str:
        return imbalance(self.shares) or (
            "differs between seeds" if self.stability < STABLE else ""
        )


@dataclass(frozen=True)
class Choice:
    options: list[Option]  # the chosen one first, and then the runners-up
    is_clear: bool
    reason: str
    rows: int  # in the sample


def imbalance(shares: Sequence[float] | ndarray) -> str:
    """Why segments of these sizes are of little use, or ""."""
    smallest = SMALLEST * min(1, 10 / len(shares))
    if min(shares) < smallest:
        return f"has a segment under {100 * smallest:.2g}%"
    return f"has a segment over {LARGEST:.0%}" if max(shares) > LARGEST else ""


def search_k(Z: AnyRows, ks: Sequence[int], owners: ndarray, weights: ndarray | None) -> Choice:
    """`owners` names the feature of each column. Rows of weight 0 have no say.

    Sparse rows are judged on their principal axes, where the options' centres then lie too.
    """
    usable = np.arange(len(Z)) if weights is None else np.flatnonzero(weights)
    rows = usable[sample_rows(len(usable), max(SAMPLE_ROWS, 30 * max(ks)))]
    weights = None if weights is None else weights[rows]
    drawn, axes = Z[rows], max(_FEWEST_AXES, max(ks))
    if not isinstance(drawn, ndarray):
        drawn = pipeline.reduce(drawn, min(axes, *drawn.shape), weights)[0]
        owners = np.arange(drawn.shape[1])
    full = sample = as_rows(np.asarray(drawn, np.float64))
    if min(full.shape) > axes:
        sample = pipeline.reduce(full, axes, weights)[0]
    references = list(_references(full, owners, sample.shape[1], weights))
    silhouette, options = Silhouette(sample), []

    def fit(X: ndarray, k: int, seed: int) -> Clustering:
        return registry.fit("kmeans", X, k, weights=weights, seed=seed)

    for number, k in enumerate(ks, 1):
        announce(f"K = {k} ({number} of {len(ks)})")
        fits = [fit(sample, k, seed) for seed in range(3)]
        best = min(fits, key=lambda each: each.cost)
        costs = np.array([[fit(X, k, 0).cost for X in draws] for draws in references])
        logs = np.log(np.maximum(costs, 1e-300))
        tightest = logs[logs.mean(axis=1).argmin()]
        gap = _EXACT if best.cost <= 0 else float(tightest.mean()) - log(best.cost)
        centres, mass = label_means(full, best.labels, k, weights)
        if not mass.all():  # there are fewer distinct rows than clusters
            gap = 0.0
        options.append(
            Option(
                k,
                sorted((mass / mass.sum()).tolist(), reverse=True),
                float(np.clip(gap, -_EXACT, _EXACT)),
                0.0 if best.cost <= 0 else float(tightest.std(ddof=1)),
                silhouette(best.labels),
                float(stability([each.labels for each in fits]).mean()),
                centres,
            )
        )
    return _choose(options, len(rows))


def stray_rows(Z: ndarray, choice: Choice, weights: ndarray | None) -> ndarray:
    """The rows of the chosen K's tiny clusters. K should be chosen again without them.

    Such rows are not far enough out to be known beforehand, but every K spends clusters on them.
    """
    chosen = choice.options[0]
    if chosen.shares[-1] == 0 or (choice.is_clear and not chosen.flaw):
        return np.empty(0, np.int64)
    labels = nearest(Z, chosen.centres)
    mass = np.bincount(labels, weights, chosen.k)
    shares, sizes = mass / mass.sum(), np.bincount(labels, minlength=chosen.k)
    is_tiny = (shares < SMALLEST) | ((sizes <= _FEW_ROWS) & (shares < _SMALL))
    rest = np.count_nonzero(~is_tiny[labels] & (True if weights is None else weights > 0))
    are_few = shares[is_tiny].sum() <= 2 * _SMALL and rest >= max(o.k for o in choice.options)
    return np.flatnonzero(is_tiny[labels] & are_few)


def _references(
    sample: ndarray, owners: ndarray, axes: int, weights: ndarray | None
) -> Iterator[list[ndarray]]:
    """Draws of data with the sample's spread and no groups, of one or two kinds.

    The first is uniform along the principal axes. Columns of a few values would beat that by their
    steps alone, so the second keeps them, and only shuffles each.
    """
    rng, n = np.random.default_rng(0), len(sample)
    draws = int(np.clip(5000 // n, 2, 100))

    def uniform(X: ndarray) -> ndarray:
        if not X.size:
            return X
        found = pipeline.reduce(as_rows(X), min(axes, *X.shape), weights)[1]
        points = rng.random((n, len(found.variances)))
        points = (points - points.mean(axis=0)) / points.std(axis=0, ddof=1)
        return points * np.sqrt(np.maximum(found.variances, 0))

    yield [as_rows(uniform(sample)) for _ in range(draws)]
    values = 1 + np.count_nonzero(np.diff(np.sort(sample, axis=0), axis=0), axis=0)
    stepped = values <= min(_FEW_VALUES, n / 5)
    if not (stepped & (values > 1)).any():
        return

    def shuffled() -> ndarray:
        blocks = [
            sample[:, stepped & (owners == owner)] for owner in dict.fromkeys(owners[stepped])
        ]
        X = as_rows(np.hstack([uniform(sample[:, ~stepped]), *map(rng.permutation, blocks)]))
        return pipeline.reduce(X, axes, weights)[0] if min(X.shape) > axes else X

    yield [shuffled() for _ in range(draws)]


def _uncut(best: Option, options: list[Option]) -> Option:
    """The K of groups that lie well apart, if `best` only cuts them into pieces.

    Scaling stretches round groups, and each cut of a stretched group raises the gap a little while
    it lowers the silhouette.
    """
    by_k, option = {each.k: each for each in options}, best
    while (fewer := by_k.get(option.k - 1)) and fewer.silhouette > option.silhouette:
        if option.gap - fewer.gap > _CUT_GAIN * (1 if option.silhouette >= APART else 2):
            break
        option = fewer
    return option if option.silhouette >= APART else best


def _choose(options: list[Option], rows: int) -> Choice:
    split = [option for option in options if option.k > 1] or options
    balanced = (
        [option for option in split if not imbalance(option.shares)]
        or [option for option in split if option.shares[-1] >= SMALLEST]
        or [max(split, key=lambda option: option.shares[-1])]
    )
    deviations = NormalDist().inv_cdf(1 - FALSE_ALARMS / len(split))

    def stands_out(option: Option) -> bool:
        return option.gap > max(CLEAR_GAP, CLEAR_GAP / 2 + deviations * option.noise)

    def merit(option: Option) -> float:
        return (
            option.gap - option.noise - PRICE * min(option.k, 10 + 10 * log(max(option.k / 10, 1)))
        )

    def convenience(option: Option) -> float:
        drawbacks = (
            abs(option.k - PRACTICAL) + 2 * bool(option.flaw) + 4 * (option.shares[-1] < _SMALL)
        )
        return option.gap / 2 - PRICE * drawbacks

    clear = [option for option in balanced if stands_out(option)]
    if clear:
        sound = [option for option in clear if not option.flaw] or clear
        chosen = _uncut(max(sound, key=merit), sound)
        reason = (
            f"K = {chosen.k} was chosen. Its clusters are {chosen.tighter:.0%} tighter than those "
            "of data with no groups, and no other K does better for its number of segments."
        )
        if chosen is options[-1] and chosen.gap < _EXACT:
            reason += " It is the largest K tried, so try larger ones."
    else:
        chosen = max(balanced, key=convenience)
        reason = (
            "The data has no clear groups: no usable K gives clusters much tighter than data "
            f"without groups would. K = {chosen.k} is offered as a practical division."
        )
    if chosen.flaw:
        reason += f" Its partition {chosen.flaw}."
    best = max(split, key=merit)
    if stands_out(best) and merit(best) > merit(chosen) + CLEAR_GAP and best.flaw:
        reason += f" K = {best.k} is tighter, but {best.flaw}."
    others = sorted(
        (o for o in options if o is not chosen), key=lambda o: (bool(o.flaw), -merit(o))
    )
    return Choice([chosen, *others], bool(clear), reason, rows)
