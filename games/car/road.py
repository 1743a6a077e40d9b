"""From a centre line and its widths to a road with fences and checkpoints."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from aig.core.scene import Point
from aig.games.car.track import Disc, Outline, Pose

_WIDEST_BEND = 2.0
"""A corner is rounded to a radius of this many widths, if its legs are long enough."""
_ARC_STEP = math.radians(15)
_RUN_UP = 3.0
"""The road behind the start."""
_CHECKPOINT_SPACING = 6.0


class Waypoint(NamedTuple):
    x: float
    y: float
    width: float


class Station(NamedTuple):
    """A cross-section of the road. The fences are straight from each to the next."""

    x: float
    y: float
    angle: float
    width: float

    def offset(self, ahead: float, left: float) -> Point:
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        return self.x + ahead * cos - left * sin, self.y + ahead * sin + left * cos

    def moved(self, ahead: float) -> "Station":
        return Station(*self.offset(ahead, 0.0), self.angle, self.width)

    @property
    def pose(self) -> Pose:
        return Pose(self.x, self.y, math.degrees(self.angle))


class Road(NamedTuple):
    """From its start to its end, or round to its start. Each side has a point for each station."""

    stations: Sequence[Station]
    left: Outline
    right: Outline

    @classmethod
    def along(cls, stations: Sequence[Station]) -> "Road":
        left, right = (
            [each.offset(0.0, way * each.width / 2) for each in stations] for way in (1, -1)
        )
        return cls(stations, left, right)

    def outlines(self, closed: bool) -> tuple[list[Outline], Outline]:
        """The fences, and the outline of the ground between them. An open road has an open end."""
        left, right = list(reversed(self.left)), list(self.right)
        if closed:
            return [left, right], left + right
        behind = Road.along([self.stations[0].moved(-_RUN_UP)])
        ground = [*left[:-1], *behind.left, *behind.right, *right[1:]]
        return [ground], ground


def survey(line: Sequence[Waypoint], closed: bool) -> list[Station] | None:
    """The stations of a road with rounded corners, or None if some corner has no room for that."""
    count = len(line)
    legs = list(pairwise([*line, line[0]] if closed else line))
    lengths = [math.dist(a[:2], b[:2]) for a, b in legs]
    angles = [math.atan2(b.y - a.y, b.x - a.x) for a, b in legs]
    corners = range(1, count + 1 if closed else count - 1)
    turns = [0.0] * count
    for corner in corners:
        turns[corner % count] = math.remainder(
            angles[corner % count] - angles[corner - 1], math.tau
        )
    # An arc of radius 1 would take this much from each of its corner's legs.
    bites = [math.tan(abs(turn) / 2) for turn in turns]
    room = [
        length / max(bites[leg] + bites[(leg + 1) % count], 1e-9)
        for leg, length in enumerate(lengths)
    ]

    stations: list[Station] = []
    for corner in corners:
        here = corner % count
        point = line[here]
        radius = min(room[corner - 1], room[here], _WIDEST_BEND * point.width)
        if radius < point.width / 2 - 1e-9:
            return None
        bite = radius * bites[here]
        width_in = _between(point.width, line[corner - 1].width, bite / lengths[corner - 1])
        width_out = _between(point.width, line[(here + 1) % count].width, bite / lengths[here])
        entry = Station(point.x, point.y, angles[corner - 1], width_in).moved(-bite)
        stations += _arc(entry, radius, turns[here], width_out)
    if closed:
        return [stations[-1], *stations]
    (x0, y0, first_width), (x1, y1, last_width) = line[0], line[-1]
    start, end = Station(x0, y0, angles[0], first_width), Station(x1, y1, angles[-1], last_width)
    return [start, *stations, end]


def _between(first: float, last: float, share: float) -> float:
    return first + (last - first) * share


def _arc(entry: Station, radius: float, turn: float, last_width: float) -> Iterator[Station]:
    steps = math.ceil(abs(turn) / _ARC_STEP - 1e-6)
    yield entry
    for step in range(1, steps + 1):
        angle = turn * step / steps
        ahead, left = math.sin(abs(angle)), math.copysign(1 - math.cos(angle), turn)
        width = _between(entry.width, last_width, step / steps)
        yield Station(*entry.offset(radius * ahead, radius * left), entry.angle + angle, width)


def spaced(stations: Sequence[Station], spacing: float) -> list[Station]:
    """Evenly spaced cross-sections from the first to the last, no more than `spacing` apart."""
    lengths = [math.dist(a[:2], b[:2]) for a, b in pairwise(stations)]
    count = math.ceil(sum(lengths) / spacing - 1e-6) or 1
    spacing = sum(lengths) / count
    found: list[Station] = []
    behind = 0.0
    for (a, b), length in zip(pairwise(stations), lengths, strict=True):
        while len(found) < count and len(found) * spacing < behind + length:
            share = (len(found) * spacing - behind) / length
            x, y = _between(a.x, b.x, share), _between(a.y, b.y, share)
            angle = a.angle + math.remainder(b.angle - a.angle, math.tau) * share
            found.append(Station(x, y, angle, _between(a.width, b.width, share)))
        behind += length
    return [*found, stations[-1]]


def checkpoints(stations: Sequence[Station]) -> list[Disc]:
    """Each spans the road, so that no car can pass it by."""
    return [Disc(each.x, each.y, each.width / 2) for each in spaced(stations, _CHECKPOINT_SPACING)]


def island(disc: Disc) -> Outline:
    """An obstacle: the octagon with its corners on a circle."""
    angles = [math.tau * corner / 8 for corner in range(8)]
    x, y, radius = disc
    return [(x + radius * math.cos(each), y + radius * math.sin(each)) for each in angles]
