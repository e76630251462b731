"""The pages of real runs, in a real browser."""

import json
import re
import shutil
from functools import cache
from itertools import combinations
from pathlib import Path
from urllib.parse import unquote, urlparse
from zipfile import ZipFile

import matplotlib
import numpy as np
import pandas as pd
import pytest
import yaml
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image
from playwright.sync_api import sync_playwright
from projects import ROOT, Project, overlapping_groups
from typeset import compile_article

from kmeanslab.report import clustering, narrow, style
from kmeanslab.report.document import Figure
from kmeanslab.report.index import read_summary
from kmeanslab.report.publish import NARROW_DPI

pytestmark = pytest.mark.slow
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
A4 = 718  # pixels between a browser's usual margins
CLIPPED = """[...document.querySelectorAll('main, main div, td, pre')]
    .filter(box => box.clientWidth && box.scrollWidth > box.clientWidth + 1)
    .map(box => box.innerText.slice(0, 60))"""


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@cache
def anchors(path):
    return re.findall(' id="(.*?)"', path.read_text())


def faults(browser, path):
    """All that is wrong with a page, wide and narrow."""
    page, found = browser.new_page(), []
    page.on("console", lambda message: found.append(f"console: {message.text}"))
    page.on("pageerror", lambda error: found.append(f"error: {error}"))
    page.on("request", lambda r: r.url == path.as_uri() or found.append(f"request: {r.url}"))
    page.goto(path.as_uri())
    found += page.evaluate(
        "[...document.images].filter(i => !i.naturalWidth || !i.alt).map(i => `image: ${i.alt}`)"
    )
    for link in map(urlparse, page.evaluate("[...document.links].map(a => a.href)")):
        target = Path(unquote(link.path))
        there = link.scheme == "file" and target.is_file()
        if not there or (link.fragment and anchors(target).count(link.fragment) != 1):
            found.append(f"link: {link.geturl()}")
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    for width, media in ((1280, "screen"), (390, "screen"), (A4, "print")):
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 800})
        if page.evaluate("document.documentElement.scrollWidth") > width:
            found.append(f"wider than {width} pixels")
        if width < 1280:
            found += [f"clipped at {width} pixels: {text}" for text in page.evaluate(CLIPPED)]
    page.emulate_media(media="screen")
    found += [
        f"text: {word}" for word in page.inner_text("body").split() if word in ("nan", "None")
    ]
    page.close()
    return found


@pytest.mark.sample
def test_the_check_finds_each_kind_of_fault(browser, tmp_path):
    path = tmp_path / "bad.html"
    path.write_text(
        "<img src=gone.png alt=x><a href=#gone>nan</a><p style='width: 500px'>wide</p>"
        "<main><div style='overflow: auto; width: 9px'>cut</div></main>"
        "<script>console.error('x'); undefined.x</script>"
    )
    kinds = {fault.split(":")[0].split()[0] for fault in faults(browser, path)}
    assert kinds == {"console", "error", "request", "image", "link", "wider", "clipped", "text"}


@pytest.mark.sample
def test_the_demos_pages_are_whole(browser, demo_results):
    pages = sorted(demo_results.glob("*/report.html"))
    assert len(pages) == 6
    for path in [demo_results / "report.html", *pages]:
        assert faults(browser, path) == [], path
    for path in pages:
        assert (
            f'href="{path.parent.name}/report.html"' in (demo_results / "report.html").read_text()
        )
        for png in path.parent.glob("figures/*.png"):
            assert png.with_suffix(".pdf").exists()
    assert pd.read_csv(demo_results / "demo_wine/tables/recommended_k.csv").k.tolist() == [3]
    assert set(pd.read_csv(demo_results / "demo_images/tables/claims.csv").verdict) == {"holds"}
    # The run that was handed the true classes would give a bare diagonal.
    classes = demo_results / "demo_classes"
    assert "guided, at 20% uniform" in read_summary(classes)["captions"]["tables/confusion_digits"]
    counts = pd.read_csv(classes / "tables/confusion_digits.csv", index_col="class").to_numpy()
    assert 0.97 < np.trace(counts) / counts.sum() < 1


