"""The generational genetic algorithm."""

import numpy as np
from numpy.random import Generator

from aig.agents.evolution.optimisers.base import Optimiser
from aig.agents.evolution.optimisers.scores import Floats


class Generational(Optimiser):
    """The elites live on; everyone else is replaced by a mutated child of two selected parents."""

    def breed(self, rng: Generator) -> Floats:
        genomes, population = self.genomes, self.tuning.population
        elites = genomes[: min(self.tuning.elites, population - 1)]
        count = population - len(elites)
        parents = genomes[np.asarray(self.select(self.scores, 2 * count, rng))]
        children = self.mutate(self.recombine(parents[:count], parents[count:], rng), rng)
        return np.concatenate([elites, children])
