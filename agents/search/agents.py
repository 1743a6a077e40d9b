"""The agents that every game has."""

import copy
import functools
import math
from abc import abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from aig.core.agent import Agent, GameT
from aig.core.commands import Choice
from aig.core.errors import AigError
from aig.core.game import AnyGame, overrides
from aig.core.registry import Offer
from aig.core.validation import require_between, require_whole
from aig.core.view import StateView

if TYPE_CHECKING:
    from aig.agents.search.engine import Engine
    from aig.agents.search.network import Guide

MAX_SIMULATIONS = 2_000_000
"""Their tree takes some hundreds of megabytes."""
NEEDS_STATES = (
    "a search needs states to play on. Give the game `imagine(view)` if it hides nothing, and"
    " otherwise `guess(view, rng)`"
)
_SHARE_OF_BANK, _SECONDS_WITHOUT_CLOCK = 0.08, 0.1
_SHARE_OF_MOVE = 0.55
"""A last collection of the tree's memory can add a third to a search, and cannot be cut short."""
_RESERVE = 0.03
"""The seconds that a search leaves for page faults, Python's collector and sending its answer."""


class Random(Agent[Any]):
    """Gives any legal command, each as likely as the next."""

    is_general, _registered_name = True, "random"

    def decide(self, state_view: StateView[Any], dt: float) -> Any:
        commands = state_view._seat.rulebook.commands
        if isinstance(commands, Choice):
            return self.rng.choice(state_view.legal_commands)
        return commands.sample(self.rng)


def _then_compile(start: Callable[[Any, Any], None]) -> Callable[[Any, Any], None]:
    """Compile the search when an agent's whole `on_start` has run, whether or not it calls `super`.

    Any earlier, `evaluate` may lack attributes that it reads. Any later, the agent's clock runs.
    """

    @functools.wraps(start)
    def on_start(self: Any, state_view: Any) -> None:
        start(self, state_view)
        if type(self).on_start is on_start and self.simulations != 0:
            self._engine(state_view).prepare(state_view, self._helper())

    vars(on_start)["compiles"] = True
    return on_start


class Searcher(Agent[GameT]):
    """An agent that searches a tree, for so many simulations or so much time."""

    simulations: int | None = 1_000
    seconds: float | None = None
    _compiles = True
    _fewest_simulations, _time_left = 1, 0.0

    def __init__(self, simulations: Any = ..., *, seconds: float | None = None) -> None:
        if seconds is not None:
            if simulations not in (..., None):
                raise AigError("Give a search either simulations or seconds, not both.")
            require_between("seconds", seconds, 0.0001, 3_600)
            self.simulations, self.seconds = None, seconds
        elif simulations is not ...:
            if simulations is not None:
                require_whole("simulations", simulations, self._fewest_simulations, MAX_SIMULATIONS)
            self.simulations = simulations

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if not hasattr(cls.on_start, "compiles"):
            subclass: Any = cls
            subclass.on_start = _then_compile(cls.on_start)

    @property
    def reads_clock(self) -> bool:
        return self.simulations is None or self.seconds is not None

    def on_start(self, state_view: Any) -> None:
        """A subclass may set here what its `evaluate` reads. The search is compiled after it."""

    def decide(self, state_view: Any, dt: float) -> Any:
        seed, engine = self.rng.getrandbits(62), self._engine(state_view)
        is_listed = isinstance(engine.rules.game.commands, Choice)
        if is_listed and len(legal := state_view.legal_commands) == 1:
            return legal[0]
        limit = None if self.reads_clock else self.simulations
        return engine.decide(state_view, seed, self._helper(), limit, self._allowed(state_view))

    def _why_not_compiled(self, view: StateView[Any]) -> Exception | None:
        """After `on_start`: why the search has not compiled, or None if it has."""
        return None if self.simulations == 0 else self._engine(view).obstacle

    @abstractmethod
    def _engine(self, view: StateView[Any]) -> "Engine": ...

    @abstractmethod
    def _helper(self) -> Any:
        """What its kind of tree needs in order to value positions."""

    def _allowed(self, view: StateView[Any]) -> float:
        left = view.time_left()
        most = min(_SHARE_OF_MOVE * left, max(left - _RESERVE, left / 3))
        if self.seconds is not None:
            return min(self.seconds, most)
        if left == math.inf:
            return _SECONDS_WITHOUT_CLOCK
        # A bank runs down as it is used, whereas a fixed time for each move is there again.
        is_fixed, self._time_left = math.isclose(left, self._time_left, rel_tol=0.02), left
        return most if is_fixed else _SHARE_OF_BANK * left


class MCTS(Searcher[GameT]):
    """Monte Carlo tree search. For a stronger one, enter "mcts(simulations=10000)".

    With `simulations`, the same seed always gives the same moves. With `seconds` it thinks for so
    long about each move instead, and with `simulations=None` for as long as its clock allows.
    A subclass may give `evaluate`.
    """

    is_general, _registered_name = True, "mcts"

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        cls.is_general = False

    def evaluate(self, sight: Any) -> float:
        """How good a position is for this agent: any number, the greater the better.

        `sight` is what this agent would see there. Without it, random play to the end decides.
        """
        raise NotImplementedError

    @property
    def _evaluates(self) -> bool:
        return type(self).evaluate is not MCTS.evaluate

    def _engine(self, view: StateView[Any]) -> "Engine":
        from aig.agents.search.engine import Engine  # which loads numpy
        from aig.agents.search.playouts import PlainSearch

        return Engine.of(view, PlainSearch, type(self) if self._evaluates else None)

    def _helper(self) -> Any:
        """The agent as the search sees it: without what ties it to the real match."""
        if not self._evaluates:
            return None
        judge = copy.copy(self)
        for name in ("on_start", "decide", "on_end", "token", "observer", "_injected_attributes"):
            vars(judge).pop(name, None)
        judge.rng, judge._time_left = copy.copy(self.rng), 0.0
        return judge


class GuidedSearcher(Searcher[Any]):
    """A search that a trained network guides."""

    guide: "Guide"

    def _engine(self, view: StateView[Any]) -> "Engine":
        from aig.agents.search.engine import Engine
        from aig.agents.search.guided import GuidedSearch

        return Engine.of(view, GuidedSearch, self.guide.encode)

    def _helper(self) -> "Guide":
        return self.guide


def can_search(game_type: type[AnyGame]) -> bool:
    return overrides(game_type, "imagine") or overrides(game_type, "guess")


def general_agents(game_type: type[AnyGame]) -> Offer:
    return {"random": Random, "mcts": MCTS if can_search(game_type) else NEEDS_STATES}