@pytest.fixture(scope="module")
def paper(tmp_path_factory):
    """The worked example's study."""
    folder = tmp_path_factory.mktemp("paper")
    shutil.copytree(ROOT / "examples/own_algorithm", folder, dirs_exist_ok=True)
    config = yaml.safe_load((folder / "paper.yaml").read_text())
    config["studies"]["paper"] |= {"dataset": ["wine", "breast_cancer", "iris"], "repeats": 2}
    Project(folder, config).run()
    return folder / "results/paper"


def test_a_page_shows_every_data_set_and_algorithm(browser, demo_results, paper):
    assert faults(browser, paper / "report.html") == []
    page = browser.new_page(viewport={"width": 390, "height": 800})
    for folder in [paper, *(path.parent for path in demo_results.glob("*/study.json"))]:
        page.goto((folder / "report.html").as_uri())
        runs, words = pd.read_csv(folder / "runs.csv"), re.findall(r"\w+", page.inner_text("body"))
        assert {*runs.dataset, *runs.algorithm} <= set(words), folder
        # A phone gets figures in which the smallest text, of 7 points, has at least 9 pixels.
        for shown, natural in page.evaluate(
            "[...document.images].map(image => [image.clientWidth, image.naturalWidth])"
        ):
            assert 7 / 72 * NARROW_DPI * shown / natural >= 9


def test_a_long_table_can_be_filtered_and_sorted(browser, paper):
    page = browser.new_page()
    page.goto((paper / "report.html").as_uri())
    table = page.locator("#table-summary")
    table.locator("summary").click()
    table.locator("input").fill("iris trimmed")
    table.get_by_role("button", name="Accuracy").click()
    place = table.locator("th").all_inner_texts().index("Accuracy") + 1
    cells = table.locator(f"tbody tr:visible td:nth-child({place})").all_inner_texts()
    runs = pd.read_csv(paper / "runs.csv").query("dataset == 'iris' and algorithm == 'trimmed'")
    means = sorted(100 * runs.groupby(["predictor", "param_trim"]).accuracy.mean())
    assert [float(cell.split("%")[0]) for cell in cells] == pytest.approx(means, abs=0.006)


def test_the_examples_tables_and_figures_fit_into_an_article(paper):
    labels = compile_article(paper.parent)
    assert {"tab:paper:across_datasets", "fig:paper:critical_difference"} <= labels


def collisions(draw, stacked=False):
    """The texts of a figure that cover each other or leave it."""
    with matplotlib.rc_context(style.RC):
        figure = draw()
        if stacked:
            FigureCanvasAgg(figure).draw()
            figure.set_layout_engine("none")
            narrow.stack(figure)
        renderer = FigureCanvasAgg(figure).get_renderer()
        figure.draw_without_rendering()
        drawn, draw_text = [], renderer.draw_text
        renderer.draw_text = lambda *a, mtext, **k: drawn.append(mtext) or draw_text(*a, **k)
        figure.draw(renderer)
        boxes = [(text.get_text(), text.get_window_extent().padded(-2)) for text in drawn if text]
    assert boxes
    outside = [name for name, box in boxes if figure.bbox.count_contains(box.corners()) < 4]
    return outside + [(a, b) for (a, one), (b, two) in combinations(boxes, 2) if one.overlaps(two)]


def test_no_text_of_a_figure_overlaps(demo_results, paper):
    def crowded():
        figure, axes = style.panels(3)
        axes[0].set_xticks([0, 0.01, 1], ["one", "two", ""])
        return figure

    assert collisions(crowded) == [("one", "two")]
    for folder in (demo_results / "demo_digits", paper):
        blocks = [block for part in clustering.report(folder).sections for block in part.blocks]
        for figure in (block for block in blocks if isinstance(block, Figure)):
            assert collisions(figure.draw) == [], figure.name
            on_a_phone = collisions(figure.draw_narrow or figure.draw, not figure.draw_narrow)
            assert on_a_phone == [], figure.name


