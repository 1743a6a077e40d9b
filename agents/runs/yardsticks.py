"""A champion against players that it has not trained on, in ordinary matches."""

import collections
import math
import statistics
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import attrs

from aig.agents.runs.result import Trial, WinDrawLoss
from aig.agents.search.agents import MCTS, Random
from aig.core.agent import AnyAgent, seat_agent
from aig.core.events import Observer
from aig.core.fingerprints import fingerprint
from aig.core.game import AnyGame
from aig.core.seeds import derive_seed
from aig.core.sides import sides_of
from aig.core.system import FramePlayed, GameSystem
from aig.core.view import StateView
from aig.jobs import Jobs
from aig.simulator import GameTable, Simulation

_MATCHES_IN_A_JOB, _LONGEST_OPENING = 4, 4


def plain_rival(simulations: int) -> AnyAgent:
    return MCTS(simulations) if simulations else Random()


def rival_name(simulations: int) -> str:
    return f"mcts(simulations={simulations})" if simulations else "random"


def opening_length(frames: float) -> int:
    """How many random moves may begin a match that usually has so many frames."""
    return min(_LONGEST_OPENING, int(frames / 3))


class _Played(NamedTuple):
    identity: str
    """The same for two that are the same match."""
    outcome: int
    measures: dict[str, float]


@attrs.frozen
class Pairing:
    """The champion takes each side in turn, and the rival all the others."""

    game: AnyGame
    seats: int
    champion: Callable[[], AnyAgent]
    rival: Callable[[], AnyAgent]
    opening: int = 0
    """For so many frames, every seat plays at random."""

    @property
    def in_a_round(self) -> int:
        """A round has a match for each scenario and side."""
        return len(self.game.scenarios()) * len(sides_of(self.game, self.seats))

    def trial(self, name: str, jobs: Jobs, matches: int, seed: int) -> Trial:
        """It plays whole rounds, so that every scenario and side counts the same."""
        matches = math.ceil(matches / self.in_a_round) * self.in_a_round
        firsts = range(0, matches, _MATCHES_IN_A_JOB)
        shares = [range(matches)[first:][:_MATCHES_IN_A_JOB] for first in firsts]
        futures = [jobs.submit(self._play_all, seed, each) for each in shares]
        played = [match for future in futures for match in future.result()]
        counts = collections.Counter({each.identity: each.outcome for each in played}.values())
        means = {
            measure: statistics.fmean(each.measures[measure] for each in played)
            for measure in played[0].measures
        }
        total, tally = means["score"] * len(self.game.scenarios()), WinDrawLoss.of(counts)
        return Trial(name, sum(tally), means, total, tally)

    def _play_all(self, seed: int, numbers: Sequence[int]) -> list[_Played]:
        table = GameTable(self.game.scenarios(), self.seats)
        return [self._play(table, seed, *divmod(each, len(table.sides))) for each in numbers]

    def _play(self, table: GameTable, seed: int, turn: int, place: int) -> _Played:
        game, side = table.scenarios[turn % len(table.scenarios)], table.sides[place]
        system = GameSystem(game, derive_seed(seed, turn))
        for seat in range(self.seats):
            agent = self.champion() if seat in side else self.rival()
            system.register_agent(_LateStarter(agent, self.opening) if self.opening else agent)
        frames = system.attach(Observer(FramePlayed.stream, table.longest))
        system.start()
        beginning = repr(system.view(side[0]).sight)
        system.run_game()
        commands = (repr(each.commands) for each in frames if isinstance(each, FramePlayed))
        ending = Simulation(table, game, system.state)
        measures = {**ending.measure(side[0])._asdict(), "frames": system.frame}
        identity = fingerprint([place, beginning, *commands, repr(measures)])
        return _Played(identity, ending.outcome(side[0]), measures)


class _LateStarter(Random):
    def __init__(self, agent: AnyAgent, frames: int) -> None:
        self.agent, self.frames = agent, frames

    def on_start(self, state_view: Any) -> None:
        seat_agent(self.agent, state_view._seat, self.rng.getrandbits(62))
        self.agent.on_start(state_view)
        self.observer = self.agent.observer  # since events come to the agent that has the seat

    def decide(self, state_view: StateView[Any], dt: float) -> Any:
        decide = super().decide if state_view.frame < self.frames else self.agent.decide
        return decide(state_view, dt)
