"""A fit's time leaves out what only the first fit of a job pays for."""

import time

from numba.core.compiler_lock import global_compiler_lock

from kmeanslab.study.timing import timed


def test_work_that_loaded_kernels_is_timed_again():
    calls = []

    def work():
        if not calls:
            with global_compiler_lock:
                time.sleep(0.3)
            time.sleep(0.15)  # loading that Numba does not count
        calls.append(None)
        return len(calls)

    assert timed(work)[0] == 2
    assert timed(work)[0] == 3
