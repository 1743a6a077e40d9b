"""Functions that users supply in place of ours."""

import runpy
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from aig.core.errors import AigError, unknown
from aig.core.files import read_bytes
from aig.core.result import Fault

Function = Callable[..., Any]


def split_file(spec: object) -> tuple[str, str] | None:
    """The file and the name in `file.py:name` or `file.py`, or None if `spec` is neither."""
    path, _, name = str(spec).rpartition(":")
    if path.lower().endswith(".py"):
        return path, name
    return (str(spec), "") if str(spec).lower().endswith(".py") else None


def find_function(kind: str, spec: object, supplied: Iterable[str] = ()) -> Function:
    """A function that is given as itself, or in a file: by default, the one named `kind`."""
    if callable(spec):
        return spec
    if not (found := split_file(spec)):
        raise unknown(kind, spec, [*supplied, "FILE.py[:NAME]"])
    path, name = found[0], found[1] or kind
    read_bytes(path, kind)
    folder = str(Path(path).resolve().parent)
    sys.path.insert(0, folder)
    try:
        function = runpy.run_path(path).get(name)
    except (Exception, SystemExit) as error:
        raise failure(f"Cannot load {path}", error) from None
    finally:
        sys.path.remove(folder)
    if not callable(function):
        raise AigError(f"{path} has no function {name!r}. Name yours as {path}:NAME.")
    if isinstance(function, type):
        return function

    def guarded(*arguments: Any) -> Any:
        try:
            return function(*arguments)
        except Exception as error:
            raise failure(f"The {kind} function in {path} failed", error) from None

    return guarded


def failure(what: str, error: BaseException) -> AigError:
    """An error in the user's code, with their own lines and none of ours."""
    fault = Fault.from_error(error, 0)
    return AigError(f"{what}:\n{fault.traceback}{fault.message}")
