"""Vectors for kernels: explicit, so that the order of every sum is fixed and needs no fast-math.

Vectors take `+ - * /` and `<`, `>`, with a vector or a scalar on the right. Positions count
elements from the start of a C-ordered array, whatever its shape. They are checked only in the
checked build: see `_address`. LLVM maps each vector onto the registers that the processor has.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from .jit import FEATURES, IS_CHECKED, intrinsic

INDEX = ir.IntType(32)
HAS_AVX512 = "avx512f" in FEATURES


class Vector(types.Type):
    def __init__(self, dtype: Any, lanes: int) -> None:
        self.dtype, self.lanes = dtype, lanes
        super().__init__(f"Vector({dtype}, {lanes})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, vector.lanes))


def _shuffle(builder: Any, a: Any, b: Any, order: Any) -> Any:
    return builder.shuffle_vector(a, b, ir.Constant(ir.VectorType(INDEX, len(order)), list(order)))


def _like(context: Any, builder: Any, value: Any, kind: Any, vector: Any) -> Any:
    if isinstance(kind, Vector):
        return value
    if not isinstance(vector, Vector):
        return context.cast(builder, value, kind, vector)
    empty = context.get_value_type(vector)(ir.Undefined)
    first = builder.insert_element(
        empty, context.cast(builder, value, kind, vector.dtype), INDEX(0)
    )
    return _shuffle(builder, first, empty, [0] * vector.lanes)


def _operands(context: Any, builder: Any, kinds: Any, values: Any) -> list[Any]:
    pairs = zip(values, kinds, strict=True)
    return [_like(context, builder, value, kind, kinds[0]) for value, kind in pairs]


def _field(context: Any, builder: Any, kind: Any, array: Any, name: str) -> Any:
    return builder.extract_value(array, context.data_model_manager[kind].get_field_position(name))


def _address(
    context: Any, builder: Any, kind: Any, array: Any, at: Any, lanes: int | None = None
) -> Any:
    """A pointer to the element at `at`, or to the vector of `lanes` elements that starts there.

    Every read and write gets its address here, so that the checked build sees them all.
    """
    if IS_CHECKED:
        if kind.layout != "C":
            raise TypeError(f"{context.fndesc.qualname} needs a C-ordered array, not {kind}")
        last = builder.sub(_field(context, builder, kind, array, "nitems"), at.type(lanes or 1))
        before, after = builder.icmp_signed("<", at, at.type(0)), builder.icmp_signed(">", at, last)
        with builder.if_then(builder.or_(before, after), likely=False):
            message = f"{context.fndesc.modname}.{context.fndesc.qualname} overran a {kind}"
            context.call_conv.return_user_exc(builder, IndexError, (message,))
    element = builder.gep(_field(context, builder, kind, array, "data"), [at])
    if lanes is None:
        return element
    vector = ir.VectorType(context.get_data_type(kind.dtype), lanes)
    return builder.bitcast(element, vector.as_pointer())


def _convert(context: Any, builder: Any, value: Any, source: Any, target: Vector) -> Any:
    if source == target.dtype:
        return value
    if isinstance(source, types.Integer):
        return builder.uitofp(value, context.get_value_type(target))
    change = builder.fpext if source.bitwidth < target.dtype.bitwidth else builder.fptrunc
    return change(value, context.get_value_type(target))


def _call(builder: Any, name: str, *args: Any) -> Any:
    kind = args[0].type
    is_vector = isinstance(kind, ir.VectorType)
    suffix = f"v{kind.count}{kind.element.intrinsic_name}" if is_vector else kind.intrinsic_name
    signature = ir.FunctionType(kind, [kind] * len(args))
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.{suffix}")
    return builder.call(function, args)


def _define(symbol: Any, emit: Callable[..., Any], is_test: bool = False) -> None:
    @type_callable(symbol)
    def _type(context: Any) -> Any:
        def result(a: Any, b: Any) -> Any:
            if not isinstance(a, Vector):
                return None
            return Vector(types.boolean, a.lanes) if is_test else a

        return result

    @lower_builtin(symbol, Vector, types.Any)
    def _lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return emit(builder, *_operands(context, builder, signature.args, args))


_define(operator.add, ir.IRBuilder.fadd)
_define(operator.sub, ir.IRBuilder.fsub)
_define(operator.mul, ir.IRBuilder.fmul)
_define(operator.truediv, ir.IRBuilder.fdiv)
_define(operator.lt, lambda builder, a, b: builder.fcmp_ordered("<", a, b), is_test=True)
_define(operator.gt, lambda builder, a, b: builder.fcmp_ordered(">", a, b), is_test=True)


def _lanewise(emit: Callable[..., Any], *kinds: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return emit(builder, *_operands(context, builder, kinds, args))

    return kinds[0](*kinds), generate


@intrinsic
def fma(typing: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c."""
    return _lanewise(lambda builder, *args: _call(builder, "fmuladd", *args), a, b, c)


