"""The inside of an agent's process: it loads a submission, and plays one match with it."""

import contextlib
import faulthandler
import gc
import io
import json
import math
import os
import pickle
import signal
import socket
import sys
import time
import traceback
from collections.abc import Iterable
from types import FrameType
from typing import Any, NoReturn

from aig.core.agent import AnyAgent, seat_agent
from aig.core.commands import Choice
from aig.core.errors import AigError
from aig.core.events import Event
from aig.core.game import AnyGame
from aig.core.result import Fault, FaultKind, own_lines
from aig.core.view import Seat
from aig.runtime.chance import Dice, used_rng
from aig.runtime.conduct import MAX_OUTPUT, Footprint
from aig.runtime.isolation import wire
from aig.runtime.isolation.forking import bare_fork, serve_forks
from aig.runtime.isolation.mailbox import PIPED, TURN, WATCHED, Mailbox, give_way
from aig.runtime.parcels import Parcel
from aig.runtime.submissions import LOADING_SEED, Room, Submission, candidates

_QUICK, _MOST_UNTIMED = 0.0001, 0.002
"""Reading the CPU clock is slow. So decisions of under `_QUICK` seconds are charged together, when
they add up to `_MOST_UNTIMED`."""
_PIECE = 1_000
"""Output goes in pieces so small that one from another thread cannot come between their bytes."""


def main() -> None:
    """Be a guest that was started afresh, and talks through stdin and stdout."""
    requests, replies = os.dup(0), os.dup(1)
    os.dup2(2, 1)
    with open(requests, "rb", closefd=False) as stream:
        parcel = pickle.load(stream)
    Guest(prepare(parcel), requests, replies, os.dup(2)).serve()


def prepare(parcel: Parcel) -> type[AnyGame]:
    """Do what every guest of one game needs done, and give that game's class."""
    blank = os.open(os.devnull, os.O_RDONLY)
    os.dup2(blank, 0)
    os.close(blank)
    sys.breakpointhook = _no_breakpoints
    with contextlib.redirect_stdout(io.StringIO()):
        game_type: type[AnyGame] = parcel.open()
    Dice(LOADING_SEED)
    return game_type


def _no_breakpoints(*_: object, **__: object) -> NoReturn:
    raise AigError("breakpoint() works only in `aig play`, or with --in-process.")


