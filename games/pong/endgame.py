"""An encoding for overtime, where rallies between strong players are decided.

It follows the ball through its next crossings, at overtime's pace, and tells the network how hard
each paddle will find it to keep up. Up and down are swapped when the ball will arrive falling, so
that what is learnt for one holds for the other.
"""

from collections.abc import Sequence
from typing import NamedTuple

from aig.core.learning import Architecture, Encoding
from aig.games.pong.encodings import landing
from aig.games.pong.names import Command
from aig.games.pong.rules import BALL_LIMIT, FACE, GO_DOWN, GO_UP, REACH, STOP
from aig.games.pong.sight import Sight


class Arrival(NamedTuple):
    """The ball on a paddle's line."""

    seconds: float
    """From now."""
    y: float
    vy: float
    crossing: float
    """The seconds that the ball takes from line to line, at the speed that it arrives with."""


def next_arrival(sight: Sight) -> Arrival:
    slowness = 1.0 / abs(sight.ball_vx)
    seconds = (FACE - (sight.ball_x if sight.ball_vx > 0 else -sight.ball_x)) * slowness
    y, vy = landing(sight.ball_y, sight.ball_vy, seconds)
    return Arrival(seconds, y, vy, 2 * FACE * slowness)


def after(sight: Sight, arrival: Arrival) -> Arrival:
    """On the other line, if the ball is returned without spin."""
    settings = sight.settings
    to_overtime = (settings.overtime_after - sight.rally_frames) * settings.dt
    quickening = 1.0 / settings.overtime_speed_up if arrival.seconds > to_overtime else 1.0
    crossing = arrival.crossing * quickening
    y, vy = landing(arrival.y, arrival.vy, crossing)
    return Arrival(arrival.seconds + crossing, y, vy, crossing)


def shortfall(sight: Sight, arrival: Arrival, paddle: float, way: float) -> float:
    """By how much a paddle that goes one way from now on falls short of the ball."""
    return (arrival.y - paddle) * way - REACH - sight.settings.paddle_speed * arrival.seconds


def squeezed(distance: float) -> float:
    """From -1 to 1, with most of that range for distances within the paddle's reach."""
    return distance / (REACH + abs(distance))


def pressure(
    sight: Sight, arrivals: tuple[Arrival, Arrival, Arrival], paddle: float, way: float
) -> float:
    """The worst shortfall at a paddle's next three arrivals."""
    first, second, third = arrivals
    later = max(shortfall(sight, second, paddle, way), shortfall(sight, third, paddle, way))
    return squeezed(max(shortfall(sight, first, paddle, way), later))


def onward(sight: Sight) -> float:
    """1 if the ball will reach the next line rising, and -1 if falling."""
    return 1.0 if next_arrival(sight).vy > 0 else -1.0


def encode(sight: Sight) -> tuple[float, ...]:
    first = next_arrival(sight)
    second = after(sight, first)
    third = after(sight, second)
    fourth = after(sight, third)
    fifth = after(sight, fourth)
    sixth = after(sight, fifth)
    approaching = sight.ball_vx * sight.side > 0
    mine = (first, third, fifth) if approaching else (second, fourth, sixth)
    theirs = (second, fourth, sixth) if approaching else (first, third, fifth)
    way, my_y, their_y = onward(sight), sight.my_y, sight.their_y
    return (
        1.0 if approaching else -1.0,
        1.0 if mine[0].seconds <= sight.settings.dt else 0.0,
        squeezed((mine[0].y - my_y) * way),
        squeezed((mine[1].y - my_y) * way),
        squeezed((theirs[0].y - their_y) * way),
        squeezed(shortfall(sight, mine[0], my_y, way)),
        squeezed(shortfall(sight, mine[0], my_y, -way)),
        pressure(sight, mine, my_y, way),
        pressure(sight, mine, my_y, -way),
        pressure(sight, theirs, their_y, way),
        pressure(sight, theirs, their_y, -way),
        abs(first.vy) * (1 / 300) - 1.0,
        first.y * way * (1 / BALL_LIMIT),
        first.crossing * 0.5,
    )


def decode(outputs: Sequence[float], sight: Sight) -> Command:
    along, against, stop = outputs[0], outputs[1], outputs[2]
    move = GO_UP if (along >= against) == (onward(sight) > 0) else GO_DOWN
    return STOP if stop > max(along, against) else move


ENDGAME = Encoding(
    name="endgame",
    inputs=(
        "approaching",
        "hitting",
        "arrival gap",
        "second gap",
        "their gap",
        "shortfall along",
        "shortfall against",
        "my pressure along",
        "my pressure against",
        "their pressure along",
        "their pressure against",
        "arrival speed",
        "arrival height",
        "crossing time",
    ),
    outputs=("along", "against", "stop"),
    encode=encode,
    decode=decode,
    architecture=Architecture(hidden=(12,)),
)
