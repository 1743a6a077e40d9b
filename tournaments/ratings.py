"""Bradley-Terry ratings on the Elo scale, fitted to all results at once, with their intervals."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import attrs
import numpy as np
from numpy.typing import ArrayLike, NDArray

from aig.tournaments.records import FORFEIT

Array = NDArray[np.floating[Any]]
Numbers = NDArray[np.int64]

AVERAGE = 1500.0
ELO = 400 / math.log(10)
"""Rating points for each unit of log odds."""

_Z = 1.959964
_VIRTUAL_DRAWS = 0.5
"""Each entrant draws this much against its opponents, which keeps an unbeaten one finite."""
_VIRTUAL_VARIANCE = 0.5
"""The variance that is allowed for each virtual draw. An entrant that has never lost shows no
scatter at all, so this is what keeps its interval wide."""
_LONGEST_SWEEP = 10
"""A clean sweep counts for no more than one of so many rounds. Without that, an entrant that always
forfeits would sink with every round, and lift everyone else's rating with it."""
_TETHER = 1e-3
"""A faint pull to the average, which places entrants that no result connects."""


class Comparisons(NamedTuple):
    """Pairs of entrants that were ranked together, as arrays with an item for each pair."""

    round: Numbers
    first: Numbers
    second: Numbers
    first_place: Numbers
    second_place: Numbers
    weight: float

    @property
    def weights(self) -> Array:
        """Two that both forfeit say nothing about each other."""
        return self.weight * (np.maximum(self.first_place, self.second_place) > FORFEIT)

    @property
    def points(self) -> Any:
        """Of the first."""
        return (1.0 + np.sign(self.first_place - self.second_place)) / 2


class Evidence:
    """Finishing orders among entrants that are numbered from 0."""

    def __init__(self, size: int, repeats: int = 1) -> None:
        """`repeats` is the number of rounds, where the same entrants meet in each."""
        self.size, self.repeats = size, repeats
        self._rankings: list[tuple[Numbers, Numbers, Numbers, float]] = []

    def add(
        self, rounds: ArrayLike, entrants: ArrayLike, places: ArrayLike, weight: float = 1.0
    ) -> None:
        """Add rankings: for each, its round, a row of entrants, and a row of their places.

        Results of one round share a seed, so they are not taken to be independent.
        """
        arrays = (np.asarray(each, np.int64) for each in (rounds, entrants, places))
        self._rankings.append((next(arrays), next(arrays), next(arrays), weight))

    def comparisons(self) -> Iterator[Comparisons]:
        for rounds, entrants, places, weight in self._rankings:
            size = entrants.shape[1]
            left, right = np.triu_indices(size, 1)
            columns = entrants[:, left], entrants[:, right], places[:, left], places[:, right]
            are_two = columns[0] != columns[1]
            round = np.broadcast_to(rounds[:, None], are_two.shape)
            first, second, first_place, second_place = (each[are_two] for each in columns)
            # The pairs of one ranking overlap. With this weight, they say as much together as the
            # one ranking does among equals.
            share = weight * 3 / (size + 1)
            yield Comparisons(round[are_two], first, second, first_place, second_place, share)

    @property
    def rounds(self) -> Numbers:
        return np.unique(np.concatenate([[0], *(each[0] for each in self._rankings)]))


@attrs.frozen
class _Model:
    """The pairs that have met, with the weight of their comparisons and the first's points."""

    size: int
    first: Numbers
    second: Numbers
    counts: Array
    points: Array
    virtual: Array
    """The part of `counts` that is virtual draws."""

    @classmethod
    def of(cls, evidence: Evidence) -> "_Model":
        size = evidence.size
        counts, points = np.zeros((2, size, size))
        for each in evidence.comparisons():
            np.add.at(counts, (each.first, each.second), each.weights)
            np.add.at(points, (each.first, each.second), each.weights * each.points)
        counts, points = counts + counts.T, points + (counts - points).T
        first, second = np.nonzero(np.triu(counts))
        opponents = np.count_nonzero(counts, axis=1)
        virtual = _VIRTUAL_DRAWS / np.maximum(opponents[first], opponents[second])
        real, won = counts[first, second], points[first, second]
        least = virtual / 2 / (real * min(_LONGEST_SWEEP / evidence.repeats, 1) + virtual)
        shares = np.clip((won + virtual / 2) / (real + virtual), least, 1 - least)
        return cls(size, first, second, real + virtual, shares * (real + virtual), virtual)

    def chances(self, strengths: Array) -> Any:
        return _chance(strengths[self.first] - strengths[self.second])

    def log_likelihood(self, strengths: Array) -> float:
        lead = strengths[self.first] - strengths[self.second]
        fit = self.points @ lead - self.counts @ np.logaddexp(0, lead)
        return float(fit - _TETHER * strengths @ strengths / 2)

    def laplacian(self, weights: Array) -> Array:
        """The covariance of the entrants' points, if each pair's have these variances."""
        matrix = np.zeros((self.size, self.size))
        matrix[self.first, self.second] = matrix[self.second, self.first] = -weights
        np.fill_diagonal(matrix, _TETHER - matrix.sum(axis=1))
        return matrix

    def curvature(self, strengths: Array) -> Array:
        chances = self.chances(strengths)
        return self.laplacian(self.counts * chances * (1 - chances))

    def fit(self) -> Array:
        """The likeliest strengths, by Newton's method, with steps halved until they help."""
        strengths = np.zeros(self.size)
        for _ in range(100):
            surprises = self.points - self.counts * self.chances(strengths)
            slope = _net(self.first, self.second, surprises, self.size) - _TETHER * strengths
            step = np.linalg.solve(self.curvature(strengths), slope)
            now = self.log_likelihood(strengths)
            while abs(step).max() > 1e-6 and self.log_likelihood(strengths + step) < now:
                step /= 2
            strengths += step
            if abs(step).max() <= 1e-6:
                break
        return strengths - float(strengths.mean())


