"""`copy` and `deepcopy`, and `replace`, `astuple` and `asdict` for dataclasses."""

import collections
import copy
import dataclasses
import random
from typing import Any

import attrs
import numpy as np

from aig.compiler import attributes, calls
from aig.compiler.code import Code
from aig.compiler.errors import GaveUp
from aig.compiler.library import dicts  # noqa: F401 (it registers "dict display")
from aig.compiler.objects import is_plain_class
from aig.compiler.primitives import (
    address,
    at_address,
    bundle,
    field_names,
    get_field,
    has_identity,
    known,
    new_like,
    refuse,
    set_field,
    unrolled,
)
from aig.compiler.registry import (
    STAND_INS,
    ByValue,
    Evaluated,
    Primitive,
    Wholes,
    by_class,
    inline,
    stands_for,
)
from aig.compiler.values import UNSET, Known, Value

_UNSET = UNSET.value
_COLLECTIONS = list, dict, set, frozenset, collections.deque, np.ndarray
_HOOKS = "__copy__", "__deepcopy__", "__reduce__", "__reduce_ex__", "__getstate__", "__setstate__"


@Evaluated
def _is_ordinary(cls: type) -> bool:
    """Whether copying one of its objects is just copying the fields."""
    hooks = (getattr(cls, name, None) for name in _HOOKS)
    own: list[Any] = [hook for hook in hooks if hasattr(hook, "__code__")]
    return is_plain_class(cls) and all(
        hook.__globals__["__name__"] in ("dataclasses", "attr._make") for hook in own
    )


@inline
def _blank_like(original: Any) -> Any:
    if not isinstance(original, random.Random) and not _is_ordinary(type(original)):
        refuse(
            "an object is copied that has a `__deepcopy__`, a `__getstate__` or the like",
            "Give it a method that builds a new one.",
        )
    return new_like(original)


@stands_for(copy.copy)
def _copy(original: Any) -> Any:
    if isinstance(original, np.ndarray):
        return np.array(original)
    if isinstance(original, _COLLECTIONS):
        return original.copy()
    if not has_identity(original):
        return original
    made = _blank_like(original)
    for name in field_names(original):
        set_field(made, name, get_field(original, name))
    if isinstance(original, random.Random):
        made._words = Wholes(len(made._words))
        for index in range(len(made._words)):
            made._words[index] = original._words[index]  # type: ignore[attr-defined]
    return made


@stands_for(copy.deepcopy)
@inline
def _deepcopy(original: Any) -> Any:
    return _deep(original, {})


@by_class
def _deep(original: Any, copies: dict[int, int]) -> Any:
    """`copies` has the address of each copy so far, by that of its original."""
    if isinstance(original, np.ndarray):
        return original._deep_copy(copies)  # type: ignore[attr-defined]
    if isinstance(original, tuple):
        items = tuple(_deep(item, copies) for item in original)
        return items if type(original) is tuple else type(original)(*items)
    if not has_identity(original):
        if callable(original) and hasattr(original, "__self__"):
            refuse("a bound method is copied")
        return original
    if address(original) in copies:
        return at_address(copies[address(original)], original)
    made = _copy(original) if isinstance(original, random.Random) else _blank_for(original)
    copies[address(original)] = address(made)
    if isinstance(original, list | collections.deque):
        for item in original:
            made.append(_deep(item, copies))
    elif isinstance(original, set | frozenset):
        for item in original:
            made._update((_deep(item, copies),))
    elif isinstance(original, dict):
        for key, value in original.items():
            made[key if known(key) else _deep(key, copies)] = _deep(value, copies)
    elif not isinstance(original, random.Random):
        for name in field_names(original):
            set_field(made, name, _deep(get_field(original, name), copies))
    return made


@inline
def _blank_for(original: Any) -> Any:
    """An empty one that can go wherever the original can."""
    if not isinstance(original, _COLLECTIONS):
        return _blank_like(original)
    made = new_like(original)
    for name in field_names(original):
        set_field(made, name, get_field(original, name))
    made._make_empty()
    return made


@stands_for(dataclasses.replace, attrs.evolve)
@Primitive
def _replace(code: Code, original: Value, /, **changes: Value) -> Value:
    def work(one: Any) -> Value:
        cls = one.shape.cls
        if dataclasses.is_dataclass(cls):
            fields = {each.name: each.name for each in dataclasses.fields(cls) if each.init}
        elif attrs.has(cls):
            fields = {each.alias: each.name for each in attrs.fields(cls) if each.init}
        else:
            code.fail(GaveUp, "`replace` is given something other than a dataclass")
        kept = {
            key: attributes.get(code, one, name)
            for key, name in fields.items()
            if key not in changes
        }
        return calls.call(code, Known(cls), [], kept | changes)

    return code.each(original, work)


@Evaluated
def _fields_of(cls: type) -> tuple[str, ...] | None:
    is_one = dataclasses.is_dataclass(cls)
    return tuple(each.name for each in dataclasses.fields(cls)) if is_one else None


def _register_conversion(original: Any, build: Any) -> None:
    @by_class
    def converted(value: Any) -> Any:
        names = _fields_of(type(value))
        if names is not None:
            return build(names, tuple(converted(getattr(value, name)) for name in unrolled(names)))
        if type(value) is list:
            return [converted(item) for item in value]
        if isinstance(value, tuple):
            items = tuple(converted(item) for item in value)
            return items if type(value) is tuple else type(value)(*items)
        if type(value) is dict:
            return {converted(key): converted(item) for key, item in value.items()}
        if isinstance(value, dict):
            refuse("`astuple` or `asdict` meets a `Counter` or a `defaultdict`")
        return copy.deepcopy(value)

    @stands_for(original)
    def convert(obj: Any) -> Any:
        if _fields_of(type(obj)) is None:
            raise TypeError
        return converted(obj)


_register_conversion(dataclasses.astuple, inline(lambda names, values: values))
_register_conversion(dataclasses.asdict, STAND_INS["dict display"])


class Attributes(ByValue):
    """What `vars` gives. It can only fill one object with the attributes of another."""

    _real, _fields = dict, ("_owner",)
    _owner: Any

    def update(self, other: Any) -> None:
        if not isinstance(other, Attributes):
            refuse("`vars(…).update` is given something other than `vars(…)`", "Use `setattr`.")
        _copy_attributes(other._owner, self._owner)

    @inline
    def _refuse(self, *arguments: Any) -> None:
        refuse("`vars` or `__dict__` is read as a dict", "Use `getattr`, or `copy.copy`.")

    __getitem__ = __setitem__ = __iter__ = copy = get = items = keys = values = _refuse


@by_class
def _copy_attributes(source: Any, target: Any) -> None:
    for name in field_names(source):
        if (value := get_field(source, name)) is not _UNSET:
            set_field(target, name, value)


_has_only_a_dict = Evaluated(lambda cls: not any(vars(c).get("__slots__") for c in cls.__mro__))


@stands_for(vars, "__dict__")
@inline
def _vars(owner: Any) -> Any:
    if not has_identity(owner) or known(owner) or not _has_only_a_dict(type(owner)):
        refuse("`vars` or `__dict__` is used on something other than an object in the state")
    return bundle(Attributes, owner)
