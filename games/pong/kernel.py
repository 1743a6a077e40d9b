"""Pong tuned by hand for compiled matches. The rules need none of this.

In nearly every frame the ball touches nothing. `coast` plays such frames without a branch, so that
vector instructions play several matches at once.
"""

from collections.abc import Sequence

from aig.core.learning import Kernel
from aig.games.pong import rules
from aig.games.pong.names import Command
from aig.games.pong.rules import BALL_LIMIT, FACE, LEFT, RIGHT, Court, Rulebook, slide
from aig.games.pong.sight import observe


def coast(settings: Rulebook, court: Court, commands: Sequence[Command]) -> bool:
    """Play a frame as if the ball touched nothing, and say whether that was so."""
    dt, speed = settings.dt, settings.paddle_speed
    left_v = steer(court.left_v, commands[LEFT], speed)
    right_v = steer(court.right_v, commands[RIGHT], speed)
    court.left_y, court.left_v = slide(court.left_y, left_v, dt)
    court.right_y, court.right_v = slide(court.right_y, right_v, dt)
    x, y = court.ball_x + court.ball_vx * dt, court.ball_y + court.ball_vy * dt
    was_out = court.ball_x if x > 0.0 else -court.ball_x
    court.ball_x, court.ball_y = x, y
    court.frame += 1
    is_clear = abs(y) < BALL_LIMIT and abs(x) < (FACE if was_out < FACE else BALL_LIMIT)
    return is_clear & (court.frame < rules.MAX_FRAMES)


def steer(velocity: float, command: Command, speed: float) -> float:
    """The same as `rules.steer`, whose chain of `is` tests does not vectorise.

    This relies on the commands being numbered in the order up, down, stop, do nothing.
    """
    moving = speed if command.value < rules.GO_DOWN.value else -speed
    otherwise = 0.0 if command.value < rules.DO_NOTHING.value else velocity
    return moving if command.value < rules.STOP.value else otherwise


KERNEL = Kernel(
    split=lambda game, court: (game.settings, court),
    observe=observe,
    step=rules.step,
    coast=coast,
    is_over=rules.is_over,
    measure=rules.measure,
)
