"""Either kind of network as columns of neurons and the connections between them, for drawing."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from aig.agents.neural.blueprint import AnyBrain
from aig.agents.neural.graph import Graph, GraphBrain
from aig.agents.neural.network import Brain, Network

if TYPE_CHECKING:
    from aig.agents.neural.genome import Genome

Neuron = Hashable
"""In layers, its depth and index. In a graph, its key."""

_BIAS = "bias"


class Connection(NamedTuple):
    weight: float
    sender: Neuron
    receiver: Neuron


class Wiring(NamedTuple):
    columns: Sequence[Sequence[Neuron]]
    """From the inputs to the outputs. A bias is the last of its column."""
    connections: Sequence[Connection]
    biases: Collection[Neuron]


def wiring_of(genome: "Genome") -> Wiring:
    network = genome.network
    if isinstance(network, Graph):
        return _of_graph(network, genome.weights)
    return _of_layers(network, genome.weights)


def activity_of(brain: AnyBrain) -> dict[Neuron, float]:
    """Each neuron's value in a brain's last decision."""
    if isinstance(brain, GraphBrain):
        return dict(brain.values.items())
    assert isinstance(brain, Brain)
    layers = enumerate(brain.values)
    return {(depth, index): each for depth, layer in layers for index, each in enumerate(layer)}


def _of_layers(network: Network, weights: Sequence[float]) -> Wiring:
    counts = [*(layer.senders + layer.bias for layer in network.layers), network.outputs]
    columns = [[(depth, index) for index in range(count)] for depth, count in enumerate(counts)]
    connections = []
    for depth, neurons in enumerate(network.neurons(weights)):
        layer, before, here = network.layers[depth], columns[depth], columns[depth + 1]
        senders = [*before[: layer.senders], *here[: layer.remembered], *before[layer.senders :]]
        for receiver, own in zip(here, neurons, strict=False):
            connections += [Connection(*each, receiver) for each in zip(own, senders, strict=True)]
    biases = {column[-1] for column in columns[:-1] if network.architecture.bias}
    return Wiring(columns, connections, biases)


def _of_graph(graph: Graph, weights: Sequence[float]) -> Wiring:
    """A hidden node stands one column after the last of the hidden nodes that feed it."""
    depths: dict[int, int] = {}
    hidden: dict[int, list[Neuron]] = defaultdict(list)
    connections = []
    for node in graph.nodes(weights):
        connections += [Connection(weight, source, node.key) for source, weight in node.links]
        connections.append(Connection(node.bias, _BIAS, node.key))
        if node.key >= graph.outputs:
            depths[node.key] = 1 + max((depths.get(key, 0) for key, _ in node.links), default=0)
            hidden[depths[node.key]].append(node.key)
    inputs = [*range(-1, -1 - graph.inputs, -1), _BIAS]
    middle = (hidden[depth] for depth in sorted(hidden))
    return Wiring([inputs, *middle, range(graph.outputs)], connections, {_BIAS})
