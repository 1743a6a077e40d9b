"""The referee's hold on an agent's process, which was either forked or started afresh."""

import contextlib
import os
import pickle
import queue
import signal
import socket
import struct
import subprocess
import tempfile
import threading
from abc import ABC, abstractmethod
from typing import IO

import psutil

from aig.runtime.isolation.forking import ask, kill_family
from aig.runtime.parcels import Parcel
from aig.runtime.worker import start_python

TICK = 0.01
"""The seconds for which a referee waits for a reply before it takes a look at the process."""

ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
"""Idle threads of numerical libraries spin, and an agent would be charged for them."""


class AgentProcess(ABC):
    vitals: psutil.Process

    def __init__(self) -> None:
        self.spill: IO[bytes] = tempfile.TemporaryFile("a+b", buffering=0)  # noqa: SIM115
        """What it writes past Python. Unlike a pipe, a file never makes the writer wait."""

    @abstractmethod
    def write(self, data: bytes, /) -> object: ...

    @abstractmethod
    def read(self, size: int, /) -> bytes:
        """Some bytes, or none if it has ended. Raises `BlockingIOError` after a `TICK`."""

    @abstractmethod
    def exit_status(self) -> int | None:
        """Once it has been killed. A negative status is the signal that ended it."""

    @abstractmethod
    def kill(self) -> None: ...

    def close(self) -> None:
        self.kill()
        self.spill.close()


class Forked(AgentProcess):
    def __init__(self, server: socket.socket, server_pid: int) -> None:
        super().__init__()
        self._server = server
        self._killed = False
        self.socket, theirs = socket.socketpair()
        try:
            with theirs:
                pid = ask(server, descriptors=(theirs.fileno(), self.spill.fileno()))
            self.vitals = psutil.Process(pid)
            if self.vitals.ppid() != server_pid:
                raise psutil.NoSuchProcess(pid)
        except BaseException:
            self.socket.close()
            self.spill.close()
            raise
        # The kernel's own timeout spares a poll before each read.
        for option, seconds in ((socket.SO_RCVTIMEO, TICK), (socket.SO_SNDTIMEO, 60)):
            timeout = struct.pack("ll", *divmod(round(seconds * 1e6), 10**6))
            self.socket.setsockopt(socket.SOL_SOCKET, option, timeout)

    def write(self, data: bytes, /) -> None:
        self.socket.sendall(data)

    def read(self, size: int, /) -> bytes:
        return self.socket.recv(size)

    def exit_status(self) -> int | None:
        with contextlib.suppress(OSError):
            return ask(self._server, self.vitals.pid)
        return None

    def kill(self) -> None:
        if not self._killed:
            self._killed = True
            with contextlib.suppress(OSError):
                os.killpg(self.vitals.pid, signal.SIGKILL)
            with contextlib.suppress(psutil.Error):
                self.vitals.kill()

    def close(self) -> None:
        super().close()
        self.socket.close()

    def release(self) -> None:
        """Let go of one that is known to have ended, and whose id may be another's by now."""
        self._killed = True
        self.close()


class Spawned(AgentProcess):
    """The way that works everywhere: a new Python, with pipes."""

    def __init__(self, game_type: Parcel) -> None:
        super().__init__()
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": self.spill}
        self._process = start_python("aig.runtime.isolation.guest", ONE_THREAD, **pipes)
        self.vitals = psutil.Process(self._process.pid)
        self._pieces: queue.Queue[bytes] = queue.Queue(maxsize=64)
        self._closed = False
        threading.Thread(target=self._listen, daemon=True).start()
        self.write(pickle.dumps(game_type))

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

    def write(self, data: bytes, /) -> None:
        assert self._process.stdin
        self._process.stdin.write(data)
        self._process.stdin.flush()

    def read(self, size: int, /) -> bytes:
        try:
            return self._pieces.get(timeout=TICK)
        except queue.Empty:
            raise BlockingIOError from None

    def exit_status(self) -> int:
        return self._process.wait()

    def kill(self) -> None:
        kill_family(self.vitals)
        if hasattr(os, "killpg") and self._process.returncode is None:
            with contextlib.suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)

    def close(self) -> None:
        self._closed = True
        super().close()
        self._process.wait()
        assert self._process.stdin
        with contextlib.suppress(OSError):
            self._process.stdin.close()
