"""Distances and means for sparse rows and dense centres.

A distance is |x|² − 2 x·c + |c|², which reads only the row's stored values. Where rounding could
change the answer, `exact_distance` decides, and that has the bits of the dense distance.
"""

from typing import NamedTuple

import numpy as np
from numpy import ndarray

from .exact import squared_distance, weight_of
from .frame import ROUNDING, aligned_zeros
from .jit import inlined, kernel, routine
from .simd import (
    bits,
    fma,
    four_zeros,
    get,
    load,
    load_four,
    lowest_bit,
    maximum,
    minimum,
    put,
    smallest,
    splat,
    sqrt,
    store,
    total,
    where,
)
from .threads import claimed

BLOCK = 256  # rows that a thread claims at a time
CANCELLED = 1e-4  # a distance below this share of its terms has lost too many digits


class Csr(NamedTuple):
    """Compressed rows, each with rising columns and no stored zero."""

    values: ndarray
    columns: ndarray
    starts: ndarray
    norms: ndarray  # each row's squared length


class Points(NamedTuple):
    centres: ndarray
    support: ndarray  # for each centre, the columns in which it isn't 0
    counts: ndarray  # how many those are
    norms: ndarray  # each centre's squared length


class Table(NamedTuple):
    """The centres in float32, laid out so that one stored value meets 16 of them at a time."""

    entries: ndarray  # columns × centres, padded to a multiple of 16, times `scale`
    scale: float  # a power of two that brings the rows' values near 1


@routine
def exact_distance(X: Csr, at: int, stop: int, points: Points, j: int, lanes: ndarray) -> float:
    """`exact.squared_distance` for the values from `at` to `stop`, without its terms of 0."""
    d = points.centres.shape[1]
    whole, other, last = d & -8, j * d, j * d + get(points.counts, j)
    store(lanes, 0, splat(lanes, 0.0))
    store(lanes, 8, splat(lanes, 0.0))
    result, is_folded = 0.0, False
    while True:
        own = np.int64(get(X.columns, at)) if at < stop else d
        theirs = np.int64(get(points.support, other)) if other < last else d
        f = minimum(own, theirs)
        if f >= whole and not is_folded:
            result, is_folded = total(load(lanes, 0) + load(lanes, 8)), True
        if f == d:
            return result
        gap = (np.float64(get(X.values, at)) if own == f else 0.0) - get(points.centres, j * d + f)
        at, other = at + (own == f), other + (theirs == f)
        if is_folded:
            result += gap * gap
        elif d <= 128:
            put(lanes, f & 7, get(lanes, f & 7) + gap * gap)
        else:
            lane = f if f < 8 else (f - (whole & 8)) & 15
            put(lanes, lane, fma(gap, gap, get(lanes, lane)))


@routine
def _survey(points: Points, j: int) -> None:
    """Note the support and the length of centre j."""
    centres, d = points.centres, points.centres.shape[1]
    count, squares, rest = 0, splat(centres, 0.0), 0.0
    for f in range(0, d & -8, 8):
        values = load(centres, j * d + f)
        squares, flags = fma(values, values, squares), bits(values > 0.0) | bits(values < 0.0)
        while flags:
            put(points.support, j * d + count, f + lowest_bit(flags))
            flags &= flags - 1
            count += 1
    for f in range(d & -8, d):
        value = get(centres, j * d + f)
        if value != 0:
            put(points.support, j * d + count, f)
            count, rest = count + 1, rest + value * value
    put(points.counts, j, count)
    put(points.norms, j, total(squares) + rest)


@kernel
def survey(points: Points, tickets: ndarray) -> None:
    for j in claimed(tickets, len(points.centres)):
        _survey(points, j)


@routine
def _tabulate(points: Points, j: int, table: Table, scale: float) -> None:
    """Write centre j into the table, or with a scale of 0 wipe it out."""
    d, width = table.entries.shape
    for at in range(j * d, j * d + get(points.counts, j)):
        f = np.int64(get(points.support, at))
        put(table.entries, f * width + j, get(points.centres, j * d + f) * scale)


@kernel
def tabulate(points: Points, table: Table) -> None:
    for j in range(len(points.centres)):
        _tabulate(points, j, table, table.scale)


@inlined
def _product(X: Csr, i: int, centres: ndarray, j: int) -> float:
    result, first = 0.0, j * centres.shape[1]
    for at in range(get(X.starts, i), get(X.starts, i + 1)):
        result += get(X.values, at) * get(centres, first + get(X.columns, at))
    return result


@inlined
def _distance(X: Csr, i: int, points: Points, j: int, product: float, lanes: ndarray) -> float:
    terms = get(X.norms, i) + get(points.norms, j)
    if terms - 2 * product > CANCELLED * terms:
        return terms - 2 * product
    return exact_distance(X, get(X.starts, i), get(X.starts, i + 1), points, j, lanes)


