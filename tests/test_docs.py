"""The examples in README.md and docs/ work, and their links lead somewhere.

A page's Python blocks, and the `cluster`, `assign` and `quantize` lines of its shell blocks, run in
their order in one folder. It holds examples/, a customers.csv and a photo.jpg; and the demo's
results, if the page's code names them.
"""

import doctest
import os
import re
import shlex
import shutil
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from PIL import Image
from projects import ROOT, Project, overlapping_groups
from sklearn.datasets import load_sample_image

import kmeanslab
from kmeanslab.cli import main

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)


def blocks_of(page, language):
    return [code for kind, code in BLOCK.findall(page.read_text()) if kind == language]


def steps_of(page):
    """Python code as text, and commands as lists of arguments."""
    for language, code in BLOCK.findall(page.read_text()):
        if language == "python":
            yield code
        elif language == "sh":
            lines = code.replace("\\\n", " ").splitlines()
            for line in filter(re.compile("kmeanslab (cluster|assign|quantize) ").match, lines):
                yield shlex.split(line, comments=True)[1:]


def needs_demo(page):
    return any("results/demo" in code for code in blocks_of(page, "python"))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    X, groups = overlapping_groups(seed=0)
    customers = pd.DataFrame(X, columns=["age", "income", "visits", "spend"])
    customers.assign(segment=groups, last_year=groups).to_csv(
        tmp_path / "customers.csv", index_label="customer_id"
    )
    messages = np.array(["lost my card", "exchange rate", "app crashed"])[groups]
    pd.DataFrame({"message": messages}).to_csv(tmp_path / "tickets.csv", index=False)
    Image.fromarray(load_sample_image("china.jpg")[::4, ::4]).save(tmp_path / "photo.jpg")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.slow
@pytest.mark.sample
@pytest.mark.parametrize("page", [p for p in PAGES if any(steps_of(p))], ids=lambda p: p.name)
@mock.patch.dict(os.environ)  # a Dask cluster sets OMP_NUM_THREADS
def test_a_pages_examples_run(page, folder, request):
    if needs_demo(page):
        for name in ("results", "data"):
            (folder / name).symlink_to(request.getfixturevalue("demo_results").parent / name)
    names = {"__name__": "__main__"}
    for step in steps_of(page):
        if isinstance(step, str):
            exec(compile(step, page.name, "exec"), names)
        else:
            done = CliRunner().invoke(main, step, catch_exceptions=False)
            assert done.exit_code == 0, f"{step}: {done.output}"


@pytest.mark.slow
def test_the_config_pages_example(folder):
    (folder / "config.yaml").write_text(blocks_of(ROOT / "docs/config.md", "yaml")[0])
    project = Project(folder)
    project.run()
    assert len(project.table("segments")) == 4 * 3 * 2 * 2 * 10
    assert (folder / "results/segments/report.html").exists()


@pytest.mark.parametrize(
    "name", [name for name in kmeanslab.__all__ if ">>>" in getattr(kmeanslab, name).__doc__]
)
def test_a_docstrings_example_works(name):
    (example,) = doctest.DocTestFinder(recurse=False).find(getattr(kmeanslab, name))
    failed, tried = doctest.DocTestRunner().run(example)
    assert tried and not failed


def test_the_researchers_tutorial_shows_the_examples_config():
    examples = [ROOT / "examples/own_algorithm" / name for name in ("config.yaml", "paper.yaml")]
    assert blocks_of(ROOT / "docs/researcher.md", "yaml") == [path.read_text() for path in examples]


def test_links_lead_to_files_and_headings():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!\w+://)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / (path or page.name)
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert not broken


def anchors_of(page):
    headings = re.findall("^#+ (.*)", BLOCK.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
