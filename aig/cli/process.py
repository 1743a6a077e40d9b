"""How the process of an `aig` command begins and ends."""

import contextlib
import gc
import os
import subprocess
import sys
import threading
from collections.abc import Iterator

_PLAYS_NOTHING = {"-h", "--help", "--version"}
_LINGERING_SECONDS = 1.0


def fix_string_hashing() -> None:
    """Start this command again with the hash seed that agent processes and workers have.

    Python orders a set of strings or enums differently in every process. An agent or a game that
    loops over one would otherwise play a different match each time.
    """
    arguments = sys.argv[1:]
    is_debugged = sys.gettrace() is not None
    if os.environ.get("PYTHONHASHSEED") == "0" or is_debugged or _PLAYS_NOTHING & {*arguments}:
        return
    program = f"import sys; sys.path[:] = {sys.path!r}; from aig.cli import main; main()"
    command = [sys.executable, "-c", program, *arguments]
    environment = {**os.environ, "PYTHONHASHSEED": "0"}
    if os.name == "posix":
        os.execve(sys.executable, command, environment)
    # Windows cannot replace a process. The new one gets Ctrl-C too, and says when it is done.
    with subprocess.Popen(command, env=environment) as child:
        while child.returncode is None:
            with contextlib.suppress(KeyboardInterrupt):
                child.wait()
    sys.exit(child.returncode)


@contextlib.contextmanager
def exiting_despite_threads() -> Iterator[None]:
    """Python would wait for ever for a thread that an agent has left running. We wait a moment."""
    try:
        yield
    except SystemExit as exit:
        gc.freeze()  # or Python would go through all of a large tournament's objects once more
        others = set(threading.enumerate()) - {threading.current_thread()}
        if not all(thread.daemon for thread in others):
            status = exit.code if isinstance(exit.code, int) else int(exit.code is not None)
            timer = threading.Timer(_LINGERING_SECONDS, os._exit, [status])
            timer.daemon = True
            timer.start()
        raise
