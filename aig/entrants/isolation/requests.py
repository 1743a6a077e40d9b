"""What a Python agent process can be asked to do, in the order in which it is asked."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from aig.core.commands import Commands
from aig.core.events import Event
from aig.core.options import Options
from aig.core.result import MatchResult
from aig.entrants.python.submission import Submission
from aig.usercode.pickling import Pickled

if TYPE_CHECKING:
    from aig.entrants.sandbox.confinement import Confinement
    from aig.entrants.sandbox.separate_user import SeparateUser


class Prepare(NamedTuple):
    """Import the game."""

    game_type: Pickled


class Confine(NamedTuple):
    """Enter the sandbox."""

    confinement: "Confinement | SeparateUser"


class ExecProgram(NamedTuple):
    """Answer, and then turn into another program, with the pipes as its stdin and stdout."""

    command: Sequence[str]
    folder: str
    environment: Mapping[str, str] | None
    """None keeps the one that it has."""
    memory: float
    """In MiB. Its stack may take all of this, whatever the organiser's `ulimit -s`."""


class Load(NamedTuple):
    """Run a submission's code, and answer with its `Contents`."""

    submission: Submission


class BecomeTemplate(NamedTuple):
    """Play no match, but fork a copy for each."""


class StartMatch(NamedTuple):
    """Make the agent, unless `Compile` has, and call `on_start`."""

    seed: int
    options: Options
    seat: int
    seats: int
    dt: float
    time_left: float
    sight: Any
    legal: Sequence[Any] | None
    commands: Commands[Any] | None
    """The game's commands, if its options have changed them from those of its class."""


class Compile(NamedTuple):
    """Make the agent and call `on_start`, in which a search compiles. The answer is False if it
    does not. `StartMatch` follows."""

    practice: StartMatch
    """Its sight is from another match, so the extra time is of no use for thinking."""


Decide = tuple[int, float, Sequence[Event], Sequence[Any] | None, Any]
"""The frame, the deadline by the process's CPU clock, the events, the legal commands and the
sight. There is one for every frame, and a plain tuple is the quickest to make and to pickle."""


class WhereReturned(NamedTuple):
    """Answer with the line that returned the last command, which the game has refused."""


class EndMatch(NamedTuple):
    events: Sequence[Event]
    result: MatchResult
