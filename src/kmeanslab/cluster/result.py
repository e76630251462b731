"""What every algorithm returns."""

from dataclasses import dataclass, field
from time import perf_counter

import numpy as np
from numpy import ndarray

from ..progress import announce


@dataclass
class Clustering:
    """Centres, with each row's nearest one and the cost of that."""

    centres: ndarray
    labels: ndarray
    cost: float
    n_iter: int = 0
    history: ndarray = field(default_factory=lambda: np.empty((0, 2)))  # seconds, best cost so far
    details: dict[str, float] = field(default_factory=dict)
    hint_of: ndarray | None = None  # for hinted fits: the hint matched to each cluster, or -1
    metric: str = "euclidean"  # under "cosine", the centres have length 1 and the cost sums 1 − cos
    limits: tuple[int, int] | None = None  # on size; the labels are the cheapest within them
    follows_hints: bool = False  # whether a row's label weighs its own hint


class History:
    """The best cost so far, against the time since the fit began."""

    def __init__(self, unit: float = 1.0) -> None:
        self.began, self.unit = perf_counter(), unit  # the cost of a squared distance of 1
        self.points: list[tuple[float, float]] = []

    def note(self, cost: float, stage: str) -> None:
        cost *= self.unit
        if not self.points or cost < self.points[-1][1]:
            self.points.append((perf_counter() - self.began, cost))
        announce(stage, self.points[-1][1])

    def ending_at(self, cost: float) -> ndarray:
        """The curve of a fit that ends at `cost`. A cheaper state on the way counts as that."""
        curve = np.array([*self.points, (perf_counter() - self.began, cost)])
        np.maximum(curve[:, 1], cost, out=curve[:, 1])
        curve[-1, 1] = cost
        return curve
