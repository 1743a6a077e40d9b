"""All the code and constants that some functions can reach, and a fingerprint of it."""

import dataclasses
import enum
import functools
import inspect
import types
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from aig.compiled.source import is_library
from aig.core.fingerprints import fingerprint


@dataclasses.dataclass
class Reach:
    functions: list[types.FunctionType]
    digest: str
    """Changes with any of the functions' code, or any constant that they use."""


def reach(roots: Iterable[Any]) -> Reach:
    """Follow functions through their globals, closures and defaults, stopping at libraries.

    It reads the code in memory rather than its files, which may have been edited since.
    """
    functions: list[types.FunctionType] = []
    labels: list[object] = []
    seen: dict[int, Any] = {}

    def visit(value: Any) -> None:
        value = getattr(value, "py_func", value)  # what a user has already given to numba.njit
        if isinstance(value, types.FunctionType | list | dict | type):
            if id(value) in seen:
                labels.append(list(seen).index(id(value)))
                return
            seen[id(value)] = value
        if isinstance(value, types.FunctionType) and not is_library(value.__module__):
            functions.append(value)
        label, parts = _take_apart(value)
        labels.append(f"({label}")
        for part in parts:
            visit(part)
        labels.append(")")

    visit(tuple(roots))
    return Reach(functions, fingerprint(labels))


def _take_apart(value: Any) -> tuple[object, Iterable[Any]]:
    """What a value is, and the values in it."""
    match value:
        case types.FunctionType() if not is_library(value.__module__):
            closure = [cell.cell_contents for cell in value.__closure__ or ()]
            defaults = (value.__defaults__, value.__kwdefaults__)
            return "function", [value.__code__, defaults, *closure, *_globals_of(value)]
        case functools.partial():
            return "partial", [value.func, value.args, value.keywords]
        case types.MethodType() if not is_library(value.__module__):
            owner = value.__self__
            own = None if isinstance(owner, type) else getattr(owner, "__dict__", None)
            return "method", [value.__func__, own, *_members_read(owner, value.__func__)]
        case types.CodeType():
            return (value.co_code, value.co_names, value.co_varnames), value.co_consts
        case enum.Enum():
            return value.name, [type(value)]
        case enum.EnumType():
            members: Iterable[enum.Enum] = value.__members__.values()
            return value.__qualname__, [(member.name, member.value) for member in members]
        case type():
            shape = [getattr(value, name, None) for name in ("_fields", "_field_defaults")]
            return (value.__module__, value.__qualname__), shape
        case tuple() | list():
            return "sequence", [type(value), *value]
        case dict():
            return "dict", value.items()
        case set() | frozenset():
            return sorted(map(repr, value)), ()
        case np.ndarray():
            return (value.dtype, value.shape, fingerprint(value.tobytes())), ()
        case (
            None
            | int()
            | float()
            | complex()
            | str()
            | bytes()
            | range()
            | np.generic()
            | np.dtype()
        ):
            return repr(value), ()
    if callable(value) and not is_library(type(value).__module__):
        return "callable", [value.__call__]
    return (type(value).__name__, getattr(value, "__name__", "")), ()


def _globals_of(function: types.FunctionType) -> Iterator[Any]:
    """The values of the names in a function: its globals, and what it may take from modules."""
    names = list(dict.fromkeys(_names_in(function.__code__)))
    spaces = [function.__globals__]
    for space in spaces:
        for value in (space[name] for name in names if name in space):
            if not isinstance(value, types.ModuleType) or is_library(value.__name__):
                yield value
            elif not any(vars(value) is known for known in spaces):
                spaces.append(vars(value))


def _members_read(owner: Any, method: Any) -> Iterator[Any]:
    """What a method, and those that it calls, may read through `self` or `cls`."""
    names = list(dict.fromkeys(_names_in(method.__code__)))
    for name in names:
        member = inspect.getattr_static(owner, name, None)
        member = getattr(member, "fget", None) or getattr(member, "__func__", member)
        yield member
        if isinstance(member, types.FunctionType):
            names += [
                each for each in dict.fromkeys(_names_in(member.__code__)) if each not in names
            ]


def _names_in(code: types.CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _names_in(constant)
