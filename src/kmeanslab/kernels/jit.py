"""How kernels are compiled, and where the machine code is kept.

Numba's own cache watches only the file that defines a function, so it misses an edit to a function
that is called from there. Ours is keyed on all of this package's compiled code. It keeps one file
for each compiled function and no index, so processes that compile together can't mix them up.
Numba's public cache locators would not do: they apply to the whole process, and keep an index.
"""

import hashlib
import inspect
import os
import pickle
import sys
import uuid
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core.caching import NullCache
from numba.core.codegen import get_host_cpu_features
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from .compiler import Pipeline, mark_as_kernel

# In the checked build, a read or write outside an array raises an IndexError.
IS_CHECKED = os.environ.get("KMEANSLAB_CHECKED", "0") not in ("", "0")


def _target_features() -> frozenset[str]:
    asked = getattr(numba.config, "CPU_FEATURES", None)
    flags = get_host_cpu_features() if asked is None else asked
    return frozenset(flag[1:] for flag in flags.split(",") if flag.startswith("+"))


# What Numba compiles for, such as "avx2": this processor's, or those in NUMBA_CPU_FEATURES.
FEATURES = _target_features()


@cache
def _folder(source: Path) -> Path:
    digest = hashlib.sha256(f"{numba.__version__} {sys.implementation.cache_tag}".encode())
    for path in sorted({source, *Path(__file__).parent.glob("*.py")}):
        digest.update(path.read_bytes())
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("kmeanslab")
    return Path(root, "kernels", digest.hexdigest()[:20])


class _MachineCodeCache(NullCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        self.function, self.folder = function, _folder(Path(inspect.getfile(function)))
        self.name = f"{function.__module__}.{function.__name__}"

    def _path(self, signature: Any, context: Any) -> Path:
        processor = context.codegen().magic_tuple()  # a cluster's nodes may differ
        key = hashlib.sha256(repr((signature, processor, IS_CHECKED)).encode()).hexdigest()[:20]
        return self.folder / f"{self.name}-{key}"

    def load_overload(self, sig: Any, target_context: Any) -> CompileResult | None:
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            payload = pickle.loads(self._path(sig, target_context).read_bytes())
            rtsys.initialize(target_context)
            result = CompileResult._rebuild(target_context, *payload)
            mark_as_kernel(result.library, self.function, result.signature.args)
            return result
        target_context.refresh()
        return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        path = self._path(sig, cres.target_context)
        draft = path.with_name(uuid.uuid4().hex)
        with suppress(OSError):  # a full or read-only disk only costs the next process its time
            self.folder.mkdir(parents=True, exist_ok=True)
            try:
                draft.write_bytes(dumps(cres._reduce()))
                draft.replace(path)
            finally:
                draft.unlink(missing_ok=True)


def _compile(function: Callable[..., Any], **options: Any) -> Any:
    options |= {"error_model": "numpy", "no_cfunc_wrapper": True, "boundscheck": IS_CHECKED}
    return numba.njit(**options, pipeline_class=Pipeline)(function)


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a top-level function that Python calls. It releases the GIL and is cached on disk."""
    compiled = _compile(function, nogil=True)
    compiled._cache = _MachineCodeCache(function)
    return compiled


def routine(function: Callable[..., Any]) -> Any:
    """Compile a function that only kernels call. It counts no references, so it can't allocate."""
    return _compile(function, _nrt=False, no_cpython_wrapper=True)


def inlined(function: Callable[..., Any]) -> Any:
    """A routine that is too small to be worth a call."""
    return _compile(function, _nrt=False, no_cpython_wrapper=True, forceinline=True)


def intrinsic(definition: Callable[..., Any]) -> Any:
    """Define an operation by the LLVM code that it emits. Callers leave out its first argument."""
    return numba.extending.intrinsic(definition)
