"""Ergun et al.'s Algorithm 1, with a plain seeding's labels for hints."""

from dataclasses import replace

from ..hinted import ergun
from ..problem import Problem
from ..result import Clustering
from . import seeding


def fit(problem: Problem, alpha: float | None = None) -> Clustering:
    hinted = replace(problem, hints=seeding.fit(problem).labels, seed=problem.rng)
    return replace(ergun.fit(hinted, alpha), hint_of=None)
