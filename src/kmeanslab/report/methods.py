"""What each algorithm does, in a sentence for a reader who has not seen the docs."""

import json
from typing import Any

from kmeanslab.report.columns import listed

BUILT_IN = {
    "kmeans": "K-means without hints: a start, Lloyd's iteration, and by default a search that "
    "splits and merges clusters.",
    "kmeans_long": "K-means without hints, searching as long as `auto` does.",
    "soft_kmeans": "K-means without hints in which every row pulls on every centre.",
    "seeding": "The k-means++ seeding alone, without hints.",
    "seeding_lloyd": "The classic k-means: the k-means++ seeding, then Lloyd's iteration.",
    "seeding_ergun": "The estimator of `ergun` on a seeding's labels, without hints.",
    "hints": "The hints as they are given.",
    "label_means": "The mean of each hinted class.",
    "sampling": "The mean of a random sample of each hinted class.",
    "lloyd": "Lloyd's iteration from the means of the hinted classes.",
    "ergun": "Ergun and others' Algorithm 1: a robust mean of each class, column by column.",
    "ergun_fast": "Ergun and others' Algorithm 3, a faster form of `ergun`.",
    "nguyen": "Nguyen and others' estimator: in each column, the mean of a class's tightest rows.",
    "fast_filtering": "Huang and others' estimator: the mean of the rows near a class's best row.",
    "then_search": "A published estimator, followed by the search of `auto`.",
    "auto": "Our method for a low cost: several readings of the hints, then a search.",
    "guided": "Our method for the true classes: it weighs each row's hint against its features.",
}


def explain(manifest: dict[str, Any]) -> dict[str, str]:
    """A sentence for each algorithm of a study."""
    sentences, algorithms = {}, manifest["algorithms"]
    for name, entry in algorithms.items():
        method = entry.get("method")
        sees = "with" if entry["hinted"] else "without"
        sentences[name] = BUILT_IN.get(method, f"The study's own estimator, {sees} hints.")
        if method and method != name:
            kin = [other for other in algorithms.values() if other.get("method") == method]
            apart = _differing(entry["params"], [other["params"] for other in kin])
            sentences[name] = f"A setting of `{method}`{apart}. {sentences[name]}"
    return sentences


def _differing(params: dict[str, Any], others: list[dict[str, Any]]) -> str:
    """The parameters that tell one setting of a method from the study's others."""
    apart = [
        f"{key} = {value if isinstance(value, str) else json.dumps(value)}"
        for key, value in params.items()
        if any(other.get(key) != value for other in others)
    ]
    return f", with {listed(apart)}" if apart else ""
