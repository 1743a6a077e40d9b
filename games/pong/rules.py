"""The rules of Pong, in the subset of Python that numba compiles."""

from collections.abc import Sequence
from typing import NamedTuple

import attrs

from aig.core.events import ObservationTarget
from aig.core.learning import named
from aig.games.pong.names import Command, Hit, Object

BALL_LIMIT = 780.0
"""The ball touches a wall when its centre is this far out."""
FACE = 580.0
"""The ball meets a paddle's inner face when its centre is this far out."""
REACH = 110.0
"""The ball is returned if its centre is this close to the paddle's."""
PADDLE_LIMIT = 690.0
SPIN = 0.1
SPEED_UP = 1.1
OVERTIME_AFTER = 1_200
MAX_FRAMES = 18_000
ENDLESS_SPEED = 1e15
"""Overtime's crossings shorten geometrically, so infinitely many fit into a finite time. A rally
that reaches this speed is in that limit: no paddle will move again, and it is called a draw."""

LEFT, RIGHT, NOBODY = 0, 1, -1
GO_UP, GO_DOWN, STOP, DO_NOTHING = Command


class Settings(NamedTuple):
    dt: float
    paddle_speed: float
    overtime_speed_up: float
    paddle_step: float
    """How far a paddle moves in a frame."""


@attrs.define
class Court:
    ball_vx: float
    ball_vy: float
    ball_x: float = 0.0
    ball_y: float = 0.0
    left_y: float = 0.0
    left_v: float = 0.0
    right_y: float = 0.0
    right_v: float = 0.0
    left_returns: int = 0
    right_returns: int = 0
    frame: int = 0
    winner: int = NOBODY
    over: bool = False


class Sight(NamedTuple):
    """The court as one seat sees it."""

    side: float
    """-1 on the left and 1 on the right."""
    ball_x: float
    ball_y: float
    ball_vx: float
    ball_vy: float
    my_y: float
    my_v: float
    their_y: float
    their_v: float
    settings: Settings


class Measures(NamedTuple):
    fitness: float
    score: float
    returns: float
    miss: float
    """By how much the seat's paddle is from the ball's height, if it has lost."""


def observe(settings: Settings, court: Court, seat: int) -> Sight:
    # fmt: off
    if seat == LEFT:
        return named(Sight, (-1.0, court.ball_x, court.ball_y, court.ball_vx, court.ball_vy,
                             court.left_y, court.left_v, court.right_y, court.right_v, settings))
    return named(Sight, (1.0, court.ball_x, court.ball_y, court.ball_vx, court.ball_vy,
                         court.right_y, court.right_v, court.left_y, court.left_v, settings))
    # fmt: on


def step(
    settings: Settings, court: Court, commands: Sequence[Command], events: ObservationTarget | None
) -> None:
    play(settings, court, commands, events, True)


def coast(settings: Settings, court: Court, commands: Sequence[Command]) -> bool:
    return play(settings, court, commands, None, False)


def play(
    settings: Settings,
    court: Court,
    commands: Sequence[Command],
    events: ObservationTarget | None,
    collide: bool,
) -> bool:
    """Play a frame, and say whether the ball touched nothing, as it nearly always does."""
    dt, speed = settings.dt, settings.paddle_speed
    court.frame += 1
    court.left_v = steer(court.left_v, commands[LEFT], speed)
    court.right_v = steer(court.right_v, commands[RIGHT], speed)

    x, y = court.ball_x + court.ball_vx * dt, court.ball_y + court.ball_vy * dt
    was_out = court.ball_x if x > 0.0 else -court.ball_x
    clear = abs(y) < BALL_LIMIT and abs(x) < (FACE if was_out < FACE else BALL_LIMIT)
    if collide and not clear:
        fly(settings, court, events)
    else:
        court.ball_x, court.ball_y = x, y

    court.left_y, court.left_v = slide(court.left_y, court.left_v, dt)
    court.right_y, court.right_v = slide(court.right_y, court.right_v, dt)
    court.over |= court.frame >= MAX_FRAMES  # a store inside an `if` would not vectorise
    return clear


