"""Which clusters have earned the name of the hint that they were matched to."""

import numpy as np
from numpy import ndarray

from ..arrays import as_weights
from ..cluster.assign import all_distances, own_distances
from ..cluster.result import Clustering
from ..cluster.rows import AnyRows

FALSE_ALARMS = 0.02  # a bound on the chance that the test names any cluster under random hints
LEAST_LIFT = 0.05  # with many rows, even a trifle is significant
CLEAR_LIFT = 0.5  # with few rows, nothing is significant, so the size of the effect decides
FEWEST_HELD_OUT = 10  # with fewer shared rows, right hints often fail that check too


def earned_names(
    X: AnyRows, fit: Clustering, hints: ndarray, weights: ndarray | None = None
) -> ndarray:
    """`fit.hint_of`, with -1 for each cluster whose rows don't carry that hint beyond chance.

    `hints` are codes, with -1 where unknown. `fit.labels` must follow from the features alone:
    labels that weigh a row's own hint agree with any hints. Under cosine, X must have unit rows.
    """
    assert fit.hint_of is not None
    hint_of, labels, k = fit.hint_of, fit.labels, len(fit.hint_of)
    worth = _worth(as_weights(weights, len(X)), hints)
    is_known = hints >= 0
    agrees = is_known & (hint_of[labels] == hints)
    by_hint = np.bincount(hints[is_known], worth[is_known], hint_of.max() + 2)
    if (classes := np.count_nonzero(by_hint)) == 0:
        return np.full(k, -1)
    size, hinted = np.bincount(labels, worth, k), np.bincount(labels, worth * is_known, k)
    carriers, shared = by_hint[hint_of] * (hint_of >= 0), np.bincount(labels, worth * agrees, k)
    is_whole = (shared > 0) & (shared >= (1 - 1e-9) * np.maximum(hinted, carriers))
    # A single class can only be compared with the rows that have no hint.
    members, needed = hinted if classes > 1 else size, np.log(k * classes / FALSE_ALARMS)
    is_earned, evidence = _judge(shared, members, carriers, needed)
    is_earned |= is_whole

    # Each row pulls its own centre closer. With many columns, that alone makes random hints look
    # right, by evidence of about the number of columns. Such clusters are judged without the pull.
    averaged = size if fit.n_iter else carriers
    doubted = is_earned & (evidence < needed + 2 * X.shape[1]) & (shared >= FEWEST_HELD_OUT)
    if len(rows := np.flatnonzero(agrees & doubted[labels])):
        rows = rows[_would_leave(X, fit, rows, worth[rows] / averaged[labels[rows]])]
        # Twice, since a row also draws its like into the cluster, and they hold it there.
        lost = np.minimum(2 * np.bincount(labels[rows], worth[rows], k), shared)
        is_earned &= (lost == 0) | _judge(shared - lost, members, carriers, needed)[0]
    return np.where(is_earned, hint_of, -1)


def vanished_classes(hints: ndarray, hint_of: ndarray) -> ndarray:
    """The codes that some row carries, but no cluster."""
    is_lost = np.bincount(hints[hints >= 0], minlength=hint_of.max() + 1) > 0
    is_lost[hint_of[hint_of >= 0]] = False
    return np.flatnonzero(is_lost)


def _worth(weights: ndarray, hints: ndarray) -> ndarray:
    """How much each row counts as evidence. The weights' scale must not buy significance."""
    if not len(weights):
        return np.ones(len(hints))
    if not (known := weights[hints >= 0]).any():
        return np.zeros(len(hints))
    shares = known / known.sum()
    return weights / known.sum() / (shares @ shares)  # Kish's effective number of rows in all


def _judge(
    shared: ndarray, members: ndarray, carriers: ndarray, needed: float
) -> tuple[ndarray, ndarray]:
    """Whether each cluster and its hint share clearly more rows than chance, and the evidence.

    The evidence is the log-likelihood ratio of their 2 × 2 table against independence. The lift
    runs from 0 at chance to 1 where one of the two lies wholly within the other.
    """
    total = members.sum()
    chance, smaller = members * carriers / total, np.minimum(members, carriers)
    found = np.array(
        [shared, members - shared, carriers - shared, total - members - carriers + shared]
    )
    excess = shared - chance
    expected = found - np.outer([1, -1, -1, 1], excess)
    tiny = 1e-9 * total
    evidence = (found * np.log(np.maximum(found, tiny) / np.maximum(expected, tiny))).sum(axis=0)
    lift = excess / np.maximum(smaller - chance, tiny)
    is_most = (shared > 1) & (2 * shared > smaller) & (2 * shared >= np.maximum(members, carriers))
    is_significant = (evidence >= needed) & (lift >= LEAST_LIFT)
    return is_significant | (is_most & (lift >= CLEAR_LIFT)), evidence


def _would_leave(X: AnyRows, fit: Clustering, rows: ndarray, shares: ndarray) -> ndarray:
    """Whether each row is nearer another centre once its share is taken out of its own."""
    width = max(fit.centres.shape) if isinstance(X, ndarray) else len(fit.centres)
    leaves, step = np.empty(len(rows), bool), max(1, (1 << 20) // width)
    shares = np.minimum(shares, 0.5)
    if fit.metric == "cosine":  # a row pulls harder on the direction of a short mean
        cosines = 1 - own_distances(X, fit.centres, fit.labels) / 2
        lengths = np.bincount(fit.labels, cosines) / np.bincount(fit.labels).clip(1)
        shares = np.minimum(shares / lengths[fit.labels[rows]].clip(1e-9), 1)
    for first in range(0, len(rows), step):
        part = slice(first, first + step)
        distances = all_distances(X[rows[part]], fit.centres)
        own = np.arange(len(distances)), fit.labels[rows[part]]
        if fit.metric == "cosine":
            cosine, share = 1 - distances[own] / 2, shares[part]
            length = np.sqrt((1 - 2 * share * cosine + share**2).clip(1e-18))
            held_out = 2 - 2 * (cosine - share) / length
        else:
            held_out = distances[own] / (1 - shares[part]) ** 2
        distances[own] = np.inf
        leaves[part] = distances.min(axis=1) < held_out
    return leaves
