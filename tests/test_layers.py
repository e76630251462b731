"""Imports point down only, and the library needs nothing that only Linux has."""

import ast
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

import kmeanslab

PACKAGE = Path(kmeanslab.__file__).parent
BASE = {"errors", "options", "process", "progress", "workflow"}
CORE = BASE | {"kernels", "arrays", "cluster", "reduce", "hints", "pipeline"}
#: What each part may import, besides itself.
BELOW = {
    **dict.fromkeys(BASE, BASE),
    "io": BASE,
    "kernels": BASE,
    "arrays": BASE | {"kernels"},
    **dict.fromkeys(("cluster", "reduce", "hints"), CORE - {"pipeline"}),
    "pipeline": CORE,
    "image": CORE | {"io"},
    "distributed": CORE | {"io"},
    "estimators": CORE | {"image", "distributed"},
    "segment": CORE | {"io", "distributed"},
    "study": CORE | {"io", "segment", "image", "estimators"},
    "report": CORE | {"io", "segment", "image", "estimators", "study"},
    "papers": CORE | {"io", "segment", "study", "report"},
    "segmenter": CORE | {"io", "segment", "estimators", "report"},
    "cli": CORE | {"io", "distributed", "segment", "image", "estimators", "study", "report"},
}
FOREIGN_TO_ALGORITHMS = {"sklearn", "snakemake", "pandas", "matplotlib"}


def imports_of(part):
    for path in [*(PACKAGE / part).rglob("*.py"), *PACKAGE.glob(f"{part}.py")]:
        package = ".".join(path.relative_to(PACKAGE.parent).parts[:-1])
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from ((path, alias.name.split(".")) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                module = resolve_name("." * node.level + (node.module or ""), package)
                yield from ((path, [*module.split("."), alias.name]) for alias in node.names)


def test_every_part_has_its_layer():
    parts = {path.stem for path in PACKAGE.iterdir() if path.is_dir() or path.suffix == ".py"}
    assert {part for part in parts if not part.startswith("_")} <= BELOW.keys()


@pytest.mark.parametrize("part", BELOW)
def test_imports_point_down(part):
    for path, (package, *inside) in imports_of(part):
        if package == "kmeanslab" and inside:
            used = "estimators" if inside[0] in kmeanslab.__all__ else inside[0]
            assert used in BELOW[part] | {part}, f"{path} imports {'.'.join(inside)}"
        assert part not in CORE or package not in FOREIGN_TO_ALGORITHMS, f"{path}: {package}"


WITHOUT_LINUX = """
import os, pathlib, pkgutil, sys
import distributed  # it needs one of fcntl and msvcrt
import joblib, numba, numpy, platformdirs, psutil, sklearn.base  # these ask sys.platform

for name in "sched_getaffinity fork getuid sysconf posix_fadvise".split():
    vars(os).pop(name, None)
os.process_cpu_count = os.cpu_count
for name in [name for name in vars(psutil) if name.startswith("RLIM")]:
    delattr(psutil, name)
sys.modules.update(dict.fromkeys(["fcntl", "resource", "pwd", "grp", "termios"]))

import kmeanslab
from kmeanslab.io import memory

memory._MEMBERSHIP = pathlib.Path("missing")
for module in pkgutil.walk_packages(kmeanslab.__path__, "kmeanslab."):
    if module.name.split(".")[1] in sys.argv and "__main__" not in module.name:
        __import__(module.name)
pixels = numpy.random.default_rng(0).integers(256, size=(300, 300, 3), dtype="u1")
kmeanslab.quantize(pixels, 8, dither=True).save("out.png")
"""


def test_the_library_runs_without_the_calls_that_windows_and_macos_lack(tmp_path):
    parts = [*CORE, "image", "estimators", "io", "segment", "report", "papers", "cli"]
    subprocess.run([sys.executable, "-c", WITHOUT_LINUX, *parts], cwd=tmp_path, check=True)
    assert (tmp_path / "out.png").exists()
