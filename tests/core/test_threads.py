import os

from kmeanslab.kernels import threads


def started(count):
    return len(threads.start_helpers(count, 100, int))


def test_helpers_are_held_to_the_free_cores(monkeypatch):
    cores = threads.FreeCores()
    monkeypatch.setattr(threads, "free_cores", cores)
    monkeypatch.setattr(os, "process_cpu_count", lambda: 8)
    assert (started(3), started(50)) == (2, 7)
    cores.MEMORY = 1000
    cores.note(8, elapsed=1.0, running=0.9)
    cores.note(8, elapsed=1e-4, running=0.0)
    assert started(8) == 7
    cores.note(8, elapsed=1.0, running=0.5)
    assert started(8) == 3
    cores.note(4, elapsed=1.0, running=0.1)
    assert started(8) == 0
    cores.MEMORY = 0
    cores.note(4, elapsed=1.0, running=0.1)
    assert started(8) == 7