@intrinsic
def sqrt(typing: Any, a: Any) -> Any:
    return _lanewise(lambda builder, x: _call(builder, "sqrt", x), a)


def _lesser(builder: Any, a: Any, b: Any) -> Any:
    compare = builder.icmp_signed if isinstance(a.type, ir.IntType) else builder.fcmp_ordered
    return builder.select(compare("<", a, b), a, b)


def _greater(builder: Any, a: Any, b: Any) -> Any:
    compare = builder.icmp_signed if isinstance(a.type, ir.IntType) else builder.fcmp_ordered
    return builder.select(compare(">", a, b), a, b)


@intrinsic
def minimum(typing: Any, a: Any, b: Any) -> Any:
    """Of vectors or scalars, in the type of `a`: quicker to compile and run than `min`."""
    return _lanewise(_lesser, a, b)


@intrinsic
def maximum(typing: Any, a: Any, b: Any) -> Any:
    return _lanewise(_greater, a, b)


@intrinsic
def low_bits_as_exponent(typing: Any, a: Any) -> Any:
    """The float64 whose exponent field is the lowest 11 bits of `a`."""

    def emit(builder: Any, x: Any) -> Any:
        integers = ir.VectorType(ir.IntType(64), a.lanes)
        shifted = builder.shl(builder.bitcast(x, integers), integers([52] * a.lanes))
        return builder.bitcast(shifted, x.type)

    return _lanewise(emit, a)


