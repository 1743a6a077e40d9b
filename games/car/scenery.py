"""What stands still in the race's picture: the road, its walls and the finish."""

import functools
import math
from collections.abc import Iterator, Sequence

from aig.core.scene import INK, MUTED, Box, Circle, Line, Point, Polygon, Shape
from aig.games.car.road import Station
from aig.games.car.track import Outline, Track

_TARMAC = "#2a3247"
_WALL = "#9aa8c7"
_MARGIN = 4.0
_PIECE = 48
"""Long lines are cut into pieces of so many points, and only the pieces in view are drawn."""


@functools.lru_cache(maxsize=8)
def scenery(track: Track) -> tuple[Box, Sequence[Shape]]:
    """The bounds of a track's scene, and its backdrop."""
    middle = len(track.road) // 2
    left, right = track.road[:middle][::-1], track.road[middle:]
    shapes: list[Shape] = [
        Polygon([*one_side, *reversed(other)], _TARMAC)
        for one_side, other in zip(_pieces(left), _pieces(right), strict=True)
    ]
    shapes += [Circle(x, y, 0.25, MUTED) for x, y, _ in dict.fromkeys(track.checkpoints)]
    shapes += _finish_line(track)
    shapes += [Line(piece, 0.3, _WALL) for fence in track.fences for piece in _pieces(fence)]
    shapes += [
        Polygon(wall, _WALL) if len(wall) > 2 else Line(wall, 0.3, _WALL) for wall in track.walls
    ]
    points = [point for line in (*track.fences, *track.walls) for point in line]
    points += [each[:2] for each in (track.start, *track.checkpoints)]
    xs, ys = zip(*points, strict=True)
    bounds = Box(min(xs) - _MARGIN, min(ys) - _MARGIN, max(xs) + _MARGIN, max(ys) + _MARGIN)
    return bounds, tuple(shapes)


def placed(place: Station, outline: Outline) -> list[Point]:
    """An outline whose corners are (ahead, left) of a place."""
    return [place.offset(*corner) for corner in outline]


def _pieces(line: Outline) -> Iterator[Outline]:
    """Each overlaps the next, so that no seam shows."""
    return (line[start : start + _PIECE + 3] for start in range(0, len(line) - 1, _PIECE))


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
        yield Polygon(placed(place, corners), INK)
