"""The corners of the race's picture: the running order, and a map of the whole track."""

import functools
from collections.abc import Sequence

from aig.core.scene import (
    BAD,
    GOLD,
    INK,
    MUTED,
    SURFACE,
    Box,
    Circle,
    Inset,
    Line,
    Rect,
    Scene,
    Shape,
    Text,
    seat_colour,
)
from aig.games.car import rules
from aig.games.car.rules import DRIVING, ENDINGS, FINISHED, Racer
from aig.games.car.track import Track

LETTER_WIDTH = 0.6
"""Of a letter on average, as a share of the text's size."""

_CARD = SURFACE + "f0"
_FAINT = "#9aa7c2"
_ROW_HEIGHT, _MAP_HEIGHT = 0.05, 0.3
_MAP_POINTS = 400
_MAP_PROPORTIONS = 1.6
"""A map is at most this many times as wide as it is high, and never higher than it is wide."""


def running_order(ranking: Sequence[Racer], names: Sequence[str]) -> Inset:
    """A row for each of these cars, with its time or how far it has come. A row is 1 high."""
    size = 0.68
    width = 5.6 + LETTER_WIDTH * size * max(map(len, names))
    shapes: list[Shape] = []
    for row, car in enumerate(ranking):
        status, colour = _status(car)
        shapes += [
            Text(0.9, -row, str(row + 1), size, _FAINT, "right"),
            Rect(1.3, -row, 0.25, 0.7, seat_colour(car.seat)),
            Text(1.7, -row, names[car.seat], size, INK, "left"),
            Text(width - 0.35, -row, status, size, colour, "right"),
        ]
    bounds = Box(0, 0.25 - len(ranking), width, 0.75)
    height = _ROW_HEIGHT * (bounds.top - bounds.bottom)
    return Inset(Scene(bounds, shapes, background=_CARD), "top right", height)


def _status(car: Racer) -> tuple[str, str]:
    if car.ending == DRIVING:
        return f"{int(100 * car.completion)}%", _FAINT
    if car.ending == FINISHED:
        return f"{rules.seconds(car):.2f} s", GOLD
    return ("out" if car.ending == rules.WITHDRAWN else ENDINGS[car.ending]), BAD


def small_map(track: Track, cars: Sequence[Racer], followed: Racer) -> Inset:
    """A dot for each car, which is smaller once the car is out."""
    empty = _empty_map(track)
    dot = (empty.bounds.top - empty.bounds.bottom) / 30
    shapes = [
        Circle(car.x, car.y, dot * (0.6 if is_out(car) else 1), seat_colour(car.seat))
        for car in cars
    ]
    shapes.append(Circle(followed.x, followed.y, 1.5 * dot, INK))
    shapes.append(Circle(followed.x, followed.y, 1.1 * dot, seat_colour(followed.seat)))
    return Inset(empty._replace(shapes=shapes), "bottom right", _MAP_HEIGHT)


def is_out(car: Racer) -> bool:
    return car.ending not in (DRIVING, FINISHED)


@functools.lru_cache(maxsize=8)
def _empty_map(track: Track) -> Scene:
    lap = track.checkpoints[: (len(track.checkpoints) - 1) // track.laps + 1]
    route = [each[:2] for each in (*lap[:: len(lap) // _MAP_POINTS + 1], lap[-1])]
    xs, ys = zip(*route, strict=True)
    across, up = max(xs) - min(xs), max(ys) - min(ys)
    road = 2 * max(each.radius for each in lap)
    height = 1.2 * max(up, across / _MAP_PROPORTIONS) + road
    width = max(across + road + 0.15 * height, height)
    left, bottom = min(xs) - (width - across) / 2, min(ys) - (height - up) / 2
    backdrop = Line(route, height / 28, MUTED), Rect(*route[-1], height / 18, height / 18, INK)
    return Scene(Box(left, bottom, left + width, bottom + height), (), backdrop, background=_CARD)
