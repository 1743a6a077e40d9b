"""Choosing the form in which a slot holds a value, and writing Python objects into memory."""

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
)
from aig.core.game import Game

SHORT = 16
"""A plain tuple of more items than this lies in memory as a list does."""
MAX_CELLS = 1 << 20
_MAX_FORMS = 300
_DTYPES = np.bool_, np.int64, np.float64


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


@once_for_each_class
def is_object(cls: type) -> bool:
    """Whether instances of a class are their attributes, which compiled code may change."""
    return cls is random.Random or not (
        is_library(cls.__module__)
        or issubclass(cls, enum.Enum | Game | Opaque | tuple | list | dict | set | str | type)
    )


def pack(block: Block, value: Any) -> bytearray:
    """The cells that hold a Python object. The block gains whatever forms that takes."""
    while True:
        version = block.knowledge.version
        if block.slot.size > MAX_CELLS:
            raise CannotCompile(
                f"the state needs room for more than {MAX_CELLS:,} numbers", "Make it smaller."
            )
        cells = bytearray(8 * block.slot.size)
        _Packer(cells, version).write(block.slot, 0, value)
        if block.knowledge.version == version:
            return cells


class _Packer:
    """Once the layout has changed it writes nothing more, and only looks for further changes."""

    def __init__(self, cells: bytearray, version: int) -> None:
        self._cells, self._version = cells, version
        self._seen: dict[int, Any] = {}
        self._field: tuple[type, Any] = (object, "")

    def write(self, slot: Slot, at: int, value: Any) -> None:
        if value is UNBOUND:  # compiled code fills this slot before it reads it
            return
        if not slot.is_tagged and type(value) is getattr(slot.forms.get(Scalar), "kind", None):
            self._put(slot.forms[Scalar], at, value)  # the usual case, and so a short cut
            return
        value = normal(value)
        form = self._form(slot, value)
        if slot.is_tagged:
            self._put(Scalar(slot.block, int), at, form.tag)
            at += slot.start_of(form)
        if isinstance(form, Scalar):
            form.admit(kind_of(value))
            self._put(form, at, value)
        elif isinstance(form, Array):
            self._write_items(form, at, value)
        elif isinstance(form, Record):
            fields = dict(parts_of(value)) if isinstance(form, Parts) else fields_of(value)
            for name in fields | form.fields:
                if isinstance(name, str) and form.cls not in (dict, random.Random):
                    self._field = form.cls, name
                if name not in fields and not hasattr(value, name):
                    raise self._refusal("is missing at times", "Always give it a value.")
                field, start = form.field(name)
                self.write(
                    field, at + start, fields[name] if name in fields else getattr(value, name)
                )

    def _write_items(self, form: Array, at: int, items: Any) -> None:
        form.admit(len(items))
        if isinstance(items, np.ndarray) and items.ndim == 1:
            items = items.tolist()
        if form.header:
            self._put(Scalar(form.block, int), at, len(items))
        kinds = set(map(type, items))
        if kinds and kinds <= {*KINDS} and form.item.forms.keys() == {Scalar}:
            scalar = form.item.forms[Scalar]
            for kind in kinds:
                scalar.admit(kind)
            self._put(scalar, at + form.header, *items)
            return
        size = form.item.size
        if form.item.is_tagged and size == 1 and all(issubclass(k, enum.Enum) for k in kinds):
            tags = {id(getattr(each, "value", each)): each.tag for each in form.item.forms.values()}
            if tags.keys() >= {*map(id, items)}:
                self._put(Scalar(form.block, int), at + form.header, *map(tags.get, map(id, items)))
                return
        for index, item in enumerate(items):
            self.write(form.item, at + form.header + index * size, item)

    def _put(self, scalar: Scalar, at: int, *numbers: Any) -> None:
        try:
            if scalar.block.knowledge.version == self._version:
                scalar.pack(self._cells, at, *numbers)
        except (struct.error, OverflowError):
            raise self._refusal("needs more than 64 bits", "Use smaller numbers.") from None

    def _form(self, slot: Slot, value: Any) -> Any:
        cls, is_state = type(value), slot.block.region is Region.MATCH
        if kind_of(value) or isinstance(value, tuple | Frozen | str | enum.Enum | None):
            return form_for(slot, value)
        if (
            cls is np.ndarray
            and value.dtype not in _DTYPES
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
