from types import SimpleNamespace

import numpy as np
import pytest

from aig import AigError
from aig.agents.neural import Genome, load_genome
from aig.games.pong import Pong

RNG = np.random.default_rng(0)
FIRST, BIASES, LAST = RNG.normal(size=(5, 6)), RNG.normal(size=5), RNG.normal(size=(3, 5))


def test_a_genome_computes_what_its_layers_do(tmp_path):
    layers = [(FIRST.tolist(), BIASES), SimpleNamespace(weight=LAST, bias=None)]
    Genome.from_layers(Pong(), layers, encoding="basic", activation="sigmoid").save(tmp_path / "g")
    brain = load_genome(tmp_path / "g").brain()
    for inputs in RNG.normal(size=(5, 6)):
        expected = LAST @ (1 / (1 + np.exp(-(FIRST @ inputs + BIASES))))
        assert brain(inputs.tolist()) == pytest.approx(expected, rel=1e-12)
    assert np.isfinite(brain([1e9, -1e9] * 3)).all()


@pytest.mark.parametrize(
    ("layers", "message"),
    [
        ([(FIRST.T, BIASES), (LAST, None)], r"Layer 1 .* \(6, 5\).* Transpose it"),
        ([(FIRST, BIASES), (LAST, BIASES)], "Layer 2 has 3 neurons, but 5 biases"),
        ([(FIRST, BIASES)], "3 outputs, but the last layer has 5"),
        ([(FIRST, BIASES), np.tanh, (LAST, None)], "Layer 2 must be a pair"),
        ([(FIRST * np.nan, BIASES), (LAST, None)], "NaN"),
        ([], "is missing"),
    ],
)
def test_layers_that_do_not_fit_are_named(layers, message):
    with pytest.raises(AigError, match=message):
        Genome.from_layers(Pong, layers, encoding="basic")
