"""Trying a submission as a tournament would, for its author."""

import itertools
from collections.abc import Sequence
from typing import Any

import attrs

from aig.core.game import AnyGame
from aig.core.result import Fault
from aig.runtime.conduct import Conduct, Limits
from aig.runtime.entrants import Entrant, fill_seats
from aig.runtime.matches import play_match
from aig.tournaments.records import round_seed


@attrs.frozen
class Trial:
    """One match, from the side of the entrant that is being checked."""

    names: Sequence[str]
    seat: int
    scenario: str
    seed: int
    frames: int
    fault: Fault | None
    conduct: Conduct


@attrs.frozen
class Check:
    name: str
    trials: Sequence[Trial]
    """They end with the first that has a fault."""

    @property
    def fault(self) -> Fault | None:
        return self.trials[-1].fault

    @property
    def slowest(self) -> Trial:
        return max(self.trials, key=lambda trial: trial.conduct.slowest)

    @property
    def output(self) -> Sequence[tuple[int, str]]:
        """What it printed in the match with the fault, or else in the first in which it did."""
        trials = self.trials[-1:] if self.fault else self.trials
        return next((trial.conduct.output for trial in trials if trial.conduct.output), [])

    def to_json(self) -> dict[str, Any]:
        fault, slowest = self.fault, self.slowest.conduct
        return {
            "name": self.name,
            "matches": len(self.trials),
            "fault": fault and fault.kind,
            "frame": fault and fault.frame,
            "message": fault and fault.message,
            "traceback": fault and fault.traceback,
            "output": [{"frame": frame, "text": text} for frame, text in self.output],
            "slowest": {"frame": slowest.slowest_frame, "seconds": slowest.slowest},
        }


def check(game: AnyGame, entrant: Entrant, rounds: int, seed: int, limits: Limits) -> Check:
    """Play every scenario from every seat, against the game's opponent, until there is a fault."""
    players = fill_seats(game, [entrant])
    trials = []
    for round, scenario, seat in itertools.product(
        range(rounds), game.scenarios(), range(game.seats)
    ):
        seated, match_seed = players[-seat:] + players[:-seat], round_seed(seed, round)
        played = play_match(scenario, seated, match_seed, limits=limits)
        result, names = played.result, [each.name for each in seated]
        fault, conduct = result.players[seat].fault_report, played.conduct[seat]
        trials.append(
            Trial(names, seat, scenario.scenario, match_seed, result.frames, fault, conduct)
        )
        if fault:
            break
    return Check(entrant.name, trials)
