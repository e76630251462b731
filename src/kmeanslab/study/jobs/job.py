"""What a rule is told about one job."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from kmeanslab.study.config.load import Config
from kmeanslab.study.contents import content_hash
from kmeanslab.study.fingerprints import PACKAGE, code_of, digest, parse
from kmeanslab.study.resources import Needs

TASKS = "kmeanslab.study.tasks"
#: A fit goes over the data about this often for each centre.
PASSES_PER_CENTRE = 100
PRETRAINED = "resnet18.a1_in1k.safetensors"
NETWORK_THREADS = 8
_GUESSED_CLASSES = 50


class Job(NamedTuple):
    settings: dict[str, Any]
    #: A hash of its code, libraries, settings and files, and of the fingerprints of the jobs before
    #: it. So no result depends on the dates of files to be made again.
    fingerprint: str
    needs: Needs
    modules: tuple[str, ...]
    files: Sequence[str]  # the user's
    downloads: Sequence[str]  # by their names in data/sources.yaml


def describe_job(
    config: Config,
    modules: Sequence[str],
    settings: dict[str, Any],
    needs: Needs,
    after: Iterable[Job] = (),
    files: Sequence[str] = (),
    downloads: Sequence[str] = (),
    also: Any = None,
) -> Job:
    """`also` is anything else that the result depends on."""
    code = code_of(*modules)
    upstream = [job.fingerprint for job in after]
    contents = [source_facts(config, name)["sha256"] for name in downloads]
    contents += [[config.sources[name].members for name in downloads], *map(content_hash, files)]
    fingerprint = digest([code.digest, code.versions, settings, upstream, contents, also])
    return Job(settings, fingerprint, needs, tuple(modules), files, downloads)


def users_code(name: str) -> list[str]:
    """What is known of a user's class or function before it has run. See also `study.retries`."""
    home = name.rpartition(":")[0]
    return [sys.prefix, str(PACKAGE), parse(Path(home))[0] if home.endswith(".py") else home]


def passes_for(k: Any) -> int:
    """About how often a fit goes over the data."""
    return PASSES_PER_CENTRE * (_GUESSED_CLASSES if k == "truth" else k)


def source_facts(config: Config, name: str) -> dict[str, Any]:
    source = config.sources[name]
    return vars(source) | {"sha256": source.sha256 or source.edges_sha256, "url": source.urls[0]}


def provenance(config: Config, *jobs: Job) -> list[dict[str, Any]]:
    """What a page says of the files that some jobs read."""
    return [source_facts(config, name) for job in jobs for name in job.downloads] + [
        {"name": Path(path).name, "sha256": content_hash(path)}
        for job in jobs
        for path in job.files
    ]
