"""`PCA.fit` against scikit-learn's default solver, with each one's accuracy."""

from functools import partial

import numpy as np
import sklearn.decomposition

from kmeanslab import PCA

from . import shapes
from .timing import best_time, chosen, duration, header, row

COMPONENTS = {
    "seeds": [2],
    "phy": [10],
    "cifar10": [2, 10, 50],
    "pixels": [2],
    "million": [10],
    "many-centres": [32],
    "embeddings": [50],
    "short-and-wide": [5],
}


def _shortfall(centred, components, spectrum):
    """The share of the best possible variance that the components miss."""
    basis = np.linalg.qr(components.T.astype(np.float64))[0]
    return max(0.0, 1 - ((centred @ basis) ** 2).sum() / spectrum[-len(components) :].sum())


def main():
    header(
        "PCA", "data", "components", "ours", "over scikit-learn", "variance missed: ours", "theirs"
    )
    for name, X, _ in shapes.each(chosen(COMPONENTS)):
        centred = X - X.mean(axis=0, dtype=np.float64)
        narrow = centred if X.shape[1] < len(X) else centred.T
        spectrum = np.linalg.eigvalsh(narrow.T @ narrow)
        for count in COMPONENTS.get(name, [2]):
            PCA(count).fit(X)  # compile
            ours, mine = best_time(partial(PCA(count).fit, X))
            theirs, peer = best_time(
                partial(sklearn.decomposition.PCA(count, random_state=0).fit, X)
            )
            missed = [f"{_shortfall(centred, m.components_, spectrum):.0e}" for m in (mine, peer)]
            row(name, count, duration(ours), f"**{theirs / ours:.1f}×**", *missed)
