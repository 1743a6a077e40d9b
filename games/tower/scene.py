"""The tower's picture. A square is one unit wide."""

import math

from aig.core.scene import (
    BAD,
    GOLD,
    GOOD,
    INK,
    MUTED,
    SURFACE,
    Box,
    Line,
    Point,
    Polygon,
    Rect,
    Scene,
    Shape,
    Text,
    seat_colour,
)
from aig.games.tower import report, scoring
from aig.games.tower.figures import BOMB, FIGURES, GRAVE, ROPES, STAIRS, place
from aig.games.tower.floor import NOWHERE, WALL, WARRIOR, WEST, Floor, Plan, can, position
from aig.games.tower.layout import FloorLayout, Placement
from aig.games.tower.levels import Level
from aig.games.tower.names import Action, Command, Direction, phrase
from aig.games.tower.rules import blast_area, is_over

_TILES = (SURFACE, "#222b40")
_FIRE = "#9a3412"
_TITLE_LETTERS = 32
"""In the level's name and the warrior's together."""
_POINTING = ((0, 1), (1, 0), (0, -1), (-1, 0))
"""By heading."""


def draw(level: Level, plan: Plan, floor: Floor, name: str) -> Scene:
    layout = level.layout
    shapes = _blast(layout, plan, floor)
    if floor.health[WARRIOR] == 0:
        shapes += place(GRAVE, _centre(floor.square))
    for index, unit in layout.standing(floor).items():
        shapes += _unit(unit, floor.health[index], plan.full_health[index], floor.bound[index])
    shapes += _blows(plan, floor)

    # The captions keep their size on the screen, however large the floor is.
    em = max(layout.width + 1, 1.8 * (layout.height + 1), 7) / 22
    middle, top, bottom = (layout.width - 1) / 2, 0.65, 0.35 - layout.height
    left, right = middle - 10.5 * em, middle + 10.5 * em
    standing = (
        f"turn {floor.turn}   points {floor.points}   time bonus {scoring.time_bonus(plan, floor)}"
    )
    caption, colour = _caption(level, plan, floor)
    title = f"Level {level.number}"
    shapes += [
        Text(left, top + em, title, em, INK, "left"),
        Text(right, top + em, name[: _TITLE_LETTERS - len(title)], em, seat_colour(0), "right"),
        Text(middle, bottom - em, caption, min(0.9, 38 / len(caption)) * em, colour),
        Text(middle, bottom - 2.2 * em, standing, 0.6 * em, "#94a3b8"),
    ]
    bounds = Box(middle - 11 * em, bottom - 3 * em, middle + 11 * em, top + 2 * em)
    return Scene(bounds, shapes, _backdrop(layout))


def _centre(square: int) -> Point:
    x, y = position(square)
    return x, -y


def _backdrop(layout: FloorLayout) -> list[Shape]:
    width, height = layout.width, layout.height
    walls = Rect((width - 1) / 2, (1 - height) / 2, width + 0.3, height + 0.3, MUTED, radius=0.1)
    tiles = [
        Rect(x, -y, 1, 1, _TILES[(x + y) % 2])
        for x in range(width)
        for y in range(height)
        if (x, y) not in layout.walls
    ]
    return [walls, *tiles, *place(STAIRS, (layout.stairs[0], -layout.stairs[1]))]


def _unit(unit: Placement, health: int, full_health: int, bound: bool) -> list[Shape]:
    x, y = unit.at[0], -unit.at[1]
    shapes: list[Shape] = [*place(FIGURES[unit.kind], (x, y - 0.03), unit.facing == WEST)]
    if bound:
        shapes += place(ROPES, (x, y - 0.03))
    if unit.fuse:
        shapes += [*place(BOMB, (x, y)), Text(x + 0.26, y - 0.24, str(unit.fuse), 0.2, INK)]
    if full_health > 1:
        part = health / full_health
        colour = GOOD if part > 0.5 else GOLD if part > 0.25 else BAD
        east, north = _POINTING[unit.facing]
        tip = (x + 0.49 * east, y + 0.49 * north) if east else (x + 0.37, y - 0.2 + 0.05 * north)
        shapes += [
            Rect(x + 0.12, y + 0.39, 0.54, 0.07, MUTED),
            Rect(x - 0.15 + 0.27 * part, y + 0.39, 0.54 * part, 0.07, colour),
            Text(x - 0.19, y + 0.39, str(health), 0.19, colour, "right"),
            _arrowhead(tip, (east, north), 0.1, INK),
        ]
    return shapes


def _arrowhead(tip: Point, pointing: Point, size: float, colour: str) -> Polygon:
    east, north = pointing[0] * size, pointing[1] * size
    x, y = tip[0] - east, tip[1] - north
    return Polygon(
        [tip, (x - 0.7 * north, y + 0.7 * east), (x + 0.7 * north, y - 0.7 * east)], colour
    )


def _blows(plan: Plan, floor: Floor) -> list[Shape]:
    """An arrow for each attack and shot of the latest turn."""
    shapes: list[Shape] = []
    for unit, square in enumerate([floor.square, *plan.squares[1:]]):
        if floor.targets[unit] != NOWHERE:
            east, north = pointing = _POINTING[floor.aims[unit]]
            # Each keeps to its left, so that two who trade blows both show.
            start, end, tip = (
                (x + along * east - 0.17 * north, y + along * north + 0.17 * east)
                for (x, y), along in (
                    (_centre(square), 0.33),
                    (_centre(floor.targets[unit]), -0.32),
                    (_centre(floor.targets[unit]), -0.18),
                )
            )
            colour = seat_colour(0) if unit == WARRIOR else BAD
            shapes += [Line([start, end], 0.055, colour), _arrowhead(tip, pointing, 0.16, colour)]
    return shapes


def _blast(layout: FloorLayout, plan: Plan, floor: Floor) -> list[Shape]:
    if floor.exploded:
        return [_star((x, -y), 0.5) for x in range(layout.width) for y in range(layout.height)]
    if floor.action != Action.DETONATE.value or not can(plan.abilities, Action.DETONATE):
        return []
    centre, *others = blast_area(floor.square, floor.aims[WARRIOR])
    inside = (square for square in others if plan.tiles[square] != WALL)
    return [_star(_centre(centre), 0.6), *(_star(_centre(square), 0.42) for square in inside)]


def _star(at: Point, radius: float) -> Polygon:
    spokes = ((math.tau * spoke / 16, radius / (1 + spoke % 2 * 0.7)) for spoke in range(16))
    points = [(at[0] + out * math.cos(turn), at[1] + out * math.sin(turn)) for turn, out in spokes]
    return Polygon(points, _FIRE)


def _caption(level: Level, plan: Plan, floor: Floor) -> tuple[str, str]:
    """What has just happened, and its colour."""
    facts = report.details(level, plan, floor)
    if floor.passed:
        graded = f", grade {facts['grade']}" if facts["grade"] else ""
        return f"passed: score {scoring.score(plan, floor)}{graded}", GOOD
    if is_over(floor):
        return "the bomb went off" if floor.exploded else facts["outcome"], BAD
    if floor.turn == 0:
        return level.about or "ready", INK
    command = Command(Action(floor.action), Direction(floor.direction))
    if not can(plan.abilities, command.action):
        return f"{phrase(command)}: still locked", GOLD
    return phrase(command), INK
