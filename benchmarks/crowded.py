"""More threads than free cores: a fit on many threads against the same fit on one, in wall time."""

import os
import subprocess
import sys
import time

import numpy as np

from kmeanslab import KMeans
from kmeanslab.kernels.threads import use_threads

from .timing import duration, header, row

REPEATS = 20


def _seconds(X, threads):
    with use_threads(threads):
        began = time.perf_counter()
        KMeans(26, random_state=0).fit(X)
        return time.perf_counter() - began


def main():
    X, cores = np.random.default_rng(0).normal(size=(5000, 16)), os.process_cpu_count()
    many = 4 * cores
    _seconds(X, many)  # compile
    header(f"Crowded cores: {cores} in all", "busy processes", "one thread", f"{many} threads")
    for count in sorted({0, cores // 2, cores, 2 * cores}):
        busy = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(count)]
        try:
            one, more = np.mean([(_seconds(X, 1), _seconds(X, many)) for _ in range(REPEATS)], 0)
        finally:
            for process in busy:
                process.kill()
                process.wait()
        row(count, duration(one), f"**{one / more:.2f}×** as fast")
