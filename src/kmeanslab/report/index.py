"""The page that leads to every study. It reads only each study's summary and cover figure."""

import json
from collections.abc import Iterable
from io import BytesIO
from pathlib import Path
from typing import Any

from PIL import Image

from kmeanslab.io.atomic import writing
from kmeanslab.report import verdicts
from kmeanslab.report.methods import BUILT_IN
from kmeanslab.report.page import embedded, render
from kmeanslab.study.outputs import StudyOutputs

COVER_PIXELS = 1080


def read_summary(folder: Path) -> dict[str, Any]:
    return json.loads((folder / "summary.json").read_text(encoding="utf-8"))


def small_figure(folder: Path, name: str) -> Image.Image:
    with Image.open(folder / "figures" / f"{name}.png") as picture:
        picture.thumbnail((COVER_PIXELS, 2 * COVER_PIXELS), Image.Resampling.LANCZOS)
        return picture.copy()


def write_index(results: Path, names: Iterable[str]) -> None:
    """Of the studies with these names, it lists those that have a page."""
    demos_last = sorted(names, key=lambda name: name.startswith("demo_"))
    folders = [results / name for name in demos_last if (results / name / "summary.json").exists()]
    studies = list(map(read_summary, folders))
    for study, folder in zip(studies, folders, strict=True):
        study["thumbnail"] = _thumbnail(folder, study["cover"])
        study["contents"] = _contents(study["captions"])
        study["outdated"] = (folder / "study.json").exists() and StudyOutputs(folder).outdated()
    claims = verdicts.merged(studies)
    explained = " ".join(text for study in studies for text in study.get("methods", {}).values())
    page = render(
        "index.html",
        title="Results",
        studies=studies,
        claims=claims,
        tallies=verdicts.tallies(claims),
        methods={name: text for name, text in BUILT_IN.items() if text in explained},
    )
    with writing(results / "report.html") as draft:
        draft.write_text(page, encoding="utf-8")


def _thumbnail(folder: Path, cover: str | None) -> str | None:
    if not (folder / "figures" / f"{cover}.png").exists():
        return None
    small_figure(folder, str(cover)).save(content := BytesIO(), "WEBP", quality=88, method=2)
    return embedded(content.getvalue(), "webp")


def _contents(captions: dict[str, str]) -> dict[str, str]:
    """The title of each figure and table, by its anchor on the study's page."""
    return {
        path.replace("s/", "-", 1): caption.partition(". ")[0]
        for path, caption in captions.items()
        if path not in ("tables/claims", "tables/cases")
    }
