"""Gymnasium: one seat learns."""

from typing import Any

import gymnasium

from aig.agents.policy import Observation
from aig.core.errors import AigError
from aig.core.files import StrPath
from aig.core.game import AnyGame
from aig.core.options import require_whole
from aig.entrants.finding import Spec, find_entrants
from aig.rl.arena import RENDER_MODES, Arena, pick


class GameEnv(gymnasium.Env[Observation, Any]):
    """A game, by its name, its file or as an object. Further keywords are its options.

    An observation is the inputs of the `encoding`, an action is one of the game's commands, held
    for `repeat` decisions, and the reward is the change in the game's fitness. Each reset draws a
    scenario, a `seat` unless one is given, and an `opponent` if that names several entrants.
    """

    metadata = {"render_modes": RENDER_MODES}  # noqa: RUF012

    def __init__(
        self,
        game: AnyGame | StrPath,
        *,
        opponent: Spec | list[Spec] | None = None,
        seat: int | None = None,
        encoding: str | None = None,
        repeat: int = 1,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        self._arena = arena = Arena(game, options, encoding, repeat, render_mode)
        self.game = game = arena.game
        if seat is not None:
            require_whole("seat", seat, 0, game.seats - 1)
        if game.seats == 1 and opponent:
            raise AigError(f"{game.name} is played alone, so it takes no opponent.")
        opponent = opponent or game.opponent
        if game.seats > 1 and not opponent:
            raise AigError(f"{game.name} needs an opponent: pass opponent=ENTRANT.")
        named = opponent if isinstance(opponent, list) else [opponent] if opponent else []
        self._opponents = find_entrants(game, named)
        for each in self._opponents:
            each.require_loaded()
        self._seats = range(game.seats) if seat is None else [seat]
        self._seat = self._seats[0]
        self.observation_space = arena.observation_space()
        self.action_space = arena.action_space()
        self.render_mode = render_mode
        self.metadata = {**self.metadata, "render_fps": arena.frames_per_second}

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        rng = self.np_random
        self._seat = pick(rng, self._seats)
        players = [
            None if seat == self._seat else pick(rng, self._opponents)
            for seat in range(self.game.seats)
        ]
        feedback = self._arena.reset(rng, players)[self._seat]
        return feedback.observation, feedback.info

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        return self._arena.step({self._seat: action})[self._seat][:]

    def render(self) -> Any:
        return self._arena.picture() if self.render_mode else None
