"""PGPE: policy gradients with parameter-based exploration, after Sehnke and others (2010)."""

import numpy as np
from numpy.random import Generator

from aig.agents.evolution.optimisers.base import Optimiser, Tuning
from aig.agents.evolution.optimisers.scores import Floats, Scores
from aig.core.errors import AigError

_FIRST_DEVIATION = 0.2
"""As a share of the mutation size."""
_DEVIATION_RATE = 0.1
_MOMENTUM, _SCALE_MEMORY = 0.9, 0.99
"""The decay of Adam's two running means."""


class Pgpe(Optimiser):
    """Moves one centre uphill, by scoring pairs of genomes that lie on opposite sides of it.

    Its cost grows only in step with the number of genes, and a lucky score moves it only a
    little. It starts at the best of the first generation. From then on a population is the centre
    itself, the first of each pair, and the second of each pair.
    """

    def __init__(self, tuning: Tuning, genes: int, founders: Floats | None = None) -> None:
        if tuning.population < 4 or not tuning.mutation_size:
            raise AigError("PGPE needs a population of 4 or more, and a mutation size above 0.")
        super().__init__(tuning, genes, founders)

    def breed(self, rng: Generator) -> Floats:
        centre, count = self.state["centre"], self.tuning.population
        pairs = (count - 1) // 2
        steps = rng.standard_normal((pairs, self.genes)) * self._deviations
        # An even population has one place left over, which the centre fills too.
        return np.vstack([centre, centre + steps, centre - steps, centre])[:count]

    def favourite(self, scores: Scores) -> int:
        return 0 if "centre" in self.state else super().favourite(scores)

    def keep(self, genomes: Floats, scores: Scores) -> None:
        if "centre" in self.state:
            self._climb(genomes, scores.fitness)
        else:
            self.state |= {
                "centre": genomes[scores.ranking()[0]],
                "spread": np.ones(self.genes),
                "momentum": np.zeros(self.genes),
                "scale": np.zeros(self.genes),
                "steps": np.array(0),
            }
        super().keep(genomes, scores)

    @property
    def _deviations(self) -> Floats:
        spread: Floats = self.state["spread"]
        return spread * (_FIRST_DEVIATION * self.tuning.mutation_size)

    def _climb(self, genomes: Floats, fitness: Floats) -> None:
        state, pairs = self.state, (len(genomes) - 1) // 2
        noise = (genomes[1 : 1 + pairs] - state["centre"]) / self._deviations
        ahead, behind = _centred_ranks(fitness[1 : 1 + 2 * pairs]).reshape(2, pairs, 1)
        slope = ((ahead - behind) * noise).mean(axis=0)
        widening = ((ahead + behind) / 2 * (noise**2 - 1)).mean(axis=0)

        steps = state["steps"] + 1
        momentum = _MOMENTUM * state["momentum"] + (1 - _MOMENTUM) * slope
        scale = _SCALE_MEMORY * state["scale"] + (1 - _SCALE_MEMORY) * slope**2
        usual = np.sqrt(scale / (1 - _SCALE_MEMORY**steps)) + 1e-12
        stride = momentum / (1 - _MOMENTUM**steps) / usual
        self.state |= {
            "centre": state["centre"] + self.tuning.learning_rate * self._deviations * stride,
            "spread": np.clip(state["spread"] * np.exp(_DEVIATION_RATE * widening), 1e-3, 10),
            "momentum": momentum,
            "scale": scale,
            "steps": np.asarray(steps),
        }


def _centred_ranks(fitness: Floats) -> Floats:
    """From -0.5 for the worst to 0.5 for the best. Equals share a rank, and so pull nowhere."""
    _, kinds, counts = np.unique(fitness, return_inverse=True, return_counts=True)
    ranks: Floats = (np.cumsum(counts) - (counts + 1) / 2)[kinds] / (len(fitness) - 1) - 0.5
    return ranks
