"""What the translator knows of a value.

A value that is known while translating is the Python object itself, and a tuple is a Python tuple
of values. The classes here stand for all that is known only when the match is played.
"""

import dataclasses
import enum
import functools
import random
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import attrs

from aig.compiled.errors import CannotCompile
from aig.core.game import Game

T = TypeVar("T")

KINDS = (bool, int, float)
"""The kinds of number. A place that holds two kinds holds both as the later one."""


def once_for_each_class(question: Callable[[type], T]) -> Callable[[type], T]:
    """`functools.cache`, with types that let mypy accept a class as the key."""
    return functools.cache(question)


class Value:
    __slots__ = ()


@attrs.frozen(eq=False)
class Number(Value):
    kind: type
    ir: Any


@attrs.frozen(eq=False)
class Frozen(Value):
    """An instance of a frozen class. Like a tuple, it is passed around as its parts."""

    cls: type
    fields: dict[str, Any]


@attrs.frozen(eq=False)
class Reference(Value):
    """A list, dict or object in memory."""

    form: Any
    address: Any


@attrs.frozen(eq=False)
class Either(Value):
    """One of several values, such as None or a number, or the members of an enum."""

    tag: Any
    options: dict[int, Any]
    """By the `tag_of` each."""


@attrs.frozen(eq=False)
class Method(Value):
    function: Any
    owner: Any


@attrs.frozen(eq=False)
class Closure(Value):
    """A function that is defined inside another. `call` takes arguments and keywords."""

    call: Callable[[Any, Any], Any]


@attrs.define(eq=False)
class Generator(Value):
    """`feed` translates its loops around a function that takes each item."""

    feed: Callable[[Callable[[Any], None]], None]
    length: int | None = None
    used: bool = False


@attrs.frozen(eq=False)
class Unusable(Value):
    """What a variable holds once compiled code can no longer follow it. Reading it is refused."""

    problem: str
    advice: str


class Marker(enum.Enum):
    UNBOUND = "a variable that has no value yet"
    TEXT = "text that is put together in mid-match"
    """It can be passed on, as to an event, but not read."""


UNBOUND, TEXT = Marker

_tags: dict[Any, int] = {}
_tagged: list[Any] = []
"""Keeps alive the constants that are tagged by their `id`."""


def tag_of(value: Any) -> int:
    """A number that values share if one variable can hold them without an `Either`."""
    key: Any
    if kind_of(value):
        key = Number
    elif isinstance(value, tuple):
        key = type(value), len(value)
    elif isinstance(value, Frozen):
        key = Frozen, value.cls
    elif type(value) in (str, range):
        key = value
    else:
        value = value.form if isinstance(value, Reference) else value
        key = id(value)
    if key not in _tags:
        _tags[key] = len(_tags)
        _tagged.append(value)
    return _tags[key]


def kind_of(value: Any) -> type | None:
    """bool, int or float for a number, and otherwise None."""
    if type(value) in KINDS:
        return type(value)
    if isinstance(value, Number):
        return value.kind
    if isinstance(value, KINDS) and not isinstance(value, enum.Enum):
        return next(kind for kind in KINDS if isinstance(value, kind))
    return None


def widest(*kinds: Any) -> type:
    return KINDS[max(map(KINDS.index, kinds))]


def type_of(value: Any) -> Any:
    match value:
        case Number():
            return value.kind
        case Frozen():
            return value.cls
        case Reference():
            return value.form.cls
    return str if value is TEXT else type(value)


def inside(value: Any) -> Iterator[Any]:
    """A value and all that it is made of, apart from what is in memory."""
    yield value
    parts: Any = ()
    match value:
        case tuple():
            parts = value
        case Frozen():
            parts = value.fields.values()
        case Either():
            parts = value.options.values()
        case Method():
            parts = [value.owner]
    for part in parts:
        yield from inside(part)


def is_constant(value: Any) -> bool:
    return not any(isinstance(part, Value) or part is TEXT for part in inside(value))


@once_for_each_class
def field_names(cls: type) -> list[str] | None:
    """The fields of a dataclass or an attrs class."""
    if attrs.has(cls):
        return [field.name for field in attrs.fields(cls)]
    if dataclasses.is_dataclass(cls):
        return [field.name for field in dataclasses.fields(cls)]
    return None


@once_for_each_class
def is_frozen(cls: Any) -> bool:
    if attrs.has(cls):
        return bool(cls.__setattr__ is Number.__setattr__) and not issubclass(cls, Value | Game)
    return dataclasses.is_dataclass(cls) and cls.__dataclass_params__.frozen  # type: ignore[union-attr]


def fields_of(thing: Any) -> dict[Any, Any]:
    """What a Python dict or object holds."""
    if isinstance(thing, dict):
        return thing
    if isinstance(thing, random.Random):
        _, (*words, index), spare = thing.getstate()
        return {"words": words, "index": index, "gauss_next": spare}
    declared: Any = field_names(type(thing)) or getattr(thing, "__slots__", ())
    found = {name: getattr(thing, name) for name in declared if hasattr(thing, name)}
    return found | getattr(thing, "__dict__", {})


def not_compiled(what: str, advice: str) -> CannotCompile:
    return CannotCompile(f"{what} does not compile", advice)
