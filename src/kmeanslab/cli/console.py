"""What the commands print."""

import re
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

import click

from kmeanslab.progress import watching

_QUIET_SECONDS = 1.5  # short work shows no progress
_LOG_SECONDS = 10  # between lines, where they go to a file


def say(text: str, err: bool = False) -> None:
    """Print a line, with any control characters from a user's file made harmless."""
    text = re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "?", text)
    stream = sys.stderr if err else sys.stdout
    encoding = getattr(stream, "encoding", None) or "utf-8"  # a closed stream is None
    click.echo(text.encode(encoding, "replace").decode(encoding), err=err)


def as_options(message: str, command: click.Command) -> str:
    """Spell the settings that a message names, such as `skip_rows`, as the command's options."""
    for option in command.params:
        spelling = " or ".join([option.opts[0], *option.secondary_opts])
        message = message.replace(f"`{option.name}`", spelling)
    return message


@contextmanager
def showing_progress() -> Iterator[None]:
    """Keep a line on standard error up to date with the stages that are announced."""
    state = {"task": "", "stage": "starting", "cost": ""}
    finished, began = threading.Event(), time.monotonic()
    terminal = sys.stderr is not None and sys.stderr.isatty()

    def hear(stage: str, cost: float | None) -> None:
        if stage.startswith("K = "):
            state.update(task=f"{stage}: ", stage="starting", cost="")
        elif stage.startswith("writing"):
            state.update(task="", stage=stage, cost="")
        else:
            state.update(stage=stage, cost=state["cost"] if cost is None else f", cost {cost:.6g}")

    # A thread of its own, so that the clock runs on during a long step, such as compiling.
    def show() -> None:
        pause = _QUIET_SECONDS
        while not finished.wait(pause):
            line = f"[{time.monotonic() - began:.0f} s] " + "".join(state.values())
            click.echo(f"\r{line}\033[K" if terminal else line, nl=not terminal, err=True)
            pause = 0.25 if terminal else _LOG_SECONDS
        if terminal:
            click.echo("\r\033[K", nl=False, err=True)

    display = threading.Thread(target=show, daemon=True)
    display.start()
    try:
        with watching(hear):
            yield
    finally:
        finished.set()
        display.join()
