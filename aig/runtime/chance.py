"""Who draws random numbers, and the global generators, which agents use besides their own."""

import contextlib
import random
import weakref
from collections.abc import Iterator
from typing import Any, ClassVar

from aig.core.agent import AnyAgent
from aig.core.game import AnyGame
from aig.core.seeds import derive_seed, game_rng


class Dice:
    """One seeded stream of the global generators. Several can take turns in a process."""

    _held: ClassVar["Dice | None"] = None

    def __init__(self, seed: int) -> None:
        self._put_down()
        seed = derive_seed(seed, "global")
        _seed(seed)
        self._first_throw = _throw()
        _seed(seed)
        self._state: tuple[Any, ...] = ()
        Dice._held = self

    def take(self) -> None:
        """Make the global generators go on from where this stream stopped."""
        if Dice._held is not self:
            self._put_down()
            _set_state(self._state)
            Dice._held = self

    def was_thrown(self) -> bool:
        """Whether anything has been drawn from this stream. Asking draws from it."""
        self.take()
        return _throw() != self._first_throw

    @staticmethod
    def _put_down() -> None:
        if Dice._held is not None:
            Dice._held._state = _get_state()
            Dice._held = None


@contextlib.contextmanager
def borrowed_generators() -> Iterator[None]:
    """Give the caller its global generators back as they were, whatever `Dice` did to them."""
    before = _get_state()
    try:
        yield
    finally:
        Dice._put_down()
        _set_state(before)


def used_rng(agent: AnyAgent, seed: int) -> bool:
    """Whether an agent has drawn from the `rng` that it was given. Asking draws from it."""
    gift = vars(agent).get("_gifts", {}).get("rng")
    return gift is not None and gift.random() != random.Random(seed).random()


def uses_chance(game: AnyGame) -> bool:
    """Whether a game draws from its stream as a match starts, or keeps the stream for later."""
    rng = game_rng(0)
    _state = game.start(game.seats, rng)
    drawn, kept = rng.getstate() != game_rng(0).getstate(), weakref.ref(rng)
    del rng
    return drawn or kept() is not None


def _seed(seed: int) -> None:
    import numpy as np

    random.seed(seed)
    np.random.seed(seed % 2**32)


def _throw() -> tuple[float, float]:
    import numpy as np

    return random.random(), np.random.random()


def _get_state() -> tuple[Any, ...]:
    import numpy as np

    state: Any = np.random.get_state()
    return random.getstate(), state[0], state[1].tolist(), *state[2:]


def _set_state(state: tuple[Any, ...]) -> None:
    import numpy as np

    random.setstate(state[0])
    np.random.set_state(state[1:])
