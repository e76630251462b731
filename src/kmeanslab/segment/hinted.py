"""What hints add to a fit: the clusters' names, and the rows whose hints look wrong."""

from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np
from numpy import ndarray

from kmeanslab.cluster.result import Clustering
from kmeanslab.errors import InputError
from kmeanslab.hints.labels import check_classes, disagreements, encode
from kmeanslab.hints.names import vanished_classes

MOST_CLASSES = 1000  # to take K from; more are likelier ids than segments


@dataclass
class Hinted:
    codes: ndarray  # into `classes`, and -1 where a row has no hint
    classes: list[str]
    hint_of: ndarray  # the class whose name each cluster has earned, or -1
    names: list[str]  # of the clusters
    vanished: list[str]  # the classes that no cluster has earned
    #: The rows outside their hint's cluster, the clearest case first, and how clear each is.
    disputed: ndarray
    margins: ndarray


def encode_hints(hints: ndarray, sets_k: bool) -> tuple[ndarray, ndarray]:
    """Codes and classes, as `hints.labels.encode` gives them. Ids and measurements are refused."""
    codes, classes = encode(hints)
    if not len(classes):
        raise InputError("The column of `hints` is empty.")
    try:
        numbers = classes.astype(np.float64)  # a file's fractions arrive as text
    except ValueError:
        numbers = classes
    try:
        check_classes(codes, numbers, sets_k=False)
    except InputError as error:
        cause = str(error).partition(". ")[0].removeprefix("the hints")
        raise InputError(f"The `hints`{cause}. Put them into bins first.") from error
    if sets_k and len(classes) > min(MOST_CLASSES, max(len(codes) // 2, 10)):
        raise InputError(
            f"The `hints` have {len(classes):,} classes for {len(codes):,} rows. Are they ids or "
            "measurements? If not, set `k`."
        )
    return codes, classes


def compare_with_hints(
    Z: ndarray, fit: Clustering, codes: ndarray, classes: ndarray, guided: Any = None
) -> Hinted:
    """`fit.hint_of` must hold earned names only. `guided` is that algorithm's own result."""
    assert fit.hint_of is not None
    texts = [str(name) for name in classes]
    # Clusters that answer to no hint get names of the same kind that are not taken.
    if classes.dtype.kind in "iu":
        offered = (str(number) for number in count(int(classes.max()) + 1))
    else:
        offered = (f"new {number}" for number in count(1))
    spare = (name for name in offered if name not in texts)
    names = [texts[hint] if hint >= 0 else next(spare) for hint in fit.hint_of]
    if guided is None:
        disputed, margins = disagreements(Z, fit.centres, fit.labels, codes, fit.hint_of)
    else:
        disputed = guided.disagreements(codes)
        margins = guided.wrong_hint_proba[disputed]
    vanished = [texts[code] for code in vanished_classes(codes, fit.hint_of)]
    return Hinted(codes, texts, fit.hint_of, names, vanished, disputed, margins)
