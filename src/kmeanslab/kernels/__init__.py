"""Compiled loops over arrays."""

import numba

from ..errors import InputError

if getattr(numba.config, "DISABLE_JIT", False):
    raise InputError(
        "NUMBA_DISABLE_JIT is set, but kmeanslab's kernels run only as compiled code. Unset it."
    )
