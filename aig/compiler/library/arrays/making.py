"""New arrays, and arrays as Python's own values."""

from collections import deque
from collections.abc import Iterator
from typing import Any

import numpy as np

from aig.compiler.errors import GaveUp
from aig.compiler.library.arrays.array import OWNER, array_method, as_array, blank, item_of
from aig.compiler.library.numbers import NUMBERS, WHOLES, converted, whole
from aig.compiler.library.tuples import is_fixed
from aig.compiler.primitives import refuse, unrolled
from aig.compiler.registry import Evaluated, by_class, inline, stands_for, unchecked

_NESTS = list, tuple, range, deque


@inline
def as_shape(shape: Any) -> Any:
    if isinstance(shape, WHOLES):
        return (whole(shape),)
    if not is_fixed(shape):
        refuse(
            "a shape is a list, or a tuple whose length varies", "Write it as `(rows, columns)`."
        )
    return tuple(whole(length) for length in unrolled(shape))


@by_class
def _shape_of(nest: Any) -> Any:
    if isinstance(nest, np.ndarray):
        return nest.shape
    if not isinstance(nest, _NESTS):
        if not isinstance(nest, NUMBERS) and nest is not None:
            refuse("an array is made of something other than numbers, lists and tuples")
        return ()
    if not len(nest):
        raise GaveUp("an array is made from an empty list")
    return (len(nest), *_shape_of(nest[0]))


def _numbers_in(nest: Any, shape: Any) -> Iterator[Any]:
    if not shape:
        yield nest
        return
    if len(nest) != shape[0]:
        raise ValueError
    for part in nest:
        yield from _numbers_in(part, shape[1:])


@Evaluated
def _promoted(so_far: Any, cls: type) -> Any:
    own = np.int64 if issubclass(cls, int) and cls is not bool else cls
    return np.promote_types(so_far or own, own).type


@stands_for(np.array, np.copy)
def _array(nest: Any, dtype: Any = None) -> Any:
    if isinstance(nest, np.ndarray):
        return _astype(nest, dtype or nest._item)  # type: ignore[attr-defined]
    if nest is None:  # as a command might be, though it never is when its seat acts
        raise GaveUp("an array is made from None")
    shape, item = _shape_of(nest), None if dtype is None else item_of(dtype)
    if dtype is None:
        for number in _numbers_in(nest, shape):
            item = _promoted(item, type(number))
    if item is None:
        raise GaveUp("an array is made from an empty list")
    return _filled(item, shape, nest)


@by_class
@unchecked
def _filled(item: Any, shape: Any, nest: Any) -> Any:
    made, index = blank(item, shape, OWNER), 0
    for number in _numbers_in(nest, shape):
        made._cells[index] = converted(number, item)
        index += 1  # noqa: SIM113
    return made


@stands_for(np.asarray)
@inline
def _asarray(nest: Any, dtype: Any = None) -> Any:
    is_ready = isinstance(nest, np.ndarray) and (dtype is None or item_of(dtype) is nest._item)  # type: ignore[attr-defined]
    return nest if is_ready else np.array(nest, dtype)


@array_method("astype")
def _astype(array: Any, dtype: Any) -> Any:
    return array._copy(item_of(dtype), array._origin_of_results())


@array_method("copy")
def _copy(array: Any) -> Any:
    return array._copy(array._item, OWNER)


@stands_for(np.zeros, np.empty)
def _zeros(shape: Any, dtype: Any = float) -> Any:
    return blank(item_of(dtype), as_shape(shape), OWNER)


@stands_for(np.ones)
def _ones(shape: Any, dtype: Any = float) -> Any:
    return np.full(shape, 1, dtype)


@stands_for(np.full)
def _full(shape: Any, fill_value: Any, dtype: Any = None) -> Any:
    made = np.zeros(shape, _promoted(None, type(fill_value)) if dtype is None else dtype)
    made.fill(fill_value)
    return made


@stands_for(np.zeros_like, np.empty_like)
def _zeros_like(other: Any, dtype: Any = None) -> Any:
    other = as_array(other)
    return blank(
        other._item if dtype is None else item_of(dtype), other.shape, other._origin_of_results()
    )


@stands_for(np.full_like)
def _full_like(other: Any, fill_value: Any, dtype: Any = None) -> Any:
    made = np.zeros_like(other, dtype)
    made.fill(fill_value)
    return made


@stands_for(np.ones_like)
def _ones_like(other: Any, dtype: Any = None) -> Any:
    return np.full_like(other, 1, dtype)


@array_method("fill")
def _fill(array: Any, value: Any) -> None:
    array._assign(converted(value, array._item))


@stands_for(np.arange)
def _arange(*bounds: int, dtype: Any = int) -> Any:
    for bound in bounds:
        if not isinstance(bound, WHOLES):
            refuse("`np.arange` is given a float", "Use `np.linspace`.")
    numbers = range(*bounds)
    return _filled(item_of(dtype), (len(numbers),), numbers)


@stands_for(np.linspace)
def _linspace(start: Any, stop: Any, num: int = 50, endpoint: bool = True) -> Any:
    if isinstance(start, np.float32) or isinstance(stop, np.float32):
        refuse("`np.linspace` is given a float32")
    if num < 2 or float(start) == float(stop):
        raise GaveUp("`np.linspace` has no steps")
    made = np.arange(num) * ((float(stop) - float(start)) / (num - endpoint)) + float(start)
    made[-1] = stop if endpoint else made[-1]
    return made


@stands_for(np.fromiter)
def _fromiter(items: Any, dtype: Any) -> Any:
    numbers = list(items)
    return _filled(item_of(dtype), (len(numbers),), numbers)


@stands_for(np.eye, np.identity)
def _eye(size: int, *, dtype: Any = float) -> Any:
    made = np.zeros((size, size), dtype)
    for index in range(size):
        made[index, index] = 1
    return made


@array_method("tolist")
def _tolist(array: Any) -> list[Any]:
    return [part.tolist() for part in array]


@array_method("item")
def _item(array: Any) -> Any:
    if array.size != 1:
        raise ValueError
    return array._cells[array._offset].item()
