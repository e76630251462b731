"""Vector operations on 16-bit integers, which lie in pairs in the elements of int32 arrays.

Processors multiply twice as many of these in a cycle as they do float32, and the sums are exact.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from .jit import intrinsic
from .simd import HAS_AVX512, Vector, _address, _like, _shuffle

BATCH = 8 if HAS_AVX512 else 4  # vectors of sums at a time: eight registers keep a core busy
_PAIRS = Vector(types.int32, 16)
_SUMS = types.UniTuple(_PAIRS, BATCH)


def _vector(bits: int, lanes: int) -> Any:
    return ir.VectorType(ir.IntType(bits), lanes)


def _pair_products(builder: Any, a: Any, b: Any) -> Any:
    """In each lane, the two pairs' dot product. LLVM makes one instruction of this pattern."""
    count = 2 * a.type.count
    a, b = (
        builder.sext(builder.bitcast(v, _vector(16, count)), _vector(32, count)) for v in (a, b)
    )
    both = builder.mul(a, b)
    return builder.add(*(_shuffle(builder, both, both, range(odd, count, 2)) for odd in (0, 1)))


@intrinsic
def round_to_pairs(typing: Any, values: Any) -> Any:
    """The nearest integers to 16 float32 values within ±32,767, as 8 pairs."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        # Adding this leaves the rounded value in the lowest bits.
        shifted = builder.fadd(args[0], args[0].type([1.5 * 2**23] * 16))
        low = builder.trunc(builder.bitcast(shifted, _vector(32, 16)), _vector(16, 16))
        return builder.bitcast(low, _vector(32, 8))

    return Vector(types.int32, 8)(values), generate


@intrinsic
def pair_squares(typing: Any, pairs: Any) -> Any:
    """Each pair's sum of squares, in float64."""
    vector = Vector(types.float64, pairs.lanes)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        squares = _pair_products(builder, args[0], args[0])
        return builder.sitofp(squares, context.get_value_type(vector))

    return vector(pairs), generate


def _broadcasts(context: Any, builder: Any, kind: Any, args: Any) -> list[Any]:
    """Vectors of `array[at]`, `array[at + stride]` and so on, from the last three arguments."""
    array, at, stride = args[-3:]
    places = (builder.add(at, builder.mul(stride, at.type(c))) for c in range(BATCH))
    values = (builder.load(_address(context, builder, kind, array, place)) for place in places)
    return [_like(context, builder, value, types.int32, _PAIRS) for value in values]


@intrinsic
def start_sums(typing: Any, base: Any, array: Any, at: Any, stride: Any) -> Any:
    """`base + array[at + c * stride]`, for each c below `BATCH`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        sums = [builder.add(args[0], v) for v in _broadcasts(context, builder, array, args)]
        return context.make_tuple(builder, _SUMS, sums)

    return _SUMS(base, array, types.intp, types.intp), generate


@intrinsic
def add_products(typing: Any, sums: Any, pairs: Any, array: Any, at: Any, stride: Any) -> Any:
    """Add to each `sums[c]` the dot products of `pairs` with the pair `array[at + c * stride]`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        others = _broadcasts(context, builder, array, args)
        sums = [
            builder.add(old, _pair_products(builder, args[1], other))
            for old, other in zip(cgutils.unpack_tuple(builder, args[0]), others, strict=True)
        ]
        return context.make_tuple(builder, _SUMS, sums)

    return _SUMS(sums, pairs, array, types.intp, types.intp), generate


@intrinsic
def store_sums(typing: Any, array: Any, at: Any, sums: Any, factor: Any) -> Any:
    """Store the sums times `factor` in a float32 array, one after another."""
    vector = Vector(types.float32, 16)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        scale = _like(context, builder, args[3], factor, vector)
        for c, value in enumerate(cgutils.unpack_tuple(builder, args[2])):
            place = builder.add(args[1], args[1].type(16 * c))
            scaled = builder.fmul(builder.sitofp(value, scale.type), scale)
            builder.store(scaled, _address(context, builder, array, args[0], place, 16), align=1)

    return types.void(array, types.intp, sums, factor), generate
