"""Ways to choose parents: `select(scores, count, rng)` gives `count` rows."""

import numpy as np
from numpy.random import Generator

from aig.agents.evolution.optimisers.scores import Indices, Scores


def elitist(scores: Scores, count: int, rng: Generator, best: int = 3) -> Indices:
    """Only the best few."""
    return rng.choice(scores.ranking()[:best], count)


def remainder_stochastic(scores: Scores, count: int, rng: Generator) -> Indices:
    """From a pool with fitness ÷ the mean copies of each; a fraction is the chance of one more."""
    fitness = scores.fitness - min(scores.fitness.min(), 0.0)
    shares = fitness / fitness.mean() if fitness.any() else np.ones(len(fitness))
    copies = np.floor(shares + rng.random(len(shares))).astype(np.intp)
    return rng.choice(np.repeat(np.arange(len(copies)), copies), count)


def tournament(scores: Scores, count: int, rng: Generator, size: int = 4) -> Indices:
    """Each parent is the best of a few picked at random."""
    ranking = scores.ranking()
    winners: Indices = ranking[rng.integers(len(ranking), size=(count, size)).min(axis=1)]
    return winners


def lexicase(scores: Scores, count: int, rng: Generator) -> Indices:
    """Each parent is the best on a random case, with ties settled by the other cases in turn.

    So a specialist that alone solves one case breeds, however poor its mean.
    """
    # Work on distinct rows of small ranks: a population has few, and this is the costly step.
    ranks = np.array([np.unique(case, return_inverse=True)[1] + 1 for case in scores.cases.T])
    ranks = np.ascontiguousarray(ranks.T, np.min_scalar_type(len(scores.cases)))
    rows = ranks.view(f"V{ranks.strides[0]}").ravel()
    _, firsts, kinds, sizes = np.unique(rows, True, True, True)
    by_case = np.ascontiguousarray(ranks[firsts].T)

    orders = rng.permuted(np.tile(np.arange(len(by_case)), (count, 1)), axis=1)
    standing = np.ones((count, len(firsts)), bool)
    for cases in orders.T:
        marks = by_case[cases] * standing
        standing = marks == marks.max(axis=1, keepdims=True)

    winners = standing.argmax(axis=1)
    starts = np.cumsum(sizes) - sizes
    parents: Indices = np.argsort(kinds, kind="stable")[
        starts[winners] + rng.integers(sizes[winners])
    ]
    return parents


SELECTIONS = {
    "tournament": tournament,
    "elitist": elitist,
    "remainder": remainder_stochastic,
    "lexicase": lexicase,
}
