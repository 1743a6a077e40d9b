"""Telling a game's author of a mistake in the game, and how to see it again."""

import contextlib
import os
from collections.abc import Iterator, Sequence

from aig.core.errors import Breakdown
from aig.core.options import parameters
from aig.core.sides import sides_of
from aig.core.system import GameSystem, stops_everything
from aig.core.text import command_line
from aig.core.watchdog import method_at_fault, watched
from aig.entrants.entrant import Entrant
from aig.usercode.games import game_file
from aig.usercode.loader import users_error


@contextlib.contextmanager
def blaming_the_game(system: GameSystem, entrants: Sequence[Entrant]) -> Iterator[None]:
    """Turn a game's exception, exit or hang into a `Breakdown` that names the match."""
    try:
        with watched(system.game):
            yield
    except Breakdown as error:
        raise Breakdown(f"{error}\n{_whereabouts(system, entrants)}") from None
    except (Exception, SystemExit) as error:
        method = method_at_fault(system.game, error)
        if method is None or stops_everything(error) or isinstance(error, BrokenPipeError):
            raise
        failure = users_error(f"{method} failed", error)
        raise Breakdown(f"{failure}\n{_whereabouts(system, entrants)}") from error


def _whereabouts(system: GameSystem, entrants: Sequence[Entrant]) -> str:
    game, source = system.game, game_file(system.game)
    players = [entrants[side[0]] for side in sides_of(game, len(entrants))]
    name = game.name
    if source:
        with contextlib.suppress(ValueError):  # On Windows it may be on another drive.
            name = f"{os.path.relpath(source.path)}:{type(game).__name__}"
    command = ["aig", "play", name, *(each.origin for each in players), "--seed", str(system.seed)]
    defaults = parameters(type(game))
    for option, value in game.options.items():
        if value != defaults[option].default:
            command += ["--set", f"{option}={value}"]
    match = " against ".join(each.name for each in players)
    return (
        f"This was in frame {system.frame:,} of {match}. To repeat it:\n  {command_line(command)}"
    )
