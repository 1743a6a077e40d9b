"""Choosing the form in which a slot holds a value."""

import collections
import enum
import functools
import random
import struct
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from aig.compiled.errors import CannotCompile
from aig.compiled.memory import Array, Block, Form, Parts, Record, Region, Scalar, Slot
from aig.compiled.source import is_library, place_of_field
from aig.compiled.values import (
    KINDS,
    UNBOUND,
    Frozen,
    Reference,
    fields_of,
    is_frozen,
    kind_of,
    once_for_each_class,
    tag_of,
    type_of,
    widest,
)
from aig.core.game import Game

SHORT = 16
"""A plain tuple of more items than this lies in memory as a list does."""
_MAX_FORMS = 300
DTYPES = np.bool_, np.int64, np.float64


class Opaque:
    """Stands in memory for an object that compiled code may pass on but not look into."""

    def __init__(self, what: str) -> None:
        self.what = what


def normal(value: Any) -> Any:
    """A constant as compiled code holds it."""
    return Frozen(type(value), fields_of(value)) if is_frozen(type(value)) else without_numpy(value)


def without_numpy(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def form_of(slot: Slot, key: Any, make: Callable[[], Form]) -> Any:
    if key not in slot.forms:
        if len(slot.forms) == _MAX_FORMS:
            raise CannotCompile(
                "one variable or field holds too many different things", "Use numbers for them."
            )
        slot.forms[key] = make()
        slot.block.knowledge.learn()
    return slot.forms[key]


def form_for(slot: Slot, value: Any) -> Any:
    """The form in which a slot holds a value, or a copy of what a `Reference` refers to."""
    block, cls = slot.block, type_of(value)
    if kind := kind_of(value):
        return form_of(slot, Scalar, lambda: Scalar(block, kind))
    if isinstance(value, Reference):
        if isinstance(value.form, Array):
            return array_in(slot, cls, value.form.length)
        return record_in(slot, cls, value.form.fields)
    if cls is tuple and len(value) > SHORT and block.region is not Region.VARIABLE:
        return array_in(slot, tuple, len(value))
    if isinstance(value, tuple | Frozen):
        return form_of(slot, tag_of(value), lambda: Parts(block, value))
    return form_of(slot, tag_of(value), lambda: Form(value))


def array_in(slot: Slot, cls: type, length: int | None) -> Any:
    return form_of(slot, cls, lambda: Array(slot.block, cls, length))


def record_in(slot: Slot, cls: type, names: Any) -> Any:
    return form_of(slot, (cls, *names) if cls is dict else cls, lambda: Record(slot.block, cls))


def parts_of(value: Any) -> Any:
    return value.fields.items() if isinstance(value, Frozen) else enumerate(value)


def items_of(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray) and value.ndim == 1 else value


@once_for_each_class
def is_object(cls: type) -> bool:
    """Whether instances of a class are their attributes, which compiled code may change."""
    return cls is random.Random or not (
        is_library(cls.__module__)
        or issubclass(cls, enum.Enum | Game | Opaque | tuple | list | dict | set | str | type)
    )


def admit(block: Block, value: Any) -> None:
    """Give a block whatever forms it takes to hold a Python object, or say why none will do."""
    version = None
    while version != block.knowledge.version:
        version = block.knowledge.version
        _Survey().admit(block.slot, value)


class _Survey:
    """One walk through an object and all its parts."""

    def __init__(self) -> None:
        self._seen: dict[int, Any] = {}
        self._field: tuple[type, Any] = (object, "")

    def admit(self, slot: Slot, value: Any) -> None:
        if value is UNBOUND:
            return
        value = normal(value)
        form = self._form(slot, value)
        if isinstance(form, Scalar):
            self._admit_numbers(form, [value])
        elif isinstance(form, Array):
            self._admit_items(form, items_of(value))
        elif isinstance(form, Record):
            fields = dict(parts_of(value)) if isinstance(form, Parts) else fields_of(value)
            for name in fields | form.fields:
                if isinstance(name, str) and form.cls not in (dict, random.Random):
                    self._field = form.cls, name
                if name not in fields and not hasattr(value, name):
                    raise self._refusal("is missing at times", "Always give it a value.")
                field, _ = form.field(name)
                self.admit(field, fields[name] if name in fields else getattr(value, name))

    def _admit_items(self, form: Array, items: Any) -> None:
        form.admit(len(items))
        if len(items) and {*map(type, items)} <= {*KINDS}:
            self._admit_numbers(form_for(form.item, items[0]), items)
        else:
            for item in items:
                self.admit(form.item, item)

    def _admit_numbers(self, form: Scalar, numbers: Any) -> None:
        form.admit(widest(*{*map(kind_of, numbers)}))
        try:
            struct.pack(form.code * len(numbers), *numbers)
        except (struct.error, OverflowError):
            raise self._refusal("needs more than 64 bits", "Use smaller numbers.") from None

    def _form(self, slot: Slot, value: Any) -> Any:
        cls, is_state = type(value), slot.block.region is Region.MATCH
        if kind_of(value) or isinstance(value, tuple | Frozen | str | enum.Enum | None):
            return form_for(slot, value)
        if (
            cls is np.ndarray
            and value.dtype not in DTYPES
            and (is_state or value.dtype.kind == "f")
        ):
            raise self._refusal(f"is an array of {value.dtype}", "Make it of bool, int or float.")
        is_list = cls in (list, np.ndarray) or (cls is collections.deque and value.maxlen is None)
        if is_list or cls is dict or (is_object(cls) and not callable(value)):
            if is_state and id(value) in self._seen:
                raise self._refusal(
                    f"holds a {cls.__name__} that the state also holds elsewhere",
                    "Keep it in one place only, or make a copy for each.",
                )
            self._seen[id(value)] = value
            return array_in(slot, cls, len(value)) if is_list else record_in(slot, cls, value)
        is_fixed = isinstance(value, Game | Opaque | range | type | functools.partial)
        if is_state and not is_fixed and not callable(value):
            is_set = isinstance(value, set | frozenset)
            raise self._refusal(
                f"holds a {cls.__name__}, which does not compile",
                "Use a list, or a grid of True and False."
                if is_set
                else "Make it of numbers, enums, tuples, lists and dataclasses.",
            )
        return form_for(slot, value)

    def _refusal(self, problem: str, advice: str) -> CannotCompile:
        cls, name = self._field
        if is_library(cls.__module__) or cls.__module__ not in sys.modules:
            return CannotCompile(f"the {name} {problem}", advice)
        return CannotCompile(f"{cls.__name__}.{name} {problem}", advice, place_of_field(cls, name))
