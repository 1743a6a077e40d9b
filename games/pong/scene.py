"""Pong's picture."""

from collections.abc import Sequence

from aig.core.scene import INK, MUTED, SURFACE, Box, Rect, Scene, Shape, Text, seat_colour
from aig.games.pong.rules import LEFT, OVERTIME_AFTER, RIGHT, Court, Settings
from aig.games.pong.view import BALL_SIZE, PADDLE_SIZE, PADDLE_X, WALLS

_BOUNDS = Box(-1000, -1000, 1000, 1000)
_BACKDROP = (
    Rect(0, 0, 1600, 1600, SURFACE),
    *(Rect(0, y, 8, 44, MUTED) for y in range(-720, 721, 90)),
    *(Rect(*position, *size, MUTED) for position, size in WALLS.values()),
)


def draw(settings: Settings, court: Court, names: Sequence[str]) -> Scene:
    shapes: list[Shape] = []
    for seat, side, y, returns in (
        (LEFT, -1, court.left_y, court.left_returns),
        (RIGHT, 1, court.right_y, court.right_returns),
    ):
        colour = seat_colour(seat)
        caption = "wins" if court.winner == seat else f"returns: {returns}"
        shapes += [
            Rect(side * PADDLE_X, y, *PADDLE_SIZE, colour, radius=6),
            Text(side * 400, 900, names[seat][:20], 80, colour),
            Text(side * 400, -895, caption, 56, colour),
        ]
    if settings.overtime_speed_up > 1 and court.frame > OVERTIME_AFTER:
        shapes.append(Text(0, -895, "overtime", 48, INK))
    shapes.append(Rect(court.ball_x, court.ball_y, *BALL_SIZE, INK, radius=6))
    return Scene(_BOUNDS, shapes, _BACKDROP)