def test_snakemakes_own_report_has_our_captions_and_categories(demo_results, tmp_path):
    Project(demo_results.parent).run("--report", tmp_path / "report.zip")
    with ZipFile(tmp_path / "report.zip") as archive:
        page = archive.read("report/report.html").decode()
    assert "Zero components leave the mean colour" in page
    categories = json.loads(re.search(r"var categories = (.*?);", page)[1])
    assert len(categories) == 6
    assert "results/demo_wine/.report/figures/ranking.png" in categories["demo_wine"]["figures"]
    assert "results/demo_blobs/.report/tables/claims.csv" in categories["demo_blobs"]["tables"]


def test_the_smallest_and_oddest_studies_give_sensible_pages(browser, tmp_path):
    X, groups = overlapping_groups(0)
    table = pd.DataFrame(X, columns=["$x_1", "<b>", "a b; c", "=1+1"])
    table["kind"] = np.array(["<i>", "$a^{$", "=2+2"])[groups]
    table.to_csv(tmp_path / "odd.csv", index=False)
    np.save(tmp_path / "steps.npy", np.arange(30.0)[:, None] % 3)
    grey = Image.linear_gradient("L").resize((40, 9))
    Image.merge("LA", [grey, grey.rotate(180)]).save(tmp_path / "a $b.png")
    (tmp_path / "noisy.py").write_text(
        "class Noisy:\n"
        "    def __init__(self, k): self.k = k\n"
        "    def fit(self, X): self.labels_ = [row % (self.k + 1) - 1 for row in range(len(X))]\n"
    )
    config = {
        "datasets": {
            "odd": {"path": "odd.csv", "truth": "kind"},
            "flat": {"path": "odd.csv", "features": ["$x_1", "<b>"]},
            "steps": {"path": "steps.npy"},
        },
        "studies": {
            "least": {"dataset": "odd", "algorithms": "kmeans", "k": 3, "repeats": 1},
            "only_pca": {"dataset": "odd", "algorithms": "kmeans", "k": 1, "reduction": "pca-1"},
            "exact": {
                "dataset": ["steps", "flat"],
                "algorithms": ["kmeans", "seeding"],
                "k": "1..4",
            },
            "once": {
                "title": "<script>$",
                "paper": "phy",
                "dataset": "odd",
                "algorithms": ["lloyd", "auto"],
                "k": [2, 3],
                "reduction": ["none", "pca-2"],
                "predictor": "noisy",
                "corruption": [0, 0.5],
                "repeats": 1,
            },
            "noise": {
                "dataset": "odd",
                "algorithms": {"name": "noisy++", "estimator": "noisy.py:Noisy"},
                "k": [2, 3],
            },
            "grey": {"kind": "images", "images": "a $b.png", "k": 300, "repeats": 1},
            "few": {"kind": "blobs", "blobs": 3, "points": 2, "beta": 1, "repeats": 1},
        },
    }
    Project(tmp_path, config).run()
    for name in config["studies"]:
        assert faults(browser, tmp_path / "results" / name / "report.html") == [], name
    for name in ("least", "once", "few"):
        folder = tmp_path / "results" / name
        assert "(95% interval" not in (folder / "report.html").read_text()
        assert {claim["verdict"] for claim in read_summary(folder)["claims"]} <= {"undecided"}
        for path in folder.glob("tables/*.csv"):
            assert pd.read_csv(path).filter(like="_low").isna().all(axis=None), path
    advice = pd.read_csv(tmp_path / "results/exact/tables/recommended_k.csv")
    assert advice.set_index("dataset").k["steps"] == 3