class Guest:
    def __init__(
        self,
        game_type: type[AnyGame],
        requests: int,
        replies: int,
        spill: int,
        mailbox: int = -1,
        forks: int = -1,
    ) -> None:
        self._game_type = game_type
        self._forks = forks
        self._root = "\0"
        self._connect(requests, replies, spill, mailbox)
        self._printed = 0
        self._untimed = 0.0
        """The seconds of decisions that may still pass without a reading of the CPU clock."""
        self._loading = True
        self._agent: AnyAgent | None = None
        self._dice: Dice | None = None
        self._footprint = _ReportedFootprint(self)
        sys.stdout = sys.stderr = io.TextIOWrapper(
            _Voice(self), "utf-8", "backslashreplace", newline="\n", write_through=True
        )
        faulthandler.enable(2)
        if hasattr(signal, "SIGUSR1"):
            signal.signal(signal.SIGUSR1, self._confess)

    def _connect(self, requests: int, replies: int, spill: int, mailbox: int) -> None:
        """`spill` is a file for what is written past Python, as by a library in C."""
        self._requests, self._replies = requests, replies
        os.set_inheritable(requests, False)
        os.set_inheritable(replies, False)
        os.dup2(spill, 1)
        os.dup2(spill, 2)
        os.close(spill)
        self._mailbox = Mailbox(mailbox)
        if mailbox != -1:
            os.close(mailbox)

    def serve(self) -> NoReturn:
        try:
            self.send(wire.DONE)
            self._load(self._receive())
            while (start := self._receive()) is None:
                self._become_template()
            self._play(*start)
        except BaseException as error:
            self._report(Fault.from_error(error, 0, self._loading))
        finally:
            # Stay for the referee to look at our memory.
            with contextlib.suppress(BaseException):
                while True:
                    self._receive()
            os._exit(0)

    def _load(self, submission: Submission) -> None:
        self._root = f"{submission.source.root}{os.sep}"
        before = _belongings()
        room = Room(submission, self._game_type, self._footprint)
        room.__enter__()
        Dice(LOADING_SEED)
        self._classes = room.load()
        if "numpy" in sys.modules:  # which would import this again in every match
            with contextlib.suppress(ImportError):
                import numpy.random  # noqa: F401
        # A copy would lack the threads, and share its place in each open file with the next.
        self._done({"agents": candidates(self._classes), "forks": _belongings() == before})

    def _become_template(self) -> None:
        self.send(wire.DONE)
        descriptors = serve_forks(socket.socket(fileno=self._forks), bare_fork)
        if descriptors is None:
            os._exit(0)
        os.close(self._requests)
        os.close(self._replies)
        self._connect(*descriptors)

    def _play(self, seed: int, seat_facts: tuple[Any, ...], dt: float, first_sight: Any) -> None:
        self._seed, self._dice = seed, Dice(seed)
        (agent_type,) = self._classes.values()
        self._agent = agent = agent_type()
        self._loading = False
        seat = Seat(self._game_type, *seat_facts)
        seat_agent(agent, seat, seed)
        agent.on_start(self._game_type.view_type._of(first_sight, 0, seat))
        self.send(wire.DONE)
        result = self._decide_until_over(agent, seat, dt, first_sight)
        played = time.process_time()
        agent.on_end(result)
        self._flush_files()
        drew = b"true" if self._drew() else b"false"
        self.send(wire.DONE, drew, took=time.process_time() - played)

    def _decide_until_over(self, agent: AnyAgent, seat: Seat, dt: float, first_sight: Any) -> Any:
        """Answer each frame, and return the result."""
        # This loop is hot: it looks things up once.
        words, view, decide = self._mailbox.words, seat.game_type.view_type, agent.decide
        commands = seat.game_type.commands
        pack, check, legal = commands.pack, commands.check, commands.always_legal
        # An enum's members are quicker to search than to hash.
        number_of = commands.all.index if isinstance(commands, Choice) else pack
        now = time.perf_counter
        collect = self._mailbox.collector(first_sight, self._receive)
        while True:
            frame, events, sight = collect()
            began = now()
            if events:
                _deliver(events, agent)
            if frame is None:
                return sight
            state_view = view()  # as view._of does, without the call
            state_view._sight, state_view._frame, state_view._seat = sight, frame, seat
            answer = decide(state_view, dt)
            packed = number_of(answer) if type(answer) is legal else pack(check(answer))
            took = now() - began
            if took < _QUICK and self._untimed > 0.0 and type(packed) is int:
                self._untimed -= took
                words[TURN] = packed
                if words[WATCHED]:
                    give_way()
                else:
                    self._write(wire.RING_REPLY)
            else:
                words[TURN] = PIPED
                if type(packed) is int:
                    self._write(wire.REPLY.pack(wire.CHOICE, packed, time.process_time(), took))
                else:
                    self._done(packed)
                self._untimed = _MOST_UNTIMED

    def _receive(self) -> Any:
        """The next request, or None if only rings came."""
        data, size = b"", wire.REQUEST.size
        while len(data) < size or len(data) < size + wire.REQUEST.unpack_from(data)[0]:
            data += os.read(self._requests, 65_536) or os._exit(0)
            while data.startswith(wire.RING_REQUEST):
                data = data[size:]
            if not data:
                return None
        self._untimed = 0.0  # so that the answer goes back the same way
        return pickle.loads(data[size:])

    def send(self, kind: int, content: bytes = b"", took: float = math.inf) -> None:
        self._untimed = 0.0  # so that the referee reads this within the frame
        self._write(wire.REPLY.pack(kind, len(content), time.process_time(), took) + content)

    def _write(self, data: bytes) -> None:
        try:
            while data:
                data = data[os.write(self._replies, data) :]
        except OSError:
            os._exit(1)

    def say(self, data: bytes) -> None:
        # One character past the limit lets the referee see that there was more.
        text = data.decode(errors="replace")[: MAX_OUTPUT + 1 - self._printed]
        self._printed += len(text)
        for start in range(0, len(text), _PIECE):
            self.send(wire.OUTPUT, text[start : start + _PIECE].encode())

    def _done(self, answer: object) -> None:
        self.send(wire.DONE, json.dumps(answer).encode())

    def _confess(self, _: int, frame: FrameType | None) -> None:
        """Say where we are, since the referee is about to end this process."""
        stack = traceback.extract_stack(frame)
        del stack[0]  # the line that started this process
        self._report(Fault(FaultKind.TIMEOUT, "", 0, own_lines(stack)))
        os._exit(0)

    def _report(self, fault: Fault) -> None:
        self._flush_files()
        # Paths within the submission read the same on every machine.
        message, lines = (text.replace(self._root, "") for text in (fault.message, fault.traceback))
        report = [fault.kind, message, lines[-10_000:], self._drew()]
        self.send(wire.FAULT, json.dumps(report).encode())

    def _drew(self) -> bool:
        drew_own = self._agent is not None and used_rng(self._agent, self._seed)
        return drew_own or (self._dice is not None and self._dice.was_thrown())

    def _flush_files(self) -> None:
        """This process will be killed, which would lose the end of a log that is still open."""
        for each in gc.get_objects() if self._footprint.written else ():
            if issubclass(type(each), io.IOBase):
                with contextlib.suppress(Exception):
                    each.flush()


def _deliver(events: Iterable[Event], agent: AnyAgent) -> None:
    for event in events:
        if agent.observer.wants(event.stream):
            agent.observer.notify(event)


def _belongings() -> list[int] | None:
    """How many threads and open files this process has, where it may be forked."""
    with contextlib.suppress(OSError):
        return [len(os.listdir(f"/proc/self/{kind}")) for kind in ("task", "fd")]  # noqa: PTH208
    return None


class _Voice(io.RawIOBase):
    def __init__(self, guest: Guest) -> None:
        self._guest = guest

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1

    def write(self, data: Any) -> int:
        self._guest.say(bytes(data))
        return len(data)


class _ReportedFootprint(Footprint):
    """Tells the referee at once, since a process that crashes says nothing at its end."""

    def __init__(self, guest: Guest) -> None:
        super().__init__()
        self._guest = guest

    def note(self, name: str, writes: bool) -> None:
        if name not in (self.written if writes else self.read):
            super().note(name, writes)
            self._guest.send(wire.WROTE if writes else wire.READ, os.fsencode(name))