@intrinsic
def where(typing: Any, mask: Any, a: Any, b: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(args[0], *_operands(context, builder, (a, b), args[1:]))

    return a(mask, a, b), generate


@intrinsic
def bits(typing: Any, mask: Any) -> Any:
    """A comparison's result as an integer, with lane 0 in the lowest bit."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.zext(builder.bitcast(args[0], ir.IntType(mask.lanes)), ir.IntType(64))

    return types.int64(mask), generate


@intrinsic
def count_bits(typing: Any, a: Any) -> Any:
    return a(a), lambda context, builder, signature, args: builder.ctpop(args[0])


@intrinsic
def lowest_bit(typing: Any, a: Any) -> Any:
    """The position of the lowest set bit of a non-zero integer."""
    return a(a), lambda context, builder, signature, args: builder.cttz(args[0], cgutils.true_bit)


@intrinsic
def highest_bit(typing: Any, a: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.sub(args[0].type(a.bitwidth - 1), builder.ctlz(args[0], cgutils.true_bit))

    return a(a), generate


def _fold(vector: Vector, combine: Callable[..., Any]) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        value, step = args[0], 1
        while step < vector.lanes:
            partner = _shuffle(builder, value, value, [i ^ step for i in range(vector.lanes)])
            value, step = combine(builder, value, partner), 2 * step
        return builder.extract_element(value, INDEX(0))

    return vector.dtype(vector), generate


@intrinsic
def total(typing: Any, a: Any) -> Any:
    """The sum of the lanes, neighbours first."""
    return _fold(a, ir.IRBuilder.fadd)


@intrinsic
def smallest(typing: Any, a: Any) -> Any:
    return _fold(a, _lesser)


@intrinsic
def splat(typing: Any, like: Any, value: Any) -> Any:
    """64 bytes of `value`, in the type of the array `like`: 16 float32 or 8 float64."""
    vector = Vector(like.dtype, 512 // like.dtype.bitwidth)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _like(context, builder, args[1], value, vector)

    return vector(like, value), generate


def _loader(array: Any, vector: Vector) -> Callable[..., Any]:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _address(context, builder, array, args[0], args[1], vector.lanes)
        return _convert(context, builder, builder.load(address, align=1), array.dtype, vector)

    return generate


@intrinsic
def load(typing: Any, array: Any, at: Any) -> Any:
    """64 bytes of an array."""
    vector = Vector(array.dtype, 512 // array.dtype.bitwidth)
    return vector(array, types.intp), _loader(array, vector)


@intrinsic
def load16(typing: Any, array: Any, at: Any, like: Any) -> Any:
    """16 elements of an array, converted to the type of the array `like`."""
    vector = Vector(like.dtype, 16)
    return vector(array, types.intp, like), _loader(array, vector)


@intrinsic
def load8(typing: Any, array: Any, at: Any, like: Any) -> Any:
    """8 elements of an array, converted to the type of the array `like`."""
    vector = Vector(like.dtype, 8)
    return vector(array, types.intp, like), _loader(array, vector)


@intrinsic
def load_four(typing: Any, array: Any, at: Any, stride: Any) -> Any:
    """One long vector from four stretches of 16 elements, which start `stride` apart."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        starts = [builder.add(args[1], builder.mul(args[2], args[2].type(r))) for r in range(4)]
        addresses = [_address(context, builder, array, args[0], start, 16) for start in starts]
        a, b, c, d = (builder.load(address, align=1) for address in addresses)
        halves = _shuffle(builder, a, b, range(32)), _shuffle(builder, c, d, range(32))
        return _shuffle(builder, *halves, range(64))

    return Vector(array.dtype, 64)(array, types.intp, types.intp), generate


@intrinsic
def four_zeros(typing: Any) -> Any:
    """Such a long vector of float32 zeros."""
    vector = Vector(types.float32, 64)
    return vector(), lambda context, builder, signature, args: context.get_constant_null(vector)


@intrinsic
def store(typing: Any, array: Any, at: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        stored = _convert(context, builder, args[2], value.dtype, Vector(array.dtype, value.lanes))
        address = _address(context, builder, array, args[0], args[1], value.lanes)
        builder.store(stored, address, align=1)

    return types.void(array, types.intp, value), generate


@intrinsic
def accumulate(typing: Any, array: Any, at: Any, value: Any) -> Any:
    """Add a vector to elements of an array, in the array's type."""
    vector = Vector(array.dtype, value.lanes)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = _address(context, builder, array, args[0], args[1], value.lanes)
        added = _convert(context, builder, args[2], value.dtype, vector)
        builder.store(builder.fadd(builder.load(address, align=1), added), address, align=1)

    return types.void(array, types.intp, value), generate


@intrinsic
def get(typing: Any, array: Any, at: Any) -> Any:
    """One element. Unlike `array[at]`, it spends no time on the chance that `at` is negative."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, array, *args))

    return array.dtype(array, types.intp), generate


@intrinsic
def put(typing: Any, array: Any, at: Any, value: Any) -> Any:
    """The counterpart of `get`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        element = context.cast(builder, args[2], value, array.dtype)
        builder.store(element, _address(context, builder, array, args[0], args[1]))

    return types.void(array, types.intp, value), generate


# Each round swaps one bit of the row number with one of the column number, by shuffles that x86 and
# Arm both have as single instructions.
_TRANSPOSE_ROUNDS = [
    (2, [0, 8, 1, 9, 4, 12, 5, 13], [2, 10, 3, 11, 6, 14, 7, 15]),
    (1, [0, 8, 1, 9, 4, 12, 5, 13], [2, 10, 3, 11, 6, 14, 7, 15]),
    (4, [0, 1, 2, 3, 8, 9, 10, 11], [4, 5, 6, 7, 12, 13, 14, 15]),
]


def _transposed(builder: Any, rows: list[Any]) -> list[Any]:
    """Of 8 vectors, or of the two 4 × 4 squares in 4 vectors."""
    for step, low, high in _TRANSPOSE_ROUNDS[: len(rows).bit_length() - 1]:
        for r in (r for r in range(len(rows)) if not r & step):
            a, b = rows[r], rows[r + step]
            rows[r], rows[r + step] = _shuffle(builder, a, b, low), _shuffle(builder, a, b, high)
    return rows


@intrinsic
def transpose(typing: Any, array: Any, at: Any, stride: Any) -> Any:
    """Transpose in place the 8 × 8 square whose rows start at `at`, `at + stride` and so on."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        starts = [builder.add(args[1], builder.mul(args[2], args[2].type(r))) for r in range(8)]
        addresses = [_address(context, builder, array, args[0], start, 8) for start in starts]
        rows = _transposed(builder, [builder.load(address, align=1) for address in addresses])
        for row, address in zip(rows, addresses, strict=True):
            builder.store(row, address, align=1)

    return types.void(array, types.intp, types.intp), generate


def _eight_rows(context: Any, builder: Any, signature: Any, args: Any, width: Any) -> list[Any]:
    """Where in a table the 8 rows start that are numbered from `numbers[first]` on."""
    kind, numbers, first = signature.args[1], args[1], args[2]
    places = (builder.add(first, first.type(r)) for r in range(8))
    loaded = (builder.load(_address(context, builder, kind, numbers, at)) for at in places)
    return [builder.mul(context.cast(builder, r, kind.dtype, types.intp), width) for r in loaded]


@intrinsic
def gather_column(typing: Any, table: Any, numbers: Any, first: Any, column: Any, like: Any) -> Any:
    """`table[numbers[first : first + 8], column]`, in the type of the array `like`."""
    vector = Vector(like.dtype, 8)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        width = builder.extract_value(_field(context, builder, table, args[0], "shape"), 1)
        starts = _eight_rows(context, builder, signature, args, width)
        values = context.get_value_type(Vector(table.dtype, 8))(ir.Undefined)
        for r, start in enumerate(starts):
            address = _address(context, builder, table, args[0], builder.add(start, args[3]))
            values = builder.insert_element(values, builder.load(address), INDEX(r))
        return _convert(context, builder, values, table.dtype, vector)

    return vector(table, numbers, types.intp, types.intp, like), generate


@intrinsic
def gather_four_columns(typing: Any, table: Any, numbers: Any, first: Any) -> Any:
    """The columns of `table[numbers[first : first + 8]]`, for a table that has four."""
    columns = types.UniTuple(Vector(table.dtype, 8), 4)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        starts = _eight_rows(context, builder, signature, args, args[2].type(4))
        rows = [
            builder.load(_address(context, builder, table, args[0], at, 4), align=1)
            for at in starts
        ]
        pairs = [_shuffle(builder, rows[r], rows[r + 4], range(8)) for r in range(4)]
        return context.make_tuple(builder, columns, _transposed(builder, pairs))

    return columns(table, numbers, types.intp), generate


@intrinsic
def prefetch(typing: Any, array: Any, at: Any) -> Any:
    """Ask for an element's cache line ahead of its use. It reads nothing, so any `at` is safe."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        element = builder.gep(_field(context, builder, array, args[0], "data"), [args[1]])
        address = builder.bitcast(element, cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, INDEX, INDEX, INDEX])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, INDEX(0), INDEX(3), INDEX(1)])

    return types.void(array, types.intp), generate
