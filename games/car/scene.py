"""The race's picture."""

import itertools
import math
import statistics
from collections.abc import Iterator, Sequence

from aig.core.scene import (
    BACKGROUND,
    BAD,
    GOLD,
    Box,
    Circle,
    Line,
    Polygon,
    Rect,
    Scene,
    Shape,
    Text,
    seat_colour,
)
from aig.games.car import rules
from aig.games.car.insets import LETTER_WIDTH, is_out, running_order, small_map
from aig.games.car.road import Station
from aig.games.car.rules import CRASHED, ENDINGS, Race, Racer
from aig.games.car.scenery import placed, scenery
from aig.games.car.sensors import Rig
from aig.games.car.track import Track

_CAMERA_WIDTH, _CAMERA_HEIGHT = 60.0, 40.0
_MAX_LEAD = 7.0
"""How far the camera may lag behind the leader, across or up."""
_MAX_NAMED = 12
"""More cars than this are a crowd, in which only the leader has its name beside it."""
_MAX_LISTED, _LISTED_OF_A_CROWD = 8, 3
_LONGEST_NAME = 16
_NAME_SIZE, _TAG_HEIGHT = 1.4, 1.9

# Outlines as (ahead, left) of a car's position.
_BODY = ((1, 0.3), (0.75, 0.5), (-1, 0.5), (-1, -0.5), (0.75, -0.5), (1, -0.3))
_WINDSCREEN = ((0.5, 0.3), (0.1, 0.38), (0.1, -0.38), (0.5, -0.3))


def draw(track: Track, rig: Rig, race: Race, names: Sequence[str]) -> Scene:
    cars, names = race.cars, [_shortened(name) for name in names]
    ranking = sorted(cars, key=rules.rank, reverse=True)
    followed = next((car for car in ranking if not rules.is_over(car)), ranking[0])

    # An order that seldom changes lets the window smooth each shape's motion between frames.
    shapes = [] if rules.is_over(followed) else list(_rays(followed, rig))
    for car in sorted(cars, key=is_out, reverse=True):
        shapes += _car(car)
    is_crowd = len(cars) > _MAX_NAMED
    shapes += _car(followed) if is_crowd else []  # or its name would stand on another car
    shapes += _name_tags([followed] if is_crowd else cars, names)

    listed = ranking[: _LISTED_OF_A_CROWD if is_crowd else _MAX_LISTED]
    insets = [running_order(listed, names)] if len(cars) > 1 else []
    insets.append(small_map(track, cars, followed))
    bounds, backdrop = scenery(track)
    camera, notes = _camera(cars, followed), _notes(track, cars, followed)
    return Scene(bounds, shapes, backdrop, camera, notes, insets=insets)


def _shortened(name: str) -> str:
    """The middle is left out, since names such as `genome-1` often differ only at the end."""
    half = _LONGEST_NAME // 2
    return name if len(name) <= _LONGEST_NAME else f"{name[:half]}…{name[1 - half :]}"


def _camera(cars: Sequence[Racer], leader: Racer) -> Box:
    """The leader, and as much as can be seen of the others."""

    def towards(field: Sequence[float], own: float) -> float:
        return min(max(statistics.fmean(field), own - _MAX_LEAD), own + _MAX_LEAD)

    x, y = towards([car.x for car in cars], leader.x), towards([car.y for car in cars], leader.y)
    if len(cars) > 1:
        x += _MAX_LEAD  # or the running order would hide the leader
    across, up = _CAMERA_WIDTH / 2, _CAMERA_HEIGHT / 2
    return Box(x - across, y - up, x + across, y + up)


def _notes(track: Track, cars: Sequence[Racer], followed: Racer) -> list[str]:
    clock = f"{rules.seconds(max(cars, key=rules.seconds)):.2f} s"
    if track.laps > 1:
        lap = min(int(followed.completion * track.laps) + 1, track.laps)
        clock += f", lap {lap} of {track.laps}"
    if len(cars) > 1:
        return [clock, f"{sum(not rules.is_over(car) for car in cars)} of {len(cars)} driving"]
    return [
        f"{clock}, {ENDINGS[followed.ending]}" if rules.is_over(followed) else clock,
        f"turn {followed.turn:+z.2f}, engine {followed.engine:+z.2f}",
        f"completion {followed.completion:.0%}",
    ]


def _car(car: Racer) -> Iterator[Shape]:
    place, colour = Station(car.x, car.y, math.radians(car.heading), 0.0), seat_colour(car.seat)
    if car.ending == CRASHED:
        yield Circle(*place.offset(0.8, 0.0), 0.7, BAD + "70")
    if is_out(car):
        yield Polygon(placed(place, _BODY), colour + "70")
    else:
        yield Polygon(placed(place, _BODY), colour)
        yield Polygon(placed(place, _WINDSCREEN), BACKGROUND)


def _rays(car: Racer, rig: Rig) -> Iterator[Shape]:
    cos, sin = rules.forward(car.heading)
    for mount, distance in zip(rig.mounts, car.sensors, strict=True):
        x, y, dx, dy = rules.ray(car, mount, cos, sin)
        end = x + dx * distance, y + dy * distance
        yield Line([(x, y), end], 0.07, GOLD)
        yield Circle(*end, 0.22 if distance < rig.reach else 0.05, GOLD)


def _name_tags(cars: Sequence[Racer], names: Sequence[str]) -> list[Shape]:
    """Each name in the nearest place above or below its car that hides no other name and no car."""
    taken = [Rect(car.x, car.y, 2.0, 2.0) for car in cars]
    strings: list[Shape] = []
    tags: list[Shape] = []
    for car in cars:
        name, colour = names[car.seat], seat_colour(car.seat) + ("a0" if is_out(car) else "")
        width = LETTER_WIDTH * _NAME_SIZE * len(name) + 0.8
        rises = (
            way * (2.6 + 1.05 * _TAG_HEIGHT * row) for row in itertools.count() for way in (1, -1)
        )
        places = (
            Rect(car.x, car.y + rise, width, _TAG_HEIGHT, BACKGROUND + "d0", 0.5) for rise in rises
        )
        tag = next(each for each in places if not any(_overlap(each, other) for other in taken))
        taken.append(tag)
        edge = tag.y - math.copysign(_TAG_HEIGHT / 2, tag.y - car.y)
        strings.append(Line([(car.x, car.y), (car.x, edge)], 0.08, colour))
        tags += [tag, Text(tag.x, tag.y, name, _NAME_SIZE, colour)]
    return strings + tags


def _overlap(a: Rect, b: Rect) -> bool:
    return 2 * abs(a.x - b.x) < a.width + b.width and 2 * abs(a.y - b.y) < a.height + b.height
