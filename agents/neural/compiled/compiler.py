"""Compiling a loop once, and keeping it in a cache that cannot go stale.

numba's cache notices only changes to the file of the function that it compiles. So each loop is
cached under a name made from all the code and constants that it can reach.
"""

import inspect
import logging
import re
import threading
import types
from pathlib import Path
from typing import Any

import numba
from numba.core import event
from numba.core.errors import NumbaError
from numba.extending import overload, register_jitable

from aig.agents.neural.compiled import lanes
from aig.agents.neural.compiled.layout import LANES
from aig.agents.neural.compiled.loop import Function
from aig.agents.neural.reach import reach
from aig.compiled.errors import CannotCompile, Place
from aig.core.errors import AigError
from aig.core.fingerprints import fingerprint
from aig.core.learning import named

_log = logging.getLogger("aig")

# Without its runtime numba counts no references, and with numpy's errors it checks no divisions.
_OPTIONS = {"_nrt": False, "error_model": "numpy"}
_INTRINSICS = fingerprint(inspect.getsource(lanes)), LANES
_WHERE = re.compile(r'File "(.+)", line (\d+)')
_lock = threading.Lock()
_known_to_numba: dict[Function, str] = {}
_loops: dict[str, Function] = {}

_loop: Function

overload(named, _OPTIONS, inline="always")(lambda kind, values: lambda kind, values: kind(*values))


def _entry(world: Any, matches: Any, nets: Any, rivals: Any, lanes: Any) -> None:
    _loop(world, matches, nets, rivals, lanes)  # noqa: F821


def compiled_loop(what: str, loop: Function, arguments: tuple[Any, ...]) -> Function:
    """A loop, compiled for arguments like these. It releases the GIL."""
    reached = reach([loop, _INTRINSICS, _OPTIONS, [_describe(each) for each in arguments]])
    with _lock:
        if reached.digest not in _loops:
            for function in reached.functions:
                _introduce(function)
            _loops[reached.digest] = _compile(what, loop, reached.digest, arguments)
        return _loops[reached.digest]


def _introduce(function: Function) -> None:
    """Let compiled code call a plain function. numba compiles it once in a process, for good."""
    digest = reach([function]).digest
    if function not in _known_to_numba:
        register_jitable(**_OPTIONS, forceinline=True)(function)
    if _known_to_numba.setdefault(function, digest) != digest:
        raise AigError(
            f"Something that {function.__name__} uses has changed since it was compiled."
            " Run its definition again, or restart Python."
        )


def _describe(argument: Any) -> Any:
    """The type of an argument, in a form that is the same in every process."""
    if isinstance(argument, tuple):
        return type(argument), [_describe(item) for item in argument]
    return (argument.dtype, argument.ndim) if hasattr(argument, "dtype") else type(argument)


def _compile(what: str, loop: Function, digest: str, arguments: tuple[Any, ...]) -> Function:
    # A closure would be part of numba's cache key, and never match; a global is not.
    entry = types.FunctionType(_entry.__code__, {"__name__": __name__, "_loop": loop})
    entry.__qualname__ = f"loop_{digest}"
    try:
        signature = tuple(map(numba.typeof, arguments))
        with event.install_listener("numba:compile", _Announcer(what)):
            try:
                compiled: Function = numba.njit(signature, nogil=True, cache=True, **_OPTIONS)(
                    entry
                )
            except NumbaError:
                raise
            except Exception:  # the cache has no writable folder, or is full or damaged
                compiled = numba.njit(signature, nogil=True, **_OPTIONS)(entry)
    except Exception as error:  # numba raises errors of many kinds for what it does not support
        raise CannotCompile(
            f"numba cannot compile it ({type(error).__name__})",
            "Make no lists in it, use no bool as an index and give floats as measures; or drop it.",
            _deepest_line(str(error)),
        ) from error
    return compiled


def _deepest_line(message: str) -> Place | None:
    """numba says where it stopped only in the text of its message."""
    places = (Place(file, int(line)) for file, line in _WHERE.findall(message))
    ours = Path(__file__).resolve().parent, Path(numba.__file__).resolve().parent
    return next((p for p in places if not {*Path(p.file).resolve().parents} & {*ours}), None)


class _Announcer(event.Listener):  # type: ignore[misc]
    """Says so when numba really compiles, rather than reading its cache."""

    def __init__(self, what: str) -> None:
        self._what: str | None = what

    def on_start(self, _: Any) -> None:
        if self._what:
            _log.warning("Compiling %s; later runs start from a cache.", self._what)
        self._what = None

    def on_end(self, _: Any) -> None:
        pass
