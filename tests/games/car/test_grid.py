"""The grid must find what a search of every edge finds."""

import math
import random

import numpy as np
import pytest

from aig.games.car.catalogue import course
from aig.games.car.grid import CELL, build_grid, cast, touches


def cross(a, b):
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]


def hits(edges, origin, direction):
    """The multiples of `direction` at which a line meets edges."""
    start, along = edges[:, 0] - origin, edges[:, 1] - edges[:, 0]
    with np.errstate(all="ignore"):
        distance = cross(start, along) / cross(direction, along)
        share = cross(start, direction) / cross(direction, along)
    return distance[(share >= 0) & (share <= 1) & (distance >= 0)]


def box_meets(edges, centre, ahead):
    left = np.array([-ahead[1], ahead[0]])
    corners = [centre + a * ahead + b * left / 2 for a, b in ((1, 1), (1, -1), (-1, -1), (-1, 1))]
    crossed = any(
        (hits(edges, corners[n], corners[n - 1] - corners[n]) <= 1).any() for n in range(4)
    )
    ends = edges[:, 0] - centre
    return crossed or ((abs(ends @ ahead) <= 1) & (abs(ends @ left) <= 0.5)).any()


def scattered(rng, centres):
    edges = []
    for _ in range(150):
        x, y = (each + rng.uniform(-30, 30) for each in rng.choice(centres))
        size = rng.choice([0.1, 3, 30])
        edges.append(((x, y), (x + rng.uniform(-size, size), y + rng.uniform(-size, size))))
    return edges


LAYOUTS = {
    "a course": lambda rng: course("gauntlet").edges(),
    "scattered": lambda rng: scattered(rng, [(0, 0)]),
    "wrapped round": lambda rng: scattered(rng, [(0, 0), (1024 * CELL, 0), (-90_000, 70_000)]),
    "on the lines": lambda rng: [
        ((CELL * n, CELL * m), (CELL * (n + across), CELL * (m + 1 - across)))
        for n, m, across in ((rng.randint(-9, 9), rng.randint(-9, 9), k % 2) for k in range(90))
    ],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_rays_and_boxes_agree_with_brute_force(layout):
    rng = random.Random(layout)
    edges = LAYOUTS[layout](rng)
    grid, table = build_grid(edges), np.array(edges)
    seen, touched = set(), set()
    for _ in range(800):
        origin = np.array([each + rng.gauss(0, 3) for each in rng.choice(edges)[0]])
        angle = rng.uniform(0, math.tau)
        direction = np.array(
            rng.choice([(math.cos(angle), math.sin(angle))] * 6 + [(1.0, 0.0), (0.0, -1.0)])
        )
        expected = hits(table, origin, direction).min(initial=10)
        assert cast(grid, *origin, *direction, 10.0) == pytest.approx(expected, abs=1e-7)
        meets = box_meets(table, origin, direction)
        assert touches(grid, *origin, *direction, 1.0, 0.5) == meets
        seen.add(expected < 10)
        touched.add(meets)
    assert seen == touched == {True, False}


def test_no_ray_slips_through_a_corner():
    corners = [
        (5 * math.cos(n * math.tau / 97), 5 * math.sin(n * math.tau / 97)) for n in range(97)
    ]
    grid = build_grid([(corners[n - 1], corners[n]) for n in range(97)])
    assert [cast(grid, 0, 0, x / 5, y / 5, 10) for x, y in corners] == pytest.approx([5] * 97)


def test_a_larger_track_puts_no_more_edges_in_a_cell():
    edges = course("hairpins").edges()
    copies = [[(x + 40 * CELL * n, y) for x, y in edge] for n in range(10) for edge in edges]
    assert np.diff(build_grid(copies).first).max() == np.diff(build_grid(edges).first).max()
