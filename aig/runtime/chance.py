"""Who draws random numbers, and the global generators, which agents use besides their own."""

import contextlib
import importlib
import random
import sys
import weakref
from collections.abc import Iterator
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any, ClassVar, cast

from aig.core.agent import AnyAgent
from aig.core.game import AnyGame
from aig.core.seeds import derive_seed, game_rng

_NUMPY = "numpy.random"


class Dice:
    """One seeded stream of the global generators. Several can take turns in a process."""

    _held: ClassVar["Dice | None"] = None

    def __init__(self, seed: int) -> None:
        self._put_down()
        self._seed = derive_seed(seed, "global")
        self._state: tuple[Any, ...] = ()
        _seed(self._seed)
        Dice._held = self
        if _NUMPY not in sys.modules and _LateSeeder not in sys.meta_path:
            sys.meta_path.insert(0, _LateSeeder)

    def take(self) -> None:
        """Make the global generators go on from where this stream stopped."""
        if Dice._held is not self:
            self._put_down()
            _set_state(self._state, self._seed % 2**32)
            Dice._held = self

    def was_thrown(self) -> bool:
        """Whether anything has been drawn from this stream. Asking spoils it."""
        self.take()
        throw = _throw()
        _seed(self._seed)
        return throw != _throw()

    @staticmethod
    def _put_down() -> None:
        if Dice._held is not None:
            Dice._held._state = _get_state()
            Dice._held = None


class _LateSeeder:
    """Seeds numpy's generator as it is imported, so that those who do without need not load it."""

    @staticmethod
    def find_spec(name: str, path: Any, target: object = None) -> ModuleSpec | None:
        spec: Any = PathFinder.find_spec(name, path) if name == _NUMPY else None
        if spec is None:
            return None
        run = spec.loader.exec_module

        def run_and_seed(module: ModuleType) -> None:
            run(module)
            if Dice._held is not None:
                module.seed(Dice._held._seed % 2**32)

        spec.loader.exec_module = run_and_seed
        return cast(ModuleSpec, spec)


@contextlib.contextmanager
def borrowed_generators() -> Iterator[None]:
    """Give the caller its global generators back as they were, whatever `Dice` did to them."""
    before = _get_state()
    try:
        yield
    finally:
        Dice._put_down()
        _set_state(before, None)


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


def _numpy() -> ModuleType | None:
    return importlib.import_module(_NUMPY) if _NUMPY in sys.modules else None


def _seed(seed: int) -> None:
    random.seed(seed)
    if numpy := _numpy():
        numpy.seed(seed % 2**32)


def _throw() -> tuple[float, float | None]:
    numpy = _numpy()
    return random.random(), numpy.random() if numpy else None


def _get_state() -> tuple[Any, ...]:
    if not (numpy := _numpy()):
        return (random.getstate(),)
    name, key, *rest = numpy.get_state()
    return random.getstate(), name, key.tolist(), *rest


def _set_state(state: tuple[Any, ...], numpy_seed: int | None) -> None:
    """`numpy_seed` is for a state that was taken before numpy's generator was imported."""
    random.setstate(state[0])
    if numpy := _numpy():
        if state[1:]:
            numpy.set_state(state[1:])
        else:
            numpy.seed(numpy_seed)
