"""The fits of the studies of blobs and of images."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path

from kmeanslab.cluster.registry import ALGORITHMS
from kmeanslab.study.config.load import Config
from kmeanslab.study.config.pictures import BUILT_IN_IMAGES, SOURCE_IMAGES
from kmeanslab.study.jobs.job import PASSES_PER_CENTRE, TASKS, Job, describe_job
from kmeanslab.study.resources import Shape, needs_for

_USED = [ALGORITHMS[name] for name in ("kmeans", "soft_kmeans")]
_MODULES = [algorithm.module for algorithm in _USED]
_DEFAULTS = [algorithm.defaults for algorithm in _USED]
_BLOB_STRATEGIES = 8


@cache
def fit_blobs(config: Config, study: str) -> Job:
    own = config.studies[study]
    settings = own.model_dump(exclude={"kind", "title", "description", "paper"})
    centres = own.repeats * (_BLOB_STRATEGIES + len(own.beta)) * own.blobs
    needs = needs_for(Shape(own.blobs * own.points, 2), centres * PASSES_PER_CENTRE, copies=8)
    return describe_job(config, [f"{TASKS}.blobs", *_MODULES], settings, needs, also=_DEFAULTS)


@cache
def fit_image(config: Config, study: str, image: str) -> Job:
    own = config.studies[study]
    image = own.named[image]
    if image in BUILT_IN_IMAGES and (sklearn := find_spec("sklearn")):
        image = str(Path(str(sklearn.origin)).parent / "datasets" / "images" / f"{image}.jpg")
    paths, downloads = ([], [SOURCE_IMAGES[image]]) if image in SOURCE_IMAGES else ([image], [])
    settings = own.model_dump(include={"k", "max_side", "repeats", "seed"}) | {"paths": paths}
    needs = needs_for(Shape(own.max_side**2, 3), 2 * sum(own.k) * PASSES_PER_CENTRE, copies=8)
    modules = [f"{TASKS}.images", *_MODULES]
    return describe_job(config, modules, settings, needs, (), paths, downloads, _DEFAULTS)
