"""Talking to an agent's process while holding it to its limits."""

import contextlib
import json
import math
import os
import signal
import sys
import time
from collections.abc import Sequence
from typing import Any, NoReturn

import psutil

from aig.core.result import Fault, FaultKind, Forfeit
from aig.runtime.conduct import MAX_OUTPUT, Conduct, Footprint, Limits
from aig.runtime.isolation import wire
from aig.runtime.isolation.mailbox import ASKED, ASLEEP, PIPED, TURN, WATCHED
from aig.runtime.isolation.processes import TICK, AgentProcess

_LOOK_INTERVAL = 0.02
"""The seconds of its CPU time from one look to the next, while it answers promptly."""
_LONGEST_TICK = 0.1
"""A longer gap between two looks means that we were not running either, as on a closed laptop."""
_STALLED = 0.25
"""Only Linux says whether a process is asleep. Elsewhere, it is if it gets no CPU for this long."""
_LAST_RESORT = 60.0
"""With ten times its allowance, the seconds after which no load on the machine is an excuse."""
_LAST_WORDS = 1.0

_SIZE = wire.REPLY.size
_unpack = wire.REPLY.unpack_from


class Warden:
    """Charges a process its own CPU time, and separately the time it spends asleep.

    Time in which it is ready to run, but the machine is busy, costs it nothing. Whatever goes
    wrong raises `Forfeit`.
    """

    def __init__(self, process: AgentProcess, limits: Limits) -> None:
        self.process = process
        self.conduct = Conduct()
        self.footprint = Footprint()
        self.frame = 0
        self.neighbours: Sequence[Warden] = ()
        """Those of the same match, whose agents may be deciding while this one is waited for."""
        self._forfeit: Forfeit | None = None
        self.drew = True
        """Whether the agent drew a random number. Until it says, it may have."""
        self.bank = self.naps = 0.0
        """The seconds that it may still compute, and sleep."""
        self._spent = self._took = 0.0
        """The CPU time since the last reading, and the time of what was last asked for."""
        self._exchange, self._words = process.exchange, process.mailbox.words
        self.limits = limits
        self._allowance = ""
        self._overrun = FaultKind.TIMEOUT
        self._cpu, self._next_look = 0.0, _LOOK_INTERVAL
        self._unread = b""
        self._spilt = self._looks_since_death = 0

    def allow(
        self, seconds: float, naps: float, name: str, overrun: FaultKind = FaultKind.TIMEOUT
    ) -> None:
        self.bank, self.naps, self._allowance, self._overrun = seconds, naps, name, overrun

    def ask(self, request: bytes) -> Any:
        """Send a request, and give its answer."""
        self._words[TURN], self._words[WATCHED] = PIPED, 0
        return self._answer(self._exchange(request))

    def decision(self, decisions: int, request: bytes | None) -> Any:
        """Like `ask`, for the last of so many more decisions. Without a request, it was posted."""
        self.bank += decisions * self.limits.increment
        self.naps += decisions * self.limits.increment
        try:
            return self.ask(request) if request else self._answer(b"")
        finally:
            own = min(self._spent, self._took)
            self.conduct.note_decision(self.frame, own)
            self.conduct.seconds += self._spent - own

    def part(self, request: bytes) -> None:
        """Send the match's result, and count the decisions since the last reading."""
        self.drew = self.ask(request) is not False
        self.conduct.seconds += max(0.0, self._spent - self._took)
        self.look()

    def _answer(self, data: bytes | None) -> Any:
        if self._forfeit:
            raise self._forfeit
        self._unread += data or b""
        self._spent, self._took = 0.0, math.inf
        answer, cpu = self._await()
        self._spent, self._cpu = cpu - self._cpu, cpu
        self.bank -= self._spent
        if not self.bank >= 0:
            self._fail(self._overrun, self._out_of_time())
        if cpu >= self._next_look:
            self.look()
        return answer

    def look(self) -> int:
        """Collect what it has spilt, check its memory, and give that in bytes."""
        self._next_look = self._cpu + _LOOK_INTERVAL
        self._collect()
        if (used := self._memory()) > self.limits.memory * 2**20:
            self._fail(FaultKind.MEMORY, self._out_of_memory(), ask_where=True)
        return used

    def _glance(self, frame: int) -> None:
        """Stop it from filling the memory before its turn comes to be waited for."""
        if self._words[TURN] == ASKED and not self._words[ASLEEP]:
            self.frame = frame
            try:
                self.look()
            except Forfeit as forfeit:
                self._forfeit, self._words[TURN] = forfeit, PIPED

    def _await(self) -> tuple[Any, float]:
        waited = dozed = stalled = 0.0
        then, cpu_then = time.monotonic(), self._cpu
        while True:
            if reply := self._listen():
                kind, answer, cpu = reply
                if kind == wire.FAULT:
                    self._spent = cpu - self._cpu
                    fault = self._read_fault(answer)
                    self._fail(fault.kind, fault.message, fault.traceback)
                return answer, cpu
            now = time.monotonic()
            if now - then < TICK / 2:
                continue
            # Only now is it certain that it was not asleep for having answered.
            self.naps -= dozed
            self.look()
            if self._words[TURN] == ASKED and self._words[ASLEEP]:
                self.process.ring()  # on two cores, each side could miss what the other wrote
            for neighbour in self.neighbours:
                if neighbour is not self:
                    neighbour._glance(self.frame)
            cpu, status = self._vitals()
            passed, self._spent = min(now - then, _LONGEST_TICK), max(cpu - self._cpu, 0.0)
            stalled = stalled + passed if cpu <= cpu_then else 0.0
            asleep = status not in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
            if sys.platform != "linux":
                asleep = stalled > _STALLED
            dozed = max(passed - max(cpu - cpu_then, 0.0), 0.0) if asleep else 0.0
            waited, then, cpu_then = waited + passed, now, cpu
            if self._spent > self.bank:
                self._fail(self._overrun, self._out_of_time(), ask_where=True)
            if self.naps < 0 or waited > _LAST_RESORT + 10 * self.bank + self.naps:
                message = "It slept or waited for too long."
                self._fail(self._overrun, message, ask_where=True)

    def _listen(self) -> tuple[int, Any, float] | None:
        """The answer, if it is here or comes with one more read."""
        if reply := self._parse():
            return reply
        data = self._exchange(b"")
        if data is None:
            return None
        if not data:
            self._crashed()
        self._unread += data
        return self._parse()

    def _parse(self) -> tuple[int, Any, float] | None:
        while len(self._unread) >= _SIZE:
            kind, length, cpu, took = _unpack(self._unread)
            if kind == wire.CHOICE:
                self._unread, self._took = self._unread[_SIZE:], took
                return kind, length, cpu
            if kind > wire.WROTE or length > wire.MAX_REPLY:
                self.garbled()
            if len(self._unread) < _SIZE + length:
                break
            content = self._unread[_SIZE : _SIZE + length]
            self._unread = self._unread[_SIZE + length :]
            if kind == wire.OUTPUT:
                self.conduct.note_output(self.frame, content.decode(errors="replace"))
            elif kind in (wire.READ, wire.WROTE):
                self.footprint.note(os.fsdecode(content), kind == wire.WROTE)
            elif kind != wire.RING:
                self._took = took
                try:
                    return kind, json.loads(content or b"null"), cpu
                except (ValueError, RecursionError):
                    self.garbled()
        if (number := self._words[TURN]) >= 0:
            self._words[TURN] = PIPED
            return wire.CHOICE, number, self._cpu
        return None

    def _read_fault(self, report: Any) -> Fault:
        try:
            kind, message, lines, drew = report
            self.drew = bool(drew)
            return Fault(kind, str(message), 0, str(lines))
        except (TypeError, ValueError):
            self.garbled()

    def _vitals(self) -> tuple[float, str]:
        vitals = self.process.vitals
        with contextlib.suppress(psutil.Error), vitals.oneshot():
            times, status = vitals.cpu_times(), vitals.status()
            if status != psutil.STATUS_ZOMBIE:
                return times.user + times.system, status
        # Its last words may still be on their way, unless a child of its own keeps the line open.
        self._looks_since_death += 1
        if self._looks_since_death > 10:
            self._crashed()
        return self._cpu, psutil.STATUS_RUNNING

    def _memory(self) -> int:
        try:
            return self.process.vitals.memory_info().rss
        except psutil.Error:
            return 0

    def _collect(self) -> None:
        spill = self.process.spill
        if os.fstat(spill.fileno()).st_size > self._spilt:
            spill.seek(self._spilt)
            data = spill.read(4 * MAX_OUTPUT + 4)
            self._spilt += len(data)
            self.conduct.note_output(self.frame, data.decode(errors="replace"))
            if self.conduct.is_full:
                self._spilt = spill.truncate(0)

    def _out_of_time(self) -> str:
        return f"It used more time than {self._allowance} allows."

    def _out_of_memory(self) -> str:
        return f"It used more than {self.limits.memory:g} MiB of memory."

    def garbled(self) -> NoReturn:
        self._fail(FaultKind.CRASH, "It wrote over its connection to the game.")

    def _crashed(self) -> NoReturn:
        self.process.kill()
        status = self.process.exit_status()
        how = f", with exit status {status}" if status is not None else ""
        if status is not None and status < 0:
            how = f": {signal.strsignal(-status)}"
        is_loading = self._overrun is FaultKind.LOAD
        self._fail(FaultKind.LOAD if is_loading else FaultKind.CRASH, f"Its process ended{how}.")

    def _fail(
        self, kind: FaultKind, message: str, lines: str = "", ask_where: bool = False
    ) -> NoReturn:
        if self._memory() > self.limits.memory * 2**20:
            kind, message = FaultKind.MEMORY, self._out_of_memory()
        if ask_where:
            lines = self._last_words()
        self.process.kill()
        self._collect()
        raise Forfeit(Fault(kind, message, 0, lines))

    def _last_words(self) -> str:
        """The lines of its code that it is running, if it can still tell us."""
        with contextlib.suppress(Forfeit, psutil.Error, AttributeError):
            self.process.vitals.send_signal(signal.SIGUSR1)
            deadline, memory = time.monotonic() + _LAST_WORDS, self._memory()
            while time.monotonic() < deadline and self._memory() < memory + 2**26:
                if (reply := self._listen()) and reply[0] == wire.FAULT:
                    return self._read_fault(reply[1]).traceback
        return ""
