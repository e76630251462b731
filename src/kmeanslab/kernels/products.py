"""Matrix products with centred rows, for PCA.

BLAS would need a centred copy of the data, and its sums depend on the thread count. Here a few rows
at a time are centred in the cache and multiplied in the type of `origin`, and the results are added
up in float64, in fixed stretches.
"""

from numpy import ndarray

from .frame import aligned_zeros
from .jit import inlined, kernel, routine
from .simd import accumulate, fma, get, load, load8, minimum, put, splat, sqrt, store
from .threads import claimed


@routine
def _centre_rows(
    X: ndarray, weights: ndarray, origin: ndarray, first: int, count: int, block: ndarray
) -> None:
    d, width = X.shape[1], block.shape[1]
    for r in range(count):
        for f in range(0, d & -8, 8):
            store(
                block,
                r * width + f,
                load8(X, (first + r) * d + f, origin) - load8(origin, f, origin),
            )
    for f in range(d & -8, d):
        for r in range(count):
            put(block, r * width + f, get(X, (first + r) * d + f) - get(origin, f))
    for r in range(count if len(weights) else 0):
        root = sqrt(get(weights, first + r))
        for f in range(d):
            put(block, r * width + f, get(block, r * width + f) * root)


@inlined
def _add_product(
    left: ndarray,
    start: int,
    across: int,
    along: int,
    right: ndarray,
    column: int,
    count: int,
    out: ndarray,
    at: int,
) -> None:
    """To 8 rows of `out`, add Σₜ left[start + row × across + t × along] × right[t, column:]."""
    sum0 = sum1 = sum2 = sum3 = sum4 = sum5 = sum6 = sum7 = splat(right, 0.0)
    for t in range(count):
        vector, factor = load(right, t * right.shape[-1] + column), start + t * along
        sum0 = fma(vector, get(left, factor), sum0)
        sum1 = fma(vector, get(left, factor + across), sum1)
        sum2 = fma(vector, get(left, factor + 2 * across), sum2)
        sum3 = fma(vector, get(left, factor + 3 * across), sum3)
        sum4 = fma(vector, get(left, factor + 4 * across), sum4)
        sum5 = fma(vector, get(left, factor + 5 * across), sum5)
        sum6 = fma(vector, get(left, factor + 6 * across), sum6)
        sum7 = fma(vector, get(left, factor + 7 * across), sum7)
    for row, sums in enumerate((sum0, sum1, sum2, sum3, sum4, sum5, sum6, sum7)):
        accumulate(out, at + row * out.shape[-1], sums)


@kernel
def add_scatter(
    X: ndarray, weights: ndarray, origin: ndarray, parts: ndarray, tickets: ndarray
) -> None:
    """`parts[p]` gets the upper triangle of the scatter about `origin` of the p-th stretch."""
    (n, d), (count, width, _) = X.shape, parts.shape
    size, lanes = 128, 64 // origin.itemsize
    # The spare columns keep rows from falling on the same cache sets.
    block = aligned_zeros(size, width + lanes * (width > 32), origin)
    for part in claimed(tickets, count):
        stop = n * (part + 1) // count
        for first in range(n * part // count, stop, size):
            rows = minimum(size, stop - first)
            _centre_rows(X, weights, origin, first, rows, block)
            for column in range(0, d, lanes):
                for f in range(0, minimum(column + lanes, d), 8):
                    at = (part * width + f) * width + column
                    _add_product(block, f, 1, block.shape[1], block, column, rows, parts, at)


@kernel
def apply_scatter(
    X: ndarray,
    weights: ndarray,
    origin: ndarray,
    vectors: ndarray,
    parts: ndarray,
    tickets: ndarray,
) -> None:
    """The same, times `vectors`, without forming it. Both are panels × columns × lanes."""
    (n, d), (count, panels, width, lanes) = X.shape, parts.shape
    size = 32
    block = aligned_zeros(size, width + lanes, origin)
    scores, stride = aligned_zeros(size, lanes, origin), width + lanes
    for part in claimed(tickets, count):
        stop = n * (part + 1) // count
        for first in range(n * part // count, stop, size):
            rows = minimum(size, stop - first)
            _centre_rows(X, weights, origin, first, rows, block)
            for panel in range(panels):
                for r in range(size):
                    store(scores, r * lanes, splat(scores, 0.0))
                for f in range(0, d, 256):
                    for r in range(0, rows, 8):
                        start, steps = (panel * width + f) * lanes, minimum(256, d - f)
                        _add_product(
                            block,
                            r * stride + f,
                            stride,
                            1,
                            vectors,
                            start,
                            steps,
                            scores,
                            r * lanes,
                        )
                for f in range(0, d, 8):
                    at = ((part * panels + panel) * width + f) * lanes
                    _add_product(block, f, 1, stride, scores, 0, rows, parts, at)
