"""Reaching the cluster, and plain words for what can go wrong with it."""

import asyncio
import logging
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from weakref import WeakKeyDictionary

import dask
from dask.base import get_scheduler
from dask.utils import parse_timedelta
from distributed import Client, KilledWorker, Security
from distributed.comm import CommClosedError, connect

from ..errors import InputError
from ..progress import announce

_INSTALL = "Install it with the extra `dask` on the scheduler and on every worker."
_checked: WeakKeyDictionary[Client, set[str]] = WeakKeyDictionary()


def current_client() -> Client | None:
    """The client that Dask itself would use."""
    client = getattr(get_scheduler(), "__self__", None)
    return client if isinstance(client, Client) else None


async def _greet(address: str) -> None:
    """`Client` would wait for ever on a port that accepts the call and then says nothing."""
    seconds = parse_timedelta(dask.config.get("distributed.comm.timeouts.connect"))
    async with asyncio.timeout(seconds):
        comm = await connect(address, **Security().get_connection_args("client"))
    await comm.close()


@contextmanager
def connected(address: str) -> Iterator[Client]:
    """A client of the scheduler at `address`, which is Dask's default within the block."""
    try:
        asyncio.run(_greet(address))
        client = Client(address)
    except (OSError, ValueError, TimeoutError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address} ({str(error) or 'it timed out'}). "
            "Give the address that `dask scheduler` prints, such as tcp://HOST:8786."
        ) from error
    # After Ctrl-C, Dask's abandoned wait for a result would be logged with a traceback.
    logging.getLogger("asyncio").addFilter(lambda record: "AllExit" not in record.getMessage())
    with client, plain_failures():
        wait_until_ready(client)
        yield client


def wait_until_ready(client: Client) -> None:
    """Wait for a worker, as a queue may hold them back, and see that all can run our code."""

    def fault() -> str | None:  # nested, so that it travels whole to where the package is missing
        try:
            __import__("kmeanslab.distributed.rows")
        except (ImportError, ValueError) as error:
            return str(error)
        return None

    if not (workers := set(client.nthreads())):
        announce("waiting for workers")
        client.wait_for_workers(1)
        workers = set(client.nthreads())
    if new := sorted(workers - _checked.get(client, set())):
        found = client.run(fault, workers=new, on_error="ignore")
        faults = {f"The worker at {address}": text for address, text in found.items()}
        for who, text in (faults | {"The scheduler": client.run_on_scheduler(fault)}).items():
            if text:
                raise InputError(f"{who} can't load kmeanslab: {text}. {_INSTALL}")
        _checked[client] = workers


@contextmanager
def plain_failures() -> Iterator[None]:
    try:
        yield
    except KilledWorker as error:
        raise InputError(
            f"{error.allowed_failures + 1} workers died on the same task, the last at "
            f"{error.last_worker.address}. Most often they ran out of memory: use smaller chunks, "
            "or raise their memory limit."
        ) from error
    except (CancelledError, CommClosedError) as error:
        raise InputError(
            "The scheduler has stopped answering, or has lost rows that it can't compute again. "
            f"Dask says: {error}"
        ) from error
    except ModuleNotFoundError as error:  # on a worker that joined after the check
        if "kmeanslab" not in str(error):
            raise
        raise InputError(f"A worker can't load kmeanslab: {error}. {_INSTALL}") from error
