"""A way for commands to hear how a long fit is going."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Watcher = Callable[[str, float | None], None]
_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watching(callback: Watcher) -> Iterator[None]:
    """Call `callback(stage, cost)` as fits advance. The cost is None where it isn't known."""
    token = _watcher.set(callback)
    try:
        yield
    finally:
        _watcher.reset(token)


def announce(stage: str, cost: float | None = None) -> None:
    if callback := _watcher.get():
        callback(stage, cost)
