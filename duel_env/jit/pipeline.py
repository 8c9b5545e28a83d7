"""A Numba pipeline that does less work than the usual one, so that a first run starts sooner.

Numba optimises each compiled function twice, and makes machine code for it, before it links that
function into its caller and does it all again. The rules are a hundred small helpers, several calls
deep, which Python never calls. Here a helper is only translated to LLVM's IR. The kernel that it
ends up in is then optimised once, as a whole. The passes that our code has no use for are skipped.
"""

from typing import Any

from numba.core import typed_passes, untyped_passes
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

from duel_env.common.progress import check_stop

# Passes for what our compiled code never has: closures, `with` blocks, array expressions, and
# functions that Numba itself is asked to inline or to unroll.
_SKIPPED = (
    untyped_passes.WithLifting,
    untyped_passes.InlineClosureLikes,
    untyped_passes.MakeFunctionToJitFunction,
    untyped_passes.InlineInlinables,
    untyped_passes.FindLiterallyCalls,
    untyped_passes.LiteralUnroll,
    untyped_passes.LiteralPropagationSubPipelinePass,
    typed_passes.InlineOverloads,
    typed_passes.NopythonRewrites,
    typed_passes.DumpParforDiagnostics,
)


class _KernelLibrary(JITCodeLibrary):
    """The code of one kernel, with all its helpers."""

    _codegen: Any
    _final_module: Any

    def _optimize_functions(self, ll_module: Any) -> None:
        ll_module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        # Numba's first pass is for reference counts, of which our code has none.
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class _HelperLibrary(_KernelLibrary):
    """The IR of one helper, which is never run where it stands."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()  # type: ignore[no-untyped-call]
        return 0  # As for any function that has no wrapper for Python.

    @property
    def codegen(self) -> Any:
        return _WithoutMachineCode(self._codegen)


class _WithoutMachineCode:
    """Numba's code generator, but for the step that writes into a function's loaded code."""

    def __init__(self, codegen: Any) -> None:
        self._codegen = codegen

    def set_env(self, name: str, environment: object) -> None:
        pass

    def __getattr__(self, name: str) -> Any:
        return getattr(self._codegen, name)


class Pipeline(Compiler):
    """Numba's compiler, with those two libraries. Give it to `njit` as `pipeline_class`."""

    def define_pipelines(self) -> Any:
        pipelines = super().define_pipelines()  # type: ignore[no-untyped-call]
        for pipeline in pipelines:
            pipeline.passes = [each for each in pipeline.passes if each[0] not in _SKIPPED]
        return pipelines

    def compile_extra(self, func: Any) -> Any:
        check_stop()  # Ctrl-C reaches only the main thread, and a kernel takes seconds.
        state: Any = self.state
        is_helper = state.flags.no_cpython_wrapper
        kind: Any = _HelperLibrary if is_helper else _KernelLibrary
        state.library = kind(state.targetctx.codegen(), func.__qualname__)
        if not is_helper:
            state.library.enable_object_caching()
        return super().compile_extra(func)  # type: ignore[no-untyped-call]
