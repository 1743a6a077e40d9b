"""From Python's objects to cells on the heap, and back."""

import array
import ctypes
import struct
import types
from collections import deque
from collections.abc import Sequence
from typing import Any

import numpy as np

from aig.compiler.errors import GaveUp, Refusal
from aig.compiler.inference import Inference
from aig.compiler.objects import Decomposer
from aig.compiler.registry import Cells, Stored
from aig.compiler.shapes import (
    CONSTANT_MARK,
    HEADER,
    ITEM,
    Array,
    Constant,
    Record,
    Scalar,
    Shape,
    Struct,
    Type,
    can_change,
    cells_of,
)
from aig.compiler.values import UNSET, Marker

_FLOAT, _WHOLE = struct.Struct("d"), struct.Struct("q")
_CODES = {float: "d", int: "q", bool: "?7x"}

Layout = tuple[struct.Struct, list[tuple[str, int, Type]]]
"""How to read a record's plain numbers, and the name, offset and type of each other field."""


class TypeMismatch(Exception):
    """A value has a class, or a field, that the program was not compiled for."""


class Image:
    """Objects laid out in cells, to be copied to any address."""

    def __init__(self, inference: Inference, constants: "Image | None" = None) -> None:
        """Without `constants`, this is the image of the constants."""
        self.cells, self.address = array.array("q"), 0
        self.objects: dict[int, tuple[Any, Shape, int]] = {}
        """By id: an object, its shape and the index of its first cell."""
        self.layouts: dict[int, Layout] = {}
        """By a record's id. Readers keep them here, with the constants of their program."""
        self._inference, self._constants = inference, constants
        self._decomposer = Decomposer() if constants else inference.decomposer
        self._pointers: list[int] = []
        self._waiting: deque[tuple[int, Any, Type]] = deque()
        self._can_change: dict[int, bool] = {}

    def add(self, value: Any, shape: Shape) -> int:
        """Lay an object out with all that it refers to, and give the index of its first cell."""
        try:
            index = self._object(value, shape)
            while self._waiting:
                self._put(*self._waiting.popleft())
        except (OverflowError, struct.error, Refusal):
            raise TypeMismatch from None
        return index

    def copy_to(self, address: int) -> None:
        cells = np.array(self.cells, np.int64)
        cells[self._pointers] += address
        ctypes.memmove(address, cells.ctypes.data, cells.nbytes)
        self.address = address

    def _put(self, at: int, value: Any, type_: Type) -> None:
        if len(type_) == 1 and isinstance(type_[0], Scalar) and type(value) is type_[0].cls:
            shape: Shape = type_[0]
        else:
            tag = self._inference.find(Constant(value), type_)
            if tag is None:
                raise TypeMismatch
            if len(type_) > 1:
                self.cells[at] = tag
                at += 1 + sum(len(each.cells) for each in type_[:tag])
            shape = type_[tag]
        if isinstance(shape, Scalar):
            self.cells[at] = _cell(value, shape)
        elif isinstance(shape, Constant):
            if shape != Constant(value):
                raise TypeMismatch
        elif isinstance(shape, Struct):
            is_met = id(value) in self._inference.constants_seen
            items = (self._inference.decomposer if is_met else self._decomposer).items(
                shape.cls, value
            )
            if len(items) != len(shape.items):
                raise TypeMismatch
            for item, item_type in zip(items, shape.items, strict=True):
                self._put(at, item, item_type)
                at += len(cells_of(item_type))
        elif (
            self._constants
            and isinstance(shape, Record)
            and id(value) in self._inference.constants_seen
        ):
            _, known, index = self._constants.objects.get(id(value), (None, None, 0))
            if known != shape:
                raise TypeMismatch
            self.cells[at] = self._constants.address + 8 * index
        else:
            self.cells[at] = 8 * self._object(value, shape)
            self._pointers.append(at)

    def _object(self, value: Any, shape: Shape) -> int:
        _, earlier, index = self.objects.get(id(value), (None, None, 0))
        if earlier == shape:
            return index
        if isinstance(earlier, Record):
            raise TypeMismatch
        index = len(self.cells)
        self.objects[id(value)] = value, shape, index
        self.cells.append(CONSTANT_MARK if self._is_constant(shape) else 0)
        if isinstance(shape, Array) and shape.cls is str:
            self.cells.extend([len(value), hash(value), *map(ord, value)])
        elif isinstance(shape, Array):
            self._sequence(value, shape.item)
        elif isinstance(value, Cells):
            self._sequence(value, shape.get(ITEM))  # type: ignore[attr-defined]
        else:
            self._record(index, value, shape)  # type: ignore[arg-type]
        return index

    def _is_constant(self, shape: Shape) -> bool:
        """The collector leaves a constant where it is, so all that it refers to must be one too."""
        if self._constants is None or not isinstance(shape, Array):
            return self._constants is None
        if id(shape) not in self._can_change:
            self._can_change[id(shape)] = can_change(shape, frozen_counts=True)
        return not self._can_change[id(shape)]

    def _sequence(self, items: Any, item: Type) -> None:
        self.cells.append(len(items))
        number = item[0] if len(item) == 1 and isinstance(item[0], Scalar) else None
        if (
            number
            and not number.members
            and (getattr(items, "item", None) or {*map(type, items)} <= {number.cls})
        ):
            self.cells.frombytes(
                np.array(items, "d" if number.cells == ("double",) else "q").tobytes()
            )
            return
        start, width = len(self.cells), len(cells_of(item))
        self.cells.frombytes(bytes(8 * width * len(items)))
        for index, each in enumerate(items):
            if each is not UNSET.value:
                self._waiting.append((start + index * width, each, item))

    def _record(self, index: int, value: Any, record: Record) -> None:
        fields = self._decomposer.fields(record.cls, value)
        if not fields.keys() <= record.root.fields.keys():
            raise TypeMismatch
        for name, type_ in record.root.fields.items():
            self._waiting.append((len(self.cells), fields.get(name, UNSET.value), type_))
            self.cells.frombytes(bytes(8 * len(cells_of(type_))))


