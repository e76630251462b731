"""An algorithm of your own: any class with `fit`, in the manner of scikit-learn."""

import numpy as np
from scipy.spatial.distance import cdist


class TrimmedMeans:
    """Each centre is the mean of its hinted rows, without those farthest from their median."""

    def __init__(self, n_clusters, trim=0.2):
        self.n_clusters = n_clusters
        self.trim = trim

    def fit(self, X, y):
        """`y` holds the hints as whole numbers from 0, and -1 where there is none."""
        centres = []
        for hint in range(self.n_clusters):
            rows = X[y == hint] if np.any(y == hint) else X
            distances = np.linalg.norm(rows - np.median(rows, axis=0), axis=1)
            centres.append(rows[distances <= np.quantile(distances, 1 - self.trim)].mean(axis=0))
        self.cluster_centers_ = np.array(centres)
        self.labels_ = cdist(X, self.cluster_centers_).argmin(axis=1)
        return self
