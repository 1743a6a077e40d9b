"""The referee's hold on an agent's process, which was either forked or started afresh."""

import contextlib
import ctypes
import functools
import os
import queue
import select
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import IO

import psutil

from aig.runtime.isolation import wire
from aig.runtime.isolation.families import kill_family
from aig.runtime.isolation.forking import ask
from aig.runtime.isolation.mailbox import Mailbox, new_file
from aig.runtime.worker import HOME_CORE, start_python

TICK = 0.01
"""The seconds for which a referee waits for a reply before it takes a look at the process."""
_TICK_IN_MS = 10
_READ = 448
"""Python makes a buffer this small without calling `malloc`."""

ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
"""Idle threads of numerical libraries spin, and an agent would be charged for them."""


class AgentProcess(ABC):
    vitals: psutil.Process
    mailbox: Mailbox

    def __init__(self) -> None:
        self.spill: IO[bytes] = tempfile.TemporaryFile("a+b", buffering=0)  # noqa: SIM115
        """What it writes past Python. Unlike a pipe, a file never makes the writer wait."""

    @abstractmethod
    def exchange(self, request: bytes) -> bytes | None:
        """Send a request, if there is one, and wait a `TICK` for some bytes. None if none came.

        No bytes mean that the process has ended.
        """

    @abstractmethod
    def ring(self) -> None:
        """Wake it, to look in its mailbox."""

    @abstractmethod
    def exit_status(self) -> int | None:
        """Once it has been killed. A negative status is the signal that ended it."""

    @abstractmethod
    def kill(self) -> None: ...

    @abstractmethod
    def close(self) -> None: ...


class Forked(AgentProcess):
    """A copy of the host or of a template. With `may_fork`, it can become a template itself."""

    def __init__(self, server: socket.socket, may_fork: bool = False) -> None:
        super().__init__()
        self._server = server
        self._killed = False
        with contextlib.ExitStack() as ours, contextlib.ExitStack() as theirs:
            ours.enter_context(self.spill)
            # Pipes, because they take little more than half as long as sockets to wake a process.
            their_requests, self._requests = _pipe(theirs, ours)
            self._replies, their_replies = _pipe(ours, theirs)
            theirs.callback(os.close, mailbox := new_file())
            self.mailbox = Mailbox(mailbox)
            descriptors = [their_requests, their_replies, self.spill.fileno(), mailbox]
            if may_fork:
                self.forks, their_forks = socket.socketpair()
                ours.enter_context(self.forks).settimeout(server.gettimeout())
                descriptors.append(theirs.enter_context(their_forks).fileno())
            self.vitals = psutil.Process(ask(server, descriptors=descriptors))
            self._descriptors = ours.pop_all()
        poller = select.poll()
        poller.register(self._replies, select.POLLIN)
        self._poll = poller.poll

    def exchange(self, request: bytes) -> bytes | None:
        try:
            while request:
                request = request[os.write(self._requests, request) :]
        except BrokenPipeError:
            pass  # What it wrote before it ended is still to be read.
        return os.read(self._replies, _READ) if self._poll(_TICK_IN_MS) else None

    def ring(self) -> None:
        with contextlib.suppress(BrokenPipeError):
            os.write(self._requests, wire.RING_REQUEST)

    def exit_status(self) -> int | None:
        with contextlib.suppress(OSError):
            return ask(self._server, self.vitals.pid)
        return None

    def kill(self) -> None:
        if not self._killed:
            self._killed = True
            with contextlib.suppress(OSError):
                os.killpg(self.vitals.pid, signal.SIGKILL)

    def close(self) -> None:
        self.kill()
        self.release()

    def release(self) -> None:
        """Let go without killing, as of one that has ended, and whose id may be another's."""
        self._descriptors.close()


def _pipe(reader: contextlib.ExitStack, writer: contextlib.ExitStack) -> tuple[int, int]:
    ends = os.pipe()
    reader.callback(os.close, ends[0])
    writer.callback(os.close, ends[1])
    return ends


class Spawned(AgentProcess):
    """The way that works everywhere: a new Python, with pipes."""

    def __init__(self) -> None:
        super().__init__()
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": self.spill}
        self._process = start_python("aig.runtime.isolation.guest", ONE_THREAD, **pipes)
        self.vitals = psutil.Process(self._process.pid)
        self.mailbox = Mailbox()
        self._pieces: queue.Queue[bytes] = queue.Queue(maxsize=64)
        self._latest = b"?"
        self._closed = False
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        """Windows cannot wait for a pipe with a timeout."""
        assert self._process.stdout
        with self._process.stdout as pipe:
            piece = b"?"
            while piece:
                piece = os.read(pipe.fileno(), 65_536)
                while not self._closed:
                    with contextlib.suppress(queue.Full):
                        self._pieces.put(piece, timeout=1)
                        break

    def exchange(self, request: bytes) -> bytes | None:
        assert self._process.stdin
        with contextlib.suppress(OSError):
            self._process.stdin.write(request)
            self._process.stdin.flush()
        with contextlib.suppress(queue.Empty):
            self._latest = self._latest and self._pieces.get(timeout=TICK)
            return self._latest
        return None

    def ring(self) -> None:
        """It shares no mailbox."""

    def exit_status(self) -> int:
        return self._process.wait()

    def kill(self) -> None:
        kill_family(self.vitals)
        if hasattr(os, "killpg") and self._process.returncode is None:
            with contextlib.suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)

    def close(self) -> None:
        self._closed = True
        self.kill()
        self.spill.close()
        self._process.wait()
        assert self._process.stdin
        with contextlib.suppress(OSError):
            self._process.stdin.close()


@contextlib.contextmanager
def on_one_core() -> Iterator[None]:
    """Keep this thread on one core, where Linux allows it, for other processes to join.

    They take turns anyway, and waking a process on another core costs more than a frame does.
    """
    if sys.platform != "linux":
        yield
        return
    cores = os.sched_getaffinity(0)
    with contextlib.suppress(OSError):
        core = int(os.environ.get(HOME_CORE, -1))
        os.sched_setaffinity(0, {core if core in cores else _libc().sched_getcpu()})
    try:
        yield
    finally:
        with contextlib.suppress(OSError):
            os.sched_setaffinity(0, cores)


def bring_here(process: AgentProcess) -> None:
    """Move a process to this thread's core. Its copies will be made there too."""
    if sys.platform == "linux":
        with contextlib.suppress(OSError):
            os.sched_setaffinity(process.vitals.pid, os.sched_getaffinity(0))


@functools.cache
def _libc() -> ctypes.CDLL:
    return ctypes.CDLL(None)
