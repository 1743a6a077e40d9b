"""Starting agent processes, each under a supervisor.

On Linux a submission is loaded once, into a template, and each match gets a fork of that.
Elsewhere each match starts Python and loads it again. Both give the same results.
"""

import contextlib
import functools
import os
import pickle
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator
from typing import Any, NamedTuple

from aig.core.errors import Breakdown
from aig.core.game import AnyGame
from aig.core.result import FaultKind, Forfeit
from aig.isolation.channel import garbled
from aig.isolation.cores import bring_here
from aig.isolation.limits import Allowance, Limits
from aig.isolation.pipe_channel import PipeChannel
from aig.isolation.processes import AgentProcess, ForkedProcess, SpawnedProcess
from aig.isolation.requests import BecomeTemplate, Load, Prepare
from aig.isolation.supervisor import Supervisor
from aig.jobs.worker import AT_EXIT, start_python
from aig.usercode.pickling import Pickled
from aig.usercode.submission import Contents, Submission

MAX_TEMPLATES = 20
MAX_TEMPLATE_MEMORY = 2 * 2**30

_PATIENCE = 120.0
"""The seconds that our own code gets to start or to fork, on however slow a machine."""
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
"""Idle threads of numerical libraries spin, and an agent would be charged for them."""


class _Template(NamedTuple):
    supervisor: Supervisor
    memory: int


def can_fork() -> bool:
    """Only on Linux, since macOS's libraries crash in a forked process."""
    is_possible = sys.platform == "linux" and hasattr(os, "memfd_create")
    return is_possible and os.environ.get("AIG_ISOLATION", "fork") == "fork"


class Launcher:
    """Starts the agent processes of one thread's matches, for one game."""

    def __init__(self, game: AnyGame) -> None:
        self.game = game
        self._pickled_game = Pickled.of(type(game))
        self._templates: dict[tuple[Submission, Limits], _Template] = {}
        """The one that was used longest ago comes first."""
        self._server: socket.socket | None = None
        if not can_fork():
            self._keeper = start_python("aig.isolation.cleanup", {}, stdin=subprocess.PIPE)
            return
        self._server, theirs = socket.socketpair()
        with theirs:
            # Linux schedules each session apart, and a switch within one is much quicker.
            streams = {"stdin": theirs, "stdout": subprocess.DEVNULL}
            self._keeper = start_python(
                "aig.isolation.fork_server", _ONE_THREAD, **streams, process_group=0
            )
        self._server.settimeout(_PATIENCE)
        with contextlib.suppress(OSError):
            self._server.sendall(pickle.dumps(self._pickled_game))
            self._server.recv(1)

    def inspect(self, submission: Submission, limits: Limits) -> Contents:
        """What a submission holds. Raises `Forfeit` if it cannot be loaded."""
        with contextlib.closing(self.start_blank(limits)) as supervisor:
            return _load(supervisor, submission)

    def start(self, submission: Submission, limits: Limits) -> Supervisor:
        """A process that is ready for a match. Raises `Forfeit` if it cannot be loaded."""
        key = submission, limits
        if key not in self._templates:
            supervisor, is_copyable = self._start_loaded(submission, limits)
            if not is_copyable:
                return supervisor
            self._keep(key, supervisor)
        template = self._templates[key] = self._templates.pop(key)
        with contextlib.suppress(OSError):
            return self._copy(template.supervisor)
        self._templates.pop(key).supervisor.process.close()  # It has ended.
        return self._start_loaded(submission, limits)[0]

    def start_blank(self, limits: Limits) -> Supervisor:
        """A Python agent process that has imported the game, and nothing of any entrant's."""
        try:
            supervisor = Supervisor(self._new_process(), limits)
            with _closed_on_failure(supervisor):
                _ask(supervisor, Prepare(self._pickled_game), Allowance.to("start", _PATIENCE))
        except (OSError, Forfeit) as error:
            raise Breakdown(f"Cannot start a process for an agent: {error}") from error
        return supervisor

    def close(self) -> None:
        """End every process, and wait until they have gone."""
        if self._server:
            self._server.close()
        self._keeper.communicate()
        for template in self._templates.values():
            template.supervisor.process.close()

    def _new_process(self) -> AgentProcess:
        if self._server:
            return ForkedProcess(self._server, self.game, may_fork=True)
        start = functools.partial(start_python, "aig.isolation.agent_main", _ONE_THREAD)
        process = SpawnedProcess(start, self.game)
        assert self._keeper.stdin
        self._keeper.stdin.write(b"%d\n" % process.pid)
        self._keeper.stdin.flush()
        return process

    def _start_loaded(self, submission: Submission, limits: Limits) -> tuple[Supervisor, bool]:
        """A process that has loaded a submission, and whether a copy of it would be as good."""
        supervisor = self.start_blank(limits)
        pid = supervisor.process.pid
        with _closed_on_failure(supervisor):
            before = _holdings(pid) if self._server else None
            _load(supervisor, submission)
        bring_here(pid)
        return supervisor, before is not None and _holdings(pid) == before

    def _keep(self, key: tuple[Submission, Limits], supervisor: Supervisor) -> None:
        with _closed_on_failure(supervisor):
            memory = supervisor.survey().memory
            _ask(supervisor, BecomeTemplate(), Allowance.to("load", supervisor.limits.load))
        templates = self._templates
        templates[key] = _Template(supervisor, memory)
        for oldest in list(templates)[:-1]:
            total = sum(each.memory for each in templates.values())
            if len(templates) <= MAX_TEMPLATES and total <= MAX_TEMPLATE_MEMORY:
                break
            # Its copies are its children, and one of them may have a seat in this very match.
            process = templates.pop(oldest).supervisor.process
            process.kill()
            process.close()

    def _copy(self, template: Supervisor) -> Supervisor:
        assert isinstance(template.process, ForkedProcess)
        bring_here(template.process.pid)
        copy = Supervisor(ForkedProcess(template.process.fork_socket, self.game), template.limits)
        for frame, text in template.activity.output:
            copy.activity.note_output(frame, text)
        return copy


