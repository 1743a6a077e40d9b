"""How networks, states and fixtures lie in the arrays that compiled code works on."""

import dataclasses
import enum
from collections.abc import Sequence
from typing import Any, NamedTuple

import attrs
import numpy as np
from numpy.typing import NDArray

from aig.agents.neural.activations import ACTIVATIONS, SINE_PER_CONNECTION
from aig.agents.neural.network import Network

LANES = 16
"""Matches in progress per thread: enough to fill vector units, few enough to stay in cache."""

Floats = NDArray[np.float64]
Records = NDArray[Any]

FIXTURE = np.dtype([(name, np.int64) for name in ("start", "seat", "genome", "rival")])
"""One match to play: its first state, the seat of its genome, and the genome in the other seat."""
_LAYER = "reads", "fan_in", "writes", "neurons", "memory", "activation", "first_weight", "code"
LAYER = np.dtype([(name, np.int64) for name in _LAYER])
"""A layer reads `fan_in` rows of values from `reads` on, and writes a row for each neuron. `code`
is the address of its `dense` function, unless it sums sines. `activation` is what is left to do
after that."""


class Nets(NamedTuple):
    """One network for each lane, all of one layout."""

    layers: Records
    genomes: Floats
    """Every genome's weights, one to a row."""
    weights: Floats
    """A table of the lanes' weights."""
    values: Floats
    """A table of each layer's senders, remembered values and bias, and last of the outputs."""
    memory: int
    remembered: int
    outputs: Floats
    """The rows of `values` from the first output on. As an array of their own, LLVM can be told
    that they are not the inputs, and then needs no checks to vectorise."""


class Lanes(NamedTuple):
    """The matches in progress on one thread."""

    status: Records
    pieces: Records
    coasting: Records
    """The pieces again, in two tables that take turns to be this frame's and the last one's."""


class Matches(NamedTuple):
    """The matches that the threads share, and room for their results."""

    starts: Records
    fixtures: Records
    frame_limit: int
    tickets: NDArray[np.int64]
    frames: NDArray[np.int64]
    measures: Floats
    finals: Records
    """Empty, unless the final states are wanted."""


def make_nets(network: Network, genomes: Floats) -> Nets:
    from aig.agents.neural.compiled.dense import Dense, address, vector_form  # which needs numba

    layers, bias_rows, row, weight = np.zeros(len(network.layers), LAYER), [], 0, 0
    for index, layer in enumerate(network.layers):
        memory = row + layer.senders if layer.remembered else 0
        within = vector_form(layer.activation)
        activation = list(ACTIVATIONS).index("linear" if within else layer.activation)
        dense = Dense(layer.fan_in - layer.bias, layer.bias, layer.neurons, within)
        code = 0 if layer.activation == SINE_PER_CONNECTION else address(dense)
        writes = row + layer.fan_in
        layers[index] = (row, layer.fan_in, writes, layer.neurons, memory, activation, weight, code)
        row, weight = writes, weight + layer.neurons * layer.fan_in
        if layer.bias:
            bias_rows.append(row - 1)
    values = _table(row + network.outputs)
    values[bias_rows] = 1.0
    first, weights = network.layers[0], _table(network.size)
    return Nets(layers, genomes, weights, values, first.senders, first.remembered, values[row:])


def make_lanes(piece: np.dtype[Any], coasts: bool) -> Lanes:
    status = np.dtype([(name, np.int64) for name in ("match", "seat", "began", "coasted")])
    return Lanes(
        _record_tables(status, 1),
        np.zeros(LANES, piece),
        _record_tables(piece if coasts else status, 2),
    )


def _record_tables(record: np.dtype[Any], count: int) -> Records:
    """Tables with a row for each field. `in_lane` shows one lane of such a table as a record."""
    names = record.names or ()
    layout: Any = {
        "names": names,
        "formats": [np.float64 if record[name].kind == "f" else np.int64 for name in names],
        "offsets": [row * LANES * 8 for row in range(len(names))],
        "itemsize": len(names) * LANES * 8,
    }
    tables: Records = _table(count * len(names)).ravel().view(np.dtype(layout, align=True))
    return tables


def _table(rows: int) -> Floats:
    """Zeros that start on a cache line, so that no vector straddles two."""
    spare = np.zeros(rows * LANES + 8)
    first = -spare.ctypes.data % 64 // 8
    return spare[first : first + rows * LANES].reshape(rows, LANES)


def to_records(pieces: Sequence[Any]) -> Records:
    """Pieces of one class as numpy records, whose fields keep their names in compiled code."""
    fields = _fields(type(pieces[0]))
    rows = [tuple(_number(getattr(piece, name)) for name in fields) for piece in pieces]
    layout = [
        (name, _KINDS.get(annotation, np.asarray(value).dtype), np.shape(value))
        for (name, annotation), value in zip(fields.items(), rows[0], strict=True)
    ]
    return np.array(rows, np.dtype(layout, align=True))


def copy_record(record: Any, piece: Any) -> None:
    """Set a piece to what a record holds."""
    for name, value in zip(record.dtype.names, record.item(), strict=True):
        old = getattr(piece, name)
        if isinstance(old, list):
            value = (value.astype(bool) if value.dtype == np.uint8 else value).tolist()
        setattr(piece, name, type(old)(value) if isinstance(old, enum.Enum) else value)


# A float that starts as the integer 0 must still be a float.
_KINDS: dict[Any, Any] = dict.fromkeys((float, "float", list[float], "list[float]"), np.float64)
# numba has no arrays of bools within records.
_KINDS |= dict.fromkeys((list[bool], "list[bool]"), np.uint8)


def _fields(piece_type: Any) -> dict[str, Any]:
    fields = attrs.fields(piece_type) if attrs.has(piece_type) else dataclasses.fields(piece_type)
    return {field.name: field.type for field in fields}


def _number(value: Any) -> Any:
    return value.value if isinstance(value, enum.Enum) else value
