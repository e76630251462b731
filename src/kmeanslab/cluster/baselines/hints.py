"""The hints as they are given. A row without one goes to the nearest class's mean."""

from dataclasses import replace

import numpy as np

from ..hinted import label_means
from ..problem import Problem
from ..result import Clustering


def fit(problem: Problem) -> Clustering:
    means = label_means.fit(problem)
    assert means.hint_of is not None
    cluster_of = np.full(max(problem.hints.max(), means.hint_of.max()) + 2, -1, np.int32)
    cluster_of[means.hint_of[means.hint_of >= 0]] = np.flatnonzero(means.hint_of >= 0)
    given = cluster_of[problem.hints]  # an unknown hint, -1, finds the spare last entry
    return replace(means, labels=np.where(given >= 0, given, means.labels), follows_hints=True)
