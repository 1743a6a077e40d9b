"""Every lane's network at once. It computes what `Brain` does, in the same order."""

import math
from typing import Any

from aig.agents.neural.activations import ACTIVATIONS, relu, sigmoid, sine, tanh, two_places
from aig.agents.neural.compiled.lanes import call_dense, copy_rows
from aig.agents.neural.compiled.layout import LANES, Floats, Nets

LINEAR, SOFTSIGN, TANH, RELU, SINE, SINE_PER_CONNECTION, SIGMOID = range(len(ACTIVATIONS))


def load(nets: Nets, lane: int, genome: int) -> None:
    """Give a lane a genome's weights and an empty memory."""
    for index in range(len(nets.weights)):
        nets.weights[index, lane] = nets.genomes[genome, index]
    for row in range(nets.memory, nets.memory + nets.remembered):
        nets.values[row, lane] = 0.0


def forward(nets: Nets) -> None:
    for layer in nets.layers:
        if layer.activation == SINE_PER_CONNECTION:
            sum_sines(layer, nets.weights, nets.values)
        else:
            rows = layer.first_weight, layer.reads, layer.writes
            call_dense(layer.code, nets.weights, nets.values, rows)
        if layer.activation > SOFTSIGN:
            activate(layer, nets.values)
        if layer.memory:
            copy_rows(nets.values, layer.memory, nets.values, layer.writes, layer.neurons)


def sum_sines(layer: Any, weights: Floats, values: Floats) -> None:
    weight = layer.first_weight
    for neuron in range(layer.writes, layer.writes + layer.neurons):
        values[neuron] = 0.0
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
            elif kind == SIGMOID:
                row[lane] = sigmoid(row[lane])
            else:
                row[lane] = two_places(row[lane])
