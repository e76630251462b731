"""The checked build catches each way of leaving an array, and the cache keeps the builds apart."""

import os
import subprocess
import sys

PLANTED = """
import sys
import numpy as np
from kmeanslab.kernels import rounds, simd
from kmeanslab.kernels.jit import kernel, routine

@routine
def touch(way, values, table, numbers, at):
    if way == 0: simd.put(values, 0, simd.get(values, at))
    if way == 1: simd.put(values, at, 1.0)
    if way == 2: simd.store(values, 0, simd.load(values, at))
    if way == 3: simd.store(values, at, simd.splat(values, 1.0))
    if way == 4: simd.transpose(values, at, 8)
    if way == 5: simd.store(values, 0, simd.gather_column(table, numbers, at, 0, values))
    if way == 6: simd.store(values, 0, simd.gather_column(table, numbers, 0, at, values))
    if way == 7: simd.store(values, 0, simd.gather_four_columns(table, numbers, at)[0])
    if way == 8: rounds._add(numbers, at, 0)
    if way == 9: values[at] = 1

@kernel
def planted(way, values, table, numbers, at):
    touch(way, values, table, numbers, at)

def is_caught(way, at):
    # Parts of larger arrays, so that the plain build's overruns do no harm.
    values, table = np.zeros(300, "f4")[100:200], np.zeros((9, 4), "f4")[3:6]
    try:
        planted(way, values, table, np.zeros(30, "i8")[10:20], at)
    except IndexError as error:
        assert way == 9 or "touch overran" in str(error)
        return True
    return False

for way, last in enumerate([99, 99, 84, 84, 36, 2, 11, 2, 9, 99]):
    assert not is_caught(way, 0) and not is_caught(way, last), way
    assert is_caught(way, last + 1) == (sys.argv[1] == "1"), way
    assert way == 9 or is_caught(way, -1) == (sys.argv[1] == "1"), way
"""


def test_planted_overruns_are_caught_after_a_plain_run_has_filled_the_cache(tmp_path):
    (script := tmp_path / "planted.py").write_text(PLANTED)
    for checked in "0", "1":
        settings = {"KMEANSLAB_CHECKED": checked, "NUMBA_CACHE_DIR": str(tmp_path)}
        subprocess.run([sys.executable, script, checked], env=os.environ | settings, check=True)


def test_the_choice_of_path_heeds_numbas_target():
    code = "from kmeanslab.kernels.simd import HAS_AVX512; print(HAS_AVX512)"
    for features, expected in ("+avx2,+avx512f", b"True"), ("+avx2,-avx512f", b"False"):
        env = os.environ | {"NUMBA_CPU_FEATURES": features}
        assert subprocess.check_output([sys.executable, "-c", code], env=env).strip() == expected
