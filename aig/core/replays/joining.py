"""Matches that were played alone, from the same start, as one race."""

from collections.abc import Sequence

from aig.core.events import ObservationTarget
from aig.core.replays.recording import Replay
from aig.core.result import MatchResult
from aig.core.seeds import game_rng


def join_replays(replays: Sequence[Replay]) -> Replay | None:
    """Solo replays of one scenario and seed as one match, with a seat for each.

    That is None unless the game has so many seats, and everyone fares in it exactly as they did
    alone. Cars do, since they pass through one another.
    """
    first = replays[0]
    game, options = first.game, first.game.portable_options()
    are_alike = all(
        (len(each.names), each.seed, each.game.portable_options()) == (1, first.seed, options)
        for each in replays
    )
    if not are_alike or len(replays) > (game.max_seats or game.seats):
        return None

    players = tuple(each.result.players[0] for each in replays)
    seats, frames = len(replays), max(len(each.commands) for each in replays)
    commands = [
        tuple(each.commands[frame][0] if frame < len(each.commands) else None for each in replays)
        for frame in range(frames)
    ]
    state, events = game.start(seats, game_rng(first.seed)), ObservationTarget()
    for frame in range(frames + 1):
        for seat, player in enumerate(players):
            if player.fault_report and player.fault_report.frame == frame:
                game.withdraw(state, seat)
        if frame < frames:
            acting = [seat for seat, command in enumerate(commands[frame]) if command is not None]
            if game.is_over(state) or list(game.acting_seats(state, seats)) != acting:
                return None
            game.step(state, list(commands[frame]), events)
    if any(
        game.score(state, seat) != each.score for seat, each in enumerate(players) if not each.fault
    ):
        return None

    output = [line._replace(seat=seat) for seat, each in enumerate(replays) for line in each.output]
    result = MatchResult(frames, players, game.details(state))
    return Replay(game, first.seed, commands, result, sorted(output))
