import math

import pytest

from aig import AigError, Architecture
from aig.agents.neural import Brain, Network
from aig.agents.neural.activations import two_places


def brain(inputs, outputs, weights, **plan):
    return Brain(Network(inputs, outputs, Architecture(**plan)), weights)


@pytest.mark.parametrize(
    ("ends", "plan", "size"),
    [
        ((6, 3), {"hidden": (8,)}, 83),
        ((5, 2), {"hidden": (4, 3)}, 47),
        ((16, 8), {"hidden": (6,), "bias": False}, 144),
        ((16, 8), {"hidden": (), "bias": False}, 128),
        ((2, 1), {"hidden": (3,), "recurrent": True}, 22),
    ],
)
def test_size(ends, plan, size):
    assert Network(*ends, Architecture(**plan)).size == size


def test_weights_run_by_receiving_neuron_with_the_bias_last():
    assert brain(2, 2, [1, 2, 3, 4, 5, 6], hidden=())([10, 100]) == (213, 546)


@pytest.mark.parametrize(
    ("activation", "expected"),
    [
        ("softsign", -0.5),
        ("tanh", math.tanh(-1)),
        ("relu", 0),
        ("sine", math.sin(-1)),
        ("sine-per-connection", -0.07),  # sin 1 + sin -2, and not the sine of their sum
    ],
)
def test_activations(activation, expected):
    network = brain(2, 1, [1, -2, 1], hidden=(1,), bias=False, activation=activation)
    assert network([1, 1]) == (expected,)


def test_halves_round_away_from_zero():
    assert [two_places(each) for each in (0.125, -0.125, 0.375, 0.124)] == [0.13, -0.13, 0.38, 0.12]


def test_a_recurrent_layer_remembers_until_it_forgets():
    adder = brain(1, 1, [1, 1, 1], hidden=(1,), bias=False, activation="relu", recurrent=True)
    assert [adder([each]) for each in (1, 2, 0)] == [(1,), (3,), (3,)]
    adder.forget()
    assert adder([0]) == (0,)


def test_a_runaway_memory_stays_finite():
    runaway = brain(1, 1, [1, 1e9, 1], hidden=(1,), bias=False, activation="relu", recurrent=True)
    assert all(math.isfinite(runaway([1])[0]) for _ in range(100))


@pytest.mark.parametrize(
    ("plan", "cause"),
    [
        ({"activation": "softsing"}, "Did you mean 'softsign'"),
        ({"hidden": (0,)}, "whole number of neurons"),
        ({"hidden": (), "recurrent": True}, "needs a hidden layer"),
        ({"hidden": (2_000, 2_000)}, "1,000,000 weights"),
        ({"hidden": (1,) * 65}, "at most 64"),
    ],
)
def test_impossible_networks(plan, cause):
    with pytest.raises(AigError, match=cause):
        Network(2, 2, Architecture(**plan))
