"""What an agent is shown."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Generic, NoReturn, Self, TypeVar

import attrs

from aig.core.errors import AccessDenied, AigError
from aig.core.events import ObservationTarget
from aig.core.options import Options

if TYPE_CHECKING:
    from aig.core.game import AnyGame

SightT = TypeVar("SightT")


class Token:
    """An agent's key to its views in one match. It has no content, only its identity."""

    __slots__ = ()

    def __repr__(self) -> str:
        return "<token>"


@attrs.frozen
class Seat:
    """What all of one agent's views in a match share. It holds the game's class, not the game."""

    game_type: "type[AnyGame]"
    options: Options
    index: int
    count: int
    token: Token = attrs.field(factory=Token)
    scores: tuple[float, ...] | None = None


class StateView(Generic[SightT]):
    """A read-only snapshot of what one seat may see.

    It wraps the `sight` that `Game.observe` returned. `get_property` reads a dict keyed by
    `(object, property)`, or else `sight.object.property`, where a hidden object is None. A game
    may instead subclass it, overriding `_lookup` and adding typed accessors.
    """

    __slots__ = ("_frame", "_seat", "_sight")

    _sight: SightT
    _frame: int
    _seat: Seat

    @classmethod
    def _of(cls, sight: SightT, frame: int, seat: Seat) -> Self:
        """There is no `__init__`, since calling one would slow the frame loop."""
        view = cls()
        view._sight, view._frame, view._seat = sight, frame, seat
        return view

    @property
    def sight(self) -> SightT:
        """All that this seat sees, as plain data."""
        return self._sight

    @property
    def frame(self) -> int:
        """How many frames have been played: 0 at the first decision."""
        return self._frame

    @property
    def seat(self) -> int:
        return self._seat.index

    @property
    def options(self) -> Options:
        """The game's public options."""
        return self._seat.options

    @property
    def scores(self) -> tuple[float, ...] | None:
        """The scores by seat if `simulate` reached the end of the match, and otherwise None."""
        return self._seat.scores

    def get_property(self, object: Any, property: Any, token: Token) -> Any:
        """One property of one object.

        Raises `AccessDenied` unless `token` is this seat's for this match, and the seat may see it.
        """
        self._check(token)
        return self._lookup(object, property)

    def _check(self, token: Token) -> None:
        if token is not self._seat.token:
            raise AccessDenied("That is not this seat's token for this match: pass self.token.")

    def _lookup(self, object: Any, property: Any) -> Any:
        try:
            if isinstance(self._sight, Mapping):
                return self._sight[object, property]
            return getattr(getattr(self._sight, object), property)
        except (AttributeError, KeyError, TypeError):
            raise AccessDenied(f"Seat {self.seat} may not see {property} of {object}.") from None

    def simulate(self, mine: Any = None, *others: Any, frames: int = 1) -> Self:
        """The view after `frames` frames of these commands, by the game's own rules.

        `others` are the other seats' commands in seat order; a seat without one plays the game's
        idle command. The real match is untouched. Only games without hidden state allow this.
        """
        seat = self._seat
        if len(others) >= seat.count:
            raise AigError(f"simulate() got {len(others) + 1} commands for {seat.count} seats.")
        if seat.scores is not None:
            return self
        game = seat.game_type(**seat.options)
        state = game.imagine(self)
        given = [*others, *[None] * (seat.count - 1 - len(others))]
        given.insert(seat.index, mine)
        given = [game.idle_command if command is None else command for command in given]
        unheard = ObservationTarget()
        played = 0
        while played < frames and not game.is_over(state):
            commands = [None] * seat.count
            for index in game.acting_seats(state, seat.count):
                if given[index] is None:
                    raise AigError(f"simulate() needs a command for seat {index}, which acts now.")
                commands[index] = game.check_command(state, index, given[index])
            game.step(state, commands, unheard)
            played += 1
        if game.is_over(state):
            scores = tuple(game.score(state, index) for index in range(seat.count))
            seat = attrs.evolve(seat, scores=scores)
        return self._of(game.observe(state, seat.index), self._frame + played, seat)

    if not TYPE_CHECKING:

        def GetProperty(self, *_: object) -> NoReturn:
            raise AttributeError("GetProperty is spelt get_property(object, property, token).")
