"""Machine code for one layer's sums, in every lane at once.

It is made for the layer's size, so that its totals stay in registers. LLVM needs some hundredths of
a second for that, whereas numba would need seconds to compile the whole loop for each size.
Each lane gets what `Brain` computes, in the same order: nothing is fused or reordered.
"""

import ctypes
import functools
import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target

from aig.agents.neural.activations import softsign, tanh
from aig.agents.neural.compiled import vectors
from aig.agents.neural.compiled.layout import LANES
from aig.agents.neural.compiled.tanh import Pass, Tanh
from aig.agents.neural.compiled.vectors import Vectors

_GROUP = 8
"""So many neurons are computed in one round of a layer's loop."""
_TILE_NEURONS, _TILE_VECTORS = 4, 2
"""A tile is the neurons, and the vectors of lanes, that are summed together. At this size its
totals fit in registers, and it reads whole cache lines of weights."""

_FROM_PYTHON = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 3)
_INDEX = ir.IntType(64)
_ROW = ir.ArrayType(vectors.VECTOR, LANES // vectors.WIDTH)
SIGNATURE = ir.FunctionType(ir.VoidType(), [_ROW.as_pointer()] * 3)
"""From the layer's first row of weights, of senders and of neurons."""


class Dense(NamedTuple):
    senders: int
    bias: bool
    neurons: int
    activation: Any
    """A `vector_form`, or None."""


@functools.cache
def vector_form(activation: str) -> Any:
    """An activation as a function of vectors that gives just what Python's does, or None.

    That makes tanh many times faster, but C libraries round it in different ways. The two that
    we know differ in about 70 of these numbers.
    """
    if activation != "tanh":
        return softsign if activation == "softsign" else None
    totals = np.random.default_rng(0).normal(0, [0.1, 0.1, 0.5, 5] * (LANES // 4), (4096, LANES))
    wanted, found = list(map(tanh, totals.ravel().tolist())), np.zeros_like(totals)
    ones = np.ones(LANES)
    for form in (Tanh(fused=True), Tanh(fused=False)):
        layer = _FROM_PYTHON(address(Dense(1, False, len(totals), form)))
        layer(totals.ctypes.data, ones.ctypes.data, found.ctypes.data)
        if found.ravel().tolist() == wanted:
            return form
    return None


@functools.cache
def address(layer: Dense) -> int:
    """Where a function with the `SIGNATURE` is, for as long as this process lasts."""
    with global_compiler_lock:
        return int(_library(layer).get_pointer_to_function(_name(layer)))


def _name(layer: Dense) -> str:
    return "dense_" + "_".join(map(str, (*layer[:3], hash(layer.activation))))


@functools.cache
def _library(layer: Dense) -> Any:
    library = cpu_target.target_context.codegen().create_library(_name(layer))
    module = library.create_ir_module(_name(layer))
    builder = ir.IRBuilder(ir.Function(module, SIGNATURE, _name(layer)).append_basic_block())
    groups, rest = divmod(layer.neurons, _GROUP)
    with cgutils.for_range(builder, _INDEX(groups)) as group:
        _compute_group(builder, layer, builder.mul(group.index, _INDEX(_GROUP)), _GROUP)
    _compute_group(builder, layer, _INDEX(groups * _GROUP), rest)
    builder.ret_void()
    library.add_ir_module(module)
    library.finalize()
    return library


def _compute_group(builder: Any, layer: Dense, first: Any, count: int) -> None:
    """Compute `count` neurons from `first` on."""
    neurons = [builder.add(first, _INDEX(offset)) for offset in range(count)]
    for start in range(0, count, _TILE_NEURONS):
        steps = map(_INDEX, (0, _ROW.count, _TILE_VECTORS))
        with cgutils.for_range_slice(builder, *steps) as (part, _):
            parts = [builder.add(part, _INDEX(offset)) for offset in range(_TILE_VECTORS)]
            tile = itertools.product(neurons[start : start + _TILE_NEURONS], parts)
            _sum_tile(builder, layer, list(tile))
    if isinstance(layer.activation, Tanh):
        totals = builder.gep(builder.function.args[2], [first, _INDEX(0)])
        _apply_passes(builder, layer.activation.passes, totals, count * _ROW.count)


def _sum_tile(builder: Any, layer: Dense, tile: Sequence[tuple[Any, Any]]) -> None:
    """Sum some neurons, each in some parts of the lanes. Softsign is applied on the spot."""
    weights, senders, outputs = builder.function.args
    totals = [cgutils.alloca_once_value(builder, vectors.constant(0.0)) for _ in tile]
    read, fan_in = functools.partial(Vectors.load, builder), _INDEX(layer.senders + layer.bias)

    def weights_from(sender: Any) -> Vectors:
        return read(
            builder.gep(weights, [builder.add(builder.mul(neuron, fan_in), sender), part])
            for neuron, part in tile
        )

    with cgutils.for_range(builder, _INDEX(layer.senders)) as sender:
        values = read(builder.gep(senders, [sender.index, part]) for _, part in tile)
        (read(totals) + weights_from(sender.index) * values).store(totals)
    result: Any = read(totals)
    if layer.bias:
        result += weights_from(_INDEX(layer.senders))
    if layer.activation is softsign:
        result = softsign(result)
    result.store(builder.gep(outputs, place) for place in tile)


def _apply_passes(builder: Any, passes: Sequence[Pass], totals: Any, count: int) -> None:
    """Take `count` vectors through each pass in turn, and write what the last gives over them."""
    spare = functools.cache(lambda _: cgutils.alloca_once(builder, vectors.VECTOR, size=count))
    carried: list[Any] = []
    for each in passes:
        with cgutils.for_range(builder, _INDEX(count)) as loop:
            places = ([builder.gep(array, [loop.index])] for array in (totals, *carried))
            results = each(*(Vectors.load(builder, place) for place in places))
            carried = [totals] if each is passes[-1] else [*map(spare, range(len(results)))]
            for array, result in zip(carried, results, strict=True):
                result.store([builder.gep(array, [loop.index])])
