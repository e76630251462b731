"""The first fit in a new process, import included: `python -m benchmarks first_call [COMMIT ...]`.

Each commit that is named is timed too, with the same interpreter and libraries.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from .timing import chosen, duration, header, row

ROOT = Path(__file__).parents[1]
SHAPES = (5000, 16, 26), (2000, 256, 26)
FIT = """
import time
import numpy as np
from {} import KMeans
KMeans({k}, random_state=0).fit(np.random.default_rng(0).normal(size=({n}, {d})))
print(time.process_time())
"""
REPEATS = 3


def _seconds(code, **settings):
    """Wall and CPU time."""
    env = os.environ | settings
    env.pop("PYTHONDONTWRITEBYTECODE", None)
    began = time.perf_counter()
    output = subprocess.check_output([sys.executable, "-c", code], env=env)
    return time.perf_counter() - began, float(output)


def _source(commit, folder):
    archive = subprocess.check_output(["git", "archive", commit, "src"], cwd=ROOT)
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    return Path(folder, "src")


def main():
    header("The first fit", "rows × columns, k", "code", "wall time", "CPU time")
    with tempfile.TemporaryDirectory() as scratch:
        sources = {"ours": ROOT / "src"}
        sources |= {name: _source(name, tempfile.mkdtemp(dir=scratch)) for name in chosen([])}
        # As after `pip install`, Python's own bytecode exists in all but the first repeat.
        shared = {"PYTHONPYCACHEPREFIX": scratch}
        for n, d, k in SHAPES:
            ours, peer = (FIT.format(at, n=n, d=d, k=k) for at in ("kmeanslab", "sklearn.cluster"))
            times = {}
            for _ in range(REPEATS):
                for name, source in sources.items():
                    cache = tempfile.mkdtemp(dir=scratch)
                    settings = shared | {"PYTHONPATH": str(source), "NUMBA_CACHE_DIR": cache}
                    for state in "empty", "filled":
                        spans = times.setdefault(f"{name}, {state} cache", [])
                        spans.append(_seconds(ours, **settings))
                times.setdefault("scikit-learn", []).append(_seconds(peer, **shared))
            for name, spans in times.items():
                least = (duration(min(clock)) for clock in zip(*spans, strict=True))
                row(f"{n:,} × {d}, {k}", name, *least)
