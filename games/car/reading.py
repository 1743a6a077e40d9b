"""Reading a track's JSON, in either form."""

import math
import reprlib
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, pairwise
from typing import Any

import attrs

from aig.core.errors import AigError, about, unknown
from aig.core.files import check_header
from aig.core.scene import Point
from aig.core.text import printable
from aig.games.car import road
from aig.games.car.inspection import check_edges, check_road, check_track
from aig.games.car.road import Road, Waypoint
from aig.games.car.sweeping import sweep
from aig.games.car.track import Disc, Outline, Pose, Track

VERSION = 1
MAX_BYTES = 4 * 2**20
MAX_COORDINATE = 100_000
MAX_ITEMS = 20_000
"""In any one list."""
MAX_ROAD_LENGTH = 50_000
MAX_LAPS = 100
MAX_NAME = 60
MIN_WIDTH, MAX_WIDTH = 2, 100

_COMMON_KEYS = ("format", "version", "name", "description", "laps", "walls", "obstacles")
_ROAD_KEYS = ("centre", "width")
_WALL_KEYS = ("start", "checkpoints")
_NO_LENGTHS = ("format", "version", "name", "description", "laps", "heading_degrees")


def read_track(data: object, source: str) -> Track:
    """The track that some JSON data describes. Errors begin with its `source`."""
    if not isinstance(data, Mapping):
        raise AigError(f"{source} is not a track: that is a JSON object, in braces.")
    if "format" in data or "version" in data:
        check_header({"format": "aig-track", "version": VERSION, **data}, "track", VERSION, source)
    with about(source):
        for key in data:
            if key not in (*_COMMON_KEYS, *_ROAD_KEYS, *_WALL_KEYS):
                raise unknown("key", key, (*_ROAD_KEYS, *_WALL_KEYS, *_COMMON_KEYS))
        is_road = any(key in data for key in _ROAD_KEYS)
        if is_road == any(key in data for key in _WALL_KEYS):
            raise AigError(
                'a track has either "centre" and "width", or "start", "walls" and "checkpoints".'
            )
        track = _with_extras(_road_form(data) if is_road else _wall_form(data), data)
        check_track(track)
    return track


def scaled(data: Any, scale: float) -> Any:
    """A track's JSON data, or a part of it, with every length multiplied."""
    if isinstance(data, Mapping):
        return {
            key: each if key in _NO_LENGTHS else scaled(each, scale) for key, each in data.items()
        }
    if isinstance(data, list):
        return [scaled(each, scale) for each in data]
    is_length = type(data) in (int, float) and abs(data) < 1e300
    return data * scale if is_length else data


# The two forms


def _road_form(data: Mapping[str, Any]) -> Track:
    width = _number(_field(data, "width", "the track"), "the width", MIN_WIDTH, MAX_WIDTH)
    points = _items(_field(data, "centre", "the track"), "the centre line")
    line = [_waypoint(each, f"point {n} of the centre line", width) for n, each in points]
    line = [next(repeats) for _, repeats in groupby(line, key=lambda point: point[:2])]
    returns = len(line) > 1 and line[0][:2] == line[-1][:2]
    closed = returns or "laps" in data
    line = line[:-1] if returns else line
    if len(line) < 2 + closed:
        kind = "a circuit" if closed else "a road"
        raise AigError(f"the centre line of {kind} needs at least {2 + closed} different points.")
    if sum(math.dist(a[:2], b[:2]) for a, b in pairwise(line)) > MAX_ROAD_LENGTH:
        raise AigError(f"the road is too long: the limit is {MAX_ROAD_LENGTH:,} units.")

    rounded = road.survey(line, closed)
    laid = Road.along(rounded) if rounded else sweep(line, closed)
    stations, (fences, ground) = laid.stations, laid.outlines(closed)
    checkpoints = road.checkpoints(stations)
    track = Track(
        name="",
        start=stations[0].pose,
        checkpoints=_laps(checkpoints[:-1], data) if closed else checkpoints,
        fences=fences,
        road=ground,
    )
    check_road(track, stations, _obstacles(data))
    return track


