"""One planned job."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from kmeanslab.study.jobs import last_change
from kmeanslab.study.plan.code import PACKAGE, code_of
from kmeanslab.study.plan.keys import Keys
from kmeanslab.study.plan.resources import Needs

#: The tasks that are mostly our kernels, and so gain from `study.server`.
_SERVED = ("reduce", "view", "yardstick", "predict", "fit", "fit_soft")
_change_when_planned = cache(last_change)
_LIBRARY_CHANGED = max(map(last_change, PACKAGE.rglob("*.py")))


@dataclass(frozen=True)
class RawFile:
    """A download or a user's file. Its content counts, and not its date."""

    path: str
    content: Any
    is_users: bool = False


@dataclass(frozen=True)
class Job:
    """The call `task(output, **inputs, **settings)`. Its key is part of its output's name."""

    task: str
    key: str
    path: str
    inputs: dict[str, "Job | RawFile"]
    settings: dict[str, Any]
    code: tuple[str | Path, ...]
    needs: Needs

    @property
    def call(self) -> dict[str, Any]:
        """What `study.jobs.run` needs, as plain values."""
        return {
            "task": self.task,
            "settings": self.settings,
            "served": self.task.split(".")[-2] in _SERVED,
            "watched": {path: _change_when_planned(path) for path in self.users_files},
            "library_changed": _LIBRARY_CHANGED,
        }

    @property
    def users_files(self) -> list[str]:
        """The user's data and code that the job reads, which they might edit while it waits."""
        data = [i.path for i in self.inputs.values() if isinstance(i, RawFile) and i.is_users]
        # A .npy file is not copied, so the jobs after its preparation read it too.
        upstream = [i.settings for i in self.inputs.values() if isinstance(i, Job)]
        data += [settings["link_to"] for settings in upstream if "link_to" in settings]
        return sorted([*data, *code_of(*self.code).users_files])


def planned(
    keys: Keys,
    task: str,
    path: str,
    inputs: dict[str, Job | RawFile],
    settings: dict[str, Any],
    needs: Needs,
    uses: tuple[str | Path, ...] = (),
) -> Job:
    """Plan a function of `study.tasks`. `uses` names code that it reaches without an import."""
    task = f"kmeanslab.study.tasks.{task}"
    code = (task.rpartition(".")[0], *uses)
    upstream = {name: i.key if isinstance(i, Job) else i.content for name, i in inputs.items()}
    key = keys.key(code, task, settings, upstream)
    return Job(task, key, path.format(key=key), inputs, settings, code, needs)
