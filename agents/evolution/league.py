"""Self-play's pool of earlier champions: their results against each other, and their ratings.

Training against only the latest champion goes round in circles, as rock gives way to paper, then
to scissors, and then to rock again. So opponents are drawn from the whole pool, above all from the
mixture that none of its members can beat, and from those who still trouble the latest.
"""

import functools
import math
from collections.abc import Callable
from typing import Self

import attrs
import numpy as np
from numpy.random import Generator

from aig.agents.neural.rows import Floats, join

SIZE = 32
ELO = 400 / math.log(10)
"""Rating points for each unit of log odds."""

_ESSENTIAL = 0.1
"""A member with this share of the equilibrium is not dropped to make room."""

Meeting = Callable[[Floats, Floats], tuple[Floats, Floats]]
"""Plays one genome against several. It gives the one's points against each, and theirs."""


@attrs.frozen(eq=False, slots=False)
class SelfPlayLeague:
    """Its arrays have a row for each member, the latest first."""

    genomes: Floats
    born: Floats
    """The generation that each comes from."""
    points: Floats
    """What the row has won from the column: 1 for a win, and a half for a draw."""
    ratings: Floats
    """On the Elo scale, on which the first champion started at 0. NaN before any match."""

    @classmethod
    def unrated(cls, genomes: Floats) -> Self:
        count = len(genomes)
        born = -np.arange(count, dtype=float)
        return cls(genomes, born, np.zeros((count, count)), np.full(count, np.nan))

    def __len__(self) -> int:
        return len(self.genomes)

    @property
    def is_rated(self) -> bool:
        return bool(np.isfinite(self.ratings).all())

    def admit(self, genome: Floats, generation: int, meet: Meeting) -> "SelfPlayLeague":
        """The league once a newcomer, and any member without a rating, has met the others."""
        genomes = join(genome[None], self.genomes)
        points = np.pad(self.points, (1, 0))
        before = np.append(np.nan, self.ratings)
        for row in np.flatnonzero(np.isnan(before[:-1])):
            older = slice(row + 1, None)
            points[row, older], points[older, row] = meet(genomes[row], genomes[older])

        # The earlier members keep their mean rating, so that ratings compare across the whole run.
        ratings, known = fit_ratings(points), np.isfinite(before)
        ratings += (before - ratings)[known].mean() if known.any() else -ratings[-1]
        league = SelfPlayLeague(genomes, np.append(generation, self.born), points, ratings)
        return league._thinned() if len(league) > SIZE else league

    def choose(self, count: int, rng: Generator) -> Floats:
        """A generation's opponents: the latest member, and others by their use as teachers."""
        trouble = self._shares[:, 0] ** 2
        chances = (self.equilibrium + trouble / trouble.sum()) / 2
        # Evenly spaced draws, so that even a few opponents are a fair sample.
        draws = (rng.random() + np.arange(count - 1)) / max(count - 1, 1)
        others = np.searchsorted(np.cumsum(chances)[:-1], draws)
        if count == 1 and rng.random() < 0.5:
            return self.genomes[rng.choice(len(self), 1, p=chances)]
        return self.genomes[[0, *others]]

    @functools.cached_property
    def equilibrium(self) -> Floats:
        """The mixture of members that no member beats (Nash's), by multiplicative weights."""
        margins = 2 * self._shares - 1
        gains, last, total = np.zeros((3, len(self)))
        for _ in range(200):
            # Counting the last step twice makes the mixture settle, where it would otherwise orbit.
            mixture = np.exp(gains + last - (gains + last).max())
            mixture /= mixture.sum()
            last = 0.5 * (margins * mixture).sum(axis=1)
            gains += last
            total += mixture
        shares: Floats = total / total.sum()
        return shares

    @property
    def _shares(self) -> Floats:
        """The row's share of the points against the column, counting one more draw."""
        return (self.points + 0.5) / (self.points + self.points.T + 1)

    def _thinned(self) -> "SelfPlayLeague":
        """Without the member whose loss leaves the least gap in time, for its age."""
        born = self.born
        gaps = np.full(len(self), np.inf)
        gaps[1:-1] = (born[:-2] - born[2:]) / np.sqrt(born[0] - born[1:-1] + 1)
        gaps[self.equilibrium > _ESSENTIAL] = gaps[self.ratings.argmax()] = np.inf
        kept = np.arange(len(self)) != gaps.argmin()
        points = self.points[np.ix_(kept, kept)]
        return SelfPlayLeague(self.genomes[kept], born[kept], points, self.ratings[kept])


def fit_ratings(points: Floats) -> Floats:
    """The Bradley-Terry ratings that make these results likeliest, by Newton's method.

    Each player is given one more draw, shared among the others, which keeps an unbeaten one finite.
    """
    count = len(points)
    points = points + 0.5 / count
    matches, strengths = points + points.T, np.zeros(count)
    for _ in range(20):
        chances = 1 / (1 + np.exp(strengths - strengths[:, None]))
        slopes = (points - matches * chances).sum(axis=1)
        variances = matches * chances * chances.T
        # Only differences matter, so the added 1 pins the mean at 0.
        curvature = np.diag(variances.sum(axis=1)) - variances + 1
        strengths += np.clip(np.linalg.solve(curvature, slopes), -2, 2)
    return strengths * ELO
