"""What scripted players have in common."""

from collections.abc import Callable
from typing import Any, ClassVar

from aig.core.agent import Agent, GameT


class Reflex(Agent[GameT]):
    """An agent whose command is a function of the sight alone.

    The function is in the subset of Python that numba compiles, so evolution can train against it
    in compiled matches.
    """

    policy: ClassVar[Callable[[Any], Any]]

    def __init__(self) -> None:
        self._policy = type(self).policy

    def decide(self, state_view: Any, dt: float) -> Any:
        return self._policy(state_view._sight)
