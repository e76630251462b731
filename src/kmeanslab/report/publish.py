"""Writes a report: figures/, tables/, report.html, and the summary that the index reads."""

import json
import platform
import re
import shutil
from base64 import b64encode
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
import yaml
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure as Drawing
from PIL import Image

from kmeanslab.io.atomic import writing
from kmeanslab.io.write import write_csv
from kmeanslab.report import narrow, style, verdicts
from kmeanslab.report.columns import NO_SPREAD
from kmeanslab.report.document import Figure, Report, Table
from kmeanslab.report.latex import latex_figure, latex_table
from kmeanslab.report.page import embedded, render
from kmeanslab.report.tables import Layout, flatten, lay_out
from kmeanslab.study.claims import RULE
from kmeanslab.study.fingerprints import installed

_DRAWING = ("kmeanslab", "matplotlib", "pandas")
FORMATS = {"figures": ("png", "pdf", "tex"), "tables": ("csv", "tex")}
ROWS_ON_THE_PAGE = 5000
NARROW_DPI = 210
ROOM = {"phone": 43, "paper": 108}  # characters across, in the widest usual font
EQUAL_REPEATS = f"“{NO_SPREAD.capitalize()}”: all repeats agree, so they give no interval."
PIXELS_PER_INCH = 128  # on the page, so that a figure's text has about the size of the page's


def publish(report: Report, folder: Path) -> None:
    judged = list(verdicts.tables(report.sections))
    _clear([*judged, *(block for section in report.sections for block in section.blocks)], folder)
    sections = [
        {
            "title": section.title,
            "id": slug(section.title),
            "blocks": [_write(block, folder) for block in section.blocks],
        }
        for section in report.sections
    ]
    claims = verdicts.worded(report.sections)
    blocks: list[Any] = [block for section in sections for block in section["blocks"]]
    captions = {
        f"{block['kind']}s/{block['name']}": _caption(block)
        for block in [*blocks, *(_write(table, folder) for table in judged)]
        if block["kind"] != "text"
    }
    figures = [block["name"] for block in blocks if block["kind"] == "figure"]
    summary: dict[str, Any] = {
        "name": folder.name,
        "title": report.title,
        "description": report.description,
        "facts": report.facts,
        "findings": [sentence for section in report.sections for sentence in section.findings],
        "claims": claims,
        "cover": report.cover if report.cover in figures else next(iter(figures), None),
        "captions": captions,
        "methods": report.methods,
        "headline_tables": [block for block in blocks if block.get("headline")],
    }
    # Under conda kmeanslab runs from its source, and has no version.
    versions = {"Python": platform.python_version()} | installed(_DRAWING)
    versions |= report.provenance.versions
    script = (Path(__file__).parent / "templates" / "tables.js").read_text(encoding="utf-8")
    page = render(
        "study.html",
        **summary,
        sections=sections,
        rule=RULE,
        tallies=verdicts.tallies(claims),
        versions={name: version for name, version in versions.items() if version},
        provenance=report.provenance,
        settings=yaml.safe_dump(
            report.provenance.settings, sort_keys=False, allow_unicode=True, default_flow_style=None
        ),
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        row_limit=ROWS_ON_THE_PAGE,
    )
    (folder / "report.html").write_text(page, encoding="utf-8")
    _copy_for_snakemake(folder, summary["captions"])
    with writing(folder / "summary.json") as draft:  # last: the job is done once this exists
        draft.write_text(json.dumps(summary, indent=1), encoding="utf-8")


def _clear(blocks: list[Figure | Table | str], folder: Path) -> None:
    """Remove the figures and tables of the last run, and nothing that a user put beside them."""
    record = folder / ".written"
    for part in FORMATS:
        (folder / part).mkdir(parents=True, exist_ok=True)
    for name in json.loads(record.read_text()) if record.exists() else []:
        (folder / name).unlink(missing_ok=True)
    names = {
        "figures": [block.name for block in blocks if isinstance(block, Figure)],
        "tables": [block.name for block in blocks if isinstance(block, Table)],
    }
    files = [
        f"{part}/{name}.{end}" for part in names for name in names[part] for end in FORMATS[part]
    ]
    with writing(record) as draft:
        draft.write_text(json.dumps(files))


def slug(text: str) -> str:
    """Text as a part of a file's name or an anchor."""
    return re.sub(r"[^a-z0-9]+", "_", text.lower()).strip("_")


def _caption(block: dict[str, Any]) -> str:
    answers = f" ({block['answers']})" if block["answers"] else ""
    return f"{block['title']}{answers}. {block['caption']}"


