"""Functions and classes that users supply in place of ours."""

import contextlib
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from aig.agents.neural.own_encoding import names_file
from aig.core.errors import AigError, unknown
from aig.core.files import read_bytes
from aig.usercode.loader import blaming_the_user, load, search_path, split_name, users_error
from aig.usercode.source import Source

Function = Callable[..., Any]


def find_code(kind: str, spec: object, supplied: Iterable[str] = ()) -> Function:
    """A function or class that is given as itself, or in a file: by default, the one named `kind`.

    The file is run afresh each time, so that an edit takes effect in a notebook too.
    """
    if callable(spec):
        return spec
    if not names_file(spec):
        raise unknown(kind, spec, [*supplied, "FILE.py[:NAME]"])
    path, name = split_name(str(spec))
    read_bytes(path, kind)
    source = Source.of(Path(path))
    outside, sys.path = sys.path, search_path(source.root)
    try:
        # Under the file's own name, a `random.py` would take the place of Python's.
        with blaming_the_user(f"Cannot load {path}"):
            module = load(source, f"aig_{kind}")
    finally:
        sys.path = outside
    found: object = vars(module).get(name or kind)
    if not callable(found):
        raise AigError(f"{path} has no function {name or kind!r}. Name yours as {path}:NAME.")
    return found


def find_function(kind: str, spec: object, supplied: Iterable[str] = ()) -> Function:
    """As `find_code`, but a function from a file fails as `blaming` does."""
    function = find_code(kind, spec, supplied)
    if function is spec:
        return function

    def guarded(*arguments: Any) -> Any:
        try:
            return function(*arguments)
        except (Exception, SystemExit) as error:
            raise users_error(f"The {kind} function in {spec} failed", error) from None

    return guarded


@contextlib.contextmanager
def blaming(kind: str, spec: object) -> Iterator[None]:
    """If `spec` names a file, turn a failure inside into a message about that file."""
    try:
        yield
    except (Exception, SystemExit) as error:
        if isinstance(error, AigError) or not names_file(spec):
            raise
        raise users_error(f"The {kind} in {spec} failed", error) from None
