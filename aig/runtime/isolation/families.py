"""Ending processes, along with those that they have started."""

import contextlib
import os
import sys

import psutil


def kill_family(process: psutil.Process) -> None:
    """Kill a process and its descendants."""
    with contextlib.suppress(psutil.Error):
        for each in [process, *process.children(recursive=True)]:
            with contextlib.suppress(psutil.Error):
                each.kill()


def bury_descendants() -> None:
    """Kill all of ours, and wait until they have gone."""
    with contextlib.suppress(ChildProcessError):
        while True:
            for child in psutil.Process().children():
                kill_family(child)
            os.wait()
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass


def watch() -> None:
    """Stand in for the host: kill, when stdin ends, the processes whose ids came through it."""
    charges: list[psutil.Process] = []
    for line in sys.stdin:
        charges = [each for each in charges if each.is_running()]
        with contextlib.suppress(psutil.Error):
            charges.append(psutil.Process(int(line)))
    for each in charges:
        kill_family(each)