def _copy_for_snakemake(folder: Path, captions: dict[str, str]) -> None:
    """`snakemake --report` packs the folder .report. It cuts each caption out at its marks."""
    for part, (suffix, *_) in FORMATS.items():
        (folder / ".report" / part).mkdir(parents=True, exist_ok=True)
        with (folder / part / "captions.rst").open("w", encoding="utf-8") as file:
            for path in filter(lambda path: path.startswith(part), captions):
                shutil.copy(folder / f"{path}.{suffix}", folder / ".report" / part)
                text = re.sub(r"([^\w\s]|_)", r"\\\1", " ".join(captions[path].split()))
                file.write(f"<<{Path(path).name}>>\n{text}\n<<end>>\n")


def _write(block: Figure | Table | str, folder: Path) -> dict[str, Any]:
    if isinstance(block, str):
        return {"kind": "text", "text": block}
    common = {key: getattr(block, key) for key in ("name", "title", "caption", "answers")}
    if isinstance(block, Figure):
        return common | _write_figure(block, folder)
    return common | _write_table(block, folder)


def _label(block: Figure | Table, folder: Path) -> str:
    """With the study's name, so that two studies can stand in one paper."""
    return f"{folder.name}:{block.name}"


def _write_figure(figure: Figure, folder: Path) -> dict[str, Any]:
    png = folder / "figures" / f"{figure.name}.png"
    with matplotlib.rc_context(style.RC):
        drawing = figure.draw()
        picture = _picture(drawing)
        drawing.set_layout_engine("none")  # laying out costs as much as drawing, so do it once
        drawing.savefig(png.with_suffix(".pdf"), metadata={"CreationDate": None})
        width, height = (round(PIXELS_PER_INCH * inches) for inches in drawing.get_size_inches())
        if figure.draw_narrow:
            drawing = figure.draw_narrow()
        else:
            narrow.stack(drawing)
        drawing.set_dpi(NARROW_DPI)
        small = _picture(drawing)
    picture.save(png, dpi=(style.DPI, style.DPI), compress_level=3)
    wrapper = latex_figure(figure.name, f"{figure.title}. {figure.caption}", _label(figure, folder))
    png.with_suffix(".tex").write_text(wrapper, encoding="utf-8")
    is_photograph = any(ax.images for ax in drawing.axes)
    return {
        "kind": "figure",
        "source": _embedded(picture, is_photograph),
        "width": width,
        "height": height,
        "narrow": _embedded(small, is_photograph),
        "narrow_size": small.size,
    }


def _picture(drawing: Drawing) -> Image.Image:
    canvas = FigureCanvasAgg(drawing)
    canvas.draw()
    return Image.frombuffer("RGBA", canvas.get_width_height(), canvas.buffer_rgba()).convert("RGB")


def _embedded(picture: Image.Image, is_photograph: bool) -> str:
    """A light copy for the page. Lines and text need no more than 256 colours."""
    content = BytesIO()
    if is_photograph:
        picture.save(content, "JPEG", quality=85, subsampling=0)
    else:
        few = picture.quantize(method=Image.Quantize.FASTOCTREE)
        palette = few.getpalette() or []
        # The paper's colour is the mean of all that is nearly white, and must not turn grey.
        paper = 3 * int(np.asarray(few)[0, 0])
        few.putpalette([*palette[:paper], 255, 255, 255, *palette[paper + 3 :]])
        few.save(content, "PNG", compress_level=3)
    return embedded(content.getvalue(), "jpeg" if is_photograph else "png")


def _write_table(table: Table, folder: Path) -> dict[str, Any]:
    path = folder / "tables" / f"{table.name}.csv"
    write_csv(path, flatten(table.frame))
    layout, caption = lay_out(table), table.caption.strip()
    if any(cell.bounds == NO_SPREAD for row in layout.rows for cell in row):
        caption += f" {EQUAL_REPEATS}"
    source = latex_table(layout, f"{table.title}. {caption}", _label(table, folder))
    path.with_suffix(".tex").write_text(source, encoding="utf-8")
    shown = {"folded": table.folded, "headline": table.headline, "too_wide": _too_wide(layout)}
    return {"kind": "table", "caption": caption, **shown, **layout._asdict()}


def _too_wide(layout: Layout) -> list[str]:
    """Where the columns don't fit side by side, so that the page sets each row as a card."""
    width = sum(min(width, 24) + 2 for width in layout.widths)
    return [medium for medium, room in ROOM.items() if width > room]
