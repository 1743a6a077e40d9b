"""The code that runs in a Python agent process: it loads a submission, and plays one match."""

import contextlib
import faulthandler
import gc
import io
import os
import signal
import socket
import sys
import traceback
from collections.abc import Callable, Iterable
from types import FrameType
from typing import TYPE_CHECKING, Any, NoReturn

from aig.core.agent import AnyAgent, seat_agent
from aig.core.commands import Choice, Commands
from aig.core.errors import AigError, IllegalCommand
from aig.core.events import Event
from aig.core.game import AnyGame
from aig.core.result import Fault, FaultKind, Forfeit, own_lines
from aig.core.returns import ReturnWatch
from aig.core.view import Rulebook, Seat, StateView
from aig.entrants.isolation.forking import bare_fork, serve_forks
from aig.entrants.isolation.pipe_channel import PipeEnd
from aig.entrants.isolation.requests import (
    BecomeTemplate,
    Compile,
    Confine,
    EndMatch,
    ExecProgram,
    Load,
    Prepare,
    StartMatch,
    WhereReturned,
)
from aig.entrants.isolation.shared_memory import SharedMemoryEnd
from aig.entrants.python.arguments import construct
from aig.entrants.python.generators import GlobalStream
from aig.entrants.python.submission import Submission
from aig.entrants.python.workspace import Workspace
from aig.entrants.sandbox.error_hints import sandbox_hint
from aig.entrants.sandbox.preloading import Preload
from aig.usercode.pickling import Pickled

if TYPE_CHECKING:
    from aig.entrants.sandbox.confinement import Confinement
    from aig.entrants.sandbox.separate_user import SeparateUser


def main() -> NoReturn:
    """Be an agent process that was started afresh, and talks through stdin and stdout."""
    channel = PipeEnd(os.dup(0), os.dup(1))
    os.dup2(2, 1)
    _AgentProcess(channel).serve()


def forked_main(descriptors: list[int]) -> NoReturn:
    """Be an agent process that the fork server made."""
    _AgentProcess(_connect(descriptors), fork_socket=descriptors[4]).serve()


def _connect(descriptors: list[int]) -> SharedMemoryEnd:
    requests, answers, page, output = descriptors[:4]
    os.dup2(output, 1)
    os.dup2(output, 2)
    os.close(output)
    return SharedMemoryEnd(requests, answers, page)


def import_game(pickled: Pickled) -> type[AnyGame]:
    with contextlib.redirect_stdout(io.StringIO()):
        game_type: type[AnyGame] = pickled.load()
    return game_type


