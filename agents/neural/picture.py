"""A genome's network as a scene."""

import heapq
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from aig.agents.neural.genome import Genome
from aig.core.scene import (
    BACKGROUND,
    BAD,
    GOOD,
    INK,
    MUTED,
    Box,
    Circle,
    Line,
    Point,
    Scene,
    Shape,
    Text,
)

MAX_CONNECTIONS = 1500
"""More would be a blur, so only the strongest are drawn."""

_WIDTH, _HEIGHT = 100.0, 64.0
_LETTER_WIDTH = 0.56
_LONGEST_LABEL = 28
_ARC_STEPS = 12


class _Connection(NamedTuple):
    weight: float
    sender: Point
    receiver: Point


def network_scene(genome: Genome, size: float = 2.8) -> Scene:
    """Inputs on the left, outputs on the right. A connection is wider for a larger weight, green
    if it is positive and red if it is negative. `size` is that of the text, where it has room."""
    network, encoding = genome.network, genome.encoding
    bias = network.architecture.bias
    counts = [*(neurons + bias for neurons in network.shape[:-1]), network.outputs]
    inputs = [*encoding.inputs, *["bias"] * bias]
    input_size, output_size = (min(0.85 * _gap(counts[end]), size) for end in (0, -1))
    left, right = _room(inputs, input_size), _WIDTH - _room(encoding.outputs, output_size)
    columns = [
        _column(left + (right - left) * depth / (len(counts) - 1), count)
        for depth, count in enumerate(counts)
    ]

    shapes: list[Shape] = list(_lines(list(_connections(genome, columns))))
    for column, neurons in zip(columns, network.shape, strict=True):
        radius = min(0.33 * _gap(len(column)), 1.7)
        for index, point in enumerate(column):
            colour = INK if index < neurons else MUTED
            shapes += [Circle(*point, 1.25 * radius, BACKGROUND), Circle(*point, radius, colour)]
    for (x, y), label in zip(columns[0], inputs, strict=True):
        shapes.append(Text(x - 3, y, label[:_LONGEST_LABEL], input_size, INK, "right"))
    for (x, y), label in zip(columns[-1], encoding.outputs, strict=True):
        shapes.append(Text(x + 3, y, label[:_LONGEST_LABEL], output_size, INK, "left"))
    title = Text(_WIDTH / 2, _HEIGHT / 2 + 3, _title(genome), size)
    return Scene(Box(0, -_HEIGHT / 2 - 2, _WIDTH, _HEIGHT / 2 + 7), [*shapes, title])


def _title(genome: Genome) -> str:
    plan = genome.architecture
    activation = plan.activation if plan.hidden else plan.output_activation
    title = f"{genome.network} {'recurrent ' * plan.recurrent}{activation} network"
    connections = genome.network.size
    return title + f", strongest {MAX_CONNECTIONS:,} weights" * (connections > MAX_CONNECTIONS)


def _room(labels: Sequence[str], size: float) -> float:
    return 6.5 + _LETTER_WIDTH * size * min(max(map(len, labels)), _LONGEST_LABEL)


def _gap(neurons: int) -> float:
    return min(_HEIGHT / neurons, 11)


def _column(x: float, count: int) -> list[Point]:
    return [(x, _gap(count) * ((count - 1) / 2 - index)) for index in range(count)]


def _connections(genome: Genome, columns: Sequence[Sequence[Point]]) -> Iterator[_Connection]:
    network = genome.network
    for depth, neurons in enumerate(network.neurons(genome.weights)):
        layer, before, here = network.layers[depth], columns[depth], columns[depth + 1]
        senders = [*before[: layer.senders], *here[: layer.remembered], *before[layer.senders :]]
        for receiver, weights in zip(here, neurons, strict=False):
            for sender, weight in zip(senders, weights, strict=True):
                yield _Connection(weight, sender, receiver)


def _lines(connections: Sequence[_Connection]) -> Iterator[Line]:
    """The strongest come last, and so lie on top."""
    drawn = heapq.nlargest(MAX_CONNECTIONS, connections, key=lambda each: abs(each.weight))
    strongest = abs(drawn[0].weight) or 1.0
    widest = min(8 / math.sqrt(len(drawn)), 1.0)
    for weight, sender, receiver in reversed(drawn):
        if share := abs(weight) / strongest:
            colour = f"{GOOD if weight > 0 else BAD}{round(50 * widest + 205 * share):02x}"
            points = _loop(sender, receiver) if sender[0] == receiver[0] else [sender, receiver]
            yield Line(points, widest * (0.08 + 0.92 * share), colour)


def _loop(sender: Point, receiver: Point) -> list[Point]:
    """A layer's memory of itself: upwards it bends to the left, and downwards to the right."""
    (x, start), rise = sender, receiver[1] - sender[1]
    angles = [math.pi * step / _ARC_STEPS for step in range(_ARC_STEPS + 1)]
    if not rise:
        return [(x + 1.6 - 1.6 * math.cos(2 * a), start + 1.6 * math.sin(2 * a)) for a in angles]
    return [(x - 0.2 * rise * math.sin(a), start + rise * (1 - math.cos(a)) / 2) for a in angles]
