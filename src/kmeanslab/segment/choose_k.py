"""The silhouette and stability, and the K that a study recommends from them. NumPy alone."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import isnan, log, nan
from typing import Any

import numpy as np

from kmeanslab.hints.agreement import adjusted_rand

SAMPLE_ROWS = 2000
STABLE = 0.8  # the adjusted Rand index from which two repeats count as the same answer
NEAR_TIE = 0.02  # silhouettes this close differ by about the error of sampling
WEAK = 0.25  # below this silhouette, clusters are conventionally read as no real structure


class Silhouette:
    """The mean silhouette on one seeded sample of rows, whose distances serve every labelling."""

    def __init__(self, X: Any, seed: int = 0) -> None:
        """X is an array or a CSR matrix."""
        n = X.shape[0]
        self.rows = np.sort(np.random.default_rng(seed).choice(n, min(n, SAMPLE_ROWS), False))
        if hasattr(X, "tocsr"):
            sample = X[self.rows].astype(np.float64)
            squared = (sample @ sample.T).toarray()
        else:
            sample = np.asarray(X[self.rows], dtype=np.float64)
            sample -= sample.mean(axis=0)  # or the products below cancel far from the origin
            squared = sample @ sample.T
        norms = squared.diagonal().copy()
        squared *= -2
        squared += norms
        squared += norms[:, None]
        self.distances = np.sqrt(np.maximum(squared, 0, out=squared), out=squared)

    def __call__(self, labels: np.ndarray) -> float:
        """The silhouette of `labels`, one for each row of X. NaN for a single cluster."""
        _, own, sizes = np.unique(labels[self.rows], return_inverse=True, return_counts=True)
        if len(sizes) < 2:
            return nan
        row = np.arange(len(own))
        sums = self.distances @ np.eye(len(sizes))[own]
        within = sums[row, own] / np.maximum(sizes[own] - 1, 1)
        sums[row, own] = np.inf
        between = (sums / sizes).min(axis=1)
        larger = np.maximum(within, between)
        scored = (sizes[own] > 1) & (larger > 0)  # a row alone in its cluster scores 0
        return float(np.sum((between - within)[scored] / larger[scored]) / len(own))


def stability(repeats: Sequence[np.ndarray]) -> np.ndarray:
    """For each repeat's labels, their adjusted Rand index with the next repeat's. NaN for one."""
    if len(repeats) < 2:
        return np.full(len(repeats), nan)
    following = [*repeats[1:], repeats[0]]
    return np.array([adjusted_rand(*pair) for pair in zip(repeats, following, strict=True)])


@dataclass(frozen=True)
class Candidate:
    """What is known of one K. A score that was not measured is NaN."""

    k: int
    cost: float
    silhouette: float
    stability: float = nan


@dataclass(frozen=True)
class Recommendation:
    k: int
    reason: str


def elbow(candidates: Iterable[Candidate]) -> int | None:
    """The K after which the cost's fall slows most, on logarithmic axes. None if it never slows."""
    ordered = sorted(candidates, key=lambda candidate: candidate.k)
    for candidate in ordered:
        if candidate.cost <= 0:
            return candidate.k
    points = np.array([(log(candidate.k), log(candidate.cost)) for candidate in ordered])
    if len(points) < 3:
        return None
    bends = np.diff(np.diff(points[:, 1]) / np.diff(points[:, 0]))
    return ordered[int(bends.argmax()) + 1].k if bends.max() > 0 else None


def recommend(candidates: Iterable[Candidate]) -> Recommendation:
    """The stable K with the best silhouette. The cost's elbow settles a near tie."""
    ordered = sorted(candidates, key=lambda candidate: candidate.k)
    scored = [candidate for candidate in ordered if not isnan(candidate.silhouette)]
    if not scored:
        return Recommendation(ordered[0].k, "No K gave two clusters, so this is just the smallest.")
    stable = [candidate for candidate in scored if not candidate.stability < STABLE] or scored
    best = max(stable, key=lambda candidate: candidate.silhouette)
    bend = elbow(ordered)
    near = {c.k: c for c in stable if c.silhouette >= best.silhouette - NEAR_TIE}
    chosen = best if bend is None else near.get(bend, best)

    if chosen is not best:
        reason = (
            f"Its silhouette, {chosen.silhouette:.2f}, is within {NEAR_TIE} of the best "
            f"(K = {best.k}), and the cost falls much more slowly after it."
        )
    else:
        rivals = "" if best.silhouette >= max(c.silhouette for c in scored) else " of the stable Ks"
        reason = f"It has the best silhouette{rivals}, {chosen.silhouette:.2f}."
        if bend is not None:
            where = "there too" if bend == chosen.k else f"at K = {bend}, which is worth a look too"
            reason += f" The cost's elbow lies {where}."
    return Recommendation(chosen.k, " ".join([reason, *_cautions(chosen, ordered)]))


def _cautions(chosen: Candidate, ordered: Sequence[Candidate]) -> Iterable[str]:
    if not isnan(chosen.stability):
        verb = "agree" if chosen.stability >= STABLE else "disagree, here and at every other K"
        yield f"Repeats {verb} (adjusted Rand index {chosen.stability:.2f})."
    if chosen.silhouette < WEAK:
        yield f"A silhouette under {WEAK} is weak: the data may have no distinct clusters."
    if len(ordered) > 1 and chosen is ordered[-1]:
        yield "It is the largest K tried, so try larger ones."
