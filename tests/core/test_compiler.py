import os
import subprocess
import sys

import numpy as np
import pytest

from kmeanslab.kernels.frame import aligned_zeros

KERNELS = """
import sys
import numpy as np
from kmeanslab.kernels.jit import kernel, routine
from kmeanslab.kernels.memory import zeros

@kernel
def squares(n):
    values = zeros(n, np.int64)
    for i in range(n):
        values[i] = i * i
    return values

@routine
def last(values):
    return values[-1]

@kernel
def last_square(n):
    return last(squares(n))

@kernel
def outer(n):
    return last_square(n) + 1

assert outer(5) == 17
print(*(f.__name__ for f in (squares, last_square, outer) if f.stats.cache_misses))
"""


def test_kernels_that_call_each_other_work_from_any_part_of_the_cache(tmp_path):
    (script := tmp_path / "kernels.py").write_text(KERNELS)
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}

    def compiled():
        return subprocess.check_output([sys.executable, script], env=env, text=True).split()

    assert compiled() == ["squares", "last_square", "outer"]
    assert compiled() == []
    for lost in ["outer", "squares"], ["last_square"]:
        for name in lost:
            next(tmp_path.rglob(f"*.{name}-*")).unlink()
        assert sorted(compiled()) == lost


def test_new_arrays_are_aligned_zeros_or_a_memory_error():
    like = np.empty((0, 0), np.float32)
    for rows in range(20):
        made = aligned_zeros(rows, 3, like)
        assert made.shape == (rows, 3) and made.dtype == like.dtype and not made.any()
        assert made.flags.c_contiguous and (rows == 0 or made.ctypes.data % 64 == 0)
        made[:] = 1
    with pytest.raises(MemoryError):
        aligned_zeros(1 << 30, 1 << 30, like)
