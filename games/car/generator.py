"""Endless fresh tracks: bends, hairpins, a chicane, narrows and obstacles, in a shuffled order.

Every one can be driven. Its road never meets itself and is never narrower than `NARROWEST`, there
is at least as much room on both sides of an obstacle, and a slow car turns as tightly as it likes.
"""

import math
import random
from typing import Any

import numpy as np

from aig.core.seeds import derive_seed
from aig.games.car import road
from aig.games.car.road import Station, Waypoint
from aig.games.car.track import Disc

NARROWEST = 3.0
_VERGE = 0.5
"""The least ground between two stretches of road."""


class Pen:
    """Draws a centre line, leg by leg."""

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.width = self.between(4.5, 7.0)
        self.at = Station(0.0, 0.0, self.between(0.0, math.tau), self.width)
        self.line = [Waypoint(0.0, 0.0, round(self.width, 2))]
        self.obstacles: list[Disc] = []

    def between(self, low: float, high: float) -> float:
        # Only random() is promised to give the same numbers in every version of Python.
        return low + (high - low) * self.rng.random()

    def either_way(self) -> float:
        return 1.0 if self.rng.random() < 0.5 else -1.0

    def go(self, length: float, width: float | None = None) -> None:
        self.at = self.at.moved(length)
        self.line.append(Waypoint(*_rounded(self.at.x, self.at.y, width or self.width)))

    def turn(self, degrees: float) -> None:
        self.at = self.at._replace(angle=self.at.angle + math.radians(degrees))

    def place(self, ahead: float, left: float, radius: float) -> None:
        self.obstacles.append(Disc(*_rounded(*self.at.offset(ahead, left), radius)))


def _rounded(*numbers: float) -> list[float]:
    """To hundredths, which hides how a platform's sines and cosines differ."""
    return [round(each, 2) for each in numbers]


def bend(pen: Pen) -> None:
    pen.turn(pen.either_way() * pen.between(25, 100))
    pen.width = pen.between(4.5, 7.0)
    pen.go(pen.between(12, 26))


def hairpin(pen: Pen) -> None:
    side = pen.either_way()
    pen.turn(side * pen.between(75, 90))
    pen.go(pen.width + pen.between(1, 5))
    pen.turn(side * pen.between(75, 90))
    pen.go(pen.between(14, 24))


def chicane(pen: Pen) -> None:
    angle = pen.either_way() * pen.between(35, 65)
    for degrees in (angle, -angle):
        pen.turn(degrees)
        pen.go(pen.between(8, 13))


def narrows(pen: Pen) -> None:
    width = pen.between(NARROWEST, NARROWEST + 0.6)
    pen.go(pen.between(6, 9), width)
    pen.turn(pen.between(-25, 25))
    pen.go(pen.between(6, 12), width)
    pen.go(pen.between(9, 12))


def obstacles(pen: Pen) -> None:
    width = pen.between(11, 13)
    pen.go(pen.between(7, 10), width)
    length = 3.0
    for _ in range(int(pen.between(2, 4))):
        radius = pen.between(1.0, 1.6)
        leeway = width / 2 - radius - NARROWEST - 0.1
        pen.place(length, pen.between(-leeway, leeway), radius)
        length += pen.between(9, 12)
    pen.go(length - 5, width)
    pen.go(pen.between(12, 15))


_FEATURES = (bend, bend, bend, bend, hairpin, hairpin, chicane, narrows, obstacles)


def generate(number: int) -> dict[str, Any]:
    """The generated track with this number, as a track file would hold it."""
    rng = random.Random(derive_seed(number, "track"))
    while True:
        pen = Pen(rng)
        pen.go(pen.between(12, 20))
        for feature in sorted(_FEATURES, key=lambda _: rng.random()):
            feature(pen)
        if _keeps_apart(pen.line):
            return {
                "name": f"random:{number}",
                "width": pen.line[0].width,
                "centre": [list(each) for each in pen.line],
                "obstacles": [list(each) for each in pen.obstacles],
            }


def _keeps_apart(line: list[Waypoint]) -> bool:
    """Whether all parts of the road that are far apart along it are apart on the ground too."""
    stations = road.survey(line, closed=False)
    assert stations, "the pen leaves room for every corner"
    spacing = 2.0
    x, y, _, width = np.array(road.spaced([stations[0].moved(-4.0), *stations], spacing)).T
    along = np.arange(len(x)) * spacing
    needed = (width + width[:, None]) / 2 + _VERGE
    distant = along - along[:, None] > 2 * needed
    return not np.any(distant & ((x - x[:, None]) ** 2 + (y - y[:, None]) ** 2 < needed**2))
