"""The inside of an agent's process: it loads a submission, and plays one match with it."""

import contextlib
import faulthandler
import gc
import io
import json
import os
import pickle
import signal
import socket
import sys
import time
import traceback
from types import FrameType
from typing import Any, NoReturn

import psutil

from aig.core.agent import AnyAgent, seat_agent
from aig.core.errors import AigError
from aig.core.events import Event
from aig.core.game import AnyGame
from aig.core.result import Fault, FaultKind, own_lines
from aig.core.view import Seat
from aig.runtime.chance import Dice, used_rng
from aig.runtime.conduct import MAX_OUTPUT, Footprint
from aig.runtime.isolation import wire
from aig.runtime.isolation.forking import serve_forks
from aig.runtime.parcels import Parcel
from aig.runtime.submissions import LOADING_SEED, Room, Submission, candidates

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
    def __init__(self, game_type: type[AnyGame], requests: int, replies: int, spill: int) -> None:
        self._game_type = game_type
        self._connect(requests, replies, spill)
        self._printed = 0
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

    def _connect(self, requests: int, replies: int, spill: int) -> None:
        """`spill` is a file for what is written past Python, as by a library in C."""
        self._requests, self._replies = requests, replies
        os.set_inheritable(requests, False)
        os.dup2(spill, 1)
        os.dup2(spill, 2)
        os.close(spill)

    def serve(self) -> NoReturn:
        try:
            self.send(wire.DONE)
            self._load(self._receive())
            while (start := self._receive()) is None:
                self._become_template()
            self._play(*start)
        except BaseException as error:
            self._report(Fault.from_error(error, 0, self._loading))
        # Stay for the referee to look at our memory.
        self._receive()
        os._exit(0)

    def _load(self, submission: Submission) -> None:
        self._root = f"{submission.source.root}{os.sep}"
        before = _belongings()
        room = Room(submission, self._game_type, self._footprint)
        room.__enter__()
        Dice(LOADING_SEED)
        self._classes = room.load()
        # A copy would lack the threads, and share its place in each open file with the next.
        self._done({"agents": candidates(self._classes), "forks": _belongings() == before})

    def _become_template(self) -> None:
        self.send(wire.DONE)
        descriptors = serve_forks(socket.socket(fileno=self._requests))
        if descriptors is None:
            os._exit(0)
        self._connect(descriptors[0], descriptors[0], descriptors[1])

    def _play(self, seed: int, options: Any, index: int, count: int, first_sight: Any) -> None:
        game_type, sights = self._game_type, wire.Sights()
        self._seed, self._dice = seed, Dice(seed)
        (agent_type,) = self._classes.values()
        self._agent = agent = agent_type()
        self._loading = False
        seat = Seat(game_type, options, index, count)
        seat_agent(agent, seat, seed)
        agent.on_start(game_type.view_type(first_sight, 0, seat))
        self.send(wire.DONE)

        # This loop is hot: it looks things up once.
        receive, unpack, view, decide = (
            self._receive,
            sights.unpack,
            game_type.view_type,
            agent.decide,
        )
        check, pack, replies = game_type.commands.check, game_type.commands.pack, self._replies
        write, reply, clock, choice = os.write, wire.REPLY.pack, time.process_time, wire.CHOICE
        while True:
            frame, content, dt, events = receive()
            if events:
                _deliver(events, agent)
            if frame is None:
                break
            packed = pack(check(decide(view(unpack(content), frame, seat), dt)))
            if type(packed) is int:
                write(replies, reply(choice, packed, clock()))
            else:
                self._done(packed)
        agent.on_end(content)
        self._flush_files()
        self._done(self._drew())

    def _receive(self) -> Any:
        size = wire.REQUEST.size
        try:
            data = os.read(self._requests, 65_536)
            while len(data) < size or len(data) < size + wire.REQUEST.unpack_from(data)[0]:
                data += os.read(self._requests, 65_536) or os._exit(0)
        except OSError:
            os._exit(1)
        return pickle.loads(data[size:])

    def send(self, kind: int, content: bytes = b"") -> None:
        data = wire.REPLY.pack(kind, len(content), time.process_time()) + content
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
        self._report(Fault(FaultKind.TIMEOUT, "", 0, own_lines(traceback.extract_stack(frame))))
        os._exit(0)

    def _report(self, fault: Fault) -> None:
        self._flush_files()
        # Paths within the submission read the same on every machine.
        root = getattr(self, "_root", "\0")
        message, lines = (text.replace(root, "") for text in (fault.message, fault.traceback))
        report = [fault.kind, message, lines[-10_000:], self._drew()]
        self.send(wire.FAULT, json.dumps(report).encode())

    def _drew(self) -> bool:
        drew_own = self._agent is not None and used_rng(self._agent, self._seed)
        return drew_own or (self._dice is not None and self._dice.thrown)

    def _flush_files(self) -> None:
        """This process will be killed, which would lose the end of a log that is still open."""
        for each in gc.get_objects() if self._footprint.written else ():
            if issubclass(type(each), io.IOBase):
                with contextlib.suppress(Exception):
                    each.flush()


def _deliver(events: list[Event], agent: AnyAgent) -> None:
    for event in events:
        if agent.observer.wants(event.stream):
            agent.observer.notify(event)


def _belongings() -> tuple[int, int] | None:
    process = psutil.Process()
    return (process.num_threads(), process.num_fds()) if hasattr(process, "num_fds") else None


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
