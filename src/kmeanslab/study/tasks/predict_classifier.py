"""Hints from anyone's classifier, trained on some of the true classes."""

from typing import Any

import numpy as np

from kmeanslab.errors import InputError
from kmeanslab.study import retries
from kmeanslab.study.estimator import blaming, load, seeded
from kmeanslab.study.store import Prepared
from kmeanslab.study.tasks.predict import Hints, truth


def classifier(
    data: Prepared, estimator: str, params: dict[str, Any], labelled: float, seed: int
) -> Hints:
    """Every row gets the classifier's answer, the rows that it was trained on too."""
    X, (known, names, *_) = data.rows, truth(data, labelled, seed)
    assert names is not None
    arguments, probabilities = seeded(estimator, seed) | params, None
    with blaming(estimator):
        model = load(estimator)(**arguments)
        model.fit(X[known >= 0], known[known >= 0])
        codes = np.asarray(model.predict(X))
        if hasattr(model, "predict_proba"):
            probabilities = np.zeros((len(known), len(names)))
            probabilities[:, np.unique(known[known >= 0])] = model.predict_proba(X)
    if codes.shape != known.shape or not np.isin(codes, known).all():
        raise InputError(f"{estimator} must predict one of the classes that it saw for each row.")
    return Hints(codes.astype(np.int32), names, probabilities, retries.loaded_files())
