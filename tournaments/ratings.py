"""Bradley-Terry ratings on the Elo scale, fitted to all observations at once."""

import math
from typing import NamedTuple

import attrs
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

AVERAGE = 1500.0
ELO = 400 / math.log(10)
"""Rating points for each unit of log odds."""

_Z = 1.959964
_VIRTUAL_DRAWS = 0.5
"""Each entrant draws this much against its opponents, which keeps an unbeaten one finite."""
_VIRTUAL_HEATS = 0.2
_TETHER = 1e-3
"""A faint pull to the average, which places entrants that no result connects."""
_CAUTION = 2.0
"""Scatter is estimated as if this many more observations had scattered as much as any can."""


class Heat(NamedTuple):
    """One scenario and seed of a solo game: the points and the weight of each comparison."""

    points: Array
    weights: Array


class Evidence:
    """Observations of one entrant against another, each worth from 0 to 1 point."""

    def __init__(self, size: int) -> None:
        self.counts, self.points, self.squares = np.zeros((3, size, size))
        self.heats: list[tuple[Array, NDArray[np.bool_]]] = []

    def add(self, first: int, second: int, points: float) -> None:
        for entrant, other, share in ((first, second, points), (second, first, 1 - points)):
            self.counts[entrant, other] += 1
            self.points[entrant, other] += share
            self.squares[entrant, other] += share * share

    def add_heat(self, places: Array, new: NDArray[np.bool_]) -> None:
        """Compare all who played one scenario with one seed, each by its one result.

        A greater place is better: -inf is a forfeit, and NaN is no result. Two results that are
        not `new` have been compared before.
        """
        heat = _compare(places, new)
        self.heats.append((places, new))
        self.counts += heat.weights
        self.points += heat.weights * heat.points
        self.squares += heat.weights * heat.points**2


def _compare(places: Array, new: NDArray[np.bool_]) -> Heat:
    mine, theirs = places[:, None], places[None, :]
    counts = (new[:, None] | new[None, :]) & (np.maximum(mine, theirs) > -np.inf)
    np.fill_diagonal(counts, False)
    return Heat((mine > theirs) + (mine == theirs) / 2, counts.astype(float))


@attrs.frozen
class Ratings:
    """Ratings with their 95% intervals, each relative to the average of the field."""

    ratings: Array
    margins: Array
    _model: "_Model"
    _inverse: Array
    _covariance: Array

    def differ(self, first: int, second: int) -> bool:
        """Whether the results tell two entrants apart, at the 95% level.

        This asks how much worse they fit if the two are equal. Comparing the gap with its standard
        error would find a clean sweep less convincing than a close match.
        """
        strengths = (self.ratings - AVERAGE) / ELO
        contrast = np.zeros(len(strengths))
        contrast[[first, second]] = 1, -1
        direction = self._inverse @ contrast
        equal = strengths - direction * (contrast @ strengths) / (contrast @ direction)
        scatter = (contrast @ self._covariance @ contrast) / (contrast @ direction)
        loss = self._model.log_likelihood(strengths) - self._model.log_likelihood(equal)
        return bool(2 * loss > _Z**2 * scatter)


def rate(evidence: Evidence) -> Ratings:
    size = len(evidence.counts)
    met = evidence.counts > 0
    opponents = np.maximum(met.sum(axis=1), 1)
    virtual = met * _VIRTUAL_DRAWS / np.maximum.outer(opponents, opponents)
    if evidence.heats:
        # All of one heat's comparisons come from one ranking, so they need more to temper them.
        virtual = np.maximum(virtual, met * _VIRTUAL_HEATS)
    model = _Model(evidence.counts + virtual, evidence.points + virtual / 2)
    strengths = model.fit()
    chances = _chances(strengths)
    centre = np.eye(size) - 1 / size
    inverse = centre @ np.linalg.inv(model.curvature(chances)) @ centre
    # The sandwich estimate: the real scatter of the observations, not that of coin tosses.
    scatter = _scatter(evidence, chances) + virtual * chances * (1 - chances)
    covariance = inverse @ (_laplacian(scatter) + _TETHER * np.eye(size)) @ inverse
    margins = _Z * ELO * np.sqrt(np.maximum(np.diag(covariance), 0))
    return Ratings(AVERAGE + ELO * strengths, margins, model, inverse, covariance)


@attrs.frozen
class _Model:
    counts: Array
    points: Array

    def log_likelihood(self, strengths: Array) -> float:
        surprise = np.logaddexp(0, strengths[None, :] - strengths[:, None])
        return float(-(self.points * surprise).sum() - _TETHER * strengths @ strengths / 2)

    def curvature(self, chances: Array) -> Array:
        return _laplacian(self.counts * chances * (1 - chances)) + _TETHER * np.eye(len(chances))

    def fit(self) -> Array:
        """The likeliest strengths, by Newton's method, with steps halved until they help."""
        strengths = np.zeros(len(self.counts))
        for _ in range(100):
            chances = _chances(strengths)
            slope = (self.points - self.counts * chances).sum(axis=1) - _TETHER * strengths
            step = np.linalg.solve(self.curvature(chances), slope)
            now = self.log_likelihood(strengths)
            while abs(step).max() > 1e-6 and self.log_likelihood(strengths + step) < now:
                step /= 2
            strengths += step
            if abs(step).max() <= 1e-6:
                break
        return strengths - float(strengths.mean())


def _chances(strengths: Array) -> Array:
    """The points that each row expects against each column."""
    return np.asarray((1 + np.tanh((strengths[:, None] - strengths[None, :]) / 2)) / 2)


def _laplacian(weights: Array) -> Array:
    laplacian: Array = np.diag(weights.sum(axis=1)) - weights
    return laplacian


def _scatter(evidence: Evidence, chances: Array) -> Array:
    """The variance of each pair's points. A pair with few observations leans on the field's."""
    counts = evidence.counts
    widest = chances * (1 - chances)
    seen = np.maximum(evidence.squares - 2 * chances * evidence.points + counts * chances**2, 0)
    # Each fitted rating hides one observation's scatter. Sums count every pair twice.
    hidden = (len(counts) - 1) / max(counts.sum() / 2, 1)
    if evidence.heats:
        hidden = 1 / len(evidence.heats)
    expected = (counts * widest).sum() * max(1 - hidden, 0)
    share = (seen.sum() + _CAUTION / 2) / (expected + _CAUTION / 2)
    lean = 4 * _CAUTION
    scatter: Array = (seen + (lean + counts * hidden) * share * widest) * counts / (counts + lean)
    return scatter * _overlap(evidence, chances)


def _overlap(evidence: Evidence, chances: Array) -> float:
    """How much more a solo entrant's points vary because one result enters many comparisons."""
    if not evidence.heats:
        return 1.0
    together = apart = 0.0
    for places, new in evidence.heats:
        heat = _compare(places, new)
        surprises = heat.weights * (heat.points - chances)
        together += (surprises.sum(axis=1) ** 2).sum()
        apart += (surprises**2).sum()
    heats, among_equals = len(evidence.heats), (len(chances) + 1) / 3
    measured = together / apart if apart else 1.0
    return max((measured * heats + among_equals) / heats, 1.0) if len(chances) > 2 else 1.0
