"""Limits on threads, memory and compiling that are set from outside."""

import os
import subprocess
import sys

import joblib
import pytest

from kmeanslab.io import memory

COUNT_HELPERS = """
import threading, numpy as np
from kmeanslab import KMeans
def helpers():
    KMeans(20, max_iter=2, split_merge=False).fit(np.random.rand(100_000, 8))
    return sum(thread.name.startswith("kmeanslab") for thread in threading.enumerate())
"""


def run(*arguments, **variables):
    environment = {key: value for key, value in os.environ.items() if "_THREADS" not in key}
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, env=environment | variables, capture_output=True, text=True)


def test_threadpool_limits_hold_while_they_last():
    if joblib.cpu_count() < 2:
        pytest.skip("needs two cores")
    code = "import threadpoolctl\nwith threadpoolctl.threadpool_limits(1): print(helpers())\n"
    done = run("-c", COUNT_HELPERS + code + "print(helpers() > 0)", OPENBLAS_NUM_THREADS="1")
    assert done.stdout.split() == ["0", "True"], done.stderr


def test_the_cores_are_counted_as_joblib_counts_them():
    """This variable takes the same path through joblib as a container's CPU quota."""
    done = run("-c", COUNT_HELPERS + "print(helpers())", LOKY_MAX_CPU_COUNT="1")
    assert done.stdout.split() == ["0"], done.stderr


V1, V2 = ("memory.limit_in_bytes", "total_rss", 2**63 - 4096), ("memory.max", "anon", "max")


@pytest.mark.parametrize(
    ("membership", "version", "limited", "own"),
    [
        ("0::/job/step", V2, "job", "job/step"),
        ("5:cpu,cpuacct:/\n4:memory:/job/step\n0::/", V1, "memory/job", "memory/job/step"),
        ("4:memory:/docker/hidden", V1, "memory", "memory"),
    ],
)
def test_a_control_groups_memory_limit(tmp_path, monkeypatch, membership, version, limited, own):
    limit_file, used, unlimited = version
    for group, limit in (own, unlimited), (limited, 5000):
        (tmp_path / group).mkdir(parents=True, exist_ok=True)
        (tmp_path / group / limit_file).write_text(f"{limit}\n")
        (tmp_path / group / "memory.stat").write_text(f"{used} 1000\nfile 3000\n")
    (tmp_path / "membership").write_text(membership)
    monkeypatch.setattr(memory, "_MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr(memory, "_CONTROL_GROUPS", tmp_path)
    assert memory.available_memory() == 4000


def test_a_disabled_compiler_is_refused_without_a_traceback(tmp_path):
    (image := tmp_path / "i.pgm").write_bytes(b"P5 1 1 255 x")
    arguments = "-m", "kmeanslab.cli", "quantize", image, "--out", tmp_path / "o.png"
    done = run(*arguments, NUMBA_DISABLE_JIT="1")
    assert done.returncode == 1 and "NUMBA_DISABLE_JIT" in done.stderr
    assert "Traceback" not in done.stderr