def steer(velocity: float, command: Command, speed: float) -> float:
    # A chain of ifs would compile to a switch, which does not vectorise.
    steered = speed * (command is GO_UP) - speed * (command is GO_DOWN)
    return velocity if command is DO_NOTHING else steered


def slide(y: float, velocity: float, seconds: float) -> tuple[float, float]:
    """A paddle's height and velocity some time later."""
    y += velocity * seconds
    if abs(y) < PADDLE_LIMIT:
        return y, velocity
    return PADDLE_LIMIT if y > 0.0 else -PADDLE_LIMIT, 0.0


def fly(settings: Settings, court: Court, events: ObservationTarget | None) -> None:
    """Move the ball through one frame, from each paddle line or side wall to the next."""
    remaining = settings.dt
    while not court.over:
        heading = 1.0 if court.ball_vx > 0 else -1.0
        out, speed = court.ball_x * heading, court.ball_vx * heading
        line = FACE if out < FACE else BALL_LIMIT
        if out + speed * remaining < line:
            court.ball_x += court.ball_vx * remaining
            rise(court, remaining, events)
            return
        seconds = min((line - out) / speed, remaining)
        remaining -= seconds
        court.ball_x = line * heading
        rise(court, seconds, events)
        if line == FACE:
            meet_paddle(settings, court, settings.dt - remaining, events)
        else:
            court.winner, court.over = LEFT if heading > 0 else RIGHT, True
            if events is not None:
                wall = Object.RIGHT_WALL if heading > 0 else Object.LEFT_WALL
                events.emit(Hit(Object.BALL, wall))


def rise(court: Court, seconds: float, events: ObservationTarget | None) -> None:
    """Move the ball up or down, bouncing between the top and bottom walls."""
    court.ball_y += court.ball_vy * seconds
    while abs(court.ball_y) >= BALL_LIMIT and court.ball_y * court.ball_vy > 0:
        at_top = court.ball_y > 0
        court.ball_y = (2 * BALL_LIMIT if at_top else -2 * BALL_LIMIT) - court.ball_y
        court.ball_vy = -court.ball_vy
        if events is not None:
            events.emit(Hit(Object.BALL, Object.TOP_WALL if at_top else Object.BOTTOM_WALL))


def meet_paddle(
    settings: Settings, court: Court, elapsed: float, events: ObservationTarget | None
) -> None:
    """Return the ball, which is on a paddle's line, if the paddle is there at that instant."""
    on_right = court.ball_x > 0
    if on_right:
        y, velocity = slide(court.right_y, court.right_v, elapsed)
    else:
        y, velocity = slide(court.left_y, court.left_v, elapsed)
    if abs(court.ball_y - y) > REACH:
        return
    court.ball_vx *= -settings.overtime_speed_up if court.frame > OVERTIME_AFTER else -1.0
    court.ball_vy += SPIN * velocity
    court.over = abs(court.ball_vx) > ENDLESS_SPEED
    if on_right:
        court.right_returns += 1
    else:
        court.left_returns += 1
    if events is not None:
        events.emit(Hit(Object.BALL, Object.RIGHT_PADDLE if on_right else Object.LEFT_PADDLE))


def is_over(court: Court) -> bool:
    return court.over


def score(court: Court, seat: int) -> float:
    if court.winner == NOBODY:
        return 0.5
    return 1.0 if court.winner == seat else 0.0


def measure(settings: Settings, court: Court, seat: int) -> Measures:
    """Winning counts most. Returns, and losing narrowly, lead a beginner towards it."""
    points = score(court, seat)
    returns = float(court.left_returns if seat == LEFT else court.right_returns)
    my_y = court.left_y if seat == LEFT else court.right_y
    miss = abs(court.ball_y - my_y) if points == 0.0 else 0.0
    credited = 10.0 if points == 1.0 else min(returns, 10.0)  # a quick win is as good as any
    return Measures(points + 0.05 * credited - miss / 20_000, points, returns, miss)
