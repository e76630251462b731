"""A lean pipeline for Numba's compiler, so that the first fit does not wait long for its kernels.

Left alone, Numba optimises each function and makes its machine code, and then does both again
inside every caller. Here a routine only becomes LLVM code. A kernel is optimised once, together
with its routines, and calls the machine code of other kernels.

Numba documents `pipeline_class` and the writing of passes, but not the classes that are extended
here. That is why pyproject.toml allows only one minor version of it.
"""

import gc
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from functools import cache, partial
from pkgutil import resolve_name
from typing import Any

import llvmlite.binding as llvm
from numba import types
from numba.core import typed_passes, untyped_passes
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import CompilerBase
from numba.core.compiler_machinery import PassManager, register_pass
from numba.core.lowering import Lower


def _defined(module: Any) -> list[Any]:
    return [function for function in module.functions if not function.is_declaration]


class _Code(JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        """Only shrink the code, so that there is less of it to copy."""
        passes = llvm.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_simplify_cfg_pass()
        if module.name == "wrapper":
            passes.add_instruction_combine_pass()
        passes.run(module, self.codegen._pass_builder())

    def callees(self) -> Iterator[Any]:
        for callee in dict.fromkeys(self._linking_libraries):
            yield callee
            if isinstance(callee, _RoutineCode):
                yield from callee.callees()


class _RoutineCode(_Code):
    """LLVM code that waits for a kernel to take it in."""

    def finalize(self) -> None:
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        return self._final_module


class _KernelCode(_Code):
    def _optimize_functions(self, module: Any) -> None:
        super()._optimize_functions(module)
        if module.name == "wrapper":  # it only unpacks Python's arguments
            for function in _defined(module):
                function.add_function_attribute("noinline")
                function.add_function_attribute("optnone")

    def finalize(self) -> None:
        self.exported = {function.name for function in _defined(self._final_module)}
        callees = dict.fromkeys(self.callees())
        kernels = [code for code in callees if hasattr(code, "load_kernel")]
        self._reload_init.update(code.load_kernel for code in kernels)
        # Numba's own functions come last, since only those that are called by then are taken in.
        others = [code for code in callees if code not in kernels]
        self._linking_libraries = sorted(others, key=lambda code: type(code) is not _RoutineCode)
        super().finalize()

    def _optimize_final_module(self) -> None:
        for function in _defined(self._final_module):
            if function.name not in self.exported:
                function.linkage = "internal"
        passes = llvm.create_new_module_pass_manager()
        passes.add_always_inliner_pass()
        passes.add_global_dead_code_eliminate_pass()
        passes.add_refprune_pass()
        passes.run(self._final_module, self.codegen._pass_builder())
        passes, builder = self.codegen._module_pass_manager()
        passes.run(self._final_module, builder)

    def _verify_declare_only_symbols(self) -> None:
        """Other kernels are only declared."""


def _load_kernel(name: str, args: Any) -> None:
    resolve_name(name).compile(args)


def mark_as_kernel(code: Any, function: Callable[..., Any], args: Any) -> None:
    """A caller then does not copy this code, and loads it first when it comes from the cache."""
    code.load_kernel = partial(_load_kernel, f"{function.__module__}:{function.__name__}", args)


class _WholeArguments(tuple):
    """A routine's argument types. Numba would pass each array as seven or more separate fields."""


class _WholePacker:
    def __init__(self, context: Any, kinds: _WholeArguments) -> None:
        self.argument_types = [context.get_value_type(kind) for kind in kinds]

    def as_arguments(self, builder: Any, values: Sequence[Any]) -> Sequence[Any]:
        return values

    from_arguments = as_arguments

    def assign_names(self, values: Any, names: Any) -> None:
        pass


def _packer(context: Any, kinds: Any) -> Any:
    is_whole = isinstance(kinds, _WholeArguments)
    return _WholePacker(context, kinds) if is_whole else context.get_arg_packer(kinds)


def _holds_memory(context: Any, *kinds: Any) -> bool:
    return any(context.data_model_manager[kind].contains_nrt_meminfo() for kind in kinds)


class _Lower(Lower):
    def init(self) -> None:
        super().init()
        if isinstance(self.library, _RoutineCode):
            self.fndesc.argtypes = _WholeArguments(self.fndesc.argtypes)

    def create_cpython_wrapper(self, release_gil: bool = False) -> None:
        """Python holds the arguments during the call, so they need a count only to be returned."""
        self.context = self.context.subtarget(
            enable_nrt=_holds_memory(self.context, self.fndesc.restype)
        )
        super().create_cpython_wrapper(release_gil)


@register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(typed_passes.NativeLowering):
    _name = "kmeanslab_lowering"
    lowering_class = _Lower

    def run_pass(self, state: Any) -> bool:
        context, function = state.targetctx, state.func_id
        # References need counting only where an array is made or returned.
        made = [state.return_type, *(call.return_type for call in state.calltypes.values() if call)]
        counts_references = context.enable_nrt and _holds_memory(context, *made)
        if counts_references:
            typed_passes.IRLegalization().run_pass(state)  # it marks where each variable dies
        state.targetctx = context.subtarget(
            enable_nrt=counts_references, get_arg_packer=partial(_packer, context)
        )
        if state.flags.no_cpython_wrapper:
            state.library = _RoutineCode(context.codegen(), function.func_qualname)
            state.flags.no_compile = True
            super().run_pass(state)
            # Numba files a function under its entry point: any built-in that is its own will do.
            state.cr = state.cr._replace(cfunc=object().__sizeof__)
            context.insert_user_function(state.cr.cfunc, state.cr.fndesc, [state.library])
        else:
            state.library = _KernelCode(context.codegen(), function.func_qualname)
            state.library.enable_object_caching()
            mark_as_kernel(state.library, function.func, state.args)
            function.unique_id = 0  # its symbol must be the same in every process
            super().run_pass(state)
        return True


@cache
def _remembering(context: Any) -> Any:
    """Type inference asks about each call again and again, and each answer is a long search."""

    @cache
    def resolve(function: Any, args: Any, keywords: Any) -> Any:
        if isinstance(function, types.Dispatcher):  # or each constant would get its own compilation
            args = tuple(map(types.unliteral, args))
        return context.resolve_function_type(function, args, dict(keywords))

    remembering = copy(context)
    remembering.resolve_function_type = lambda function, args, keywords: resolve(
        function, tuple(args), tuple(dict(keywords).items())
    )
    return remembering


class Pipeline(CompilerBase):
    """Numba's passes, less those for closures, comprehensions, `with` and array expressions."""

    def define_pipelines(self) -> list[Any]:
        self.state.typingctx = _remembering(self.state.typingctx)
        passes = PassManager("kmeanslab")
        for step in (
            untyped_passes.TranslateByteCode,
            untyped_passes.FixupArgs,
            untyped_passes.IRProcessing,
            untyped_passes.DeadBranchPrune,
            untyped_passes.GenericRewrites,
            untyped_passes.ReconstructSSA,
            typed_passes.NopythonTypeInference,
            typed_passes.PreLowerStripPhis,
            typed_passes.InlineOverloads,
            _Lowering,
            typed_passes.NoPythonBackend,
        ):
            passes.add_pass(step)
        passes.finalize()
        return [passes]

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        was_collecting = gc.isenabled()
        gc.disable()  # compiling makes many objects, and few of them die before it ends
        try:
            return super().compile_extra(function)
        finally:
            if was_collecting:
                gc.enable()
