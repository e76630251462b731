"""Imports point down only."""

import ast
from importlib.util import resolve_name
from pathlib import Path

import pytest

import kmeanslab

PACKAGE = Path(kmeanslab.__file__).parent
BASE = {"errors", "process", "progress"}
CORE = BASE | {"kernels", "arrays", "cluster", "reduce", "hints"}
#: What each part may import, besides itself.
BELOW = {
    **dict.fromkeys(BASE, BASE),
    "io": BASE,
    "kernels": BASE,
    "arrays": BASE | {"kernels"},
    **dict.fromkeys(("cluster", "reduce", "hints"), CORE),
    "estimators": CORE | {"io"},
    "study": CORE | {"io", "estimators"},
    "report": CORE | {"io", "estimators", "study"},
    "cli": CORE | {"io", "estimators", "study", "report"},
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
