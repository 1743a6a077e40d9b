"""Every lane's network at once. It computes what `Brain` does, in the same order."""

import math
from typing import Any

from aig.agents.neural.activations import ACTIVATIONS, relu, sine, softsign, tanh, two_places
from aig.agents.neural.compiled.lanes import add_product, read_row, write_row, zeros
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
        activate(layer, nets.values)
        if layer.memory:
            for neuron in range(layer.neurons):
                value = read_row(nets.values, layer.writes + neuron)
                write_row(nets.values, layer.memory + neuron, value)


def sum_products(layer: Any, weights: Floats, weight: int, values: Floats) -> None:
    reads, fan_in, writes = layer.reads, layer.fan_in, layer.writes
    for neuron in range(layer.neurons):
        total = zeros()
        for sender in range(reads, reads + fan_in):
            total = add_product(total, read_row(weights, weight), read_row(values, sender))
            weight += 1
        write_row(values, writes + neuron, total)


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
        # A loop for each kind, with no branch in it, becomes vector instructions.
        if kind == SOFTSIGN:
            for lane in range(len(row)):
                row[lane] = softsign(row[lane])
        elif kind == RELU:
            for lane in range(len(row)):
                row[lane] = relu(row[lane])
        elif kind != LINEAR:
            for lane in range(len(row)):
                total = row[lane]
                row[lane] = (
                    tanh(total)
                    if kind == TANH
                    else sine(total)
                    if kind == SINE
                    else two_places(total)
                )
