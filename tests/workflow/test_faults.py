"""Kills, a full disk, a failed download, and edits or a second run while one is going."""

import hashlib
import os
import random
import re
import shutil
import signal
import subprocess
import threading
import time
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest
import yaml
from projects import (
    Project,
    assert_same_results,
    assert_same_tables,
    copy_of_checkout,
    overlapping_groups,
    runs_of,
)

pytestmark = pytest.mark.slow

STUDY = {
    "dataset": "d",
    "algorithms": ["kmeans", "label_means", "nguyen"],
    "k": [2, 3, 4],
    "reduction": ["none", "pca-2"],
    "predictor": "noisy",
    "corruption": [0, 0.5],
    "repeats": 3,
}
WAITING = """
import pathlib, time
class Waiting:
    def __init__(self, n_clusters):
        pass
    def fit(self, X):
        pathlib.Path("started").touch()
        while not pathlib.Path("go").exists():
            time.sleep(0.05)
        self.labels_ = [0] * len(X)
"""


def new_project(folder, **settings):
    config = {"datasets": {"d": {"path": "d.npy"}}, "studies": {"s": STUDY | settings}}
    project = Project(folder, config)
    np.save(folder / "d.npy", overlapping_groups(seed=0)[0])
    return project


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    project = new_project(tmp_path_factory.mktemp("undisturbed"))
    project.output = project.run()
    return project


def kill_at_random(project, rng, steps):
    """Kill a run soon after a random step, unless it ends first.

    Give its exit status, and the fits that it called finished with their dates.
    """
    with subprocess.Popen(**project.command(), start_new_session=True) as run:
        output = ""
        for _ in range(rng.randrange(steps)):
            while (line := run.stdout.readline()) and " steps (" not in line:
                output += line
        time.sleep(rng.random() ** 2)
        os.killpg(run.pid, signal.SIGKILL)
        output += run.stdout.read()
    started = dict(re.findall(r"output: (\S+/fits/\S+)\n.*\n +jobid: (\d+)", output))
    done = set(re.findall(r"Finished jobid: (\d+)", output))
    paths = [project.folder / path for path, job in started.items() if job in done]
    return run.returncode, {path: path.stat().st_mtime_ns for path in paths}


@pytest.mark.parametrize("kills", [3, 17])
def test_after_kills_the_same_command_finishes_and_loses_no_job(undisturbed, tmp_path, kills):
    rng = random.Random(kills)
    steps = int(re.findall(r"of (\d+) steps", undisturbed.output)[-1])
    while kills:
        project, finished = new_project(tmp_path / f"{kills} to go"), {}
        while kills:
            status, fits = kill_at_random(project, rng, steps // 2)
            assert status in (0, -signal.SIGKILL)
            finished = fits | finished
            if status == 0:
                break
            kills -= 1
        project.run()
        assert_same_tables(project.folder / "results", undisturbed.folder / "results")
        assert finished == {path: path.stat().st_mtime_ns for path in finished}
        assert finished or not kills
        assert not list(project.folder.rglob("*.partial*"))


@pytest.fixture
def small_disk(tmp_path):
    def mount(options):
        return subprocess.run(["mount", "-t", "tmpfs", "-o", options, "tmpfs", tmp_path])

    if mount("size=300k").returncode:
        pytest.skip("needs the right to mount a file system")
    yield lambda: mount("remount,size=100m").check_returncode()
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


def test_after_a_full_disk_the_same_command_finishes(undisturbed, small_disk, tmp_path):
    project = new_project(tmp_path)
    assert "No space left on device" in project.fail(*runs_of("s"))
    before = project.fits()
    small_disk()
    refitted = project.score()
    assert_same_results(project.table("s"), undisturbed.table("s"))
    assert before
    assert len(refitted & before.keys()) <= os.cpu_count()  # those that were running


def test_a_failed_download_says_what_to_do_and_the_next_run_fetches_it(tmp_path):
    served = tmp_path / "served"
    served.mkdir()
    content = "".join(f"{node} {(node + 1) % 20}\n" for node in range(20))
    study = {"dataset": "ring", "algorithms": "kmeans", "k": 2, "repeats": 1}
    config = {
        "datasets": {"ring": {"source": "ring.txt", "format": "edges"}},
        "studies": {"s": study},
    }
    project = Project(tmp_path / "project", config, copy_of_checkout(tmp_path / "checkout"))
    project.environment |= {"KMEANSLAB_MIRROR": "", "no_proxy": "127.0.0.1"}

    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=served)
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/ring.txt"
        source = {"url": url, "sha256": hashlib.sha256(content.encode()).hexdigest()}
        with (project.root / "data" / "sources.yaml").open("a") as sources:
            yaml.safe_dump({"ring.txt": source}, sources)
        try:
            console = project.fail("s")
            assert "answered 404" in console
            assert f"download {url}, save it as ring.txt" in console
            assert "Traceback" not in console
            assert not list(project.folder.glob("data/raw/*"))
            (served / "ring.txt").write_text(content)
            assert project.score() == {("s", "ring", "none", "kmeans", 2)}
        finally:
            server.shutdown()

    (project.folder / "data/raw/ring.txt").write_text(content + "0 10\n")
    study["k"] = 3
    assert "data/raw/ring.txt is not the published file" in project.fail("s")


def test_a_second_run_is_refused_and_an_edit_in_mid_run_is_not_filed(tmp_path):
    waiting = {"name": "waiting", "estimator": "waiting.py:Waiting"}
    project = new_project(tmp_path, algorithms=waiting, k=2, reduction="none")
    (tmp_path / "waiting.py").write_text(WAITING)
    with subprocess.Popen(**project.command(*runs_of("s"))) as first:
        try:
            while first.poll() is None and not (tmp_path / "started").exists():
                time.sleep(0.05)
            assert "already running" in project.fail(*runs_of("s"))
            (tmp_path / "waiting.py").write_text(WAITING.replace("[0]", "[1]"))
        finally:
            (tmp_path / "go").touch()
        assert "waiting.py changed while the workflow was running" in first.stdout.read()
    assert not project.fits()


@pytest.mark.sample
def test_lost_records_cost_no_download_and_no_training(mirror, tmp_path):
    project = Project(tmp_path)
    project.run("data/raw/seeds_dataset.txt")
    (tmp_path / "data/raw/cifar-10-binary.tar.gz").symlink_to(mirror / "cifar-10-binary.tar.gz")
    weights = tmp_path / "data/models/cifar10_train/epochs2-imagesall.safetensors"
    weights.parent.mkdir(parents=True)
    weights.touch()
    shutil.rmtree(tmp_path / ".snakemake")
    planned = project.run("--dry-run", "seeds", "cifar10_resnet18")
    assert "rule classify:" in planned
    assert not re.search(r"rule fetch:\s+output: data/raw/(seeds|cifar)", planned)
    assert "rule train_resnet18:" not in planned


def test_a_download_that_is_checked_again_hides_no_change(mirror, tmp_path):
    study = {"dataset": "seeds", "algorithms": "seeding", "k": 3, "repeats": 1}
    project = Project(tmp_path, {"studies": {"s": study}})
    project.score()
    os.utime(tmp_path / "data/raw/seeds_dataset.txt", (0, 0))  # older than the rule's script
    study["repeats"] = 2
    project.score()
    assert len(project.table("s")) == 2
