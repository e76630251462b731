"""How much memory this process may still take, so that a job too large is refused at once."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from kmeanslab.errors import InputError

FIT_BYTES_A_ROW = 64  # labels, bounds and costs
_MEMBERSHIP = Path("/proc/self/cgroup")
_CONTROL_GROUPS = Path("/sys/fs/cgroup")
# For cgroup v2 and v1, by the controller's name: the limit's file, and the entries that count as
# used. File pages count against a group too, but give way when memory is wanted.
_ACCOUNTS = {
    "": ("memory.max", ("anon", "shmem")),
    "memory": ("memory.limit_in_bytes", ("total_rss", "total_shmem")),
}


def _room_in_control_groups() -> Iterator[int]:
    """Bytes left in each Linux control group with a limit: the process's own, and those above."""
    try:
        lines = _MEMBERSHIP.read_text().splitlines()
    except OSError:
        return
    for line in lines:
        _, controllers, path = line.split(":", 2)
        for controller in _ACCOUNTS.keys() & controllers.split(","):
            (limit_file, used), own = _ACCOUNTS[controller], Path(path.lstrip("/"))
            for group in own, *own.parents:
                folder = _CONTROL_GROUPS / controller / group
                with suppress(OSError, ValueError):  # hidden by a container, or with no limit
                    limit = int((folder / limit_file).read_text())
                    usage = dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))
                    yield limit - sum(int(usage.get(entry, 0)) for entry in used)


def available_memory() -> int:
    """Bytes left under the tightest of the machine's, the container's and the process's limits."""
    room = [psutil.virtual_memory().available]
    room += _room_in_control_groups()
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
