"""The colours and markers of every figure and page. It imports no plotting library."""

from collections.abc import Container, Iterable
from itertools import cycle
from typing import NamedTuple

INK = "#1c2430"
MUTED = "#5d6877"
RULE = "#dfe3e8"

# Okabe and Ito's colours, then Paul Tol's muted ones: both sets are made for colour-blind readers.
CLUSTER_COLOURS = (
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#332288",
    "#999933", "#882255", "#44aa99", "#ddcc77", "#aa4499", "#117733", "#888888",
)  # fmt: skip


class Look(NamedTuple):
    """How one algorithm is drawn. It has its own marker, so colour is never the only cue."""

    colour: str
    marker: str
    dashes: str = "-"


BUILT_IN = {
    "auto": Look("#d55e00", "o"),
    "lloyd": Look("#0072b2", "s"),
    "ergun": Look("#009e73", "^"),
    "ergun_fast": Look("#56b4e9", "v"),
    "nguyen": Look("#cc79a7", "D"),
    "fast_filtering": Look("#332288", "P"),
    "label_means": Look("#e69f00", "X"),
    "sampling": Look("#999933", "p"),
    "guided": Look("#117733", "H"),
    "hints": Look("#882255", "<"),
    # Dashed lines see no hints.
    "kmeans": Look(INK, "*", "--"),
    "kmeans_long": Look(MUTED, ">", "--"),
    "soft_kmeans": Look("#aa4499", "h", "--"),
    "seeding": Look("#888888", "x", "--"),
    "seeding_lloyd": Look("#882255", "+", "--"),
    "seeding_ergun": Look("#44aa99", "d", "--"),
}
SPARE_MARKERS = ("<", ">", "s", "^", "D", "v", "o", "p", "P", "X", "d", "H", "1", "2", "3", "4")


def cluster_colour(number: int) -> str:
    return CLUSTER_COLOURS[number % len(CLUSTER_COLOURS)]


def looks(algorithms: Iterable[str], unhinted: Container[str] = ()) -> dict[str, Look]:
    """A look for each name: a built-in's is the same everywhere, and others get what is left."""
    names = list(dict.fromkeys(algorithms))
    taken = {BUILT_IN[name].colour for name in names if name in BUILT_IN}
    colours = cycle(sorted(CLUSTER_COLOURS, key=lambda colour: colour in taken))
    used = {BUILT_IN[name].marker for name in names if name in BUILT_IN}
    markers = cycle(marker for marker in SPARE_MARKERS if marker not in used)
    return {
        name: BUILT_IN.get(name)
        or Look(next(colours), next(markers), "--" if name in unhinted else "-")
        for name in names
    }
