"""The algorithms that may use a table's hints. It loads no numeric library, for --help's sake."""

from kmeanslab.cluster.registry import COST_METHODS

HINT_METHODS = ("guided", *COST_METHODS)


def default_method(k: int, classes: int) -> str:
    """Keep the classes, unless there are too few clusters for them."""
    return "guided" if k >= classes else "auto"