@kernel
def measure_rows(X: Csr, norms: ndarray) -> None:
    for i in range(len(norms)):
        result = 0.0
        for at in range(get(X.starts, i), get(X.starts, i + 1)):
            result += np.float64(get(X.values, at)) * np.float64(get(X.values, at))
        put(norms, i, result)


@kernel
def measure_own(X: Csr, points: Points, labels: ndarray, out: ndarray, tickets: ndarray) -> None:
    lanes = np.empty(16)
    for block in claimed(tickets, -(-len(out) // BLOCK)):
        for i in range(block * BLOCK, minimum((block + 1) * BLOCK, len(out))):
            j = np.int64(get(labels, i))
            put(out, i, _distance(X, i, points, j, _product(X, i, points.centres, j), lanes))


@kernel
def measure_all(X: Csr, points: Points, columns: ndarray, out: ndarray, tickets: ndarray) -> None:
    """`columns` holds the centres as columns, padded to a multiple of 8."""
    (n, k), width = out.shape, columns.shape[1]
    lanes, products = np.empty(16), np.empty(width)
    for block in claimed(tickets, -(-n // BLOCK)):
        for i in range(block * BLOCK, minimum((block + 1) * BLOCK, n)):
            for j in range(0, width, 8):
                sums = splat(columns, 0.0)
                for at in range(get(X.starts, i), get(X.starts, i + 1)):
                    entries = load(columns, get(X.columns, at) * width + j)
                    sums = fma(entries, get(X.values, at), sums)
                store(products, j, sums)
            for j in range(k):
                put(out, i * k + j, _distance(X, i, points, j, get(products, j), lanes))


@inlined
def _score(X: Csr, i: int, table: Table, norms: ndarray, scores: ndarray) -> None:
    """|c|² − 2 x·c for all centres, in the table's units."""
    entries, width, factor = table.entries, table.entries.shape[1], -2 * table.scale
    start, stop = get(X.starts, i), get(X.starts, i + 1)
    for j in range(0, width & -64, 64):
        sums = four_zeros()
        for at in range(start, stop):
            four = load_four(entries, get(X.columns, at) * width + j, 16)
            sums = fma(four, get(X.values, at) * factor, sums)
        store(scores, j, sums + load_four(norms, j, 16))
    for j in range(width & -64, width, 32):
        second = minimum(j + 16, width - 16)
        low = high = splat(entries, 0.0)
        for at in range(start, stop):
            first, value = get(X.columns, at) * width, get(X.values, at) * factor
            low = fma(load(entries, first + j), value, low)
            high = fma(load(entries, first + second), value, high)
        store(scores, j, low + load(norms, j))
        store(scores, second, high + load(norms, second))


@inlined
def _two_least(scores: ndarray) -> tuple[int, float, float]:
    """The place of the least score, that score, and the next. It has no branch to mispredict."""
    least = second = splat(scores, np.inf)
    firsts = splat(scores, 0.0)
    for first in range(0, len(scores), 16):
        values = load(scores, first)
        firsts = where(values < least, splat(scores, first), firsts)
        second, least = minimum(maximum(values, least), second), minimum(values, least)
    best = smallest(least)
    is_beaten = least > best
    lanes = bits(is_beaten) ^ 0xFFFF
    runner_up = best if lanes & (lanes - 1) else smallest(where(is_beaten, least, second))
    start = np.int64(smallest(where(is_beaten, splat(scores, np.inf), firsts)))
    return start + lowest_bit(lanes), np.float64(best), np.float64(runner_up)


@routine
def _decide(
    X: Csr,
    i: int,
    points: Points,
    scores: ndarray,
    limit: float,
    error: float,
    rivals: ndarray,
    spare: ndarray,
) -> int:
    """The nearest of the centres whose scores aren't over `limit`. `error` is that of float64."""
    count, least = 0, np.inf
    for j in range(len(points.centres)):
        put(rivals, count, j)
        count += not get(scores, j) > limit
    for c in range(count):
        j = get(rivals, c)
        score = get(points.norms, j) - 2 * _product(X, i, points.centres, j)
        put(spare, 16 + c, score)
        least = minimum(score, least)
    tied = 0
    for c in range(count):
        put(rivals, tied, get(rivals, c))
        tied += get(spare, 16 + c) <= least + 2 * error
    label, least = get(rivals, 0), np.inf
    for c in range(tied if tied > 1 else 0):
        j = get(rivals, c)
        distance = exact_distance(X, get(X.starts, i), get(X.starts, i + 1), points, j, spare)
        if distance < least:
            label, least = j, distance
    return label


@kernel
def label_rows(X: Csr, points: Points, table: Table, labels: ndarray, tickets: ndarray) -> None:
    """Each row's nearest centre."""
    (k, d), width, unit = points.centres.shape, table.entries.shape[1], table.scale**2
    norms, scores = np.empty(width, np.float32), np.empty(width, np.float32)
    rivals, spare = np.empty(width, np.int64), np.empty(16 + k)
    reach, label_of_zero = 0.0, -1
    for j in range(k, width):
        put(norms, j, np.inf)
    for j in range(k):
        put(norms, j, get(points.norms, j) * unit)
        reach = maximum(reach, get(points.norms, j))
    radius = sqrt(reach)
    for block in claimed(tickets, -(-len(labels) // BLOCK)):
        for i in range(block * BLOCK, minimum((block + 1) * BLOCK, len(labels))):
            stored = get(X.starts, i + 1) - get(X.starts, i)
            _score(X, i, table, norms, scores)
            label, best, second = _two_least(scores)
            cross = 2 * sqrt(get(X.norms, i)) * radius
            fine = (d / 4 + stored + 32) * 2.0**-52 * (get(X.norms, i) + cross + reach)
            rough = ROUNDING * ((stored + 8) * cross + 4 * reach) + fine
            limit = best + 2 * rough * unit + 1e-30 if reach * unit < 1e12 else np.inf
            if not second > limit:
                label = label_of_zero
                if stored or label < 0:
                    label = _decide(X, i, points, scores, limit, fine, rivals, spare)
                    label_of_zero = label_of_zero if stored else label
            put(labels, i, label)


@inlined
def _add_row(X: Csr, i: int, weight: float, sums: ndarray, first: int) -> None:
    for at in range(get(X.starts, i), get(X.starts, i + 1)):
        place = first + get(X.columns, at)
        put(sums, place, get(sums, place) + weight * get(X.values, at))


@kernel
def sum_clusters(X: Csr, weights: ndarray, labels: ndarray, totals: ndarray) -> None:
    """Totals as `exact.add_row` keeps them. Negative labels are skipped."""
    width = totals.shape[1]
    for i in range(len(labels)):
        j, weight = np.int64(get(labels, i)), weight_of(weights, i)
        if j >= 0 and weight > 0:
            _add_row(X, i, weight, totals, j * width)
            totals[j, width - 2] += weight
            totals[j, width - 1] += 1


@kernel
def move_to_means(
    X: Csr,
    weights: ndarray,
    rows: ndarray,
    edges: ndarray,
    clusters: ndarray,
    mass: ndarray,
    on_sphere: bool,
    points: Points,
    table: Table,
    shifts: ndarray,
    tickets: ndarray,
) -> None:
    """Move each centre j in `clusters` to the mean of `rows[edges[j] : edges[j + 1]]`."""
    d = points.centres.shape[1]
    mean, zero = aligned_zeros(1, d, shifts), aligned_zeros(1, d * on_sphere, shifts)
    for c in claimed(tickets, len(clusters)):
        j = get(clusters, c)
        for at in range(get(edges, j), get(edges, j + 1)):
            _add_row(X, get(rows, at), weight_of(weights, get(rows, at)), mean, 0)
        divisor = get(mass, j)
        for f in range(d):
            put(mean, f, get(mean, f) / divisor)
        length = sqrt(squared_distance(mean, 0, zero, 0)) if on_sphere else 1.0
        if length > 0:  # on the sphere, rows that cancel leave their centre where it is
            for f in range(d if on_sphere else 0):
                put(mean, f, get(mean, f) / length)
            put(shifts, j, squared_distance(mean, 0, points.centres, j))
            _tabulate(points, j, table, 0.0)
            for f in range(d):
                put(points.centres, j * d + f, get(mean, f))
            _survey(points, j)
            _tabulate(points, j, table, table.scale)
        for f in range(d):
            put(mean, f, 0.0)


@inlined
def _are_equal(X: Csr, i: int, other: int) -> bool:
    start, stop, offset = get(X.starts, i), get(X.starts, i + 1), get(X.starts, other)
    if stop - start != get(X.starts, other + 1) - offset:
        return False
    for at in range(stop - start):
        is_same_column = get(X.columns, start + at) == get(X.columns, offset + at)
        if not is_same_column or get(X.values, start + at) != get(X.values, offset + at):
            return False
    return True


@kernel
def find_distinct(X: Csr, weights: ndarray, found: ndarray) -> int:
    """Put the numbers of the first distinct rows that have weight into `found`; count them."""
    count = 0
    for i in range(len(X.norms)):
        is_new, other = weight_of(weights, i) > 0, count - 1
        while is_new and other >= 0:
            is_new, other = not _are_equal(X, i, get(found, other)), other - 1
        if is_new:
            put(found, count, i)
            count += 1
            if count == len(found):
                break
    return count
