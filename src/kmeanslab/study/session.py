"""One run of Snakemake: loading its plan, and what happens before its first job."""

import fcntl
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from kmeanslab.errors import InputError
from kmeanslab.io.sources import load_sources
from kmeanslab.study import server
from kmeanslab.study.config.load import load_config
from kmeanslab.study.plan import Plan
from kmeanslab.study.plan.checks import check_download, check_estimators, check_study
from kmeanslab.study.plan.code import PACKAGE
from kmeanslab.study.plan.data import once
from kmeanslab.study.plan.keys import Keys


@contextmanager
def stopping_on_bad_input() -> Iterator[None]:
    """End with the message alone. Snakemake would wrap any exception in a traceback."""
    try:
        yield
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr, flush=True)
        os._exit(1)


class Session:
    def __init__(self, workflow: Any) -> None:
        self.workflow = workflow
        root = Path(workflow.basedir)
        methods = workflow.deployment_settings.deployment_method
        self.uses_conda = any(method.name == "CONDA" for method in methods)
        if self.uses_conda and PACKAGE.parent.name == "src":
            # Conda's Python finds an installed package through Snakemake, but not a checkout.
            paths = [str(PACKAGE.parent), os.environ.get("PYTHONPATH")]
            os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
        own = [*Path().glob("config.yaml"), *workflow.config_settings.configfiles]
        with stopping_on_bad_input():
            config = load_config(root / "config.yaml", own, workflow.config_settings.config)
            keys = Keys(sorted(root.glob("envs/*.yaml")) if self.uses_conda else ())
            self.plan = Plan(config, load_sources(root / "data" / "sources.yaml"), keys)

    def targets(self) -> dict[str, list[str]]:
        """Each study and each group, with its studies."""
        config = self.plan.config
        targets = {name: [name] for name in config.studies} | config.groups
        with stopping_on_bad_input():
            for name in targets:
                if name in ("all", "logs") or self.workflow.is_rule(name):
                    raise InputError(f"The workflow itself uses the name {name}; choose another.")
        return targets

    def wanted_studies(self) -> list[str]:
        return self.plan.studies_in(self.workflow.dag_settings.targets)

    def listed_studies(self) -> list[str]:
        """The studies that the index leads to: those wanted, and those that have a page."""
        wanted = self.wanted_studies()
        return [
            name
            for name in self.plan.config.studies
            if name in wanted or Path("results", name, "report.html").exists()
        ]

    def study_files(self, study: str) -> list[str]:
        with stopping_on_bad_input():
            check_study(self.plan, study, self.uses_conda)
            return self.plan.study_files(study)

    @once
    def new_file(self) -> str:
        """A file that is newer than any result, and unlike any that Snakemake has seen."""
        path = Path(".snakemake", "kmeanslab.now")
        path.write_text(str(time.time_ns()))
        return str(path)

    def begin(self) -> None:
        with stopping_on_bad_input():
            _lock()
            _remove_leftovers()
            for name, source in self.plan.sources.items():
                check_download(Path(self.plan.source_file(name)), source)
            if not self.uses_conda:
                for study in self.wanted_studies():
                    check_estimators(self.plan, study)
        if not self.uses_conda and not self.workflow.non_local_exec:
            server.start()


def _remove_leftovers() -> None:
    """The half-written downloads and tables of a run that was killed."""
    for folder in ("data/raw", "results", "results/*"):
        for path in Path().glob(f"{folder}/.partial-*"):
            path.unlink()


@cache
def _lock() -> Any:
    """Unlike Snakemake's lock, this one ends with its process, so a killed run leaves none."""
    file = Path(".snakemake", "kmeanslab.lock").open("a")  # noqa: SIM115
    with suppress(OSError):  # some network file systems have no locks
        try:
            fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            raise InputError("The workflow is already running in this folder.") from None
    return file
