"""The installed package, used outside the checkout as the docs say."""

import os
import re
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest
from click.testing import CliRunner
from projects import ROOT, Project, assert_same_tables

from kmeanslab.cli import main
from kmeanslab.study.config.layers import file_layer
from kmeanslab.study.config.load import load_config

EXAMPLE = ROOT / "examples" / "own_algorithm"
UV = Path(sys.executable).with_name("uv")


def call(*command, **options):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, capture_output=True, text=True, env=environment, **options)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout + done.stderr


def test_init_writes_a_config_that_works_as_it_is_and_uncommented(tmp_path):
    path = tmp_path / "new" / "config.yaml"
    assert CliRunner().invoke(main, ["init", str(path.parent)]).exit_code == 0
    config = load_config(ROOT, [file_layer(path)])
    assert config.targets["all"] == config.targets["demo"]

    edited = re.sub("^#  ", "  ", path.read_text(), flags=re.MULTILINE)
    path.write_text(edited)
    path.with_name("customers.csv").touch()
    assert load_config(ROOT, [file_layer(path)]).targets["all"] == ["segments"]

    assert "exists already" in CliRunner().invoke(main, ["init", str(path.parent)]).output
    assert path.read_text() == edited


def test_the_conda_environments_have_the_pins_for_pip():
    def pins(name):
        return {
            line.strip(" -")
            for line in (ROOT / "envs" / name).read_text().splitlines()
            if "==" in line
        }

    assert any(pin.startswith("numba==") for pin in pins("kmeanslab.yaml"))
    versions = {pin.partition(" ;")[0] for pin in pins("requirements.txt")}
    assert {pin.partition(" ;")[0] for pin in pins("kmeanslab.yaml")} <= versions
    assert pins("resnet.yaml") == pins("resnet.txt")


@pytest.mark.slow
@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_a_new_environment_runs_the_demo_and_one_core_gives_the_same(
    origin, demo_results, tmp_path
):
    if origin == "wheel":
        call(UV, "build", "--out-dir", tmp_path, ROOT)  # by way of the source archive
        package = next(tmp_path.glob("*.whl"))
    elif (ROOT / ".git").exists():
        package = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip("needs a git checkout")
    home = tmp_path / "my env"  # Snakemake itself would split this name
    venv.create(home)
    pins = ROOT / "envs" / "requirements.txt"
    call(UV, "pip", "install", "--python", home, "--constraints", pins, package)

    call(home / "bin" / "kmeanslab", "init", "work", cwd=tmp_path)
    call(home / "bin" / "kmeanslab", "run", "--cores", "1", cwd=tmp_path / "work")
    assert "demo_wine/report.html" in (tmp_path / "work/results/report.html").read_text()
    if origin == "wheel":
        shutil.copytree(ROOT / "examples" / "imported", tmp_path / "importer")
        call(home / "bin" / "snakemake", "--cores", "2", cwd=tmp_path / "importer")
        assert (tmp_path / "importer" / "cheapest.csv").exists()
    if origin == "wheel":  # the commit may lag behind the files here
        assert_same_tables(tmp_path / "work" / "results", demo_results, rtol=1e-9)


@pytest.mark.slow
def test_the_lowest_versions_pass_the_tests_and_make_the_demo(tmp_path):
    home = tmp_path / "environment"
    venv.create(home)
    install = [UV, "pip", "install", "--python", home]
    call(*install, "--resolution", "lowest-direct", "--editable", ROOT)
    frozen = call(UV, "pip", "freeze", "--color", "never", "--exclude-editable", "--python", home)
    pins = [line for line in frozen.splitlines() if "==" in line]
    assert "pandas==3.1.0" in pins
    (tmp_path / "pins.txt").write_text("\n".join(pins))
    call(*install, "--constraints", tmp_path / "pins.txt", "--editable", f"{ROOT}[dev]")
    call(home / "bin" / "kmeanslab", "run", cwd=tmp_path)
    assert "demo_wine/report.html" in (tmp_path / "results/report.html").read_text()
    call(home / "bin" / "pytest", "-q", "-m", "not slow and not slurm", cwd=ROOT)


@pytest.mark.slow
def test_the_tutorial_and_an_edit_to_its_algorithm(tmp_path):
    shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True)
    project = Project(tmp_path)
    project.run()
    assert "trimmed" in (tmp_path / "results/trimming/report.html").read_text()
    before = project.table("trimming").groupby(["algorithm", "corruption"])["cost"].mean()
    assert before["trimmed", 0.5] < before["label_means", 0.5]

    source = tmp_path / "trimmed_means.py"
    (tmp_path / "shares.py").write_text("KEPT = 1.0\n")
    source.write_text(
        "import shares\n" + source.read_text().replace("1 - self.trim", "shares.KEPT")
    )
    mine = {("trimming", "digits", "none", "trimmed", 10)}
    assert project.score("trimming") == mine
    after = project.table("trimming").groupby(["algorithm", "corruption"])["cost"].mean()
    assert after["trimmed"].tolist() == pytest.approx(after["label_means"].tolist())

    (tmp_path / "shares.py").write_text("KEPT = 0.7\n")
    assert project.score("trimming") == mine


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("conda"), reason="needs conda on the PATH")
def test_conda_gives_the_same_results(tmp_path):
    plain, conda = (
        Project(shutil.copytree(EXAMPLE, tmp_path / name)) for name in ("plain", "conda")
    )
    plain.run()
    assert "Activating conda environment" in conda.run("--sdm", "conda")
    assert_same_tables(conda.folder / "results", plain.folder / "results", rtol=1e-9)
    assert "Nothing to be done" in conda.run("--sdm", "conda")