def _cell(value: Any, shape: Scalar) -> int:
    if shape.members:
        if id(value) not in shape.indices:
            raise TypeMismatch
        return shape.indices[id(value)]
    return int(_WHOLE.unpack(_FLOAT.pack(value))[0] if shape.cells == ("double",) else value)


class Reader:
    """Makes Python's objects again from cells."""

    def __init__(self, constants: Image) -> None:
        self._constants = constants
        self._made: dict[int, Any] = {}

    def read(self, address: int, type_: Type) -> Any:
        if len(type_) > 1:
            tag = _whole(address)
            address += 8 + 8 * sum(len(each.cells) for each in type_[:tag])
            type_ = type_[tag : tag + 1]
        shape = type_[0] if type_ else UNSET.shape
        if isinstance(shape, Scalar):
            if shape.cells == ("double",):
                return shape.cls(ctypes.c_double.from_address(address).value)
            return shape.members[_whole(address)] if shape.members else shape.cls(_whole(address))
        if isinstance(shape, Constant):
            if isinstance(shape.value, Marker) and shape.value is not UNSET.value:
                raise GaveUp("the state holds a message, whose text was not put together")
            return shape.value
        if isinstance(shape, Struct):
            return self._struct(address, shape)
        target = _whole(address)
        if target and target not in self._made:
            self._made[target] = self._object(target, shape)
        return self._made.get(target)

    def _struct(self, address: int, shape: Struct) -> Any:
        items = []
        for item in shape.items:
            items.append(self.read(address, item))
            address += 8 * len(cells_of(item))
        if issubclass(shape.cls, Stored):
            fields = dict(zip(shape.cls._fields, items, strict=True))  # type: ignore[attr-defined]
            return None if fields.get("_cells", ()) is None else shape.cls._from_fields(fields)
        return (
            types.MethodType(*items)
            if shape.cls is types.MethodType
            else tuple.__new__(shape.cls, items)  # type: ignore[type-var]
        )

    def _object(self, address: int, shape: Any) -> Any:
        if isinstance(shape, Array) or issubclass(shape.cls, Cells):
            item = shape.item if isinstance(shape, Array) else shape.get(ITEM)
            start = address + 8 * getattr(shape, "start", HEADER + 1)
            items = self._items(start, _whole(address + 8 * HEADER), item)
            return "".join(map(chr, items)) if shape.cls is str else shape.cls(items)
        if _whole(address) == CONSTANT_MARK:
            index = (address - self._constants.address) // 8
            return next(value for value, _, at in self._constants.objects.values() if at == index)
        is_ours = issubclass(shape.cls, Stored)
        made = self._made[address] = None if is_ours else _blank(shape.cls)
        if is_ours:
            del self._made[address]
        fields = self._fields(address + 8 * HEADER, shape.root)
        if is_ours:
            return shape.cls._from_fields(fields)
        for name, value in fields.items():
            if value is not UNSET.value:
                object.__setattr__(made, name, value)
        return made

    def _items(self, address: int, count: int, item: Type) -> Sequence[Any]:
        if code := _code(item):
            return struct.unpack(f"<{code * count}", ctypes.string_at(address, 8 * count))
        width = 8 * len(cells_of(item))
        return [self.read(address + index * width, item) for index in range(count)]

    def _fields(self, address: int, record: Record) -> dict[str, Any]:
        """Plain numbers are read all at once, which takes a third off Pong's vector steps."""
        layouts = self._constants.layouts
        if id(record) not in layouts:
            layouts[id(record)] = _layout(record)
        numbers, others = layouts[id(record)]
        values = numbers.unpack(ctypes.string_at(address, numbers.size))
        fields = dict(zip(record.fields, values, strict=True))
        for name, offset, type_ in others:
            fields[name] = self.read(address + offset, type_)
        return fields


def _blank(cls: type) -> Any:
    return cls() if cls is types.SimpleNamespace else object.__new__(cls)


def _code(type_: Type) -> str | None:
    """How `struct` reads a value of this type, if it is a plain number."""
    is_number = len(type_) == 1 and isinstance(type_[0], Scalar) and not type_[0].members
    return _CODES.get(type_[0].cls) if is_number else None


def _layout(record: Record) -> Layout:
    codes, others = "<", []
    for name, type_ in record.fields.items():
        if (code := _code(type_)) is None:
            others.append((name, struct.calcsize(codes), type_))
        codes += code or f"{8 * len(cells_of(type_))}s"
    return struct.Struct(codes), others


def _whole(address: int) -> int:
    return ctypes.c_int64.from_address(address).value
