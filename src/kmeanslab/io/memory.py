"""How much memory this process may still take, so that a job too large is refused at once."""

from contextlib import suppress
from pathlib import Path

import psutil

from kmeanslab.errors import InputError

FIT_BYTES_A_ROW = 64  # labels, bounds and costs


def available_memory() -> int:
    """Bytes left under the tightest of the machine's, the container's and the process's limits."""
    room = [psutil.virtual_memory().available]
    with suppress(OSError, ValueError):  # no control group, or no limit on it
        group = Path(
            "/sys/fs/cgroup", Path("/proc/self/cgroup").read_text().split("::/")[-1].strip()
        )
        # File pages count against the group too, but give way when memory is wanted.
        usage = dict(line.split() for line in (group / "memory.stat").read_text().splitlines())
        room.append(int((group / "memory.max").read_text()) - int(usage["anon"]))
    if hasattr(psutil, "RLIMIT_DATA"):
        process = psutil.Process()
        used = process.memory_info()
        for kind, taken in ((psutil.RLIMIT_DATA, used.data), (psutil.RLIMIT_AS, used.vms)):
            if (limit := process.rlimit(kind)[0]) != psutil.RLIM_INFINITY:
                room.append(limit - taken)
    return max(0, min(room))


def require_memory(needed: float, purpose: str, advice: str = "") -> None:
    if needed > (free := available_memory()):
        raise InputError(
            f"{purpose} needs about {needed / 1e6:,.0f} MB of memory, "
            f"and {free / 1e6:,.0f} MB is free. {advice}".strip()
        )
