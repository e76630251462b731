"""What the workflow costs beside its algorithms.

python -m benchmarks.workflow          a tiny fit job, and the planning of a large study
python -m benchmarks.workflow FOLDER   where the time went, after one run from nothing in FOLDER
"""

import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from .timing import best_time, duration, header, row

SNAKEFILE = Path(__file__).parents[1] / "Snakefile"
#: The other rules compute or draw. Of a fit job, only the cells' own seconds count as such.
OVERHEAD = ("fetch", "prepare", "predict", "fit", "score", "index", "compile_kernels")
TINY = {"dataset": "iris", "algorithms": "kmeans", "k": 3, "repeats": 1}
LARGE = {
    "dataset": "digits",
    "algorithms": [
        *("kmeans", "soft_kmeans", "label_means", "sampling", "lloyd"),
        *("ergun", "ergun_fast", "nguyen", "fast_filtering", "auto"),
    ],
    "k": "2..21",
    "reduction": ["none", "pca-2", "pca-5", "pca-10", "pca-20"],
    "predictor": "noisy",
    "corruption": [0, 0.25, 0.5, 0.75, 1],
    "repeats": 10,
}


def snakemake(folder: Path, *arguments: str) -> None:
    command = [sys.executable, "-m", "snakemake", *arguments, "--snakefile", str(SNAKEFILE)]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)


def python(folder: Path, *arguments: str) -> float:
    command = [sys.executable, *arguments]
    return best_time(lambda: subprocess.run(command, cwd=folder, check=True), budget=5)[0]


def tiny_job(folder: Path) -> None:
    """The very script that Snakemake wrote for the job, run again."""
    snakemake(folder, "results/tiny/runs.csv", "--skip-script-cleanup")
    scripts = folder.glob(".snakemake/scripts/*.fit.py")
    script = next(scripts)
    ours, theirs = python(folder, str(script)), python(folder, "-c", "import sklearn.cluster")
    header("A fit job on iris", "the job, alone", "import sklearn.cluster", "ratio")
    row(duration(ours), duration(theirs), f"{ours / theirs:.2f}")


def planning(folder: Path) -> None:
    demo, large = (
        best_time(lambda name=name: snakemake(folder, name, "--dry-run"), budget=8)[0]
        for name in ("demo", "large")
    )
    header("Planning", "50,000 cells in 1,000 fit jobs", "the demo", "ratio")
    row(duration(large), duration(demo), f"{large / demo:.2f}")


def shares(folder: Path) -> None:
    log = max(folder.glob(".snakemake/log/*.log"), key=lambda path: path.stat().st_size).read_text()
    cores = int(re.findall(r"Provided cores: (\d+)", log)[0])
    hours, minutes, seconds = map(float, re.findall(r"Elapsed time: (\d+):(\d+):([\d.]+)", log)[0])
    wall = 3600 * hours + 60 * minutes + seconds

    spent: Counter[str] = Counter()
    by_algorithm: Counter[str] = Counter()
    for path in folder.glob("results/logs/**/*.log"):
        parts, text = path.relative_to(folder / "results" / "logs").parts, path.read_text()
        for took, threads in re.findall(r"Took ([\d.]+) s on (\d+) thread", text):
            cells = sum(map(float, re.findall(r": cost \S+ in (\S+) s", text)))
            spent[parts[0].removesuffix(".log")] += (float(took) - cells) * int(threads)
            if cells:
                spent["the cells' fits"] += cells * int(threads)
                by_algorithm[f"{parts[1]}, {parts[-2]}"] += cells * int(threads)
    total = cores * wall - spent.pop("train_resnet18", 0)

    header(f"{wall / 60:.1f} min on {cores} cores, training aside", "rule", "core time", "share")
    for rule, time in [*spent.most_common(), ("starts, planning, idle", total - spent.total())]:
        row(rule, duration(time), f"{time / total:.1%}")
    work = sum(time for rule, time in spent.items() if rule not in OVERHEAD)
    row("**algorithms and drawing**", duration(work), f"**{work / total:.1%}**")

    header("The dearest fits", "study and algorithm", "core time", "share")
    for name, time in by_algorithm.most_common(8):
        row(name, duration(time), f"{time / total:.1%}")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "config.yaml").write_text(json.dumps({"studies": {"tiny": TINY, "large": LARGE}}))
        tiny_job(folder)
        planning(folder)


if __name__ == "__main__":
    shares(Path(sys.argv[1])) if sys.argv[1:] else main()
