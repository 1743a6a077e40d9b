"""The built-in generators over other collections, such as `zip` and `enumerate`."""

import enum
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from aig.compiler.library.numbers import whole
from aig.compiler.library.tuples import is_fixed
from aig.compiler.primitives import (
    MISSING,
    fixed_length,
    is_generator,
    like,
    method,
    refuse,
    resumes_iterators,
    unrolled,
)
from aig.compiler.registry import Wholes, inline, returns_generator, stands_for, unchecked

INDEXED: Any = tuple, list, str, range, deque, np.ndarray, type({}.values()), type({}.items())
_KEYED: Any = dict, set, frozenset, enum.EnumType, type({}.keys())


@stands_for(iter)
@returns_generator
def _iter(items: Any) -> Iterator[Any]:
    if resumes_iterators() and isinstance(items, tuple | list | str | range):
        return _resumable(items, Wholes(1))
    return _once(items)


@stands_for("iterator")
def _once(items: Iterable[Any]) -> Iterator[Any]:
    yield from items


@stands_for("resumable iterator")
def _resumable(items: Any, place: Any) -> Iterator[Any]:
    """Its place is on the heap, so each loop or `next` goes on from where the last one stopped."""
    while 0 <= place[0] < len(items):
        place[0] += 1
        yield items[place[0] - 1]
    place[0] = -1  # It stays used up, even if the list grows.


@stands_for(next)
def _next(iterator: Iterator[Any], default: Any = MISSING) -> Any:
    if not is_generator(iterator):
        refuse("`next` is given an iterator that is kept", "Keep a list and an index.")
    for item in iterator:
        return item
    if default is MISSING:
        raise StopIteration
    return default


@stands_for(reversed)
@returns_generator
def _reversed(items: Any) -> Any:
    if isinstance(items, tuple) and is_fixed(items):
        return like(iter(items[::-1]), items)
    if not hasattr(items, "__reversed__") and hasattr(items, "__getitem__"):
        return (items[index] for index in range(len(items) - 1, -1, -1))
    return like(method(items, "__reversed__")(), items)


@stands_for(enumerate)
@returns_generator
def _enumerate(iterable: Iterable[Any], start: int = 0) -> Any:
    return like(_numbered(iterable, start if type(start) is int else whole(start)), iterable)


@unchecked
def _numbered(items: Iterable[Any], number: int) -> Iterator[tuple[int, Any]]:
    for item in items:
        yield number, item
        number += 1


@stands_for(map)
@returns_generator
def _map(function: Any, *iterables: Any) -> Any:
    if len(iterables) == 1:
        return (function(item) for item in iterables[0])
    return (function(*items) for items in zip(*iterables, strict=False))


@stands_for(filter)
def _filter(test: Any, items: Iterable[Any]) -> Iterator[Any]:
    for item in items:
        if item if test is None else test(item):
            yield item


@stands_for(zip)
@returns_generator
def _zip(*iterables: Any, strict: bool = False) -> Any:
    """The loop goes through one iterable, the driver, and reads the others by index."""
    if not is_fixed(iterables):
        return _transposed(tuple(indexed(each) for each in iterables), strict)
    if not iterables:
        return iter(())
    driver, position = None, 0
    for each in unrolled(iterables):
        if not isinstance(each, (*INDEXED, *_KEYED)):
            if driver is not None:
                refuse("`zip` or `map` is given two generators", "Make a list of one of them.")
            driver = position
        position += 1  # noqa: SIM113
    position = 0
    for each in unrolled(iterables):
        if driver is None and (fixed_length(each) is not None or isinstance(each, INDEXED[-2:])):
            driver = position
        position += 1  # noqa: SIM113
    driver = driver or 0
    before, after = _all_indexed(iterables[:driver]), _all_indexed(iterables[driver + 1 :])
    return like(_zipped(before, iterables[driver], after, strict), iterables[driver])


@inline
def indexed(items: Any) -> Any:
    return items if isinstance(items, INDEXED) else tuple(items)


@inline
def _all_indexed(iterables: Any) -> Any:
    return tuple(indexed(each) for each in unrolled(iterables))


@inline
def _all_have(sequences: Any, index: int) -> bool:
    for each in unrolled(sequences):  # noqa: SIM110
        if index >= len(each):
            return False
    return True


@inline
def _items_at(sequences: Any, index: int) -> Any:
    items: tuple[Any, ...] = ()
    for each in unrolled(sequences):
        items = (*items, each._at(index))
    return items


@unchecked
def _zipped(before: Any, driver: Any, after: Any, strict: bool) -> Iterator[Any]:
    """Python asks each in turn, so it takes nothing from the driver once an earlier one ends."""
    index = 0
    if not strict and not _all_have(before, index):
        return
    for item in driver:
        if not _all_have((*before, *after) if strict else after, index):
            if strict:
                raise ValueError
            return
        yield (*_items_at(before, index), item, *_items_at(after, index))
        index += 1
        if not strict and not _all_have(before, index):
            return
    for each in unrolled((*before, *after) if strict else ()):
        if len(each) > index:
            raise ValueError


def _transposed(rows: Any, strict: bool) -> Iterator[Any]:
    index = 0
    while rows and all(index < len(row) for row in rows):
        yield tuple(row._at(index) for row in rows)
        index += 1
    if strict and any(index < len(row) for row in rows):
        raise ValueError
