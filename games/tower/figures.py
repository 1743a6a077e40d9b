"""The units as little figures. Each looks east, within a square of side 1 around the origin."""

from collections.abc import Iterable, Sequence

from aig.core.scene import BACKGROUND, GOLD, INK, Circle, Line, Point, Polygon, Rect, seat_colour
from aig.games.tower.names import Unit

Part = Rect | Circle | Line | Polygon

_SKIN, _STEEL, _WOOD, _ROPE = "#f5c9a0", "#cbd5e1", "#b7793f", "#e7c873"
_LEGS = (Rect(-0.07, -0.26, 0.09, 0.14, "#64748b"), Rect(0.07, -0.26, 0.09, 0.14, "#64748b"))
_FACE = (Circle(0, 0.14, 0.12, _SKIN), Circle(0.06, 0.13, 0.02, BACKGROUND))


def _robe(colour: str) -> Polygon:
    return Polygon([(-0.2, -0.33), (0.2, -0.33), (0.1, 0.05), (-0.1, 0.05)], colour)


def _blob(size: float, colour: str) -> list[Part]:
    ground = -0.33
    parts: list[Part] = [
        Rect(0, ground + 0.3 * size, 2.4 * size, 0.6 * size, colour, radius=0.3 * size),
        Circle(0, ground + size, size, colour),
    ]
    for x in (-0.1 * size, 0.5 * size):
        parts.append(Circle(x, ground + 1.2 * size, 0.25 * size, INK))
        parts.append(Circle(x + 0.08 * size, ground + 1.18 * size, 0.12 * size, BACKGROUND))
    mouth = [(-0.1 * size, ground + 0.6 * size), (0.6 * size, ground + 0.6 * size)]
    return [*parts, Line(mouth, 0.025, BACKGROUND)]


FIGURES: dict[Unit, Sequence[Part]] = {
    Unit.WARRIOR: (
        *_LEGS,
        Rect(0, -0.09, 0.28, 0.28, seat_colour(0), radius=0.06),
        *_FACE,
        Polygon(
            [(-0.14, 0.08), (-0.13, 0.23), (0, 0.31), (0.13, 0.23), (0.14, 0.18), (-0.03, 0.18)],
            _STEEL,
        ),
        Line([(0.17, -0.14), (0.33, 0.22)], 0.05, INK),
        Line([(0.14, -0.03), (0.28, -0.09)], 0.04, GOLD),
        Circle(-0.13, -0.1, 0.12, _STEEL),
        Circle(-0.13, -0.1, 0.05, GOLD),
    ),
    Unit.SLUDGE: _blob(0.21, "#a3e635"),
    Unit.THICK_SLUDGE: _blob(0.31, "#16a34a"),
    Unit.ARCHER: (
        *_LEGS,
        Rect(0, -0.09, 0.25, 0.28, "#ea580c", radius=0.06),
        *_FACE,
        Polygon([(-0.16, 0.17), (-0.1, 0.32), (0.19, 0.19)], "#ea580c"),
        Line([(0.19, 0.19), (0.19, -0.29)], 0.012, INK),
        Line(
            [(0.19, 0.19), (0.29, 0.08), (0.32, -0.05), (0.29, -0.18), (0.19, -0.29)], 0.04, _WOOD
        ),
    ),
    Unit.WIZARD: (
        _robe("#a855f7"),
        Circle(0, 0.08, 0.11, _SKIN),
        Circle(0.05, 0.09, 0.02, BACKGROUND),
        Polygon([(-0.07, 0.03), (0.11, 0.03), (0.04, -0.18)], INK),
        Polygon([(-0.19, 0.13), (0.19, 0.13), (-0.04, 0.35)], "#a855f7"),
        Line([(0.27, -0.33), (0.27, 0.15)], 0.035, _WOOD),
        Circle(0.27, 0.19, 0.06, "#f0abfc"),
    ),
    Unit.CAPTIVE: (_robe("#f9a8d4"), Circle(-0.03, 0.16, 0.135, _WOOD), *_FACE),
}
ROPES = tuple(
    Line([(-0.19, y - 0.02), (0.19, y + 0.02)], 0.035, _WOOD) for y in (-0.08, -0.15, -0.22)
)
GRAVE: Sequence[Part] = (
    Rect(0, -0.08, 0.4, 0.5, "#64748b", radius=0.16),
    Rect(0, -0.28, 0.54, 0.1, "#64748b"),
    *(Line([(-0.1, y), (0.1, y)], 0.03, BACKGROUND) for y in (0.02, -0.06, -0.14)),
)
STAIRS = tuple(
    Rect(0.2 * step - 0.3, 0.09 * step - 0.29, 0.2, 0.18 * (step + 1), "#8a7420")
    for step in range(4)
)
BOMB = (
    Line([(0.26, -0.1), (0.3, -0.02), (0.36, 0)], 0.025, _ROPE),
    Circle(0.37, 0.01, 0.04, GOLD),
    Circle(0.26, -0.24, 0.16, "#dc2626"),
)


def place(parts: Iterable[Part], at: Point, mirrored: bool = False) -> list[Part]:
    """A figure moved to a point and, if mirrored, looking west."""
    flip = -1 if mirrored else 1
    return [
        part._replace(x=at[0] + flip * part.x, y=at[1] + part.y)
        if isinstance(part, Rect | Circle)
        else part._replace(points=[(at[0] + flip * x, at[1] + y) for x, y in part.points])
        for part in parts
    ]