@attrs.frozen
class Ratings:
    """Ratings, with the margins of their 95% intervals."""

    ratings: Array
    margins: Array
    _model: _Model
    _best_fit: float
    _inverse: Array
    _covariance: Array

    def differ(self, first: int, second: int) -> bool:
        """Whether the results tell two entrants apart, at the 95% level.

        This asks how much worse they fit if the two are equal. Comparing the gap with its standard
        error would find a clean sweep less convincing than a close match.
        """
        strengths = (self.ratings - self.ratings.mean()) / ELO
        direction = self._inverse[first] - self._inverse[second]
        spread = self._covariance[first] - self._covariance[second]
        expected, seen = direction[first] - direction[second], spread[first] - spread[second]
        gap = strengths[first] - strengths[second]
        # The fit cannot be worse by more than this, which settles most gaps in a large field.
        if gap**2 * math.exp(abs(gap)) < _Z**2 * seen:
            return False
        loss = self._best_fit - self._model.log_likelihood(strengths - direction * gap / expected)
        return bool(2 * loss > _Z**2 * seen / expected)


def strengths_of(evidence: Evidence) -> Array:
    """The ratings alone, in log odds about the field's average."""
    return _Model.of(evidence).fit()


def rate(evidence: Evidence, anchor: int | None = None) -> Ratings:
    """Ratings about the field's average, or with an `anchor` about that entrant's rating.

    The variance of a rating is the sum of three parts. The first is the scatter from one round to
    the next. Everything that one seed decides is inside one round, so this holds however alike the
    entrants are. The second is the scatter of coin tosses. It is all that one round has to go by,
    and it fades as more are played. The third stands for the upsets that have not been seen.
    """
    model = _Model.of(evidence)
    strengths = model.fit()
    inverse = np.linalg.inv(model.curvature(strengths))
    inverse -= inverse.mean(axis=0)
    inverse -= inverse.mean(axis=1, keepdims=True)
    surprises, rounds = _surprises_by_round(evidence, strengths)
    rounds = np.maximum(rounds, 1)
    widening = _student(rounds + 1) / _Z * np.sqrt(rounds / np.maximum(rounds - 1, 1))
    shifts = surprises @ inverse * widening * (rounds > 1)
    unseen = inverse @ model.laplacian(_VIRTUAL_VARIANCE * model.virtual) @ inverse
    covariance = shifts.T @ shifts + inverse / np.outer(rounds, rounds) + unseen
    best_fit, variances, origin = model.log_likelihood(strengths), np.diag(covariance), 0.0
    if anchor is not None:
        variances = variances + variances[anchor] - 2 * covariance[anchor]
        origin = strengths[anchor]
    margins = _Z * ELO * np.sqrt(np.maximum(variances, 0))
    ratings = AVERAGE + ELO * (strengths - origin)
    return Ratings(ratings, margins, model, best_fit, inverse, covariance)


def _surprises_by_round(evidence: Evidence, strengths: Array) -> tuple[Array, Numbers]:
    """Each entrant's points beyond those expected, by round; and how many rounds each played."""
    rounds = evidence.rounds
    surprises = np.zeros((len(rounds), evidence.size))
    played = np.zeros(surprises.shape, bool)
    for each in evidence.comparisons():
        row = np.searchsorted(rounds, each.round)
        expected = _chance(strengths[each.first] - strengths[each.second])
        for sign, entrants in ((1, each.first), (-1, each.second)):
            np.add.at(surprises, (row, entrants), sign * each.weights * (each.points - expected))
            played[row, entrants] = True
    return surprises, played.sum(axis=0)


def _chance(lead: Array) -> Any:
    """The points that a lead in strength expects."""
    return (1 + np.tanh(lead / 2)) / 2


def _net(gainers: Numbers, losers: Numbers, amounts: Array, size: int) -> Any:
    return np.bincount(gainers, amounts, size) - np.bincount(losers, amounts, size)


def _student(freedom: Numbers) -> Any:
    """The 97.5% point of Student's t, by its series in the degrees of freedom."""
    return _Z + 2.3723 / freedom + 2.8225 / freedom**2 + 2.5558 / freedom**3
