"""The process that outlasts a referee just long enough to end its agents' processes.

Where there is `fork`, they are its descendants. Elsewhere it is told of each. It runs no agent's
code, so nothing keeps it from noticing that the referee has gone, even by `kill -9`.
"""

import contextlib
import ctypes
import os
import pickle
import socket
import sys

import psutil

from aig.runtime.isolation import guest
from aig.runtime.isolation.forking import kill_family, serve_forks

_PR_SET_CHILD_SUBREAPER = 36


def main() -> None:
    """Fork a blank process for each request that comes through the socket at stdin."""
    requests = socket.socket(fileno=os.dup(0))
    if sys.platform == "linux":
        # Orphans, such as a daemon that an agent starts, then stay among our descendants.
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    with requests.makefile("rb") as stream, contextlib.suppress(EOFError, ConnectionError):
        game_type = guest.prepare(pickle.load(stream))
        requests.sendall(b"!")
        stream.close()
        if descriptors := serve_forks(requests):
            guest.Guest(game_type, *descriptors).serve()
    with contextlib.suppress(ChildProcessError):
        while True:
            for child in psutil.Process().children():
                kill_family(child)
            os.wait()
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
    os._exit(0)


def watch() -> None:
    """Kill, when stdin ends, the processes whose ids came through it."""
    charges: list[psutil.Process] = []
    for line in sys.stdin:
        charges = [each for each in charges if each.is_running()]
        with contextlib.suppress(psutil.Error):
            charges.append(psutil.Process(int(line)))
    for each in charges:
        kill_family(each)
