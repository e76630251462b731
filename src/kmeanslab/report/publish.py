"""Writes a report: figures/, tables/, report.html, and the summary that the index reads."""

import json
import platform
import re
import shutil
from io import BytesIO
from pathlib import Path
from typing import Any

import matplotlib
import yaml
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

from kmeanslab.io.atomic import writing
from kmeanslab.io.write import write_csv
from kmeanslab.report import style, verdicts
from kmeanslab.report.document import Figure, Report, Table
from kmeanslab.report.latex import latex_table
from kmeanslab.report.page import embedded, render
from kmeanslab.report.tables import flatten, lay_out
from kmeanslab.study.claims import RULE
from kmeanslab.study.fingerprints import installed

_DRAWING = ("kmeanslab", "matplotlib", "pandas")
FORMATS = {"figures": ("png", "pdf"), "tables": ("csv", "tex")}
ROWS_ON_THE_PAGE = 400
LARGEST_EMBEDDED_PNG = 500_000  # bytes; a larger figure is a photograph, and JPEG suits it
PIXELS_PER_INCH = 128  # on the page, so that a figure's text has about the size of the page's


def publish(report: Report, folder: Path) -> None:
    _clear(report, folder)
    sections = [
        {
            "title": section.title,
            "id": slug(section.title),
            "blocks": [_write(block, folder) for block in section.blocks],
        }
        for section in report.sections
    ]
    if claims := verdicts.worded(report.sections):
        frame = verdicts.claims_frame(report.sections)
        _write_table(Table("claims", "Claims", RULE, frame), folder)
    blocks: list[Any] = [block for section in sections for block in section["blocks"]]
    captions = {
        f"{block['kind']}s/{block['name']}": _caption(block)
        for block in blocks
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
        "captions": captions | ({"tables/claims": RULE} if claims else {}),
        "headline_tables": [block for block in blocks if block.get("headline")],
    }
    # Under conda kmeanslab runs from its source, and has no version.
    versions = {"Python": platform.python_version()} | installed(_DRAWING)
    versions |= report.provenance.versions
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
        row_limit=ROWS_ON_THE_PAGE,
    )
    (folder / "report.html").write_text(page, encoding="utf-8")
    _copy_for_snakemake(folder, summary["captions"])
    with writing(folder / "summary.json") as draft:  # last: the job is done once this exists
        draft.write_text(json.dumps(summary, indent=1), encoding="utf-8")


def _clear(report: Report, folder: Path) -> None:
    """Remove the figures and tables of the last run, and nothing that a user put beside them."""
    record, blocks = folder / ".written", [b for part in report.sections for b in part.blocks]
    for part in FORMATS:
        (folder / part).mkdir(parents=True, exist_ok=True)
    for name in json.loads(record.read_text()) if record.exists() else []:
        (folder / name).unlink(missing_ok=True)
    names = {
        "figures": [block.name for block in blocks if isinstance(block, Figure)],
        "tables": [block.name for block in blocks if isinstance(block, Table)] + ["claims"],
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
    for part, (suffix, _) in FORMATS.items():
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


def _write_figure(figure: Figure, folder: Path) -> dict[str, Any]:
    png = folder / "figures" / f"{figure.name}.png"
    with matplotlib.rc_context(style.RC):
        drawing = figure.draw()
        canvas = FigureCanvasAgg(drawing)
        canvas.draw()
        picture = Image.frombuffer("RGBA", canvas.get_width_height(), canvas.buffer_rgba())
        picture = picture.convert("RGB")
        drawing.set_layout_engine(None)  # laying out costs as much as drawing, so do it once
        drawing.savefig(png.with_suffix(".pdf"), metadata={"CreationDate": None})
    picture.save(png, dpi=(style.DPI, style.DPI), compress_level=3)
    if png.stat().st_size <= LARGEST_EMBEDDED_PNG:
        source = embedded(png.read_bytes(), "png")
    else:
        picture.save(jpeg := BytesIO(), "JPEG", quality=85, subsampling=0)
        source = embedded(jpeg.getvalue(), "jpeg")
    width, height = (round(PIXELS_PER_INCH * inches) for inches in drawing.get_size_inches())
    return {"kind": "figure", "source": source, "width": width, "height": height}


def _write_table(table: Table, folder: Path) -> dict[str, Any]:
    path = folder / "tables" / f"{table.name}.csv"
    write_csv(path, flatten(table.frame))
    layout = lay_out(table.frame)
    source = latex_table(layout, f"{table.title}. {table.caption}", table.name)
    path.with_suffix(".tex").write_text(source, encoding="utf-8")
    return {"kind": "table", "folded": table.folded, "headline": table.headline, **layout._asdict()}
