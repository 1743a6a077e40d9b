"""What an agent is shown."""

import difflib
import functools
import math
from collections.abc import Mapping, Sequence
from time import process_time
from typing import TYPE_CHECKING, Any, Generic, NoReturn, Self, TypeVar

import attrs

from aig.core.commands import Choice, Commands
from aig.core.errors import AccessDenied, AigError
from aig.core.events import UNHEARD
from aig.core.options import Options

if TYPE_CHECKING:
    from aig.core.game import AnyGame

SightT = TypeVar("SightT")

_KEYS_SHOWN = 12


class Token:
    """An agent's key to its views in one match. It has no content, only its identity."""

    __slots__ = ()

    def __repr__(self) -> str:
        return "<token>"


class Timer:
    """When the decision in hand must be finished, by this process's CPU clock."""

    __slots__ = ("deadline",)

    def __init__(self) -> None:
        self.deadline = math.inf

    def allow(self, seconds: float) -> None:
        self.deadline = process_time() + seconds

    def left(self) -> float:
        return max(self.deadline - process_time(), 0.0)


class Rulebook:
    """What a seat knows of the game: its class and its public options, but not the game itself."""

    def __init__(self, game_type: "type[AnyGame]", options: Options) -> None:
        self.game_type, self.options = game_type, options

    @functools.cached_property
    def game(self) -> "AnyGame":
        """This seat's own copy of the game, to look ahead with."""
        return self.game_type(**self.options)

    @functools.cached_property
    def commands(self) -> Commands[Any]:
        return self.game.commands

    @functools.cached_property
    def has_own_choice(self) -> bool:
        """Whether the commands depend on the options."""
        return isinstance(vars(self.game).get("commands"), Choice)


@attrs.frozen
class Seat:
    """What all of one agent's views in a match share."""

    rulebook: Rulebook
    index: int
    count: int
    token: Token = attrs.field(factory=Token)
    timer: Timer = attrs.field(factory=Timer)
    legal: Sequence[Any] | None = None
    """The legal commands in one frame, unless the view can work them out for itself."""
    to_act: int | None = None
    """In a simulated view, the seat whose turn it is."""
    scores: tuple[float, ...] | None = None
    """In a simulated view of a match that has ended."""

    def with_legal(self, legal: Sequence[Any] | None) -> "Seat":
        return Seat(self.rulebook, self.index, self.count, self.token, self.timer, legal)

    def with_legal_in(self, game: "AnyGame", state: Any) -> "Seat":
        """With its legal commands in that state. It has none unless it is to act."""
        acts = not game.is_over(state) and self.index in game.acting_seats(state, self.count)
        return self.with_legal(tuple(game.list_legal_commands(state, self.index)) if acts else ())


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

    def spell_out(self) -> Any:
        """The sight as programs in other languages get it. Override it if the sight is packed."""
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
        return self._seat.rulebook.options

    @property
    def scores(self) -> tuple[float, ...] | None:
        """The scores by seat if `simulate` reached the end of the match, and otherwise None."""
        return self._seat.scores

    @property
    def to_act(self) -> int:
        """The seat whose turn it is. Only in a simulated view can that be another than this one."""
        seat = self._seat
        return seat.index if seat.to_act is None else seat.to_act

    @property
    def legal_commands(self) -> Sequence[Any]:
        """The commands that this seat may give now or, in a simulated view, the seat to act."""
        seat, game_type = self._seat, self._seat.rulebook.game_type
        if not isinstance(game_type.commands, Choice):
            raise AigError(f"The commands of {game_type.name} are numbers, not a list.")
        if seat.legal is not None:
            return seat.legal
        if not game_type._may_object:
            return game_type.commands.all
        game = seat.rulebook.game
        return tuple(game.list_legal_commands(game.imagine(self), self.to_act))

    def time_left(self) -> float:
        """The seconds of CPU time that this decision may still take: infinity without a clock."""
        return self._seat.timer.left()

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
            refusal = f"Seat {self.seat} may not see {property} of {object}."
            raise AccessDenied(refusal + _keys_in(self._sight, (object, property))) from None

    def simulate(self, mine: Any = None, *others: Any, frames: int = 1) -> Self:
        """The view after `frames` frames of these commands, by the game's own rules.

        `others` are the other seats' commands in seat order; a seat without one plays the game's
        idle command. In a game of turns that has no idle command, a single command is that of
        whoever is to act. The real match is untouched. Only games without hidden state allow this.
        """
        seat = self._seat
        if len(others) >= seat.count:
            raise AigError(f"simulate() got {len(others) + 1} commands for {seat.count} seats.")
        if not others and seat.rulebook.game_type.idle_command is None and seat.to_act is not None:
            return self._simulate(seat.to_act, mine, others, frames)
        return self._simulate(seat.index, mine, others, frames)

    def after(self, command: Any) -> Self:
        """The view after the seat whose turn it is gives this command."""
        return self._simulate(self.to_act, command, (), 1)

    def _simulate(self, mover: int, move: Any, others: Sequence[Any], frames: int) -> Self:
        """`others` are the commands of the seats other than the mover's, as far as they go."""
        seat = self._seat
        if seat.scores is not None:
            return self
        game = seat.rulebook.game
        state, played = game.imagine(self), 0
        while played < frames and not game.is_over(state):
            commands = [None] * seat.count
            for index in game.acting_seats(state, seat.count):
                place = index - (index > mover)
                given = move if index == mover else others[place] if place < len(others) else None
                command = game.idle_command if given is None else given
                if command is None:
                    raise AigError(f"simulate() needs a command for seat {index}, which acts now.")
                commands[index] = game.check_command(state, index, command)
            game.step(state, commands, UNHEARD)
            played += 1
        if game.is_over(state):
            scores = tuple(game.score(state, index) for index in range(seat.count))
            seat = attrs.evolve(seat, legal=(), scores=scores)
        else:
            acting = game.acting_seats(state, seat.count)
            to_act = seat.index if seat.index in acting else next(iter(acting), seat.index)
            is_listed = seat.rulebook.has_own_choice
            legal = tuple(game.list_legal_commands(state, to_act)) if is_listed else None
            seat = attrs.evolve(seat, legal=legal, to_act=to_act)
        return self._of(game.observe(state, seat.index), self._frame + played, seat)

    if not TYPE_CHECKING:

        def GetProperty(self, *_: object) -> NoReturn:
            raise AttributeError("GetProperty is spelt get_property(object, property, token).")


def _keys_in(sight: object, wanted: tuple[Any, Any]) -> str:
    """A sentence on what a sight does hold, for someone who may have mistyped a key."""
    if not isinstance(sight, Mapping) or not sight:
        return ""
    keys = [repr(key) for key in sight]
    nearest = difflib.get_close_matches(repr(wanted), keys, n=_KEYS_SHOWN, cutoff=0)
    more = f" and {len(keys) - len(nearest):,} more" if len(keys) > len(nearest) else ""
    return f" Its sight has the keys {', '.join(nearest)}{more}."
