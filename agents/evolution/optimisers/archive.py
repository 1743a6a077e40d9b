"""A quality-diversity archive, after MAP-Elites."""

import numpy as np
from numpy.random import Generator

from aig.agents.evolution.optimisers.base import Optimiser
from aig.agents.evolution.optimisers.scores import Floats, Scores
from aig.core.errors import AigError

MAX_CELLS = 10_000


class Archive(Optimiser):
    """Keeps the best genome of every niche, so that leaders cannot crowd out other ways to play.

    Half of the parents come from any niche, and half from the `selection`.
    """

    def breed(self, rng: Generator) -> Floats:
        genomes, count = self.genomes, self.tuning.population
        anyone = rng.integers(len(genomes), size=count)
        parents = genomes[rng.permutation([*anyone, *self.select(self.scores, count, rng)])]
        children: Floats = self.mutate(self.recombine(parents[:count], parents[count:], rng), rng)
        return children

    def keep(self, genomes: Floats, scores: Scores) -> None:
        if not scores.niches.size:
            raise AigError("The archive needs niches: measures to tell genomes apart by.")
        # Scores on other cases do not compare. Self-play's first generation may have fewer.
        if "genomes" in self.state and self.scores.cases.shape[1] == scores.cases.shape[1]:
            # Newcomers go first and so win ties, which lets a niche drift across a plateau.
            genomes = np.concatenate([genomes, self.genomes])
            scores = Scores(*map(np.concatenate, zip(scores, self.scores, strict=True)))
        ranking = scores.ranking()
        _, firsts = np.unique(scores.niches[ranking], axis=0, return_index=True)
        kept = ranking[np.sort(firsts)[:MAX_CELLS]]
        super().keep(genomes[kept], scores.take(kept))
