"""Where a referee gets a process with a submission freshly loaded in it.

With `fork`, a submission is loaded once, into a template, and each match gets a copy of that.
Without, each match starts Python and loads it again. Both give the same results.
"""

import contextlib
import os
import pickle
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator
from typing import Any, NamedTuple

import psutil

from aig.core.errors import Breakdown
from aig.core.game import AnyGame
from aig.core.result import FaultKind, Forfeit
from aig.runtime.conduct import Conduct, Footprint, Limits
from aig.runtime.isolation import wire
from aig.runtime.isolation.processes import ONE_THREAD, AgentProcess, Forked, Spawned, bring_here
from aig.runtime.isolation.warden import Warden
from aig.runtime.parcels import Parcel
from aig.runtime.submissions import Candidate, Submission
from aig.runtime.worker import AT_EXIT, start_python

MAX_TEMPLATES = 20
MAX_TEMPLATE_MEMORY = 2 * 2**30

_HOST, _WATCH = "aig.runtime.isolation.host", "aig.runtime.isolation.families"
_PATIENCE = 120.0
"""The seconds that our own code gets to start or to fork, on however slow a machine."""


class _Template(NamedTuple):
    process: Forked
    conduct: Conduct
    footprint: Footprint
    memory: int


def forks() -> bool:
    """Only on Linux, since macOS's libraries crash in a forked process."""
    return sys.platform == "linux" and os.environ.get("AIG_ISOLATION", "fork") == "fork"


class Lodge:
    """The processes of one referee, for one game."""

    def __init__(self, game_type: type[AnyGame]) -> None:
        self.game_type = game_type
        self._parcel = Parcel.of(game_type)
        self._templates: dict[tuple[Submission, Limits], _Template] = {}
        self._server: socket.socket | None = None
        if not forks():
            self._host = start_python(_WATCH, {}, "watch", stdin=subprocess.PIPE)
            return
        self._server, theirs = socket.socketpair()
        with theirs:
            # Linux schedules each session apart, and a switch within one is much quicker.
            self._host = start_python(
                _HOST, ONE_THREAD, stdin=theirs, stdout=subprocess.DEVNULL, process_group=0
            )
        self._server.settimeout(_PATIENCE)
        with contextlib.suppress(OSError):
            self._server.sendall(pickle.dumps(self._parcel))
            self._server.recv(1)

    def inspect(
        self, submission: Submission, limits: Limits, footprint: Footprint
    ) -> list[Candidate]:
        """The agents in a submission. Raises `Forfeit` if it cannot be loaded."""
        warden = self._blank(limits)
        warden.footprint = footprint
        with contextlib.closing(warden.process):
            return _load(warden, submission)[0]

    def admit(self, submission: Submission, limits: Limits) -> Warden:
        """A process that is ready for a match. Raises `Forfeit` if it cannot be loaded."""
        key = submission, limits
        if key not in self._templates:
            warden, can_fork = self._loaded(submission, limits)
            if not can_fork:
                return warden
            self._keep(key, _make_template(warden))
        template = self._templates[key] = self._templates.pop(key)
        with contextlib.suppress(OSError, psutil.Error):
            return _copy(template, limits)
        self._templates.pop(key).process.close()
        return self._loaded(submission, limits)[0]

    def _loaded(self, submission: Submission, limits: Limits) -> tuple[Warden, bool]:
        """A process that has loaded a submission, and whether it can be a template."""
        warden = self._blank(limits)
        with _closed_on_failure(warden.process):
            _, can_fork = _load(warden, submission)
        bring_here(warden.process)
        return warden, can_fork and isinstance(warden.process, Forked)

    def _keep(self, key: tuple[Submission, Limits], template: _Template) -> None:
        templates = self._templates
        templates[key] = template
        # The last two stay, since the other seat's may have a copy in this very match.
        while len(templates) > MAX_TEMPLATES or (
            len(templates) > 2
            and sum(each.memory for each in templates.values()) > MAX_TEMPLATE_MEMORY
        ):
            templates.pop(next(iter(templates))).process.close()

    def _blank(self, limits: Limits) -> Warden:
        process: AgentProcess | None = None
        try:
            if self._server:
                process = Forked(self._server, may_fork=True)
            else:
                process = Spawned()
                assert self._host.stdin
                self._host.stdin.write(b"%d\n" % process.vitals.pid)
                self._host.stdin.flush()
            warden = Warden(process, limits)
            warden.allow(_PATIENCE, _PATIENCE, "starting Python", FaultKind.LOAD)
            warden.ask(b"" if self._server else pickle.dumps(self._parcel))
        except (OSError, psutil.Error, Forfeit) as error:
            if process:
                process.close()
            raise Breakdown(f"Cannot start a process for an agent: {error}") from error
        return warden

    def close(self) -> None:
        """End every process, and wait until they have gone."""
        if self._server:
            self._server.close()
        self._host.communicate()
        for template in self._templates.values():
            template.process.release()


def _load(warden: Warden, submission: Submission) -> tuple[list[Candidate], bool]:
    seconds = warden.limits.load
    warden.allow(seconds, seconds, f"the limit of {seconds:g} s to load", FaultKind.LOAD)
    answer: Any = warden.ask(wire.request(pickle.dumps(submission)))
    warden.look()
    try:
        found = [Candidate(str(name), label and str(label)) for name, label in answer["agents"]]
        return found, answer["forks"] is True
    except (TypeError, KeyError, ValueError):
        warden.garbled()


def _make_template(warden: Warden) -> _Template:
    assert isinstance(warden.process, Forked)
    with _closed_on_failure(warden.process):
        memory = warden.look()
        warden.ask(wire.request(pickle.dumps(None)))
    return _Template(warden.process, warden.conduct, warden.footprint, memory)


@contextlib.contextmanager
def _closed_on_failure(process: AgentProcess) -> Iterator[None]:
    try:
        yield
    except BaseException:
        process.close()
        raise


def _copy(template: _Template, limits: Limits) -> Warden:
    bring_here(template.process)
    warden = Warden(Forked(template.process.forks), limits)
    for frame, text in template.conduct.output:
        warden.conduct.note_output(frame, text)
    warden.footprint = Footprint(set(template.footprint.read), set(template.footprint.written))
    return warden


_lodges: dict[int, Lodge] = {}
"""By thread."""


def lodge_for(game: AnyGame) -> Lodge:
    """This thread's lodge, which stays for its next match."""
    thread = threading.get_ident()
    if thread in _lodges and _lodges[thread].game_type is not type(game):
        _lodges.pop(thread).close()
    if thread not in _lodges:
        _lodges[thread] = Lodge(type(game))
    return _lodges[thread]


@contextlib.contextmanager
def open_isolation() -> Iterator[None]:
    """The span of one run: what is loaded inside it stays loaded until it ends, and no longer."""
    try:
        yield
    finally:
        if lodge := _lodges.pop(threading.get_ident(), None):
            lodge.close()


def _close_all() -> None:
    while _lodges:
        _lodges.popitem()[1].close()


AT_EXIT.append(_close_all)
