"""Grown networks in compiled matches.

Each genome becomes a short program, which takes the place of its weights in a lane. One function
runs every lane's program, and the match loop calls it as it would a dense layer. So no shape of
network needs code of its own, and each lane gets what `GraphBrain` computes, in the same order.
"""

import functools
import types
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aig.agents.neural.compiled.layout import LANES, LAYER, Floats, Nets, _table
from aig.agents.neural.graph import ENABLED, GENE_SIZE, MAX_KEY, NODE, Gene, Graph
from aig.agents.neural.node_functions import ACTIVATIONS, AGGREGATIONS, bounded
from aig.agents.neural.reach import reach

_COUNT, _TERMS, _HEADER = range(3)
"""A program starts with its number of nodes, and with where it may keep a node's terms."""
_LINKS, _WRITES, _ACTIVATION, _AGGREGATION, _BIAS, _RESPONSE, _NODE_SIZE = range(7)
"""Then come its nodes, each followed by the place of a value and a weight for each link."""

Function = Callable[..., Any]

_run: Function


def graph_nets(graph: Graph, genomes: Floats) -> Nets:
    """The values are the inputs, the nodes, their next values if recurrent, and room for terms."""
    programs, nodes, links = _assemble(graph, genomes)
    recurrent = graph.architecture.recurrent
    writes = graph.inputs + nodes * recurrent
    programs[:, _TERMS] = (writes + nodes) * LANES
    layer = np.zeros(1, LAYER)
    layer["code"], layer["writes"] = _interpreter().address, writes
    layer["neurons"], layer["memory"] = nodes, graph.inputs * recurrent
    values = _table(writes + nodes + links // LANES + 1)
    weights, outputs = _table(programs.shape[1]), values[graph.inputs :]
    return Nets(layer, programs, weights, values, graph.inputs, nodes * recurrent, outputs)


def _assemble(graph: Graph, genomes: Floats) -> tuple[Floats, int, int]:
    """All the genomes' programs, the most nodes that any has, and the most links into a node."""
    genes: Any = genomes.reshape(len(genomes), genomes.shape[1] // GENE_SIZE, GENE_SIZE)
    kinds = genes[:, :, 0]
    owners, nodes = np.nonzero(kinds == NODE)[0], Gene(*genes[kinds == NODE].T)
    link_owners, links = np.nonzero(kinds == ENABLED)[0], Gene(*genes[kinds == ENABLED].T)

    # Number the nodes of the whole population, by genome and then by key.
    keys = owners * MAX_KEY + np.asarray(nodes.target, int)
    order = np.argsort(keys)
    keys, owners, node = keys[order], owners[order], Gene(*np.array(nodes)[:, order])
    sources = np.asarray(links.source, int)
    into = np.searchsorted(keys, link_owners * MAX_KEY + np.asarray(links.target, int))
    out_of = np.searchsorted(keys, link_owners * MAX_KEY + sources.clip(0))
    slots = np.arange(len(keys)) - np.searchsorted(owners, owners)

    inner = sources >= 0
    needed = _spread(slots < graph.outputs, into[inner], out_of[inner], 0) > 0
    depths = np.zeros(len(keys), int)
    if not graph.architecture.recurrent:
        depths = _spread(depths, out_of[inner], into[inner], 1)

    # Lay the needed nodes out, each genome's by depth.
    fan_ins = np.bincount(into, minlength=len(keys))
    sizes = (_NODE_SIZE + 2 * fan_ins) * needed
    in_turn = np.lexsort((depths, owners))
    starts = np.zeros(len(keys), int)
    starts[in_turn] = np.cumsum(sizes[in_turn]) - sizes[in_turn]
    lengths = np.bincount(owners, sizes, len(genomes)).astype(int)
    starts += _HEADER - (np.cumsum(lengths) - lengths)[owners]

    programs = np.zeros((len(genomes), _HEADER + lengths.max(initial=0)))
    programs[:, _COUNT] = np.bincount(owners, needed, len(genomes))
    fields = fan_ins, slots * LANES, node.activation, node.aggregation, node.weight, node.response
    columns = starts[needed, None] + np.arange(_NODE_SIZE)
    programs[owners[needed, None], columns] = np.column_stack(fields)[needed]

    by_node = np.argsort(into, kind="stable")
    turns = np.zeros(len(into), int)
    turns[by_node] = np.arange(len(into)) - (np.cumsum(fan_ins) - fan_ins)[into[by_node]]
    reads, used = np.where(inner, graph.inputs + slots[out_of], -1 - sources), needed[into]
    columns = (starts[into] + _NODE_SIZE + 2 * turns)[used, None] + np.arange(2)
    programs[link_owners[used, None], columns] = np.column_stack([reads * LANES, links.weight])[
        used
    ]
    return programs, int(slots.max(initial=0)) + 1, int(fan_ins.max(initial=0))


def _spread(marks: NDArray[Any], tails: NDArray[Any], heads: NDArray[Any], step: int) -> Any:
    """Raise the mark at each arrow's head to its tail's plus `step`, until nothing changes."""
    marks = marks.astype(int)
    while (marks[heads] < marks[tails] + step).any():
        np.maximum.at(marks, heads, marks[tails] + step)
    return marks


def _make_run(as_array: Function) -> Function:
    activate, aggregate = _switch([*ACTIVATIONS.values()]), _switch([*AGGREGATIONS.values()])

    def run(programs: Any, values: Any, results: Any) -> None:
        for lane in range(LANES):
            at = _HEADER * LANES + lane
            for _ in range(int(programs[_COUNT * LANES + lane])):
                node, count, total = at, int(programs[at + _LINKS * LANES]), 0.0
                at += _NODE_SIZE * LANES
                aggregation = programs[node + _AGGREGATION * LANES]
                if aggregation == 0:  # a sum, which needs no list of its terms
                    for _ in range(count):
                        total += values[int(programs[at]) + lane] * programs[at + LANES]
                        at += 2 * LANES
                else:
                    first = int(programs[_TERMS * LANES + lane])
                    for term in range(first, first + count):
                        values[term] = values[int(programs[at]) + lane] * programs[at + LANES]
                        at += 2 * LANES
                    total = aggregate(int(aggregation), as_array(values, first + count)[first:])
                total = programs[node + _BIAS * LANES] + programs[node + _RESPONSE * LANES] * total
                value = activate(int(programs[node + _ACTIVATION * LANES]), bounded(total))
                results[int(programs[node + _WRITES * LANES]) + lane] = value

    return run


def _switch(functions: Sequence[Function], place: int = 0) -> Function:
    """A function that calls one of these by its place, as a chain of tests that numba compiles."""
    this = functions[place]
    if place == len(functions) - 1:
        return lambda wanted, argument: this(argument)
    rest = _switch(functions, place + 1)
    return lambda wanted, argument: this(argument) if wanted == place else rest(wanted, argument)


def _entry(programs: Any, values: Any, results: Any) -> None:
    _run(programs, values, results)  # noqa: F821


@functools.cache
def _interpreter() -> Any:
    """It is cached on disk under a name made from all its code, as the match loops are."""
    import numba
    from numba.extending import register_jitable

    options = {"error_model": "numpy"}
    run = _make_run(numba.carray)
    reached = reach([run])
    for function in reached.functions:
        register_jitable(**options, forceinline=True)(function)
    entry = types.FunctionType(_entry.__code__, {"__name__": __name__, "_run": run})
    entry.__qualname__ = f"graph_{reached.digest}"
    signature = numba.void(*[numba.types.CPointer(numba.float64)] * 3)
    try:
        return numba.cfunc(signature, cache=True, **options)(entry)
    except Exception:  # the cache has no writable folder, or is full or damaged
        return numba.cfunc(signature, **options)(entry)