def _ask(supervisor: Supervisor, request: object, allowance: Allowance) -> Any:
    assert isinstance(supervisor.process.channel, PipeChannel)
    supervisor.process.channel.send(request)
    return supervisor.wait(allowance)


def _load(supervisor: Supervisor, submission: Submission) -> Contents:
    allowance = Allowance.to("load", supervisor.limits.load, FaultKind.LOAD)
    answer = _ask(supervisor, Load(submission), allowance)
    supervisor.survey()
    match answer:
        case [dict(entered), list(classes)]:
            names = {name: str(label) if label else None for name, label in entered.items()}
            return Contents(names, list(map(str, classes)))
    raise garbled()


def _holdings(pid: int) -> list[int] | None:
    """How many threads and open files a process has.

    A copy would lack the threads, and would share its place in each open file with the next copy.
    """
    with contextlib.suppress(OSError):
        return [len(os.listdir(f"/proc/{pid}/{kind}")) for kind in ("task", "fd")]  # noqa: PTH208
    return None


@contextlib.contextmanager
def _closed_on_failure(supervisor: Supervisor) -> Iterator[None]:
    try:
        yield
    except BaseException:
        supervisor.close()
        raise


_launchers: dict[int, Launcher] = {}
"""By thread."""


def launcher_for(game: AnyGame) -> Launcher:
    """This thread's launcher, which stays for its next match."""
    thread = threading.get_ident()
    if thread in _launchers and type(_launchers[thread].game) is not type(game):
        _launchers.pop(thread).close()
    if thread not in _launchers:
        _launchers[thread] = Launcher(game)
    _launchers[thread].game = game
    return _launchers[thread]


@contextlib.contextmanager
def open_isolation() -> Iterator[None]:
    """The span of one run: what is loaded inside it stays loaded until it ends, and no longer."""
    try:
        yield
    finally:
        if launcher := _launchers.pop(threading.get_ident(), None):
            launcher.close()


def _close_all() -> None:
    while _launchers:
        _launchers.popitem()[1].close()


AT_EXIT.append(_close_all)
