"""Ways to make and change genomes, which are the rows of an array."""

import numpy as np
from numpy.random import Generator

from aig.agents.evolution.optimisers.scores import Floats


def uniform_genes(count: int, genes: int, rng: Generator, *, limit: float) -> Floats:
    return rng.uniform(-limit, limit, (count, genes))


def uniform_crossover(mothers: Floats, fathers: Floats, rng: Generator, *, rate: float) -> Floats:
    """Each gene is the father's with probability `rate`."""
    return np.where(rng.random(mothers.shape) < rate, fathers, mothers) if rate else mothers


def line_crossover(mothers: Floats, fathers: Floats, rng: Generator, *, rate: float) -> Floats:
    """A step along the line between the parents, of about `rate` times their distance."""
    return mothers + rng.normal(0, rate, (len(mothers), 1)) * (fathers - mothers)


def uniform_mutation(genomes: Floats, rng: Generator, *, rate: float, size: float) -> Floats:
    """Each gene moves by up to ±`size` with probability `rate`."""
    mutants, chosen = genomes.copy(), rng.random(genomes.shape) < rate
    mutants[chosen] += rng.uniform(-size, size, np.count_nonzero(chosen))
    return mutants


def gaussian_mutation(genomes: Floats, rng: Generator, *, rate: float, size: float) -> Floats:
    """Each gene moves by a normal step of deviation `size` with probability `rate`."""
    mutants, chosen = genomes.copy(), rng.random(genomes.shape) < rate
    mutants[chosen] += rng.normal(0, size, np.count_nonzero(chosen))
    return mutants


def multiscale_mutation(genomes: Floats, rng: Generator, *, rate: float, size: float) -> Floats:
    """Gaussian, each genome at its own scale, from `size` to a thirtieth of it."""
    steps = gaussian_mutation(np.zeros_like(genomes), rng, rate=rate, size=size)
    return genomes + steps * 30 ** -rng.random((len(genomes), 1))


INITIALISATIONS = {"uniform": uniform_genes}
RECOMBINATIONS = {"uniform": uniform_crossover, "line": line_crossover}
MUTATIONS = {
    "gaussian": gaussian_mutation,
    "uniform": uniform_mutation,
    "multiscale": multiscale_mutation,
}
