"""A process that loads Numba and the kernels once, and forks for each small local job.

Loading takes about a second, which is longer than most fits. A fork takes milliseconds, and still
gives each job a process of its own. The server also compiles, so that no two jobs do it twice.
"""

import atexit
import json
import os
import select
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

from kmeanslab.process import spare_collections
from kmeanslab.study.jobs import SERVER_VARIABLE, execute, limit_threads


def start() -> None:
    """Serve the jobs that this process starts, for as long as it lives."""
    if sys.platform != "linux":  # elsewhere, system libraries don't survive a fork
        return
    folder = tempfile.mkdtemp(prefix="kmeanslab-")  # only its owner may enter
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    address = str(Path(folder, "jobs"))
    with socket.socket(socket.AF_UNIX) as listener, suppress(OSError):  # jobs then run alone
        listener.bind(address)
        listener.listen(1024)
        command = [sys.executable, "-P", "-m", __name__, str(listener.fileno())]
        server = subprocess.Popen(command, stdin=subprocess.PIPE, pass_fds=[listener.fileno()])
        atexit.register(server.terminate)
        os.environ[SERVER_VARIABLE] = address


def _serve(listener: socket.socket) -> None:
    limit_threads(1)
    spare_collections()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # the system then reaps the forks
    # Standard input becomes readable only by closing, which is when Snakemake has gone.
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        with listener.accept()[0] as client, suppress(OSError, json.JSONDecodeError):
            call = json.loads(client.makefile().readline())
            with suppress(Exception):  # the job will meet the same fault, and log it
                _load(call)
            if os.fork() == 0:
                listener.close()
                _answer(client, call)


def _load(call: dict[str, Any]) -> None:
    import numpy as np

    import_module(call["task"].rpartition(".")[0])
    settings = call["settings"]
    for name in call["inputs"].keys() & {"data", "reduced"}:
        dtype = np.load(Path(call["inputs"][name], "rows.npy"), mmap_mode="r").dtype
        _load_kernels(dtype.str, settings.get("method", "kmeans"))


@cache
def _load_kernels(dtype: str, method: str) -> None:
    from kmeanslab.cluster.warm import compile_kernels

    compile_kernels([dtype], [method])


def _answer(client: socket.socket, call: dict[str, Any]) -> NoReturn:
    def stop_with_client() -> None:
        with suppress(OSError):
            client.recv(1)
        os._exit(1)

    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    threading.Thread(target=stop_with_client, daemon=True).start()
    try:
        execute(call)
        client.sendall(b"null")
    except SystemExit as failure:
        client.sendall(json.dumps(failure.code).encode())
    finally:
        os._exit(0)


if __name__ == "__main__":
    _serve(socket.socket(fileno=int(sys.argv[1])))
