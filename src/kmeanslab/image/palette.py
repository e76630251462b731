"""The k colours that stand in best for an image's, by weighted k-means.

Equal pixels merge into one weighted colour. Seeding and the search run on a coarser
histogram, where its many rounds are cheap, and Lloyd then polishes them on the exact colours.
"""

import numpy as np

from kmeanslab.arrays import as_rows, as_weights
from kmeanslab.cluster import registry
from kmeanslab.cluster.assign import label_means
from kmeanslab.cluster.lloyd import Lloyd

_CELLS_A_CENTRE = 16
_FEWEST_CELLS = 1500
_SMALL_SEARCH = 100_000  # cells × centres
_MANY_COLOURS_A_CENTRE = 500
_POLISH_GAIN = 3e-4  # Lloyd stops when a step gains less than this share of the cost
_STRIP = 1 << 16


def pack(pixels: np.ndarray) -> np.ndarray:
    """Each row of red, green and blue as one 24-bit number."""
    packed = np.zeros((len(pixels), 4), np.uint8)
    for channel in range(3):
        packed[:, channel] = pixels[:, channel]
    return packed.view("<u4")[:, 0]


def unpack(packed: np.ndarray) -> np.ndarray:
    return packed.astype("<u4").view(np.uint8).reshape(-1, 4)[:, :3].copy()


def look_up(packed: np.ndarray, keys: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The value of each packed colour, or 0 for those that are not among `keys`."""
    table = np.zeros(1 << 24, values.dtype)  # only the pages that are touched take memory
    table[keys] = values
    found = np.empty(len(packed), values.dtype)
    for start in range(0, len(packed), _STRIP):  # indexing copies its index to 64 bits
        found[start : start + _STRIP] = table.take(packed[start : start + _STRIP])
    return found


def count_colours(packed: np.ndarray, alpha: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    """The distinct visible colours, and how many pixels have each. A faint one counts for less."""
    if alpha is None:
        return np.unique(packed, return_counts=True)
    pairs, counts = np.unique((packed << 8 | alpha)[alpha > 0], return_counts=True)
    colours, first = np.unique(pairs >> 8, return_index=True)
    return colours, np.add.reduceat(counts * (pairs & 255) / 255, first)


def find_palette(colours: np.ndarray, weights: np.ndarray, k: int, seed: int = 0) -> np.ndarray:
    """At most k distinct uint8 colours for more than k distinct ones."""
    colours, weights = as_rows(colours), as_weights(weights, len(colours))
    cells, mass = _coarsen(colours, weights, max(_FEWEST_CELLS, _CELLS_A_CENTRE * k))
    # For hundreds of colours the search gains about 1%, and would triple a small image's time.
    search = len(cells) * k <= _SMALL_SEARCH or len(colours) >= _MANY_COLOURS_A_CENTRE * k
    rough = registry.fit("kmeans", cells, k, weights=mass, seed=seed, split_merge=search)
    state = Lloyd(colours, rough.centres, weights)
    state.run(least_gain=_POLISH_GAIN * state.row_costs().sum())
    return np.unique(state.centres.round().astype(np.uint8), axis=0)


def _coarsen(
    colours: np.ndarray, weights: np.ndarray, fewest: int
) -> tuple[np.ndarray, np.ndarray]:
    """The mean and weight of each cell, in the coarsest grid that fills at least `fewest` cells."""
    for width in (16, 12, 8, 6, 4, 3, 2):
        side = 255 // width + 1
        red, green, blue = (colours // np.uint8(width)).T
        cell = (red.astype(np.int32) * side + green) * side + blue
        filled = np.zeros(side**3, bool)
        filled[cell] = True
        if (count := int(np.count_nonzero(filled))) >= fewest:
            numbers = np.cumsum(filled, dtype=np.int32) - 1
            means, mass = label_means(colours, numbers[cell], count, weights)
            return as_rows(means), mass
    return colours, weights
