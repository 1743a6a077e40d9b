"""Importing a submission's libraries ahead of its matches, without running any of its own code.

In the sandbox a submission is loaded anew for each match, so that it can carry nothing from one to
the next. Most of that time would go into libraries such as numpy, so a template keeps those.
"""

import ast
import contextlib
import importlib.util
from collections.abc import Iterator, Sequence

from aig.usercode.loader import is_installed
from aig.usercode.source import Source, parse

Import = tuple[str, tuple[str, ...]]
"""A module, and the names that are taken from it."""


def libraries_of(source: Source, files: Sequence[str]) -> list[Import]:
    """What a submission and its helpers import as they load.

    The list ends where they first use `os.environ`, which may be to set up the next library.
    """
    own = {name.removesuffix(".py").removesuffix("/__init__"): name for name in files}
    tops = {name.partition("/")[0] for name in own}
    found: list[Import] = []
    waiting = list(reversed(parse(source.path).body))
    while waiting and not _uses_the_environment(statement := waiting.pop()):
        if isinstance(statement, ast.Try):
            waiting += reversed(statement.body)
        for module, names in _imports_in(statement):
            if module and module.partition(".")[0] not in tops:
                found.append((module, names))
                continue
            for helper in (module, *(f"{module}.{name}".lstrip(".") for name in names)):
                if file := own.pop(helper.replace(".", "/"), None):
                    waiting += reversed(parse(source.root / file).body)
    return found


def _uses_the_environment(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return False
    names = (getattr(node, "attr", getattr(node, "id", "")) for node in ast.walk(statement))
    return "environ" in names


def _imports_in(statement: ast.stmt) -> Iterator[Import]:
    match statement:
        case ast.Import(names=names):
            yield from ((each.name, ()) for each in names)
        case ast.ImportFrom(module=module, names=names):
            yield module or "", tuple(each.name for each in names)


def import_libraries(libraries: Sequence[Import]) -> None:
    """Import those that are installed. A failure is for the submission itself to meet."""
    for module, names in libraries:
        with contextlib.suppress(Exception):
            spec = importlib.util.find_spec(module.partition(".")[0])
            if spec and spec.origin and (not spec.has_location or is_installed(spec.origin)):
                __import__(module, fromlist=names)
