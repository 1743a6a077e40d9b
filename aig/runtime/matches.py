"""Playing one match between entrants, so that no agent's fault can stop it."""

import contextlib
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import attrs

from aig.core.agent import Agent, AnyAgent
from aig.core.events import Observer
from aig.core.game import AnyGame
from aig.core.result import Fault, Forfeit, MatchResult
from aig.core.seeds import agent_seed, game_rng
from aig.core.system import GameSystem, stops_everything
from aig.runtime.chance import Dice, borrowed_generators, used_rng
from aig.runtime.conduct import Conduct, Footprint, Limits
from aig.runtime.entrants import Entrant
from aig.runtime.isolation.lodge import lodge_for
from aig.runtime.isolation.processes import on_one_core
from aig.runtime.isolation.proxy import Proxy
from aig.runtime.isolation.warden import Warden
from aig.runtime.residents import Resident


@attrs.frozen
class PlayedMatch:
    result: MatchResult
    conduct: tuple[Conduct, ...]
    """By seat."""
    footprints: tuple[Footprint, ...]
    seeded: bool
    """Whether the game or an agent drew a random number. If not, every seed gives this match."""


@attrs.frozen
class _Player:
    agent: AnyAgent
    drew: Callable[[], bool] = lambda: False
    conduct: Conduct = attrs.Factory(Conduct)
    footprint: Footprint = attrs.Factory(Footprint)


class Match:
    """A match between entrants, as a context in which `system` is ready to play.

    Code from files runs in processes of its own under `limits` or, without, in this process.
    """

    def __init__(
        self, game: AnyGame, entrants: Sequence[Entrant], seed: int, limits: Limits | None = None
    ) -> None:
        self.system = GameSystem(game, seed, on_fault="forfeit")
        self._entrants = entrants
        self._limits = limits
        self._players: list[_Player] = []
        self._wardens: list[Warden] = []

    def __enter__(self) -> "Match":
        with contextlib.ExitStack() as stack:
            stack.enter_context(borrowed_generators())
            self._dice = Dice(self.system.seed)
            for seat, entrant in enumerate(self._entrants):
                self._players.append(self._seat(entrant, agent_seed(self.system.seed, seat), stack))
                self.system.register_agent(self._players[-1].agent, entrant.name)
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()
        self._wardens.clear()

    @property
    def conduct(self) -> tuple[Conduct, ...]:
        """What each seat has printed and spent so far."""
        return tuple(player.conduct for player in self._players)

    def finish(self) -> PlayedMatch:
        """Play the rest of the match."""
        system = self.system
        result = system.run_game()
        seeded = (
            system.rng.getstate() != game_rng(system.seed).getstate()
            or self._dice.was_thrown()
            or any(player.drew() for player in self._players)
        )
        footprints = tuple(player.footprint for player in self._players)
        return PlayedMatch(result, self.conduct, footprints, seeded)

    def _seat(self, entrant: Entrant, seed: int, stack: contextlib.ExitStack) -> _Player:
        game = self.system.game
        if entrant.fault:
            return _Player(_Absent(entrant.fault))
        if entrant.submission and self._limits:
            lodge = lodge_for(game)  # first, or its host would be kept to this core for good
            stack.enter_context(on_one_core())
            try:
                warden = lodge.admit(entrant.submission, self._limits)
            except Forfeit as forfeit:
                return _Player(_Absent(forfeit.fault))
            stack.callback(warden.process.close)
            warden.neighbours = self._wardens
            self._wardens.append(warden)
            proxy = Proxy(game, warden, seed)
            return _Player(proxy, lambda: warden.drew, warden.conduct, warden.footprint)
        try:
            if entrant.submission is None:
                agent = entrant.make_agent(game)
                return _Player(agent, lambda: used_rng(agent, seed))
            resident = Resident(entrant.submission, game, seed)
        except BaseException as error:
            if stops_everything(error):
                raise
            return _Player(_Absent(Fault.from_error(error, 0, loading=True)))

        def drew() -> bool:
            return bool(resident.dice and resident.dice.was_thrown()) or used_rng(
                resident.agent, seed
            )

        return _Player(resident.agent, drew, resident.conduct, resident.footprint)


def play_match(
    game: AnyGame,
    entrants: Sequence[Entrant],
    seed: int = 0,
    spectators: Iterable[Observer] = (),
    limits: Limits | None = None,
) -> PlayedMatch:
    """Play one scenario, with the global generators seeded. A fault forfeits the match."""
    with Match(game, entrants, seed, limits) as match:
        for spectator in spectators:
            match.system.attach(spectator)
        return match.finish()


class _Absent(Agent[Any]):
    """Stands in for an entrant that could not be loaded."""

    def __init__(self, fault: Fault) -> None:
        self._fault = fault

    def on_start(self, state_view: Any) -> None:
        raise Forfeit(self._fault)

    def decide(self, state_view: Any, dt: float) -> Any:
        raise Forfeit(self._fault)
