"""How networks play Pong. Inputs are mirrored so that a genome plays either seat."""

from collections.abc import Sequence

from aig.core.learning import Architecture, Classic, Encoding
from aig.games.pong.names import Command
from aig.games.pong.rules import BALL_LIMIT, FACE, GO_DOWN, GO_UP, STOP
from aig.games.pong.sight import Sight

_PER_DISTANCE = 1 / BALL_LIMIT
_PER_SPEED = 1 / 600
_ROUNDER = 1.5 * 2**52
"""Adding this and taking it away rounds to a whole number. Unlike `%`, that vectorises."""


def encode_basic(sight: Sight) -> tuple[float, ...]:
    return (
        sight.ball_x * sight.side * _PER_DISTANCE,
        sight.ball_y * _PER_DISTANCE,
        sight.ball_vx * sight.side * _PER_SPEED,
        sight.ball_vy * _PER_SPEED,
        sight.my_y * _PER_DISTANCE,
        sight.their_y * _PER_DISTANCE,
    )


def landing(y: float, vy: float, seconds: float) -> tuple[float, float]:
    """The ball's height and y velocity after some time, with its bounces off the walls."""
    unfolded = y + vy * seconds
    round_trips = unfolded * (0.25 / BALL_LIMIT) + _ROUNDER - _ROUNDER
    y = unfolded - round_trips * (4 * BALL_LIMIT)
    mirrored = (2 * BALL_LIMIT if y > 0 else -2 * BALL_LIMIT) - y
    return (mirrored, -vy) if abs(y) > BALL_LIMIT else (y, vy)


def encode_foresight(sight: Sight) -> tuple[float, ...]:
    """Where the ball will next cross the paddles' lines, if no hit changes its speed."""
    speed = abs(sight.ball_vx)
    approaching = sight.ball_vx * sight.side > 0
    crossing = 2 * FACE / speed
    first = (FACE - sight.ball_x * (1.0 if sight.ball_vx > 0 else -1.0)) / speed
    mine = first if approaching else first + crossing
    arrival, arrival_vy = landing(sight.ball_y, sight.ball_vy, mine)
    reply, reply_vy = landing(arrival, arrival_vy, crossing)
    next_arrival, _ = landing(reply, reply_vy, crossing)
    return (
        1.0 if approaching else -1.0,
        1.0 / (1.0 + 4.0 * abs(mine)),
        (arrival - sight.my_y) * (1 / 110),
        (next_arrival - arrival) * _PER_DISTANCE,
        (reply - sight.their_y) * _PER_DISTANCE,
        arrival_vy * _PER_SPEED,
        reply_vy * _PER_SPEED,
        sight.my_y * _PER_DISTANCE,
        crossing * 0.25,
    )


def decode(outputs: Sequence[float], sight: Sight) -> Command:
    up, down, stop = outputs[0], outputs[1], outputs[2]
    move = GO_UP if up >= down else GO_DOWN
    return STOP if stop > max(up, down) else move


_OUTPUTS = ("up", "down", "stop")

BASIC = Encoding(
    name="basic",
    inputs=("ball x", "ball y", "ball vx", "ball vy", "my y", "their y"),
    outputs=_OUTPUTS,
    encode=encode_basic,
    decode=decode,
    classics=[Classic(Architecture())],
)
FORESIGHT = Encoding(
    name="foresight",
    inputs=(
        "approaching",
        "urgency",
        "arrival gap",
        "next arrival",
        "their gap",
        "arrival vy",
        "reply vy",
        "my y",
        "crossing time",
    ),
    outputs=_OUTPUTS,
    encode=encode_foresight,
    decode=decode,
)
