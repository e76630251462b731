"""The pages of real runs, in a real browser."""

import json
import re
import shutil
from itertools import combinations
from pathlib import Path
from urllib.parse import unquote, urlparse
from zipfile import ZipFile

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image
from playwright.sync_api import sync_playwright
from projects import Project, overlapping_groups

from kmeanslab.report import clustering, style
from kmeanslab.report.document import Figure
from kmeanslab.report.index import read_summary

pytestmark = pytest.mark.slow
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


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
        there = link.scheme == "file" and Path(unquote(link.path)).is_file()
        if not there or (link.fragment and page.locator(f"[id='{link.fragment}']").count() != 1):
            found.append(f"link: {link.geturl()}")
    for width in (1280, 360):
        page.set_viewport_size({"width": width, "height": 800})
        if page.evaluate("document.documentElement.scrollWidth") > width:
            found.append(f"wider than {width} pixels")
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
        "<script>console.error('x'); undefined.x</script>"
    )
    kinds = {fault.split(":")[0].split()[0] for fault in faults(browser, path)}
    assert kinds == {"console", "error", "request", "image", "link", "wider", "text"}


@pytest.mark.sample
def test_the_demos_pages_are_whole(browser, demo_results):
    pages = sorted(demo_results.glob("*/report.html"))
    assert len(pages) == 5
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


def collisions(draw):
    """The texts of a figure that cover each other or leave it."""
    with matplotlib.rc_context(style.RC):
        figure = draw()
        renderer = FigureCanvasAgg(figure).get_renderer()
        figure.draw_without_rendering()
        drawn, draw_text = [], renderer.draw_text
        renderer.draw_text = lambda *a, mtext, **k: drawn.append(mtext) or draw_text(*a, **k)
        figure.draw(renderer)
        boxes = [(text.get_text(), text.get_window_extent().padded(-2)) for text in drawn if text]
    assert boxes
    outside = [name for name, box in boxes if figure.bbox.count_contains(box.corners()) < 4]
    return outside + [(a, b) for (a, one), (b, two) in combinations(boxes, 2) if one.overlaps(two)]


@pytest.mark.sample
def test_no_text_of_a_figure_overlaps(demo_results):
    def crowded():
        figure, axes = style.panels(3)
        axes[0].set_xticks([0, 0.01, 1], ["one", "two", ""])
        return figure

    assert collisions(crowded) == [("one", "two")]
    for section in clustering.report(demo_results / "demo_digits").sections:
        for block in section.blocks:
            assert not isinstance(block, Figure) or collisions(block.draw) == [], block.name


@pytest.mark.sample
def test_snakemakes_own_report_has_our_captions_and_categories(demo_results, tmp_path):
    Project(demo_results.parent).run("--report", tmp_path / "report.zip")
    with ZipFile(tmp_path / "report.zip") as archive:
        page = archive.read("report/report.html").decode()
    assert "Zero components leave the mean colour" in page
    categories = json.loads(re.search(r"var categories = (.*?);", page)[1])
    assert len(categories) == 5
    assert "results/demo_wine/figures/ranking.png" in categories["demo_wine"]["Figures"]
    assert "results/demo_blobs/tables/claims.csv" in categories["demo_blobs"]["Tables"]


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
