"""The code that a job uses: the syntax trees of the modules it imports, and library versions."""

import ast
import hashlib
import sys
from collections.abc import Iterable
from functools import cache
from importlib import metadata
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import kmeanslab
from kmeanslab.cluster.registry import ALGORITHMS
from kmeanslab.errors import InputError

PACKAGE = Path(kmeanslab.__file__).parent
#: The libraries of ours that can change a result, by import name.
LIBRARIES = {
    "numpy": ("numpy",),
    "scipy": ("scipy",),
    "numba": ("numba", "llvmlite", "scipy"),  # its matrix products call SciPy's BLAS
    "sklearn": ("scikit-learn",),
    "pandas": ("pandas",),
    "pyarrow": ("pyarrow",),
    "python_calamine": ("python-calamine",),
    "networkx": ("networkx",),
    "PIL": ("pillow",),
    "matplotlib": ("matplotlib",),
    "jinja2": ("jinja2",),
    "torch": ("torch",),
    "timm": ("timm",),
}
_REGISTRY = PACKAGE / "cluster" / "registry.py"


class Code(NamedTuple):
    digest: str
    libraries: frozenset[str]  # by distribution name
    files: frozenset[Path]
    users_files: tuple[str, ...]


class _Module(NamedTuple):
    digest: str
    imports: tuple[tuple[int, str], ...]  # (the number of leading dots, the dotted name)


@cache
def code_of(*entries: str | Path) -> Code:
    """All that some modules (dotted names) or Python files import, at any depth."""
    folders = tuple(entry.absolute().parent for entry in entries if isinstance(entry, Path))
    pending: list[Path] = []
    libraries: set[str] = set()

    def follow(name: str, beside: tuple[Path, ...], ours: bool) -> None:
        package = name.partition(".")[0]
        if files := _source_files(name, (*beside, *_development_folder(package))):
            pending.extend(files)
        elif package in LIBRARIES:
            libraries.update(LIBRARIES[package])
        elif not ours and package not in sys.stdlib_module_names:
            libraries.update(_distributions().get(package, ()))
        if not ours and package == "kmeanslab" and name in _lazy_imports():
            for module in _lazy_imports()[name]:
                follow(module, (), ours)

    for entry in entries:
        if isinstance(entry, Path):
            pending.append(entry.absolute())
        else:
            follow(entry, (), ours=False)
    modules: dict[Path, str] = {}
    while pending:
        if (path := pending.pop()) in modules:
            continue
        modules[path], imports = _parse(path)
        ours = path.is_relative_to(PACKAGE)
        for dots, name in imports:
            if dots:
                pending.extend(_source_files(name, (path.parents[dots - 1],)))
            else:
                follow(name, () if ours else (path.parent, *folders), ours)
    digest = hashlib.sha256(" ".join(sorted(modules.values())).encode()).hexdigest()
    users = tuple(str(path) for path in modules if not path.is_relative_to(PACKAGE))
    return Code(digest, frozenset(libraries), frozenset(modules), users)


def estimator_code(home: str) -> tuple[str | Path, ...]:
    """The entries of `code_of` for a user's module or file."""
    entry = Path(home) if home.endswith(".py") else home
    if _REGISTRY not in code_of(entry).files:
        return (entry,)
    # It may ask the registry for any algorithm.
    return (entry, *sorted({algorithm.module for algorithm in ALGORITHMS.values()}))


@cache
def _lazy_imports() -> dict[str, list[str]]:
    """`from kmeanslab import KMeans` loads a module that no import statement names."""
    homes = {f"kmeanslab.{name}": [f"kmeanslab.{home}"] for name, home in kmeanslab._HOMES.items()}
    return homes | {"kmeanslab": [home for (home,) in homes.values()]}


@cache
def _distributions() -> dict[str, list[str]]:
    return dict(metadata.packages_distributions())


@cache
def _source_files(name: str, places: tuple[Path, ...]) -> tuple[Path, ...]:
    """The files under `places` that importing `name` runs."""
    first, _, rest = name.partition(".")
    if first == "kmeanslab":
        return _source_files(rest, (PACKAGE,))  # its own __init__ only lists names
    spec = PathFinder.find_spec(first, [str(place) for place in places]) if first else None
    if spec is None:
        return ()
    own = (Path(spec.origin),) if spec.origin and spec.origin.endswith(".py") else ()
    return own + _source_files(rest, tuple(place / first for place in places))


@cache
def _development_folder(package: str) -> tuple[Path, ...]:
    """Where an editable install lives: its code changes while its version does not."""
    if not package or package in sys.stdlib_module_names or package in LIBRARIES:
        return ()
    spec = find_spec(package) if package != "__main__" else None
    if (
        not spec
        or not spec.origin
        or {"site-packages", "dist-packages"} & {*Path(spec.origin).parts}
    ):
        return ()
    return (Path(spec.origin).parents[1 if spec.submodule_search_locations else 0],)


@cache
def _parse(path: Path) -> _Module:
    try:
        tree = ast.parse(path.read_bytes(), str(path))
    except SyntaxError as error:
        raise InputError(f"{path}, line {error.lineno}: {error.msg}.") from None
    imports = tuple(_strip_and_list_imports(tree))
    if path == _REGISTRY:
        # An algorithm's own entry reaches its jobs as settings; the others' must not.
        tree.body = [node for node in tree.body if not isinstance(node, ast.Assign | ast.AnnAssign)]
        imports += ((1, "problem"),)  # which it imports by name
    return _Module(hashlib.sha256(f"{path.name} {ast.dump(tree)}".encode()).hexdigest(), imports)


def _strip_and_list_imports(node: ast.AST) -> Iterable[tuple[int, str]]:
    """Remove the docstrings under `node`, and yield what it imports, inside functions too."""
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
