"""A road along a line whose corners cannot be rounded: it is dense, noisy or tightly bent.

The road is the ground that a disc of its width sweeps along the line. Inside a tight corner its
edge would loop back over that ground. The loop is left out, so the fence there comes to a point.
"""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from aig.core.errors import AigError
from aig.games.car.road import Road, Station, Waypoint

Floats = NDArray[np.float64]

_STEPS = 8
"""Stations for each width of road."""
_SMOOTHING = 2
"""A station is the mean of itself and so many on each side."""
_REACH = 3 * _STEPS
"""Road that overlaps from more stations away than this is no corner: it runs into itself."""
_TOLERANCE = 0.99
"""An edge is on the road if it is nearer to the centre line than this share of the half width."""


def sweep(line: Sequence[Waypoint], closed: bool) -> Road:
    points = _even(_thinned(line), closed)
    points = np.mean([_shifted(points, by, closed) for by in range(-_SMOOTHING, _SMOOTHING + 1)], 0)
    centre, half = points[:, :2], points[:, 2] / 2
    dx, dy = (_shifted(centre, 1, closed) - _shifted(centre, -1, closed)).T
    angle = np.arctan2(dy, dx)
    across = np.column_stack([-np.sin(angle), np.cos(angle)]) * half[:, None]
    left, right = (_fence(centre + way * across, centre, half, closed) for way in (1, -1))

    # A corner is wider than the road on either side of it, and its checkpoint must span it.
    span = 2 * np.maximum(np.hypot(*(left - centre).T), np.hypot(*(right - centre).T))
    order = [*range(len(centre)), *[0] * closed]
    return Road(
        [Station(*each) for each in np.column_stack([centre, angle, span])[order].tolist()],
        [(x, y) for x, y in left[order].tolist()],
        [(x, y) for x, y in right[order].tolist()],
    )


def _thinned(line: Sequence[Waypoint]) -> list[Waypoint]:
    """Without points so near to their neighbours that the way between them is mostly noise."""
    kept = [line[0]]
    for point, after in pairwise(line[1:]):
        if max(math.dist(point[:2], each[:2]) for each in (kept[-1], after)) >= point.width / 4:
            kept.append(point)
    return [*kept, line[-1]]


def _even(line: Sequence[Waypoint], closed: bool) -> Floats:
    """Rows of x, y and width, `_STEPS` of them to a width."""
    points = np.array([*line, line[0]] if closed else line)
    legs = np.hypot(*np.diff(points[:, :2], axis=0).T)
    widths = np.cumsum([0, *(2 * legs / (points[1:, 2] + points[:-1, 2]))])
    if widths[-1] < 1:
        raise AigError("the road is wider than it is long.")
    places = np.linspace(0, widths[-1], math.ceil(_STEPS * widths[-1]), endpoint=not closed)
    return np.column_stack([np.interp(places, widths, column) for column in points.T])


def _shifted(rows: Floats, by: int, closed: bool) -> Floats:
    """For each row, the one that is `by` further on, round a circuit or up to a road's end."""
    return rows.take(np.arange(len(rows)) + by, axis=0, mode="wrap" if closed else "clip")


def _fence(edge: Floats, centre: Floats, half: Floats, closed: bool) -> Floats:
    """The edge, with each point that lies on the road replaced by the nearest that does not."""
    is_covered = np.zeros(len(edge), bool)
    for by in range(-_REACH, _REACH + 1):
        distance = np.hypot(*(edge - _shifted(centre, by, closed)).T)
        is_covered |= distance < _TOLERANCE * np.minimum(half, _shifted(half, by, closed))
    kept, stations = np.flatnonzero(~is_covered), np.arange(len(edge))
    if closed:
        kept = np.concatenate([kept - len(edge), kept, kept + len(edge)])
    nearest = kept[np.searchsorted((kept[1:] + kept[:-1]) / 2, stations)] if len(kept) else stations
    if (
        is_folded := is_covered.take(nearest, mode="wrap") | (abs(nearest - stations) > _REACH)
    ).any():
        x, y = centre[is_folded.argmax()]
        raise AigError(f"the road runs into itself near ({x:.0f}, {y:.0f}).")
    return edge.take(nearest, axis=0, mode="wrap")
