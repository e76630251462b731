"""Hashes of the code and the library versions that a job uses.

Snakemake by itself misses an edit to an imported module and the upgrade of a library. As params of
a rule, these hashes let it see both.
"""

import ast
import hashlib
import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple

from kmeanslab.errors import InputError

PACKAGE = Path(__file__).parents[1]
#: The libraries that can change a result or a page, by import name.
LIBRARIES = {
    **{name: (name,) for name in ("numpy", "scipy", "pandas", "pyarrow", "networkx")},
    **{name: (name,) for name in ("matplotlib", "jinja2", "torch", "timm")},
    "numba": ("numba", "llvmlite", "scipy"),  # its matrix products call SciPy's BLAS
    "sklearn": ("scikit-learn",),
    "python_calamine": ("python-calamine",),
    "PIL": ("pillow",),
}
_REGISTRY = PACKAGE / "cluster" / "registry.py"


class Code(NamedTuple):
    digest: str
    versions: dict[str, str | None]
    files: frozenset[Path]


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


@cache
def code_of(*modules: str) -> Code:
    """All that some of our modules import, at any depth."""
    pending = [path for name in modules for path in _files(name.split(".")[1:], PACKAGE)]
    digests: dict[Path, str] = {}
    libraries: set[str] = set()
    while pending:
        if (path := pending.pop()) in digests:
            continue
        digests[path], imports = parse(path)
        for dots, (first, *rest) in imports:
            if dots:
                pending += _files([first, *rest], path.parents[dots - 1])
            elif first == PACKAGE.name:
                pending += _files(rest, PACKAGE)
            else:
                libraries.update(LIBRARIES.get(first, ()))
    return Code(digest(sorted(digests.values())), installed(libraries), frozenset(digests))


def installed(libraries: Iterable[str]) -> dict[str, str | None]:
    return {name: _version(name) for name in sorted(libraries)}


@cache
def _version(library: str) -> str | None:
    with suppress(metadata.PackageNotFoundError):
        return metadata.version(library)
    return None


def _files(name: list[str], folder: Path) -> list[Path]:
    """The files under `folder` that importing a dotted name runs."""
    places = [folder.joinpath(*name[:depth]) for depth in range(1, len(name) + 1)]
    files = [file for place in places for file in (place / "__init__.py", place.with_suffix(".py"))]
    return list(filter(_is_file, files))


_is_file = cache(Path.is_file)


@cache
def parse(path: Path) -> tuple[str, list[tuple[int, list[str]]]]:
    """A hash of a file's code that ignores comments and docstrings, and what the file imports."""
    try:
        tree = ast.parse(path.read_bytes(), str(path))
    except SyntaxError as error:
        raise InputError(f"{path}, line {error.lineno}: {error.msg}.") from None
    imports = [(dots, name.split(".")) for dots, name in _strip_and_list_imports(tree)]
    if path == _REGISTRY:
        # An algorithm's own entry reaches its jobs as settings; the others' must not.
        tree.body = [node for node in tree.body if not isinstance(node, ast.Assign | ast.AnnAssign)]
        imports.append((1, ["problem"]))  # which it imports by name
    return digest([path.name, ast.dump(tree)]), imports


def _strip_and_list_imports(node: ast.AST) -> Iterator[tuple[int, str]]:
    """Remove the docstrings under `node`. Yield each import's leading dots and dotted name."""
    if isinstance(node, ast.Import):
        yield from ((0, alias.name) for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        prefix = f"{node.module}." if node.module else ""
        yield from ((node.level, prefix + alias.name) for alias in node.names)
    for field in ("body", "orelse", "finalbody", "handlers", "cases"):
        block = getattr(node, field, None)
        if not isinstance(block, list):
            continue
        block[:] = [
            child
            for child in block
            if not (isinstance(child, ast.Expr) and isinstance(child.value, ast.Constant))
        ]
        if field != "body" or getattr(getattr(node, "test", None), "id", "") != "TYPE_CHECKING":
            for child in block:
                yield from _strip_and_list_imports(child)
