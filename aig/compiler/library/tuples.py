"""Tuples and named tuples. One of a fixed length is in registers, and the others on the heap."""

import collections
from collections.abc import Iterable
from typing import Any

from aig.compiler import calls, iteration
from aig.compiler.code import Code
from aig.compiler.errors import GaveUp
from aig.compiler.library.numbers import shifted_right, whole
from aig.compiler.library.sequences import Sequence, position
from aig.compiler.primitives import at, constant, fixed_length, new_array, put, unrolled
from aig.compiler.registry import Primitive, inline, stands_for, unchecked
from aig.compiler.values import Bundle, Known, Value, make_tuple

_PRIME_1, _PRIME_2 = 11400714785074694791 - 2**64, 14029467366897019727 - 2**64
_PRIME_5 = 2870177450012600261


@Primitive
def is_fixed(code: Code, items: Value) -> Value:
    """Whether it is a tuple or a constant whose items can be taken one by one."""
    return Known(iteration.fixed_items(code, items) is not None)


@stands_for(tuple)
def _tuple(iterable: Iterable[Any] = ()) -> tuple[Any, ...]:
    if type(iterable) is tuple:
        return iterable
    if is_fixed(iterable):
        return (*iterable,)
    if fixed_length(iterable) is not None:
        result: tuple[Any, ...] = ()
        for item in iterable:
            result = (*result, item)
        return result
    items: Any = iterable if type(iterable) is list else list(iterable)
    return _frozen(items._cells, len(items))  # type: ignore[no-any-return]


@unchecked
def _frozen(cells: Any, length: int) -> Any:
    result = new_array(length, cells)
    for index in range(length):
        put(result, index, cells[index])
    return result


@stands_for("concatenated")
@unchecked
def _concatenated(first: Any, second: Any) -> Any:
    result = new_array(len(first) + len(second), first, second)
    index = 0
    for part in unrolled((first, second)):
        for item in part:
            put(result, index, item)
            index += 1
    return result


@stands_for("starred")
@inline
def _starred(items: Any, before: int, after: int) -> Any:
    """What `first, *middle, last = items` assigns."""
    items = tuple(items)
    if len(items) < before + after:
        raise ValueError
    result: tuple[Any, ...] = ()
    for index in unrolled(range(before)):
        result = (*result, items[index])
    result = (*result, list(items[before : len(items) - after]))
    for index in unrolled(range(-after, 0)):
        result = (*result, items[index])
    return result


class Tuple(Sequence, of=tuple):
    _kind = tuple
    _at = at

    def __len__(self: Any) -> int:
        return len(self)

    @inline
    def __getitem__(self: Any, index: Any) -> Any:
        return (
            self._slice(index) if isinstance(index, slice) else at(self, position(index, len(self)))
        )

    @unchecked
    def _slice(self: Any, index: Any) -> Any:
        first, step, count = index._span(len(self))
        result = new_array(count, self)
        for each in range(count):
            put(result, each, at(self, first + each * step))
        return result

    @inline
    def __add__(self: Any, other: Any) -> Any:
        return (*self, *other) if isinstance(other, tuple) else NotImplemented

    def __mul__(self: Any, times: int) -> Any:
        result = new_array(len(self) * max(whole(times), 0), self)
        for index in range(len(result)):
            put(result, index, at(self, index % len(self)))
        return result

    __rmul__ = __mul__

    @unchecked
    def __hash__(self: Any) -> int:
        mixed = _PRIME_5
        for item in self:
            mixed += hash(item) * _PRIME_2
            mixed = ((mixed << 31) | shifted_right(mixed, 33)) * _PRIME_1
        mixed += len(self) ^ (_PRIME_5 ^ 3527539)
        return 1546275796 if mixed == -1 else mixed


# Named tuples

_EXAMPLE = collections.namedtuple("_EXAMPLE", "field")


@stands_for(tuple.__new__, _EXAMPLE._make.__func__.__code__)  # type: ignore[attr-defined]
@Primitive
def _named(code: Code, cls: Value, items: Value) -> Value:
    named = constant(cls)
    parts = iteration.unpack(code, items, len(named._fields), GaveUp)
    return Bundle(named, parts)


@stands_for(_EXAMPLE._replace.__code__)
@Primitive
def _replace(code: Code, original: Any, **changes: Value) -> Value:
    cls = original.shape.cls
    fields = dict(zip(cls._fields, iteration.unpack(code, original, len(cls._fields)), strict=True))
    if not changes.keys() <= fields.keys():
        code.fail(GaveUp, "`_replace` is given a field that the tuple does not have")
    return Bundle(cls, list((fields | changes).values()))


@stands_for(_EXAMPLE._asdict.__code__)
@Primitive
def _asdict(code: Code, original: Any) -> Value:
    names = original.shape.cls._fields
    values = make_tuple(iteration.unpack(code, original, len(names)))
    return calls.helper(code, "dict display", Known(names), values)
