"""What a Python agent process can be asked to do, in the order in which it is asked."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from aig.core.events import Event
from aig.core.options import Options
from aig.core.result import MatchResult
from aig.usercode.pickling import Pickled
from aig.usercode.submission import Submission


class Prepare(NamedTuple):
    """Import the game."""

    game_type: Pickled


class Load(NamedTuple):
    """Run a submission's code, and answer with its `Contents`."""

    submission: Submission


class BecomeTemplate(NamedTuple):
    """Play no match, but fork a copy for each."""


class Start(NamedTuple):
    """Make the agent, and call `on_start`."""

    seed: int
    options: Options
    seat: int
    seats: int
    dt: float
    time_left: float
    sight: Any
    legal: Sequence[Any] | None


Decide = tuple[int, float, Sequence[Event], Sequence[Any] | None, Any]
"""The frame, the deadline by the process's CPU clock, the events, the legal commands and the
sight. There is one for every frame, and a plain tuple is the quickest to make and to pickle."""


class End(NamedTuple):
    events: Sequence[Event]
    result: MatchResult
