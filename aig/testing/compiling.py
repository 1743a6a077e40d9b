"""Checking that a game compiles, and that it then plays as it does in Python."""

import random
from collections.abc import Callable, Sequence
from typing import Any

from aig.compiler.tools import Opaque, collected
from aig.core.commands import Choice
from aig.core.game import AnyGame
from aig.core.learning import Encoding
from aig.core.reflex import policy_of
from aig.core.registry import registered_agents
from aig.core.seeds import agent_seed, game_seed
from aig.core.system import GameSystem
from aig.core.watchdog import watched
from aig.simulator import CannotCompile, GameTable, GaveUp, Simulation, Simulator
from aig.simulator.audit import first_difference
from aig.simulator.scripts import Rulebooks, Script
from aig.testing.introspection import require


class _Lineup(Opaque):
    """Networks with random outputs, of which one may give its seat to the game's opponent."""

    def __init__(
        self, table: GameTable, encoding: Encoding | None, rival: Any, frames: int
    ) -> None:
        self.table, self.rulebooks, self.frames = table, Rulebooks(table), frames
        self.encode = encoding.encode if encoding else None
        self.decode = encoding.decode if encoding else None
        self.outputs = len(encoding.outputs) if encoding else 0
        self.policy: Callable[[Any], Any] | None = policy_of(rival)


class _Trial:
    """One match. The same methods play it compiled and in Python."""

    def __init__(self, lineup: _Lineup, scenario: int, seed: int, rival: Any) -> None:
        self.lineup, self.rivals_seat = lineup, seed % lineup.table.seats
        self.simulation = Simulation.start(lineup.table, scenario, random.Random(game_seed(seed)))
        self.rng, self.checksum = random.Random(seed), 0.0
        self.outputs = [0.0] * lineup.outputs
        self.script = None
        if rival and not lineup.policy:
            seat, seats = self.rivals_seat, lineup.table.seats
            self.script = Script(
                lineup.rulebooks, rival(), scenario, seat, seats, agent_seed(seed, seat)
            )

    def play(self) -> dict[str, Any]:
        if self.script is not None:
            self.script.begin(self.simulation, self.simulation.observe(self.rivals_seat))
        while not self.simulation.is_over() and self.simulation.frame < self.lineup.frames:
            self._play_frame()
            self = collected(self)
        simulation, seats = self.simulation, range(self.lineup.table.seats)
        return {
            "state": simulation.state,
            "the number of frames": simulation.frame,
            "the checksum of the inputs": self.checksum,
            "the measures": [[float(n) for n in simulation.measure(seat)] for seat in seats],
            "the outcomes": [simulation.outcome(seat) for seat in seats],
        }

    def _play_frame(self) -> None:
        simulation = self.simulation
        commands: list[Any] = [None] * self.lineup.table.seats
        for seat in simulation.acting():
            commands[seat] = simulation.check(seat, self._answer(seat, simulation.observe(seat)))
        simulation.step(commands)

    def _answer(self, seat: int, sight: Any) -> Any:
        lineup = self.lineup
        if seat == self.rivals_seat:
            if self.script is not None:
                return self.script.decide(self.simulation, sight)
            if lineup.policy is not None:
                return lineup.policy(sight)
        if lineup.encode is not None:
            for number in lineup.encode(sight):
                self.checksum = self.checksum * 0.999 + float(number)
        if lineup.decode is None:
            return self.rng.choice(self.simulation.legal(seat))
        if self.rng.random() < 0.3:  # outputs that last a while get further than pure noise
            self.outputs = [self.rng.uniform(-2, 2) for _ in self.outputs]
        return lineup.decode(tuple(self.outputs), sight)


def check_compiled(game: AnyGame, scenarios: Sequence[AnyGame], max_frames: int) -> None:
    """Play a match of each scenario with each encoding, the first against the game's opponent."""
    require(
        game.encodings or isinstance(game.commands, Choice),
        f"{game.name} has no `encodings`, and only networks play it compiled.",
    )
    rival = registered_agents(type(game)).get(game.opponent or "") if game.seats > 1 else None
    distinct = list({id(each): each for each in scenarios}.values())
    simulator = Simulator(distinct, game.seats)
    numbers = [[*map(id, distinct)].index(id(each)) for each in scenarios]
    usable: list[Encoding | None] = [
        each for each in game.encodings if not any(map(each.objection, distinct))
    ]
    try:
        for encoding in usable or [None]:
            _compare(
                simulator, _Lineup(simulator.table, encoding, rival, max_frames), rival, numbers
            )
            rival = None
    except CannotCompile as error:
        raise AssertionError(f"{game.name} does not compile.\n{error}") from None
    except GaveUp as reason:
        raise AssertionError(f"Only Python can finish a match of {game.name}. {reason}.") from None
    _check_search(distinct[0])


def _check_search(game: AnyGame) -> None:
    """Only a search uses `imagine` and `guess`, so start a match among the built-in `mcts`."""
    searcher: Any = registered_agents(type(game)).get("mcts")
    if searcher and searcher.is_general and isinstance(game.commands, Choice):
        system, agents = GameSystem(game), [searcher() for _ in range(game.seats)]
        for agent in agents:
            system.register_agent(agent)
        system.start()
        obstacle = agents[0]._why_not_compiled(system.view(0))
        require(obstacle is None, f"The search of {game.name} does not compile.\n{obstacle}")


def _compare(simulator: Simulator, lineup: _Lineup, rival: Any, scenarios: Sequence[int]) -> None:
    game = simulator.table.scenarios[0]
    with watched(game):
        trials = [_Trial(lineup, scenario, seed, rival) for seed, scenario in enumerate(scenarios)]
    program = simulator.program([_Trial.play], lineup.rulebooks.constants)
    program.prepare(trials)
    for seed, trial in enumerate(trials):
        run = program.start(trial)  # which copies it
        with watched(game):
            wanted = trial.play()  # first, so that a mistake in the game is raised as itself
        found = run.call(_Trial.play)
        for name in wanted:
            difference = first_difference(wanted[name], found[name], name)
            require(
                not difference,
                f"{game.name} plays otherwise compiled than in Python: with seed {seed},"
                f" {difference}. Unless the game draws on something besides its state and its"
                " `rng`, this is a fault in aig: please report it.",
            )
