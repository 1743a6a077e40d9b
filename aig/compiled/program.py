"""From a Python function to machine code."""

import contextlib
import functools
from collections.abc import Callable, Sequence
from typing import Any

import llvmlite.binding as llvm

from aig.compiled.code import Knowledge
from aig.compiled.errors import CannotCompile, Unreachable
from aig.compiled.translator import Translator

_MAX_PASSES = 200


class Program:
    """A compiled function. It returns a whole number: -n for the nth of its `failures`.

    `write` is given a translator and the function's parameters, and gives the value to return.
    The function has another parameter before those: memory for `scratch` cells.
    """

    def __init__(
        self, knowledge: Knowledge, parameters: Sequence[Any], write: Callable[..., Any]
    ) -> None:
        code = _translate(knowledge, parameters, write)
        self.failures, self.scratch, self.version = code.failures, code.scratch, knowledge.version
        self._engine = _machine_code(str(code.module))
        self.address: int = self._engine.get_function_address(code.function.name)


def _translate(
    knowledge: Knowledge, parameters: Sequence[Any], write: Callable[..., Any]
) -> Translator:
    for _ in range(_MAX_PASSES):
        version = knowledge.version
        code = Translator(knowledge, parameters)
        try:
            with contextlib.suppress(Unreachable):
                result = write(code, *code.function.args[1:])
                code.builder.ret(code.convert(result, int))
        except RecursionError:
            break
        if knowledge.version == version:
            return code
    raise CannotCompile(
        "a tuple or an object keeps growing, or holds others of its own kind",
        "Use a list for what varies in size.",
    )


@functools.lru_cache(maxsize=64)
def _machine_code(source: str) -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    machine = llvm.Target.from_default_triple().create_target_machine(
        llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten(), opt=2, jit=True
    )
    module = llvm.parse_assembly(source, llvm.create_context())
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    module.verify()
    tuning = llvm.create_pipeline_tuning_options(speed_level=2)
    tuning.slp_vectorization = True  # does the same arithmetic on x and y in one instruction
    passes = llvm.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(module, passes)
    engine = llvm.create_mcjit_compiler(module, machine)
    engine.finalize_object()
    return engine
