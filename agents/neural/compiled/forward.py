"""Every lane's network at once. It computes what `Brain` does, in the same order."""

import math
from typing import Any

from aig.agents.neural.activations import ACTIVATIONS, relu, sine, softsign, tanh, two_places
from aig.agents.neural.compiled.lanes import read_row, write_row, zeros
from aig.agents.neural.compiled.layout import LANES, Floats, Nets

LINEAR, SOFTSIGN, TANH, RELU, SINE, SINE_PER_CONNECTION = range(len(ACTIVATIONS))


def load(nets: Nets, lane: int, genome: int) -> None:
    """Give a lane a genome's weights and an empty memory."""
    for index in range(len(nets.weights)):
        nets.weights[index, lane] = nets.genomes[genome, index]
    for row in range(nets.memory, nets.memory + nets.remembered):
        nets.values[row, lane] = 0.0


def forward(nets: Nets) -> None:
    first_weight = 0
    for layer in nets.layers:
        if layer.activation == SINE_PER_CONNECTION:
            sum_sines(layer, nets.weights, first_weight, nets.values)
        else:
            sum_products(layer, nets.weights, first_weight, nets.values)
        first_weight += layer.neurons * layer.fan_in
        if layer.activation > SOFTSIGN:
            activate(layer, nets.values)
        if layer.memory:
            for neuron in range(layer.neurons):
                value = read_row(nets.values, layer.writes + neuron)
                write_row(nets.values, layer.memory + neuron, value)


def sum_products(layer: Any, weights: Floats, weight: int, values: Floats) -> None:
    """Neurons go in pairs, which share each value that is read. Softsign is applied here too."""
    fan_in, end = layer.fan_in, layer.writes + layer.neurons
    senders, softens = range(layer.reads, layer.reads + fan_in), layer.activation == SOFTSIGN
    for neuron in range(layer.writes, end - 1, 2):
        first, second = zeros(), zeros()
        for sender in senders:
            value = read_row(values, sender)
            first = first + read_row(weights, weight) * value
            second = second + read_row(weights, weight + fan_in) * value
            weight += 1
        weight += fan_in
        write_row(values, neuron, softsign(first) if softens else first)
        write_row(values, neuron + 1, softsign(second) if softens else second)
    if layer.neurons % 2:
        last = zeros()
        for sender in senders:
            last = last + read_row(weights, weight) * read_row(values, sender)
            weight += 1
        write_row(values, end - 1, softsign(last) if softens else last)


def sum_sines(layer: Any, weights: Floats, weight: int, values: Floats) -> None:
    for neuron in range(layer.writes, layer.writes + layer.neurons):
        write_row(values, neuron, zeros())
        for sender in range(layer.reads, layer.reads + layer.fan_in):
            for lane in range(LANES):
                if values[sender, lane] != 0.0:  # most inputs are 0, and sines are slow
                    values[neuron, lane] += math.sin(weights[weight, lane] * values[sender, lane])
            weight += 1


def activate(layer: Any, values: Floats) -> None:
    kind = layer.activation
    for neuron in range(layer.writes, layer.writes + layer.neurons):
        row = values[neuron]
        for lane in range(len(row)):
            if kind == RELU:
                row[lane] = relu(row[lane])
            elif kind == TANH:
                row[lane] = tanh(row[lane])
            elif kind == SINE:
                row[lane] = sine(row[lane])
            else:
                row[lane] = two_places(row[lane])