class _AgentProcess:
    def __init__(self, channel: PipeEnd, fork_socket: int = -1) -> None:
        self._channel = channel
        self._fork_socket = fork_socket
        self._submission: Submission | None = None
        self._agent: AnyAgent | None = None
        self._confinement: Confinement | SeparateUser | None = None
        with open(os.devnull, "rb") as nothing:  # noqa: PTH123
            os.dup2(nothing.fileno(), 0)
        self._output = _Stdout(1, "wb", closefd=False)
        # Unbuffered, so that the supervisor finds each print in the frame in which it was made.
        self._stdout = sys.stdout = sys.stderr = io.TextIOWrapper(
            self._output, "utf-8", "backslashreplace", "\n", write_through=True
        )
        sys.breakpointhook = _no_breakpoints
        faulthandler.enable(2)
        if hasattr(signal, "SIGUSR1"):
            signal.signal(signal.SIGUSR1, self._report_stack)

    def serve(self) -> NoReturn:
        try:
            while True:
                match self._channel.next_request():
                    case Prepare(game_type):
                        self._game_type = import_game(game_type)
                        self._channel.answer()
                    case Confine(confinement):
                        self._confine(confinement)
                    case ExecProgram() as run:
                        self._turn_into(run)
                    case Preload() as preload:
                        preload.carry_out(self._game_type)
                        self._finish_loading()
                    case Load(submission):
                        self._load(submission)
                    case BecomeTemplate():
                        self._become_template()
                    case Compile(practice):
                        agent, view = self._take_seat(practice)
                        agent.on_start(view)
                        obstacle = getattr(agent, "_why_not_compiled", lambda view: None)
                        self._channel.answer(obstacle(view) is None)
                    case StartMatch() as start:
                        self._play(start)
        except BaseException as error:
            fault = Fault.from_error(error, 0, loading=self._agent is None)
            agent_type = type(self._agent) if self._agent else None
            advice = self._submission.advice(error, agent_type) if self._submission else ""
            if self._confinement and self._submission:
                advice = advice or sandbox_hint(error, self._submission.source)
            self._report(fault.kind, fault.message + advice, fault.traceback)
        finally:
            self._linger()

    def _confine(self, confinement: "Confinement | SeparateUser") -> None:
        with socket.socket(fileno=os.dup(self._fork_socket)) as outside:
            confinement.enter(outside)
        self._confinement = confinement
        self._channel.answer()

    def _turn_into(self, run: ExecProgram) -> NoReturn:
        self._channel.answer()
        self._channel.become_standard_streams()
        os.closerange(3, os.sysconf("SC_OPEN_MAX"))
        for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(ignored_by_python, signal.SIG_DFL)
        _allow_stack(run.memory)
        try:
            os.chdir(run.folder)
            os.execvpe(run.command[0], list(run.command), run.environment or os.environ)
        except OSError as error:
            os.write(2, f"Cannot run {run.command[0]}: {error.strerror}\n".encode())
        os._exit(127)

    def _load(self, submission: Submission) -> None:
        self._submission = submission
        Workspace(submission.source, self._game_type).__enter__()
        self._classes, contents = submission.load(self._game_type)
        self._finish_loading(contents)

    def _finish_loading(self, answer: object = None) -> None:
        if "numpy" in sys.modules:  # which would otherwise import this again in every match
            with contextlib.suppress(ImportError):
                import numpy.random  # noqa: F401
        self._channel.answer(answer)

    def _become_template(self) -> None:
        self._channel.answer()
        descriptors = serve_forks(socket.socket(fileno=self._fork_socket), bare_fork)
        if descriptors is None:
            os._exit(0)
        self._channel.close()
        self._channel = _connect(descriptors)
        if self._confinement:
            self._confinement.separate_from_parent()

    def _take_seat(self, start: StartMatch) -> tuple[AnyAgent, StateView[Any]]:
        """The agent, and its first view."""
        assert self._submission
        self._seat = seat = Seat(Rulebook(self._game_type, start.options), start.seat, start.seats)
        seat.timer.allow(start.time_left)
        if self._agent is None:
            GlobalStream(start.seed)
            (agent_type,) = self._classes.values()
            self._agent = construct(agent_type, self._submission.arguments)
        seat_agent(self._agent, seat, start.seed)
        view = self._game_type.view_type._of(start.sight, 0, seat.with_legal(start.legal))
        return self._agent, view

    def _play(self, start: StartMatch) -> None:
        agent, view = self._take_seat(start)
        agent.on_start(view)
        self._channel.answer()
        commands = start.commands or self._game_type.commands
        end = self._decide_until_over(agent, self._seat, commands, start.dt)
        _deliver(end.events, agent)
        agent.on_end(end.result)
        _flush_files()
        self._channel.answer()

    def _decide_until_over(
        self, agent: AnyAgent, seat: Seat, commands: Commands[Any], dt: float
    ) -> EndMatch:
        channel, make_view = self._channel, seat.rulebook.game_type.view_type._of
        output, watch = self._output, ReturnWatch(agent)
        # Searching an enum's few members is quicker than hashing one.
        number_of: Callable[[Any], Any] = (
            commands.all.index if isinstance(commands, Choice) else commands.pack
        )
        while type(request := channel.next_request()) is not EndMatch:
            if type(request) is WhereReturned:
                channel.answer(self._within_submission(watch.lines()))
                continue
            frame, seat.timer.deadline, events, legal, sight = request
            if events:
                _deliver(events, agent)
            view = make_view(sight, frame, seat if legal is None else seat.with_legal(legal))
            command = watch.call(agent.decide, view, dt)
            if sys.stdout is not self._stdout:  # The agent's own may hold back what it printed.
                _flush(sys.stdout)
            if type(command) is commands.always_legal:
                packed = number_of(command)
            else:
                try:
                    packed = commands.pack(commands.check(command))
                except IllegalCommand as error:
                    raise Forfeit(Fault(FaultKind.ILLEGAL, str(error), 0, watch.lines())) from None
            has_printed, output.is_written = output.is_written, False
            channel.answer(packed, has_printed)
        return request

    def _report_stack(self, _: int, frame: FrameType | None) -> None:
        """Say where we are, since the supervisor is about to kill this process."""
        stack = traceback.extract_stack(frame)
        del stack[0]  # the line that started this process
        self._report(FaultKind.TIMEOUT, "", own_lines(stack))
        self._linger()

    def _report(self, kind: FaultKind, message: str, lines: str) -> None:
        _flush_files()
        message, lines = map(self._within_submission, (message, lines))
        self._channel.report(Fault(kind, message, 0, lines))

    def _within_submission(self, text: str) -> str:
        """Paths within the submission should read the same on every machine."""
        submission = self._submission
        return text.replace(f"{submission.source.root}{os.sep}", "") if submission else text

    def _linger(self) -> NoReturn:
        """Stay until we are killed, so that the supervisor can still measure our memory."""
        with contextlib.suppress(BaseException):
            while True:
                PipeEnd.next_request(self._channel)
        os._exit(0)


def _allow_stack(mebibytes: float) -> None:
    """Every thread reserves as much again, so more than a few GiB could keep it from starting."""
    import resource  # Windows has none, and starts programs in another way.

    size, ceiling = int(min(mebibytes, 2_048)) * 2**20, resource.getrlimit(resource.RLIMIT_STACK)[1]
    if ceiling != resource.RLIM_INFINITY:
        size = min(size, ceiling)
    resource.setrlimit(resource.RLIMIT_STACK, (size, ceiling))


class _Stdout(io.FileIO):
    is_written = False

    def write(self, data: Any) -> int:
        self.is_written = True
        return super().write(data)

    def close(self) -> None:
        """Stay open, since a wrapper that an agent puts around it closes it when it is dropped."""


def _no_breakpoints(*_: object, **__: object) -> NoReturn:
    raise AigError("breakpoint() works only in `aig play`, or with --in-process.")


def _deliver(events: Iterable[Event], agent: AnyAgent) -> None:
    for event in events:
        if agent.observer.wants(event.stream):
            agent.observer.notify(event)


def _flush(file: object) -> None:
    with contextlib.suppress(Exception):
        file.flush()  # type: ignore[attr-defined]


def _flush_files() -> None:
    """This process will be killed, which would lose the end of a log that is still open."""
    for each in [sys.stdout, *gc.get_objects()]:
        if issubclass(type(each), io.TextIOWrapper | io.BufferedWriter | io.BufferedRandom):
            _flush(each)
