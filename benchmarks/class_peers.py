"""Other ways to get classes from hints. Each takes rows and hints, and returns labels."""

from functools import partial

import numpy as np
from sklearn.base import clone
from sklearn.cluster import KMeans, kmeans_plusplus
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import pairwise_distances_argmin_min
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.semi_supervised import LabelSpreading

LOGISTIC = LogisticRegression(max_iter=300)
NEIGHBOURS = KNeighborsClassifier(10)


def cleanlab_scores(model, X, hints):
    """The hints with cleanlab's flagged rows relabelled, and each row's suspicion."""
    from cleanlab.filter import find_label_issues
    from cleanlab.rank import get_label_quality_scores

    classes, codes = np.unique(hints, return_inverse=True)
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    chances = cross_val_predict(model, X, codes, cv=folds, method="predict_proba")
    flagged = find_label_issues(codes, chances, n_jobs=1)
    labels = np.where(flagged, classes[chances.argmax(axis=1)], hints)
    return labels, 1 - get_label_quality_scores(codes, chances)


def cleanlab(model, X, hints):
    return cleanlab_scores(model, X, hints)[0]


def clean_learning(X, hints):
    """cleanlab's own estimator, which like ours ends with a model for new rows."""
    from cleanlab.classification import CleanLearning

    return CleanLearning(clone(LOGISTIC), find_label_issues_kwargs={"n_jobs": 1}).fit(X, hints)


def classify(model, X, hints):
    known = hints >= 0
    return np.where(known, hints, model.fit(X[known], hints[known]).predict(X))


def _means(X, labels, classes):
    return np.array([X[labels == label].mean(axis=0) for label in classes])


def seeded_kmeans(X, hints):
    start = _means(X, hints, range(hints.max() + 1))
    return np.where(hints >= 0, hints, KMeans(len(start), init=start, n_init=1).fit_predict(X))


def label_spreading(alpha, X, hints):
    model = LabelSpreading(kernel="knn", n_neighbors=10, alpha=alpha, max_iter=200)
    return np.where(hints >= 0, hints, model.fit(X, hints).transduction_)


def held_kmeans(k, X, hints):
    """k-means with the hinted rows held fixed: the cheapest of ten starts."""
    known, classes, fits = hints >= 0, np.unique(hints[hints >= 0]), []
    for seed in range(10):
        centres = kmeans_plusplus(X[~known], k, random_state=seed)[0]
        centres[classes] = _means(X, hints, classes)
        for _ in range(100):
            labels = np.where(known, hints, pairwise_distances_argmin_min(X, centres)[0])
            before, used = centres.copy(), np.unique(labels)
            centres[used] = _means(X, labels, used)
            if np.array_equal(before, centres):
                break
        fits.append((((X - centres[labels]) ** 2).sum(), labels))
    return min(fits, key=lambda fit: fit[0])[1]


CLEANLAB = {"cleanlab": [partial(cleanlab, LOGISTIC), partial(cleanlab, NEIGHBOURS)]}
FEW_LABELS = {
    "classifiers": [partial(classify, LOGISTIC), partial(classify, NEIGHBOURS)],
    "seeded k-means": [seeded_kmeans],
    "LabelSpreading": [partial(label_spreading, 0.2), partial(label_spreading, 0.9)],
}
