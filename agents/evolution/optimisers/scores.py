"""What an optimiser is told."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]


class Scores(NamedTuple):
    """A row for each genome. Higher is better."""

    fitness: Floats
    cases: Floats
    """The fitness in each case, such as a level, of which `fitness` is the mean."""
    niches: Floats
    """Whole numbers that say how a genome behaves: the cell that an archive files it under."""

    def ranking(self) -> Indices:
        """The rows, best first; of equals, the earlier."""
        return np.argsort(-self.fitness, kind="stable")

    def take(self, rows: Indices) -> "Scores":
        return Scores(self.fitness[rows], self.cases[rows], self.niches[rows])
