"""The page that leads to every study. It reads only each study's summary and cover figure."""

import json
from collections.abc import Iterable
from io import BytesIO
from pathlib import Path
from typing import Any

from PIL import Image

from kmeanslab.report import verdicts
from kmeanslab.report.page import embedded, render

COVER_PIXELS = 1080


def read_summary(folder: Path) -> dict[str, Any]:
    return json.loads((folder / "summary.json").read_text(encoding="utf-8"))


def small_figure(folder: Path, name: str) -> Image.Image:
    with Image.open(folder / "figures" / f"{name}.png") as picture:
        picture.thumbnail((COVER_PIXELS, 2 * COVER_PIXELS), Image.Resampling.LANCZOS)
        return picture.copy()


def write_index(results: Path, names: Iterable[str]) -> None:
    demos_last = sorted(names, key=lambda name: name.startswith("demo_"))
    studies = [read_summary(results / name) for name in demos_last]
    for study in studies:
        picture = small_figure(results / study["name"], study["cover"])
        picture.save(content := BytesIO(), "WEBP", quality=88, method=2)
        study["thumbnail"] = embedded(content.getvalue(), "webp")
        study["counts"] = verdicts.counts(study["claims"])
    claims = all_claims(studies)
    tallies = verdicts.tallies(claims)
    page = render("index.html", title="Results", studies=studies, claims=claims, tallies=tallies)
    (results / "report.html").write_text(page, encoding="utf-8")


def all_claims(studies: list[dict[str, Any]]) -> list[verdicts.Worded]:
    return [claim | {"study": study["name"]} for study in studies for claim in study["claims"]]
