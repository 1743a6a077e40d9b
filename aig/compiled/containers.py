"""Reading and writing the items of sequences and dicts, and looping over them."""

import enum
import functools
import itertools
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from aig.compiled import arithmetic
from aig.compiled.code import INT
from aig.compiled.errors import CannotCompile
from aig.compiled.forms import Opaque, array_in, record_in, without_numpy
from aig.compiled.library import methods
from aig.compiled.memory import Array, Region, Scalar, forms_in
from aig.compiled.source import has_source
from aig.compiled.storage import Storage, rearranged_from
from aig.compiled.values import (
    TEXT,
    Either,
    Generator,
    Number,
    Reference,
    inside,
    is_constant,
    kind_of,
    not_compiled,
    type_of,
)

OUT_OF_RANGE = "an index is out of range"
_UNROLLED = 64
"""Loops of a fixed length are written out round by round, up to so many rounds in a nest."""
_MAX_FLAGS = 8
"""A key of up to so many bools is looked up in a table of all their combinations."""


class Containers(Storage, ABC):
    _rounds = 1

    @abstractmethod
    def call(self, function: Any, /, *arguments: Any, **keywords: Any) -> Any: ...

    @abstractmethod
    def equal(self, left: Any, right: Any) -> Any: ...

    def special(self, value: Any, name: str) -> Any:
        """A method such as `__len__`, if the value's class has one that is written in Python."""
        method = getattr(type_of(value), name, None)
        return method if has_source(method) else None

    def length(self, value: Any) -> Any:
        if isinstance(value, Either):
            return self.cases(value, self.length)
        if method := self.special(value, "__len__"):
            return self.call(method, value)
        if isinstance(value, Reference) and isinstance(value.form, Array):
            return value.form.count(self, value.address)
        if type_of(value) is dict:
            return len(self.keys(value))
        self._require_readable(value)
        if not hasattr(value, "__len__"):
            self.fail(f"a {type_of(value).__name__} has no items")
        return len(value)

    def keys(self, mapping: Any) -> tuple[Any, ...]:
        return tuple(mapping.form.fields if isinstance(mapping, Reference) else mapping)

    def position(self, keys: Sequence[Any], key: Any) -> Any:
        """Where a key is among constant ones, or -1."""
        if is_constant(key):
            return keys.index(key) if key in keys else -1
        if self._is_flags(key):
            return self._position_of_flags(keys, key)
        found = INT(-1)
        if kind_of(key) in (bool, int) and list(keys) == list(range(len(keys))):
            index = self.convert(key, int)
            is_there = self.builder.icmp_unsigned("<", index, INT(len(keys)))
            return Number(int, self.builder.select(is_there, index, found))
        for index, each in reversed(list(enumerate(keys))):
            is_it = self.convert(self.equal(key, each), bool)
            found = self.builder.select(is_it, INT(index), found)
        return Number(int, found)

    def _is_flags(self, key: Any) -> bool:
        is_plain = isinstance(key, tuple) and not self.special(key, "__eq__")
        return is_plain and len(key) <= _MAX_FLAGS and all(kind_of(part) is bool for part in key)

    def _position_of_flags(self, keys: Sequence[Any], flags: tuple[Any, ...]) -> Any:
        """Flags, such as the buttons that are held, are the binary digits of a place in a table."""
        patterns = itertools.product((False, True), repeat=len(flags))
        table = tuple(self.position(keys, pattern) for pattern in patterns)
        place: Any = 0
        for flag in flags:
            place = arithmetic.binary(self, "add", arithmetic.binary(self, "mul", place, 2), flag)
        return self.get_item(table, place)

    def get_item(self, owner: Any, key: Any) -> Any:
        if isinstance(owner, Either):
            return self.cases(owner, lambda each: self.get_item(each, key))
        if method := self.special(owner, "__getitem__"):
            return self.call(method, owner, key)
        if issubclass(type_of(owner), Mapping):
            return self._at_key(owner, key, self.read_field)
        if isinstance(key, Either):
            return self.cases(key, lambda each: self.get_item(owner, each))
        if isinstance(key, tuple) and type_of(owner) is np.ndarray:
            return functools.reduce(self.get_item, key, owner)
        index = self._index(key, self.length(owner))
        if isinstance(owner, Reference):
            return owner.form.item.load(self, owner.form.item_address(self, owner.address, index))
        if not isinstance(index, Number):
            return without_numpy(owner[index])
        if isinstance(owner, range):
            steps = arithmetic.binary(self, "mul", index, owner.step)
            return arithmetic.binary(self, "add", owner.start, steps)
        if len(owner) <= 2 or any(isinstance(part, Reference) for part in inside(owner)):
            return self.switch(index.ir, dict(enumerate(owner)), without_numpy)
        table = self.in_memory(owner) if is_constant(owner) else self.new_list(owner, tuple)
        return self.get_item(table, index)

    def set_item(self, owner: Any, key: Any, value: Any) -> None:
        if isinstance(owner, Either):
            self.cases(owner, lambda each: self.set_item(each, key, value))
        elif method := self.special(owner, "__setitem__"):
            self.call(method, owner, key, value)
        elif type_of(self.changeable(owner)) is dict:
            if is_constant(key) and key not in owner.form.fields:
                raise CannotCompile("a dict gains a key", "Give it all its keys when it is made.")
            self._at_key(owner, key, lambda _, name: self.write_field(owner, name, value))
        elif isinstance(key, Either):
            self.cases(key, lambda each: self.set_item(owner, each, value))
        elif isinstance(key, tuple) and type_of(owner) is np.ndarray:
            self.set_item(self.get_item(owner, key[:-1]), key[-1], value)
        else:
            if type_of(owner) is np.ndarray:
                if Scalar not in owner.form.item.forms:
                    raise not_compiled("setting a whole row of an array", "Set each of its cells.")
                value = self.call(owner.form.item.forms[Scalar].kind, value)
            index = self._index(key, self.length(owner))
            self.put(owner.form.item, owner.form.item_address(self, owner.address, index), value)

    def changeable(self, owner: Any) -> Any:
        if owner is None or issubclass(type_of(owner), tuple):
            self.fail(f"a {type_of(owner).__name__} cannot be changed")
        if not isinstance(owner, Reference) or owner.form.block.region is Region.CONSTANT:
            raise CannotCompile(
                "this changes something that is not part of the match's state",
                "Keep all that changes in the state, and not in the game, a class or a global.",
            )
        return owner

    def read_field(self, owner: Any, name: Any) -> Any:
        if not isinstance(owner, Reference):
            return without_numpy(owner[name])
        slot, at = owner.form.field(name)
        return slot.load(self, self.offset(owner.address, at))

    def write_field(self, owner: Reference, name: Any, value: Any) -> None:
        slot, at = owner.form.field(name)
        if sources := rearranged_from(slot, value):
            value = self.call(methods.rearranged, value)
            self.forget(form for source in sources for form in forms_in(source))
        self.put(slot, self.offset(owner.address, at), value)

    def new_record(self, cls: type, fields: Mapping[Any, Any]) -> Reference:
        if not is_constant(tuple(fields)):
            raise not_compiled("a dict whose keys vary", "Use a list, or keys that are fixed.")
        self.require_distinct(fields.values())
        made = self.new(lambda slot: record_in(slot, cls, fields))
        for name, value in fields.items():
            slot, at = made.form.field(name)
            self.store(slot, self.offset(made.address, at), value)
        return made

    def _at_key(self, mapping: Any, key: Any, then: Callable[[Any, Any], Any]) -> Any:
        keys = self.keys(mapping)
        index = self.position(keys, key)
        if not keys or index == -1:
            self.fail("a dict lacks a key")
        if not isinstance(index, Number):
            return then(mapping, keys[index])
        self.require(arithmetic.compare(self, ">=", index, 0).ir, "a dict lacks a key")
        if isinstance(mapping, Reference):
            return self.switch(index.ir, dict(enumerate(keys)), lambda name: then(mapping, name))
        return self.get_item(tuple(mapping.values()), index)

    def _index(self, key: Any, length: Any) -> Any:
        """An index that is known to be in range, counted from the front."""
        key = int(key) if isinstance(key, int) else key
        if kind_of(key) is float and isinstance(key, Number):
            # A list or a field that holds both ints and floats holds them all as floats.
            whole = arithmetic.truncate(self, key)
            self.require(arithmetic.compare(self, "==", whole, key).ir, "an index is not whole")
            key = whole
        if kind_of(key) not in (bool, int):
            self.fail("an index is not a whole number")
        if length == 0 or (is_constant((key, length)) and not -length <= key < length):
            self.fail(OUT_OF_RANGE)
        if is_constant((key, length)):
            return key % length
        builder, index, count = self.builder, self.convert(key, int), self.convert(length, int)
        is_negative = builder.icmp_signed("<", index, INT(0))
        index = builder.select(is_negative, builder.add(index, count), index)
        self.require(builder.icmp_unsigned("<", index, count), OUT_OF_RANGE)
        return Number(int, index)

    def _require_readable(self, value: Any) -> None:
        if value is TEXT or isinstance(value, Opaque):
            what = value.what if isinstance(value, Opaque) else TEXT.value
            raise not_compiled(
                f"reading {what}", "Decide by numbers or enums in the state or sight."
            )

    # Loops

    def indexable(self, value: Any) -> Any:
        """What a loop over a value would give, as something with a length and indices."""
        if isinstance(value, Either):
            return self.cases(value, self.indexable)
        if isinstance(value, Generator) or self.special(value, "__iter__"):
            return self.collect(value, tuple)
        if issubclass(type_of(value), Mapping):
            return self.keys(value)
        if isinstance(value, set | frozenset | enum.EnumType):
            return tuple(value)
        return value

    def iterate(self, items: Any, take: Callable[[Any], None]) -> None:
        if isinstance(items, Either):
            self.cases(items, lambda each: self.iterate(each, take))
        elif method := self.special(items, "__iter__"):
            self.iterate(self.call(method, items), take)
        elif isinstance(items, Generator):
            if items.used:
                raise CannotCompile("a generator is used twice", "Make a list of it first.")
            items.used = True
            items.feed(take)
        else:
            self._iterate_by_index(self.indexable(items), take)

    def _iterate_by_index(self, items: Any, take: Callable[[Any], None]) -> None:
        count, rounds = self.length(items), self._rounds
        is_short = not isinstance(count, Number) and (count <= 4 or count * rounds <= _UNROLLED)
        if not is_short and not (isinstance(items, tuple) and len(items) <= 16):
            if isinstance(items, tuple) and not any(
                isinstance(p, Reference) for p in inside(items)
            ):
                items = self.in_memory(items) if is_constant(items) else self.new_list(items, tuple)
            self.repeat(lambda: self.length(items), lambda i: take(self.get_item(items, i)))
            return
        self._rounds *= max(count, 1)
        try:
            for index in range(count):
                with self.within(("round", index)):
                    take(self.get_item(items, index))
        finally:
            self._rounds = rounds

    def known_length(self, items: Any) -> int | None:
        if isinstance(items, Generator):
            return items.length
        if isinstance(items, Either) or self.special(items, "__iter__"):
            return None
        length = self.length(self.indexable(items))
        return None if isinstance(length, Number) else length

    def collect(self, items: Any, cls: type) -> Any:
        """A new list or tuple. Items that come one by one, without fail, need no memory."""
        if isinstance(items, Either):
            return self.cases(items, lambda each: self.collect(each, cls))
        in_memory: list[bool] = self.site("collect", list)
        length, counter = self.known_length(items), (self.site("counter", object), "count")
        made = self.new(lambda slot: array_in(slot, cls, length)) if in_memory else None
        taken: list[Any] = []

        def take(item: Any) -> None:
            count = self.variables[counter]
            if made is None:
                taken.append(item)
                self.variables[counter] = len(taken) if count == len(taken) - 1 else None
                return
            self.variables[counter] = following = arithmetic.binary(self, "add", count, 1)
            if made.form.length is None:
                made.form.resize(self, made.address, following)
            else:
                self._index(count, made.form.length)
            self.store(made.form.item, made.form.item_address(self, made.address, count), item)

        if made is not None:
            made.form.admit(length)
            made.form.resize(self, made.address, made.form.length or 0)
        self.variables[counter] = 0
        self.iterate(items, take)
        count = self.variables.pop(counter)
        if made is not None:
            return made
        if count != len(taken):
            in_memory.append(True)
            self.knowledge.learn()
            self.fail("this pass cannot go on")
        return tuple(taken) if cls is tuple else self.new_list(taken, cls)

    def unpack(self, items: Any, count: int | None = None) -> tuple[Any, ...]:
        """The items of something whose length is fixed, or must be `count`."""
        items = self.indexable(items)
        length = self.length(items)
        if isinstance(length, Number):
            if count is None:
                raise not_compiled("`*` on a list whose length varies", "Pass the list itself.")
            self.require(arithmetic.compare(self, "==", length, count).ir, "lengths differ")
        elif count not in (None, length):
            self.fail("lengths differ")
        return tuple(self.get_item(items, i) for i in range(length if count is None else count))