def _wall_form(data: Mapping[str, Any]) -> Track:
    start = _field(data, "start", "the track")
    heading = _number(_field(start, "heading_degrees", "the start"), "the start's heading")
    listed = _items(_field(data, "checkpoints", "the track"), "the checkpoints", first=0)
    checkpoints = [_disc(each, f"checkpoint {n}") for n, each in listed]
    if len(checkpoints) < 2:
        raise AigError(
            f"a track needs at least 2 checkpoints, the first to mark the start, and this one has"
            f" {len(checkpoints)}."
        )
    _field(data, "walls", "the track")
    return Track(
        name="",
        start=Pose(*_point(start, "the start"), heading),
        checkpoints=_laps(checkpoints, data) if "laps" in data else checkpoints,
    )


def _lap_count(data: Mapping[str, Any]) -> int:
    laps = _number(data.get("laps", 1), "the laps", 1, MAX_LAPS)
    if not laps.is_integer():
        raise AigError(f"the laps must be a whole number, not {laps:g}.")
    return int(laps)


def _laps(lap: list[Disc], data: Mapping[str, Any]) -> list[Disc]:
    return [*lap * _lap_count(data), lap[0]]


def _with_extras(track: Track, data: Mapping[str, Any]) -> Track:
    """Add what both forms may have."""
    listed = list(_items(data.get("walls", []), "the walls"))
    check_edges(sum(len(each) for _, each in listed if isinstance(each, list)))
    walls = [_wall(each, f"wall {n}") for n, each in listed]
    return attrs.evolve(
        track,
        name=_text(data.get("name"), "the name")[:MAX_NAME] or "track",
        description=_text(data.get("description"), "the description"),
        laps=_lap_count(data),
        walls=walls + [road.island(each) for each in _obstacles(data)],
    )


def _obstacles(data: Mapping[str, Any]) -> list[Disc]:
    listed = _items(data.get("obstacles", []), "the obstacles")
    return [_disc(each, f"obstacle {n}") for n, each in listed]


# Their parts


def _field(data: object, key: str, owner: str) -> Any:
    if not isinstance(data, Mapping):
        raise AigError(f'{owner} must be an object with "{key}", not {reprlib.repr(data)}.')
    if key not in data:
        raise AigError(f'{owner} has no "{key}".')
    return data[key]


def _items(value: object, what: str, first: int = 1) -> Iterator[tuple[int, Any]]:
    if not isinstance(value, list | tuple):
        raise AigError(f"{what} must be a list, not {reprlib.repr(value)}.")
    if len(value) > MAX_ITEMS:
        raise AigError(f"there are {len(value):,} items in {what}: the limit is {MAX_ITEMS:,}.")
    return enumerate(value, first)


def _text(value: object, what: str) -> str:
    if not isinstance(value, str | None):
        raise AigError(f"{what} must be text in quotes, not {reprlib.repr(value)}.")
    return printable((value or "").strip())


def _number(
    value: object, what: str, low: float = -MAX_COORDINATE, high: float = MAX_COORDINATE
) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not low <= value <= high:
        hint = " Write it without quotes, and with a decimal point." if type(value) is str else ""
        raise AigError(
            f"{what} must be a number from {low:,} to {high:,}, not {reprlib.repr(value)}.{hint}"
        )
    return float(value)


def _parts(value: object, what: str, *keys: str) -> Sequence[Any]:
    """The values of either [x, y] or {"x": x, "y": y}, and so on."""
    if isinstance(value, Mapping):
        return [_field(value, key, what) for key in keys]
    if not isinstance(value, list | tuple) or len(value) != len(keys):
        raise AigError(f"{what} must be [{', '.join(keys)}], not {reprlib.repr(value)}.")
    return value


def _point(value: object, what: str) -> Point:
    x, y = _parts(value, what, "x", "y")
    return _number(x, f"x of {what}"), _number(y, f"y of {what}")


def _waypoint(value: object, what: str, width: float) -> Waypoint:
    if not isinstance(value, list | tuple | Mapping) or len(value) != 3:
        return Waypoint(*_point(value, what), width)
    *point, own = _parts(value, what, "x", "y", "width")
    return Waypoint(
        *_point(point, what), _number(own, f"the width at {what}", MIN_WIDTH, MAX_WIDTH)
    )


def _disc(value: object, what: str) -> Disc:
    *point, radius = _parts(value, what, "x", "y", "radius")
    return Disc(*_point(point, what), _number(radius, f"the radius of {what}", 0.01, 1_000))


def _wall(value: object, what: str) -> Outline:
    corners = [_point(each, f"corner {n} of {what}") for n, each in _items(value, what)]
    if len(corners) < 2:
        raise AigError(f"{what} needs at least 2 corners.")
    return corners
