"""Making copies of a process on request, which is far quicker than starting Python."""

import contextlib
import ctypes
import functools
import gc
import os
import socket
from collections.abc import Callable, Sequence

from aig.runtime.isolation.wire import NUMBER


def serve_forks(requests: socket.socket, fork: Callable[[], int]) -> list[int] | None:
    """Fork for each set of descriptors that arrives, and return those in the copy.

    A request without any asks for a copy's exit status. Returns None when the requests end.
    """
    # The collector would otherwise write to every object, and so make each copy copy them.
    gc.freeze()
    statuses: dict[int, int] = {}
    with contextlib.suppress(ConnectionError):
        while True:
            message, descriptors, *_ = socket.recv_fds(requests, NUMBER.size, 5)
            if not message:
                break
            if not descriptors:
                (pid,) = NUMBER.unpack(message)
                _reap(pid, 0, statuses)
                requests.sendall(NUMBER.pack(statuses.pop(pid, 0)))
                continue
            statuses = dict(list(statuses.items())[-8:])
            while _reap(-1, os.WNOHANG, statuses):
                pass
            pid = fork()
            if pid == 0:
                requests.close()
                return descriptors
            with contextlib.suppress(OSError):
                os.setpgid(pid, pid)
            for descriptor in descriptors:
                os.close(descriptor)
            requests.sendall(NUMBER.pack(pid))
    return None


def bare_fork() -> int:
    """`os.fork` for a process with one thread, and without Python's handlers.

    Those put right what other threads were doing, and take about as long as the fork itself.
    """
    pid: int = _libc().fork()
    if pid < 0:
        raise OSError(ctypes.get_errno(), "Cannot fork")
    return pid


@functools.cache
def _libc() -> ctypes.PyDLL:
    return ctypes.PyDLL(None, use_errno=True)


def _reap(pid: int, options: int, statuses: dict[int, int]) -> bool:
    try:
        pid, status = os.waitpid(pid, options)
    except ChildProcessError:
        return False
    if pid:
        statuses[pid] = os.waitstatus_to_exitcode(status)
    return pid != 0


def ask(server: socket.socket, number: int = 0, descriptors: Sequence[int] = ()) -> int:
    """Put a request to `serve_forks`. Raises `OSError` if it is gone."""
    if descriptors:
        socket.send_fds(server, [NUMBER.pack(number)], descriptors)
    else:
        server.sendall(NUMBER.pack(number))
    answer = server.recv(NUMBER.size)
    if len(answer) != NUMBER.size:
        raise ConnectionResetError("the process that forks has ended")
    return int(NUMBER.unpack(answer)[0])
