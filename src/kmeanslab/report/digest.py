"""Rewrites docs/results.md and its figures from a finished `make papers`.

Run it as `python -m kmeanslab.report.digest results docs`.
"""

import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from kmeanslab.report.index import read_summary, small_figure
from kmeanslab.study.claims.rule import RULE

STUDIES = (
    "seeds",
    "blobs",
    "images",
    "oregon",
    "phy",
    "cifar10",
    "cifar10_resnet18",
    "robustness",
)
WITH_FIGURE = ("seeds", "images", "oregon", "cifar10", "robustness")
INTRODUCTION = f"""# Results

What `make papers` found. `make results-page` writes this page from `results/`, so don't edit it.
Each study's own page has all its figures and tables, and [papers.md](papers.md) maps them to the
papers'. Times come from one run of the workflow, with other jobs beside them; only their ratios
carry over to another machine.

{RULE}
"""


def write_digest(results: Path, docs: Path) -> list[str]:
    """Write the page, and return the studies that it lacks for want of results."""
    missing = [name for name in STUDIES if not (results / name / "summary.json").exists()]
    lines = [INTRODUCTION]
    if missing:
        lines.append(f"These studies were not run: {', '.join(missing)}.\n")
    for name in STUDIES:
        figure = docs / "figures" / f"{name}.webp"
        figure.unlink(missing_ok=True)
        if name in missing:
            continue
        summary = read_summary(results / name)
        if name in WITH_FIGURE:
            figure.parent.mkdir(parents=True, exist_ok=True)
            figure.write_bytes(small_figure(results / name, summary["cover"]))
        lines += _study(summary)
    (docs / "results.md").write_text("\n".join(lines), encoding="utf-8")
    return missing


def _study(summary: dict[str, Any]) -> Iterator[str]:
    name = summary["name"]
    facts = "; ".join(f"{key}: {value}" for key, value in summary["facts"].items())
    yield f"## {_text(summary['title'])}\n\n`snakemake {name}`. {_text(facts)}.\n"
    yield "".join(f"- {_text(sentence)}\n" for sentence in summary["findings"])
    if name in WITH_FIGURE:
        caption = _text(summary["captions"][f"figures/{summary['cover']}"])
        yield f"![{caption.partition('. ')[0]}](figures/{name}.webp)\n\n{caption}\n"
    if summary["claims"]:
        yield f"{summary['tally']}\n"
        keys = ("statement", "verdict", "measure", "evidence", "holds_if")
        rows = [[claim[key] for key in keys] for claim in summary["claims"]]
        yield _table(["Claim", "Verdict", "Measure", "Evidence", "Holds if"], rows)
    for table in summary["headline_tables"]:
        yield _text(summary["captions"][f"tables/{table['name']}"]) + "\n"
        yield _table(table["headings"], [[" ".join(cell) for cell in row] for row in table["rows"]])


def _table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "".join(f"| {' | '.join(_text(cell.strip()) for cell in line)} |\n" for line in lines)


def _text(text: str) -> str:
    return re.sub(r"([\\`*|<$]|\](?=\())", r"\\\1", text.strip())


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    folders = Path(sys.argv[1]), Path(sys.argv[2])
    if not any((folders[0] / name / "summary.json").exists() for name in STUDIES):
        sys.exit(f"Error: {folders[0]} holds none of the papers' studies. Run `make papers` first.")
    if lacking := write_digest(*folders):
        print(f"Written without {', '.join(lacking)}, which have no results.")
