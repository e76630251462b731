"""New arrays inside kernels. `np.zeros` would compile three functions for each type and shape."""

from typing import Any

from numba import types
from numba.core import cgutils
lazy from numba.np.arrayobj import populate_array

from .jit import intrinsic

CACHE_LINE = 64


def _allocation(shape: Any, dtype: Any, is_zeroed: bool) -> Any:
    is_tuple = isinstance(shape, types.BaseTuple)
    kind = types.Array(dtype.dtype, len(shape) if is_tuple else 1, "C")

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        lengths = cgutils.unpack_tuple(builder, args[0]) if is_tuple else [args[0]]
        strides = [cgutils.intp_t(kind.dtype.bitwidth // 8)]
        for length in reversed(lengths):
            strides.insert(0, builder.mul(strides[0], length))
        size, itemsize = strides[0], strides[-1]
        meminfo = context.nrt.meminfo_alloc_aligned(builder, size, CACHE_LINE)
        data = context.nrt.meminfo_data(builder, meminfo)
        if is_zeroed:
            cgutils.memset(builder, data, size, 0)
        array = context.make_array(kind)(context, builder)
        data = builder.bitcast(data, array.data.type)
        return populate_array(array, data, lengths, strides[1:], itemsize, meminfo)._getvalue()

    return kind(types.UniTuple(types.intp, kind.ndim) if is_tuple else types.intp, dtype), generate


@intrinsic
def empty(typing: Any, shape: Any, dtype: Any) -> Any:
    """As `np.empty`, from the start of a cache line: loads that straddle two are slower."""
    return _allocation(shape, dtype, is_zeroed=False)


@intrinsic
def zeros(typing: Any, shape: Any, dtype: Any) -> Any:
    return _allocation(shape, dtype, is_zeroed=True)
