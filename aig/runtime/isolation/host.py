"""The process that outlasts a referee just long enough to end its agents' processes.

They are its descendants. It runs no agent's code, so nothing keeps it from noticing that the
referee has gone, even by `kill -9`.
"""

import contextlib
import ctypes
import fcntl
import os
import pickle
import socket
import termios

from aig.runtime.isolation import guest
from aig.runtime.isolation.forking import serve_forks

_PR_SET_CHILD_SUBREAPER = 36


def main() -> None:
    """Fork a blank process for each request that comes through the socket at stdin."""
    requests = socket.socket(fileno=os.dup(0))
    # Orphans, such as a daemon that an agent starts, then stay among our descendants.
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    with contextlib.suppress(OSError), open("/dev/tty", "rb", buffering=0) as terminal:  # noqa: PTH123
        fcntl.ioctl(terminal, termios.TIOCNOTTY)  # so that no agent reaches it
    with requests.makefile("rb") as stream, contextlib.suppress(EOFError, ConnectionError):
        game_type = guest.prepare(pickle.load(stream))
        requests.sendall(b"!")
        stream.close()
        if descriptors := serve_forks(requests, os.fork):
            guest.Guest(game_type, *descriptors).serve()
    from aig.runtime.isolation.families import bury_descendants  # only now, to keep forks light

    bury_descendants()
    os._exit(0)
