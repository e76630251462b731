"""Rewrites docs/results.md, its figures and the README's findings from a finished `make papers`.

Run it in the repository's root, as `python -m kmeanslab.papers.digest`.
"""

import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from PIL import Image

from kmeanslab.report import verdicts
from kmeanslab.report.index import read_summary, small_figure
from kmeanslab.study.claims import HOLDS

STUDIES = (
    *("classes", "robustness", "seeds", "blobs", "images"),
    *("oregon", "phy", "cifar10", "cifar10_resnet18"),
)
WITH_FIGURE = ("classes", "robustness", "seeds", "blobs", "oregon", "cifar10")
# How many of each study's first findings. They are chosen by topic, whichever way they fall.
IN_README = {"classes": 3, "robustness": 4, "seeds": 2, "oregon": 1, "phy": 1, "cifar10": 1}
MOST_CASES = 12
README_BLOCK = re.compile(r"(?<=<!-- findings -->\n).*(?=<!-- end of findings -->)", re.DOTALL)
INTRODUCTION = """# Results

What `make papers` found. `make results-page` writes this page from `results/`, so don't edit it.
Each study's own page has all its figures and tables. [The papers](papers.md) maps them to the
published ones, and [Reports](reports.md) gives the rule behind the verdicts. Times come from fits
that ran beside other jobs; [Speed](speed.md) has careful ones.
"""
type Summary = dict[str, Any]


def write_digest(root: Path) -> list[str]:
    """Write the page, and return the studies that it lacks for want of results."""
    results, figures = root / "results", root / "docs" / "figures"
    done = [name for name in STUDIES if (results / name / "summary.json").exists()]
    missing = [name for name in STUDIES if name not in done]
    if not done:
        return missing
    studies = [read_summary(results / name) for name in done]
    figures.mkdir(parents=True, exist_ok=True)
    for name in missing:
        (figures / f"{name}.png").unlink(missing_ok=True)
    for study in studies:
        if (name := study["name"]) in WITH_FIGURE:
            picture = small_figure(results / name, study["cover"])
            picture = picture.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=1)
            picture.save(figures / f"{name}.png", optimize=True)

    claims = verdicts.merged(studies)
    tallies = list(verdicts.tallies(claims).values())
    parts = [INTRODUCTION, _bullets(tallies), *_verdicts(claims)]
    if missing:
        parts.append(f"These studies were not run: {', '.join(missing)}.\n")
    parts += [part for study in studies for part in _study(study)]
    (root / "docs" / "results.md").write_text("\n".join(parts), encoding="utf-8")

    first = [text for s in studies for text in s["findings"][: IN_README.get(s["name"], 0)]]
    readme = root / "README.md"
    text = README_BLOCK.sub(lambda _: _bullets([*tallies, *first]), readme.read_text("utf-8"))
    readme.write_text(text, encoding="utf-8")
    return missing


def _verdicts(claims: list[verdicts.Worded]) -> Iterator[str]:
    for source in dict.fromkeys(claim["source"] for claim in claims):
        own = [claim for claim in claims if claim["source"] == source]
        yield f"## {_text(source)}\n\n{_text(own[0]['citation'])}\n"
        keys = ("statement", "verdict", "needs", "count")
        rows = [[*(claim[key] for key in keys), ", ".join(claim["links"])] for claim in own]
        yield _table(["Claim", "Verdict", "Needs", "Cases", "Studies"], rows)


def _cases(claim: verdicts.Worded) -> Iterator[str]:
    """All of a claim's cases if they are few, and otherwise those that go against it."""
    cases = claim["cases"]
    text = f"**{_text(claim['statement'])}:** {verdicts.tally(verdicts.counts(cases), 'case')}."
    if len(cases) > MOST_CASES and (cases := [c for c in cases if c["verdict"] != HOLDS]):
        text += " These are the ones that do not clearly hold."
    yield f"{text} {_text(claim['note'])}".strip() + "\n"
    if cases:
        keys = ("dataset", "setting", "measure", "evidence", "holds_if", "verdict")
        rows = [[case[key] for key in keys] for case in cases]
        yield _table(["Data set", "Setting", "Measure", "Evidence", "Holds if", "Verdict"], rows)


def _study(study: Summary) -> Iterator[str]:
    name = study["name"]
    facts = "; ".join(f"{key}: {value}" for key, value in study["facts"].items())
    yield f"## {_text(study['title'])}\n\n`snakemake {name}`. {_text(facts)}.\n"
    yield _bullets(study["findings"])
    if name in WITH_FIGURE:
        caption = _text(study["captions"][f"figures/{study['cover']}"])
        yield f"![{caption.partition('. ')[0]}](figures/{name}.png)\n\n{caption}\n"
    for claim in study["claims"]:
        yield from _cases(claim)
    for table in study["headline_tables"]:
        yield _text(study["captions"][f"tables/{table['name']}"]) + "\n"
        yield _table(
            table["headings"], [[" ".join(cell[:2]) for cell in row] for row in table["rows"]]
        )


def _bullets(sentences: Sequence[str]) -> str:
    return "".join(f"- {_text(sentence)}\n" for sentence in sentences)


def _table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "".join(f"| {' | '.join(_text(cell) for cell in line)} |\n" for line in lines)


def _text(text: str) -> str:
    return re.sub(r"([\\*|<$]|\](?=\())", r"\\\1", text.strip())


if __name__ == "__main__":
    lacking = write_digest(Path())
    if len(lacking) == len(STUDIES):
        sys.exit("Error: results/ holds none of the papers' studies. Run `make papers` first.")
    if lacking:
        print(f"Written without {', '.join(lacking)}, which have no results.")
