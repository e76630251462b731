"""The jobs whose outputs have fixed names: scores, pages, and the studies of blobs and images.

Such a job can't carry its key in its output's name, so it has a stamp among its inputs.
"""

from collections.abc import Iterable
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from kmeanslab.cluster.registry import ALGORITHMS
from kmeanslab.study.config.pictures import BUILT_IN_IMAGES, SOURCE_IMAGES
from kmeanslab.study.plan.code import PACKAGE, code_of
from kmeanslab.study.plan.data import PASSES_PER_CENTRE
from kmeanslab.study.plan.keys import KEY_LENGTH, content_hash
from kmeanslab.study.plan.resources import Needs, Shape, needs_for
from kmeanslab.study.plan.studies import StudyPlan

_K_MEANS = ("kmeanslab.cluster.kmeans", "kmeanslab.cluster.soft")
#: The code's hash leaves the registry's entries out, and these studies rely on two of them.
_DEFAULTS = [ALGORITHMS[name].defaults for name in ("kmeans", "soft_kmeans")]
_BLOBS = ("kmeanslab.study.tasks.blobs", *_K_MEANS)
_IMAGES = ("kmeanslab.study.tasks.images", *_K_MEANS)
_BLOB_STRATEGIES = 8
_DRAWING_MB = 1200
_REPORT_BUILDERS = {
    "clustering": "kmeanslab.report.clustering.clustering_report",
    "blobs": "kmeanslab.report.papers.blobs.blobs_report",
    "images": "kmeanslab.report.papers.images.images_report",
}


class Plan(StudyPlan):
    def score_stamp(self, study: str) -> str:
        return self._stamp(f"score/{study}", ("kmeanslab.study.tasks.score",), self.manifest(study))

    def blobs_settings(self, study: str) -> dict[str, Any]:
        return self.config.studies[study].model_dump(
            exclude={"kind", "title", "description", "paper"}
        )

    def blobs_stamp(self, study: str) -> str:
        return self._stamp(f"fit_blobs/{study}", _BLOBS, self.blobs_settings(study), _DEFAULTS)

    def image_path(self, study: str, name: str) -> str:
        image = self.config.studies[study].named[name]
        if image in SOURCE_IMAGES:
            return self.source_file(SOURCE_IMAGES[image])
        if image in BUILT_IN_IMAGES:
            spec = find_spec("sklearn")
            assert spec and spec.origin
            return str(Path(spec.origin).parent / "datasets" / "images" / f"{image}.jpg")
        return image

    def image_settings(self, study: str) -> dict[str, Any]:
        return self.config.studies[study].model_dump(include={"k", "max_side", "repeats", "seed"})

    def image_stamp(self, study: str, name: str) -> str:
        content = self._image_source(study, name)["sha256"]
        settings = self.image_settings(study)
        return self._stamp(f"fit_image/{study}/{name}", _IMAGES, settings, content, _DEFAULTS)

    def picture_needs(self, study: str) -> Needs:
        """Of the fits of a study of blobs, or of one image."""
        settings = self.config.studies[study]
        if settings.kind == "blobs":
            fits = settings.repeats * (_BLOB_STRATEGIES + len(settings.beta))
            shape, centres = Shape(settings.blobs * settings.points, 2), fits * settings.blobs
        else:
            shape, centres = Shape(settings.max_side**2, 3), 2 * sum(settings.k)
        return needs_for(shape, centres * PASSES_PER_CENTRE, copies=8)

    def page_needs(self, study: str) -> Needs:
        is_clustering = self.config.studies[study].kind == "clustering"
        needs = self.score_needs(study) if is_clustering else Needs()
        return needs._replace(mem_mb=needs.mem_mb + _DRAWING_MB)

    def page(self, study: str) -> dict[str, Any]:
        """The function that builds a study's report, and its arguments besides the folder."""
        settings, arguments = self.config.studies[study], {}
        if settings.kind == "blobs":
            arguments = {"settings": settings.model_dump(), "provenance": self._origin(_BLOBS)}
        elif settings.kind == "images":
            sources = [self._image_source(study, name) for name in settings.named]
            arguments = {
                "settings": settings.model_dump() | {"images": list(settings.named)},
                "provenance": self._origin(_IMAGES, sources),
            }
        return {"builder": _REPORT_BUILDERS[settings.kind], "arguments": arguments}

    def page_stamp(self, study: str) -> str:
        """It follows the code that draws, so an edit to a figure redraws and refits nothing."""
        page = self.page(study)
        code = (page["builder"].rpartition(".")[0], "kmeanslab.report.publish")
        return self._stamp(f"page/{study}", code, page, _templates())

    def index_stamp(self, studies: list[str]) -> str:
        return self._stamp("index", ("kmeanslab.report.index",), studies, _templates())

    def _stamp(self, name: str, code: tuple[str, ...], *dependencies: Any) -> str:
        return f"results/_stamps/{name}/{self.keys.key(code, *dependencies)}"

    def _image_source(self, study: str, name: str) -> dict[str, Any]:
        image, path = self.config.studies[study].named[name], Path(self.image_path(study, name))
        if image in SOURCE_IMAGES:
            return asdict(self.sources[SOURCE_IMAGES[image]])
        source = {"name": path.name, "sha256": content_hash(path)}
        if image in BUILT_IN_IMAGES:
            source |= {"citation": "A sample photograph of scikit-learn", "licence": "CC BY 2.0"}
        return source

    def _origin(self, code: tuple[str, ...], sources: Iterable[Any] = ()) -> dict[str, Any]:
        """What a page says of the modules and files that its results came from."""
        hashes = {name: code_of(name).digest[:KEY_LENGTH] for name in code}
        return {"sources": list(sources), "versions": self.keys.versions(code), "code": hashes}


def _templates() -> list[str]:
    files = sorted((PACKAGE / "report" / "templates").rglob("*"))
    return [content_hash(file) for file in files if file.is_file()]
