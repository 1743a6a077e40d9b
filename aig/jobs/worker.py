"""A process that runs jobs, and ends when the one that started it does.

It is a plain subprocess: `multiprocessing` would import the user's script again, and Dask's
workers may not use it.
"""

import contextlib
import logging
import os
import pickle
import queue
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Mapping
from typing import IO, Any

import cloudpickle

from aig.core.errors import AigError
from aig.usercode.pickling import Pickled

HOME_CORE = "AIG_CORE"
"""When there is a worker for every core, this variable tells each which one is its own."""

AT_EXIT: list[Callable[[], None]] = []
"""Called as a worker ends, which it does at once, whatever job it is in the middle of."""


def start_python(
    module: str, environment: Mapping[str, str], function: str = "main", /, **options: Any
) -> subprocess.Popen[bytes]:
    """Run a module's function with our import path, fixed string hashing, and no part in Ctrl-C.

    `environment` is added to our own, or to the option `env`.
    """
    path = [os.path.abspath(each) for each in sys.path]  # noqa: PTH100
    program = (
        f"import sys; sys.path[:] = sys.argv[1:]; from {module} import {function}; {function}()"
    )
    return subprocess.Popen(
        [sys.executable, "-c", program, *path],
        env={**options.pop("env", os.environ), "PYTHONHASHSEED": "0", **environment},
        start_new_session="process_group" not in options,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        **options,
    )


class Worker:
    """A worker process, as the process that started it sees it. One that dies is replaced."""

    def __init__(self, environment: Mapping[str, str] = {}) -> None:
        self._environment, self._is_dismissed = environment, False
        self._process = self._start()

    def _start(self) -> subprocess.Popen[bytes]:
        pipe = subprocess.PIPE
        return start_python(__name__, self._environment, stdin=pipe, stdout=pipe)

    def run(self, job: Pickled) -> bytes:
        """Call a pickled `(function, args, kwargs)`. `outcome` reads what this returns."""
        if self._process.poll() is not None and not self._is_dismissed:
            with contextlib.suppress(OSError), self._process:  # which closes its pipes
                pass
            self._process = self._start()
        process = self._process
        assert process.stdin and process.stdout
        try:
            pickle.dump(job, process.stdin)
            process.stdin.flush()
            reply: bytes = pickle.load(process.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            raise AigError(
                f"A worker process ended unexpectedly, with status {process.wait()}."
                " The machine may have run out of memory."
            ) from None
        return reply

    def dismiss(self) -> None:
        """Tell it to end, even in the middle of a job."""
        assert self._process.stdin
        self._is_dismissed = True
        with contextlib.suppress(OSError):
            self._process.stdin.close()

    def close(self) -> None:
        self.dismiss()
        try:
            self._process.wait(timeout=2)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        assert self._process.stdout
        self._process.stdout.close()


def outcome(reply: bytes) -> Any:
    """What a job returned. Raises what it raised."""
    value, error = pickle.loads(reply)
    if error is not None:
        raise error
    return value


def main() -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    logging.getLogger("aig.progress").disabled = True  # or every worker would say the same
    jobs: queue.SimpleQueue[Pickled] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, jobs), daemon=True).start()
    with contextlib.suppress(OSError):
        while True:
            reply = _attempt(jobs.get())
            sys.stdout.flush()
            pickle.dump(reply, replies)
            replies.flush()
    _exit_now()


def _listen(requests: IO[bytes], jobs: queue.SimpleQueue[Pickled]) -> None:
    try:
        while True:
            jobs.put(pickle.load(requests))
    finally:
        _exit_now()


def _exit_now() -> None:
    try:
        for function in AT_EXIT:
            function()
    finally:
        os._exit(0)


def _attempt(job: Pickled) -> bytes:
    try:
        function, args, kwargs = job.load()
        return bytes(cloudpickle.dumps((function(*args, **kwargs), None)))
    except Exception as error:
        report = traceback.format_exc()
        error.add_note(f"In a worker process:\n{report}")
        try:
            return bytes(cloudpickle.dumps((None, error)))
        except Exception:
            return pickle.dumps((None, RuntimeError(report)))
