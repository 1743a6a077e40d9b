"""An agent class in this process: a built-in one, a genome's, or one passed as an object."""

import inspect
import random
import sys
from pathlib import Path
from typing import Self

import attrs

from aig.core.agent import AnyAgent
from aig.core.errors import AigError, about
from aig.core.fingerprints import file_fingerprint
from aig.core.game import AnyGame
from aig.core.registry import built_in_agents
from aig.entrants.entrant import Entrant, Fingerprint, Player, Seating
from aig.entrants.in_process import keep_time, loading, watch_returns
from aig.entrants.isolation.activity import Activity
from aig.entrants.python.arguments import construct
from aig.usercode.games import game_file

BUILT_IN = "built in"
"""The `Fingerprint.content` of aig's own agents. Their play never changes under the same name."""
IN_GAME_FILE = "in the game's file"
"""The same for an agent in the game's file. A tournament notices changes to that file anyway."""


@attrs.frozen
class ClassEntrant(Entrant):
    """It plays in the match's own process, so it has a clock to look at, but no limits."""

    cls: type[AnyAgent]
    arguments: str = ""

    @property
    def agent_type(self) -> type[AnyAgent] | None:
        return None if self.arguments else self.cls

    def fingerprint(self, game: AnyGame) -> Fingerprint:
        return Fingerprint(self.own_name, self._content(game))

    def launch(self, seating: Seating, seed: int) -> Player:
        with loading():
            agent = self.make_agent(seating.game)
        if self._is_ours and not getattr(agent, "reads_clock", False):
            return Player(agent, used_chance=lambda: _has_drawn(agent, seed))
        activity = Activity()
        if seating.limits:
            watch_returns(agent)
            keep_time(agent, seating.limits, activity)
        return Player(agent, activity)

    def with_arguments(self, arguments: str) -> Self:
        """aig's own agents are quick to make, so wrong arguments are refused before any match."""
        if self._is_ours:
            with about(self.origin + arguments):
                try:
                    construct(self.cls, arguments)
                except TypeError:
                    names = " and ".join(inspect.signature(self.cls).parameters)
                    accepted = f"only {names}" if names else "no arguments"
                    raise AigError(f"It takes {accepted}.") from None
        return attrs.evolve(self, arguments=arguments)

    def make_agent(self, game: AnyGame) -> AnyAgent:
        return construct(self.cls, self.arguments)

    @property
    def _is_ours(self) -> bool:
        """Whether it is one of aig's own, which use no chance but `rng` and set `reads_clock`."""
        return self.cls.__module__.startswith("aig.")

    def _content(self, game: AnyGame) -> str | None:
        cls = self.cls
        # A class that is made from data, such as a genome, gives the fingerprint of that.
        if of_its_data := vars(cls).get("_data_fingerprint"):
            return str(of_its_data())
        if game_file(game) and cls.__module__ == type(game).__module__:
            return IN_GAME_FILE
        if cls not in built_in_agents(type(game)).values():
            return None
        if self._is_ours:
            return BUILT_IN
        return file_fingerprint(Path(sys.modules[cls.__module__].__file__ or ""))


def _has_drawn(agent: AnyAgent, seed: int) -> bool:
    return hasattr(agent, "rng") and agent.rng.random() != random.Random(seed).random()
