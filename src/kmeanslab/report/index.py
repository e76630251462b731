"""The page that leads to every study. It reads only each study's summary and cover figure."""

import json
from collections import Counter
from collections.abc import Iterable
from io import BytesIO
from pathlib import Path
from typing import Any

from PIL import Image

from kmeanslab.report.page import embedded, render

COVER_PIXELS = 1000


def read_summary(folder: Path) -> dict[str, Any]:
    return json.loads((folder / "summary.json").read_text(encoding="utf-8"))


def small_figure(folder: Path, name: str) -> bytes:
    """A study's figure as a small WebP file."""
    with Image.open(folder / "figures" / f"{name}.png") as picture:
        picture.thumbnail((COVER_PIXELS, 2 * COVER_PIXELS), Image.Resampling.LANCZOS)
        picture.save(content := BytesIO(), "WEBP", quality=88, method=2)
    return content.getvalue()


def write_index(results: Path, names: Iterable[str]) -> None:
    studies = [read_summary(results / name) for name in names]
    for study in studies:
        study["thumbnail"] = embedded(small_figure(results / study["name"], study["cover"]), "webp")
    page = render("index.html", title="Results", studies=studies, verdicts=_verdicts)
    (results / "report.html").write_text(page, encoding="utf-8")


def _verdicts(studies: list[dict[str, Any]]) -> list[tuple[str, int]]:
    counts = Counter(claim["verdict"] for study in studies for claim in study["claims"])
    return sorted(counts.items(), key=lambda item: (item[0] != "holds", item[0]))
