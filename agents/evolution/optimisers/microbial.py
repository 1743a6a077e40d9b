"""Inman Harvey's microbial genetic algorithm."""

import numpy as np
from numpy.random import Generator

from aig.agents.evolution.optimisers.base import Optimiser, Tuning
from aig.agents.evolution.optimisers.scores import Floats
from aig.core.errors import AigError


class Microbial(Optimiser):
    """Genomes meet in pairs, and the stronger overwrites some of the weaker's genes.

    `crossover_rate` is the share that is overwritten, and only those genes mutate. In a
    generation everyone meets once, so that a whole population can be scored together.
    """

    def __init__(self, tuning: Tuning, genes: int, founders: Floats | None = None) -> None:
        if not tuning.crossover_rate:
            raise AigError("The microbial GA needs a crossover rate above 0, such as 0.7.")
        super().__init__(tuning, genes, founders)

    def mutable_genes(self) -> float:
        return self.genes * self.tuning.crossover_rate

    def breed(self, rng: Generator) -> Floats:
        genomes = self.genomes[np.arange(self.tuning.population) % len(self.genomes)]
        pairs = rng.permutation(len(genomes))[: len(genomes) // 2 * 2].reshape(-1, 2)
        stronger, weaker = pairs.min(axis=1), pairs.max(axis=1)
        overwritten = rng.random((len(pairs), self.genes)) < self.tuning.crossover_rate
        genomes[weaker] = np.where(
            overwritten, self.mutate(genomes[stronger], rng), genomes[weaker]
        )
        return genomes
