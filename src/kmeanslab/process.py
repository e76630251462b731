"""Settings for a process that does one job and ends."""

import atexit
import gc


def collect_garbage_rarely() -> None:
    """Imports make objects that live to the end. Sweeping them takes a fifth of a short job."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
