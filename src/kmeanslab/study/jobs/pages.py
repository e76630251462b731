"""The jobs that draw."""

from functools import cache
from typing import Any

from kmeanslab.study.config.load import Config
from kmeanslab.study.config.pictures import BUILT_IN_IMAGES
from kmeanslab.study.config.studies import EXPERIMENTS
from kmeanslab.study.contents import content_hash
from kmeanslab.study.fingerprints import PACKAGE, code_of
from kmeanslab.study.jobs.fits import score
from kmeanslab.study.jobs.job import Job, describe_job, provenance
from kmeanslab.study.jobs.pictures import fit_blobs, fit_image
from kmeanslab.study.resources import Needs

_DRAWING_MB = 1200
_PHOTOGRAPH = {"citation": "A sample photograph of scikit-learn", "licence": "CC BY 2.0"}


@cache
def page(config: Config, study: str) -> Job:
    """Its setting `builder` is the module whose function `report` makes the page's content."""
    own = config.studies[study]
    options: dict[str, Any] = {}
    if own.kind == "clustering":
        builder = EXPERIMENTS.get(own.paper, "kmeanslab.report.clustering")
        after = [score(config, study)]
    else:
        builder, names = f"kmeanslab.papers.paper_a.{own.kind}", getattr(own, "named", {})
        after = [fit_image(config, study, name) for name in names] or [fit_blobs(config, study)]
        sources = [
            provenance(config, job)[0] | (_PHOTOGRAPH if image in BUILT_IN_IMAGES else {})
            for job, image in zip(after, names.values(), strict=False)
        ]
        code = code_of(*after[0].modules)
        options["settings"] = own.model_dump() | ({"images": list(names)} if names else {})
        options["provenance"] = {
            "sources": sources,
            "versions": code.versions,
            "code": {own.kind: code.digest},
        }
    needs = after[0].needs._replace(threads=1, mem_mb=after[0].needs.mem_mb + _DRAWING_MB)
    modules, templates = [builder, "kmeanslab.report.publish"], PACKAGE / "report" / "templates"
    settings = {"builder": builder, "options": options}
    return describe_job(config, modules, settings, needs, after, also=content_hash(templates))


@cache
def index(config: Config, target: str) -> Job:
    settings = {"asked": config.targets[target], "known": list(config.studies)}
    after = [page(config, study) for study in config.targets[target]]
    return describe_job(config, ["kmeanslab.report.index"], settings, Needs(), after)
