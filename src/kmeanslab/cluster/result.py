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


class History:
    """The best cost so far, against the time since the fit began."""

    def __init__(self) -> None:
        self.began = perf_counter()
        self.points: list[tuple[float, float]] = []

    def note(self, cost: float, stage: str) -> None:
        if not self.points or cost < self.points[-1][1]:
            self.points.append((perf_counter() - self.began, cost))
        announce(stage, self.points[-1][1])

    def ending_at(self, cost: float) -> ndarray:
        """The curve of a fit that ends at `cost`. A cheaper state on the way counts as that."""
        curve = np.array([*self.points, (perf_counter() - self.began, cost)])
        np.maximum(curve[:, 1], cost, out=curve[:, 1])
        curve[-1, 1] = cost
        return curve
