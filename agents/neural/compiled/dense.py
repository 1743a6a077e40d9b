"""Machine code for one layer's sums, in every lane at once.

It is made for the layer's size, so that its totals stay in registers. LLVM needs some hundredths of
a second for that, whereas numba would need seconds to compile the whole loop for each size.
Each lane gets what `Brain` computes, in the same order: nothing is fused or reordered.
"""

import functools
from typing import Any, NamedTuple

from llvmlite import ir
from numba.core import cgutils
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target

from aig.agents.neural.activations import softsign
from aig.agents.neural.compiled.layout import LANES

_WIDTH, _GROUP = 4, 8
"""So many lanes of so many neurons are summed together, which is what AVX2's registers hold."""

_VECTOR, _INDEX = ir.VectorType(ir.DoubleType(), _WIDTH), ir.IntType(64)
_ROW = ir.ArrayType(_VECTOR, LANES // _WIDTH)
SIGNATURE = ir.FunctionType(ir.VoidType(), [_ROW.as_pointer()] * 3)
"""From the layer's first row of weights, of senders and of neurons."""


class Dense(NamedTuple):
    senders: int
    bias: bool
    neurons: int
    softens: bool


@functools.cache
def address(layer: Dense) -> int:
    """Where a function with the `SIGNATURE` is, for as long as this process lasts."""
    with global_compiler_lock:
        return int(_library(layer).get_pointer_to_function(_name(layer)))


def _name(layer: Dense) -> str:
    return "dense_" + "_".join(map(str, layer))


@functools.cache
def _library(layer: Dense) -> Any:
    library = cpu_target.target_context.codegen().create_library(_name(layer))
    module = library.create_ir_module(_name(layer))
    builder = ir.IRBuilder(ir.Function(module, SIGNATURE, _name(layer)).append_basic_block())
    groups, rest = divmod(layer.neurons, _GROUP)
    with cgutils.for_range(builder, _INDEX(_ROW.count)) as part:
        with cgutils.for_range(builder, _INDEX(groups)) as group:
            _sum_group(builder, layer, part.index, builder.mul(group.index, _INDEX(_GROUP)), _GROUP)
        _sum_group(builder, layer, part.index, _INDEX(groups * _GROUP), rest)
    builder.ret_void()
    library.add_ir_module(module)
    library.finalize()
    return library


def _sum_group(builder: Any, layer: Dense, part: Any, first: Any, count: int) -> None:
    """Compute `count` neurons from `first` on, in one `part` of the lanes."""
    weights, senders, outputs = builder.function.args

    def read(place: Any) -> _Vector:
        return _Vector(builder, builder.load(place, align=8))

    def weight(neuron: Any, sender: Any) -> _Vector:
        row = builder.add(builder.mul(neuron, _INDEX(layer.senders + layer.bias)), sender)
        return read(builder.gep(weights, [row, part]))

    neurons = [builder.add(first, _INDEX(offset)) for offset in range(count)]
    totals = [cgutils.alloca_once_value(builder, _constant(0.0)) for _ in neurons]
    with cgutils.for_range(builder, _INDEX(layer.senders)) as sender:
        value = read(builder.gep(senders, [sender.index, part]))
        for neuron, total in zip(neurons, totals, strict=True):
            builder.store((read(total) + weight(neuron, sender.index) * value).value, total)
    for neuron, total in zip(neurons, totals, strict=True):
        result: Any = read(total)
        if layer.bias:
            result += weight(neuron, _INDEX(layer.senders))
        if layer.softens:
            result = softsign(result)
        builder.store(result.value, builder.gep(outputs, [neuron, part]), align=8)


def _constant(number: float) -> Any:
    return ir.Constant(_VECTOR, [number] * _WIDTH)


class _Vector:
    """A number in each of several lanes. Arithmetic on it writes the instructions for that."""

    def __init__(self, builder: Any, value: Any) -> None:
        self._builder, self.value = builder, value

    def __add__(self, other: "_Vector") -> "_Vector":
        return _Vector(self._builder, self._builder.fadd(self.value, other.value))

    def __radd__(self, number: float) -> "_Vector":
        return _Vector(self._builder, _constant(number)) + self

    def __mul__(self, other: "_Vector") -> "_Vector":
        return _Vector(self._builder, self._builder.fmul(self.value, other.value))

    def __truediv__(self, other: "_Vector") -> "_Vector":
        return _Vector(self._builder, self._builder.fdiv(self.value, other.value))

    def __abs__(self) -> "_Vector":
        kind, name = ir.FunctionType(_VECTOR, [_VECTOR]), f"llvm.fabs.v{_WIDTH}f64"
        function = cgutils.get_or_insert_function(self._builder.module, kind, name)
        return _Vector(self._builder, self._builder.call(function, [self.value]))
