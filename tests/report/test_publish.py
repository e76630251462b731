"""Users' text stays text in every output."""

import shutil
import tarfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from docutils.core import publish_doctree
from PIL import Image
from projects import ROOT
from typeset import compile_article

from kmeanslab.papers import digest
from kmeanslab.report import style
from kmeanslab.report.columns import cell, in_words
from kmeanslab.report.document import Claimant, Figure, Provenance, Report, Section, Table
from kmeanslab.report.index import write_index
from kmeanslab.report.palette import BUILT_IN, looks
from kmeanslab.report.publish import publish
from kmeanslab.study.claims import Case, claim
from kmeanslab.study.statistics import Interval

AWKWARD = [
    *("<b>bold</b>", "=1+1", "$x_1", "$a^{$", "a b; c", "50% & #1", "[a]", "*b", "~^|"),
    *(r"\input{gone}", '"quoted" `x`', "a\n\nb", "--", "Łódź, Škoda, ą", "β ≤ 5 €", "東京 🙂"),
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    def draw():
        figure, (ax,) = style.panels(1)
        ax.set_title("$a^{$")
        style.legend(figure, looks(["_hidden", "$x_1", r"$\nope$"]))
        return figure

    text = " ".join(AWKWARD)
    frame = pd.DataFrame({"name": AWKWARD, "cost": [Interval(-1.5, -2, -1, 3)] * len(AWKWARD)})
    wide = pd.DataFrame(1234.5678 * np.arange(900).reshape(30, 30)).add_prefix("a_long_name_")
    blocks = [
        text,
        Figure("drawn", text, text, draw),
        Table("short", text, text, frame, headline=True),
        Table("long", text, text, pd.concat([frame] * 40)),
        Table("wide", "Wide", "", wide, bold=wide > 1e6),
    ]
    claims = claim(text, "one case", [Case(text, text, text, Interval(1, 0.5, 1.5, 3), "below", 2)])
    provenance = Provenance({text: text}, text, [{"name": text}], {text: text}, {text: text})
    folder = tmp_path_factory.mktemp("root") / "results" / "seeds"
    publish(
        Report(
            text,
            text,
            {text: text},
            [Section(text, blocks, [text], claims, Claimant(text, text))],
            provenance,
        ),
        folder,
    )
    write_index(folder.parent, ["seeds"])
    return folder


def test_pages_show_markup_as_text(folder):
    for page in (folder / "report.html", folder.parent / "report.html"):
        assert "<b>bold" not in page.read_text()
        assert "&lt;b&gt;bold" in page.read_text()


def test_csv_files_have_plain_numbers_and_no_formula(folder):
    table = pd.read_csv(folder / "tables" / "short.csv")
    assert list(table.iloc[1]) == ["'=1+1", -1.5, -2, -1]
    assert list(table) == ["name", "cost", "cost_low", "cost_high"]
    assert list(pd.read_csv(folder / "tables" / "claims.csv").verdict) == ["holds"]


def test_figures_are_fit_for_print(folder):
    assert round(Image.open(folder / "figures" / "drawn.png").info["dpi"][0]) == 300
    assert b"/Type3" not in (folder / "figures" / "drawn.pdf").read_bytes()


def test_snakemakes_captions_read_back_as_typed(folder):
    source = (folder / "figures/captions.rst").read_text().split("<<drawn>>")[1].split("<<end>>")[0]
    assert publish_doctree(source).astext().startswith(" ".join(" ".join(AWKWARD).split()))


def test_the_digest_has_the_verdicts_and_names_what_is_missing(folder):
    root = folder.parents[1]
    (root / "README.md").write_text("a\n<!-- findings -->\n- stale\n<!-- end of findings -->\nb")
    assert "oregon" in digest.write_digest(root)
    page, readme = (root / "docs/results.md").read_text(), (root / "README.md").read_text()
    assert "| holds |" in page
    assert "−1.5 [−2, −1]" in page
    assert "were not run: classes, robustness, blobs" in page
    assert (root / "docs/figures/seeds.png").stat().st_size < 100_000
    assert "the one claim holds." in readme
    assert "stale" not in readme
    assert readme.endswith("<!-- end of findings -->\nb")


def test_two_studies_fit_into_a_plain_article(folder, tmp_path):
    for name in ("one", "other_study"):
        report = Report("", "", {}, [], Provenance({}, "", [], {}, {}))
        table = Table("short", "Short", "", pd.DataFrame({"cost_over_best": [1.23456]}))
        publish(replace(report, sections=[Section("", [table])]), tmp_path / name)
        assert "1.2346" in (tmp_path / name / "report.html").read_text()
        assert "1.2346" in (tmp_path / name / "tables/short.tex").read_text()
    shutil.copytree(folder, tmp_path / "seeds")
    labels = compile_article(tmp_path)
    assert {"tab:one:short", "tab:other_study:short", "tab:seeds:long", "fig:seeds:drawn"} <= labels
    assert r"\textbf{1.1099e6}" in (folder / "tables/wide.tex").read_text()


def test_the_index_lists_the_studies_of_the_release(tmp_path):
    with tarfile.open(ROOT / "tests/released/v1/project.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    folders = [path.parent for path in tmp_path.glob("**/results/*/summary.json")]
    write_index(folders[0].parent, [folder.name for folder in folders])
    page = (folders[0].parent / "report.html").read_text()
    assert all(f'href="{folder.name}/report.html"' in page for folder in folders)


def test_the_index_leads_to_claims_and_figures(folder):
    index, page = ((path / "report.html").read_text() for path in (folder.parent, folder))
    for anchor in ("claim-1", "figure-drawn", "table-long"):
        assert f'href="seeds/report.html#{anchor}"' in index
        assert f'id="{anchor}"' in page


def test_a_long_table_has_all_its_rows(folder):
    assert (folder / "report.html").read_text().count("<tr>") > 41 * len(AWKWARD)


def test_one_observation_shows_no_interval():
    assert cell(Interval(2.5)) == ("2.5", "", False)
    assert in_words(Interval(2.5)) == "2.5"
    assert in_words(Interval(2.5, 1, 4, 3)) == "2.5 (95% interval 1 to 4)"


def test_each_algorithm_has_its_own_marker_and_a_built_in_keeps_its_look():
    given = looks(["mine", *BUILT_IN, "yours"])
    assert len({look.marker for look in given.values()}) == len(given)
    assert looks(["auto"])["auto"] == given["auto"]
