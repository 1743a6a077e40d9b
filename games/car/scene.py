"""The race's picture."""

import functools
import math
from collections.abc import Iterator, Sequence

from aig.core.scene import (
    BACKGROUND,
    BAD,
    GOLD,
    INK,
    MUTED,
    Box,
    Circle,
    Line,
    Point,
    Polygon,
    Scene,
    Shape,
    Text,
    seat_colour,
)
from aig.games.car import rules
from aig.games.car.road import Station
from aig.games.car.rules import CRASHED, ENDINGS, FINISHED, MOUNTS, Race, Racer
from aig.games.car.track import Outline, Track

_TARMAC = "#2a3247"
_WALL = "#9aa8c7"
_SILVER = "#ffffff"
_CROWD = "#38bdf8"
_RAY = "#30678c"
"""Dim rather than translucent, which would be slow to draw for a crowd."""
_MARGIN = 4.0
_CAMERA_WIDTH, _CAMERA_HEIGHT = 60.0, 40.0
_MAX_NAMED = 7
"""More cars than this are a crowd, in one colour and without names."""
_MAX_SENSING = 30
"""The rays of more cars than this would hide the road."""

# Outlines as (ahead, left) of a car's position.
_BODY = ((1, 0.3), (0.75, 0.5), (-1, 0.5), (-1, -0.5), (0.75, -0.5), (1, -0.3))
_WINDSCREEN = ((0.5, 0.3), (0.1, 0.38), (0.1, -0.38), (0.5, -0.3))


def draw(track: Track, race: Race, names: Sequence[str]) -> Scene:
    # A wreck may have got furthest, but the race is among those that are driving or have finished.
    ranking = sorted(race.cars, key=lambda car: (not _is_out(car), rules.rank(car)), reverse=True)
    medals = dict(zip((car.seat for car in ranking), (GOLD, _SILVER), strict=False))
    followed = next((car for car in ranking if not rules.is_over(car)), ranking[0])
    crowded = len(ranking) > _MAX_NAMED

    # An order that seldom changes lets the window smooth each shape's motion between frames.
    cars = sorted(race.cars, key=lambda car: (not rules.is_over(car), car.seat in medals))
    shapes: list[Shape] = []
    for car in cars[-_MAX_SENSING:]:
        if not rules.is_over(car):
            shapes += _rays(car, GOLD if car is followed else _RAY)
    for car in cars:
        medal = medals.get(car.seat) if len(cars) > 1 else None
        colour = (medal or _CROWD) if crowded else seat_colour(car.seat)
        shapes += _car(car, colour, medal)
        if not crowded:
            shapes.append(Text(car.x, car.y + 2.4, names[car.seat][:20], 1.2, colour))

    bounds, backdrop = _backdrop(track)
    left, right = _window(followed.x, _CAMERA_WIDTH, bounds.left, bounds.right)
    bottom, top = _window(followed.y, _CAMERA_HEIGHT, bounds.bottom, bounds.top)
    notes = _notes(track, race, followed, names[followed.seat])
    return Scene(bounds, shapes, backdrop, Box(left, bottom, right, top), notes)


def _is_out(car: Racer) -> bool:
    return rules.is_over(car) and car.ending != FINISHED


def _window(middle: float, size: float, low: float, high: float) -> tuple[float, float]:
    """A span around `middle`, kept on the track unless the car itself has left it."""
    if low <= middle <= high:
        slack = min(size, high - low) / 2
        middle = min(max(middle, low + slack), high - slack)
    return middle - size / 2, middle + size / 2


def _notes(track: Track, race: Race, car: Racer, name: str) -> list[str]:
    status = f", {ENDINGS[car.ending]}" if rules.is_over(car) else ""
    lap = min(int(car.completion * track.laps) + 1, track.laps)
    laps = f", lap {lap} of {track.laps}" if track.laps > 1 else ""
    notes = [
        f"{name[:20]}: {rules.seconds(car):.2f} s{status}",
        f"turn {car.turn:+z.2f}, engine {car.engine:+z.2f}",
        f"completion {car.completion:.0%}{laps}",
    ]
    if len(race.cars) > 1:
        driving = sum(not rules.is_over(each) for each in race.cars)
        notes.append(f"{driving} of {len(race.cars)} driving")
    return notes


def _car(car: Racer, colour: str, medal: str | None) -> Iterator[Shape]:
    place = Station(car.x, car.y, math.radians(car.heading), 0.0)
    if medal:
        yield Circle(car.x, car.y, 1.7, medal + "55")
    if _is_out(car):
        yield Polygon(_placed(place, _BODY), (BAD if car.ending == CRASHED else MUTED) + "a0")
    else:
        yield Polygon(_placed(place, _BODY), colour)
        yield Polygon(_placed(place, _WINDSCREEN), BACKGROUND)


def _placed(place: Station, outline: Outline) -> list[Point]:
    return [place.offset(*corner) for corner in outline]


def _rays(car: Racer, colour: str) -> Iterator[Shape]:
    cos, sin = rules.forward(car.heading)
    for mount, distance in zip(MOUNTS, car.sensors, strict=True):
        x, y, dx, dy = rules.ray(car, mount, cos, sin)
        end = x + dx * distance, y + dy * distance
        yield Line([(x, y), end], 0.07, colour)
        yield Circle(*end, 0.22 if distance < rules.SENSOR_RANGE else 0.05, colour)


@functools.lru_cache(maxsize=8)
def _backdrop(track: Track) -> tuple[Box, Sequence[Shape]]:
    shapes: list[Shape] = [Polygon(track.road, _TARMAC)] if track.road else []
    shapes += [Circle(x, y, 0.25, MUTED) for x, y, _ in dict.fromkeys(track.checkpoints)]
    shapes += _finish_line(track)
    shapes += [Line(fence, 0.3, _WALL) for fence in track.fences]
    shapes += [
        Polygon(wall, _WALL) if len(wall) > 2 else Line(wall, 0.3, _WALL) for wall in track.walls
    ]
    points = [point for line in (*track.fences, *track.walls) for point in line]
    points += [each[:2] for each in (track.start, *track.checkpoints)]
    xs, ys = zip(*points, strict=True)
    bounds = Box(min(xs) - _MARGIN, min(ys) - _MARGIN, max(xs) + _MARGIN, max(ys) + _MARGIN)
    return bounds, tuple(shapes)


def _finish_line(track: Track) -> Iterator[Shape]:
    """A chequered band where a car comes within reach of the last checkpoint."""
    before, last = track.checkpoints[-2:]
    angle = math.atan2(last.y - before.y, last.x - before.x)
    place = Station(last.x, last.y, angle, 0.0).moved(-last.radius)
    squares = 10
    size = 2 * last.radius / squares
    for across in range(squares):
        ahead, left = size * (across % 2), size * across - last.radius
        corners = [(ahead + size * a, left + size * b) for a, b in ((0, 0), (1, 0), (1, 1), (0, 1))]
        yield Polygon(_placed(place, corners), INK)
