"""Reading and writing parts of arrays: by numbers, slices, masks and arrays of indices."""

import itertools
from typing import Any

import numpy as np

from aig.compiler.errors import GaveUp
from aig.compiler.library.arrays.array import (
    OWNER,
    UNSURE,
    array_method,
    as_array,
    blank,
    class_for,
    places,
)
from aig.compiler.library.arrays.making import as_shape
from aig.compiler.library.numbers import NUMBERS, converted
from aig.compiler.library.sequences import position
from aig.compiler.library.tuples import is_fixed
from aig.compiler.primitives import bundle, known, refuse, unrolled
from aig.compiler.registry import by_class, inline, returns_generator, stands_for, unchecked

_ALL = slice(None)
_MANY = list, tuple, range, np.ndarray


@inline
def _never_a_new_axis(part: Any) -> Any:
    """To numpy, an index of None adds an axis, but compiled arrays have a fixed number of axes.

    So an index that might be None, as a command might, is left to Python if it ever is.
    """
    if not known(part) and part is None:
        raise GaveUp("an array's index is None")
    return part


@inline
def _parts(array: Any, index: Any) -> Any:
    index = _never_a_new_axis(index)
    if not isinstance(index, tuple):
        return (_ALL,) if index is ... else (index,)
    if not is_fixed(index):
        if len(index) != array.ndim:
            raise GaveUp("a tuple whose length varies picks a row of an array")
        return tuple(_never_a_new_axis(index[axis]) for axis in unrolled(range(array.ndim)))
    left, index = array.ndim, tuple(_never_a_new_axis(part) for part in unrolled(index))
    for part in unrolled(index):
        if part is not ... and part is not None:
            left -= part.ndim if isinstance(part, np.ndarray) and part._item is np.bool_ else 1  # type: ignore[attr-defined]
    parts: tuple[Any, ...] = ()
    for part in unrolled(index):
        parts = (*parts, *(_ALL,) * left) if known(part) and part is ... else (*parts, part)
    return parts


@inline
def _is_plain(parts: Any) -> bool:
    """Whether an index has only numbers and slices, and so gives a view."""
    for part in unrolled(parts):
        if isinstance(part, bool | np.bool_):
            refuse("an array's index is a bool", "Use `int()`.")
        if isinstance(part, _MANY):
            return False
    return True


@inline
@unchecked
def _locate(array: Any, parts: Any) -> Any:
    offset, axis = array._offset, 0
    shape: tuple[int, ...] = ()
    strides: tuple[int, ...] = ()
    for part in unrolled(parts):
        if part is None:
            shape, strides = (*shape, 1), (*strides, 0)
            continue
        if isinstance(part, slice):
            first, step, count = part._span(array._shape[axis])  # type: ignore[attr-defined]
            shape, strides = (*shape, count), (*strides, step * array._strides[axis])
        else:
            first = position(part, array._shape[axis])
        offset, axis = offset + first * array._strides[axis], axis + 1
    return offset, (*shape, *array._shape[axis:]), (*strides, *array._strides[axis:])


@inline
def _without_masks(array: Any, parts: Any) -> Any:
    """A mask stands for an array of indices on each of its axes."""
    found: tuple[Any, ...] = ()
    for part in unrolled(parts):
        part = as_array(part) if isinstance(part, _MANY) else part
        if part is None or isinstance(part, bool | np.bool_):
            refuse("an index mixes arrays with `None` or a bool", "Index in two steps.")
        if isinstance(part, np.ndarray) and part._item is np.bool_:  # type: ignore[attr-defined]
            if part.shape != array.shape[len(found) : len(found) + part.ndim]:
                raise IndexError
            found = (*found, *np.nonzero(part))
        else:
            found = (*found, part)
    return found


@inline
def _picks(array: Any, parts: Any) -> Any:
    """An array of where each picked part starts, the shape and strides that each part has, and how
    many of its axes come before those of the indices in the result."""
    starts, axis, before, is_together = array._offset, 0, None, True
    shape: tuple[int, ...] = ()
    strides: tuple[int, ...] = ()
    for part in unrolled(_without_masks(array, parts)):
        if isinstance(part, slice):
            first, step, count = part._span(array._shape[axis])  # type: ignore[attr-defined]
            shape, strides = (*shape, count), (*strides, step * array._strides[axis])
        else:
            is_together = is_together and (before is None or before == len(shape))
            before, first = len(shape), _positions(part, array._shape[axis])
        starts, axis = starts + first * array._strides[axis], axis + 1
    shape, strides = (*shape, *array._shape[axis:]), (*strides, *array._strides[axis:])
    return starts, shape, strides, before if is_together else 0


@by_class
def _positions(part: Any, length: int) -> Any:
    if not isinstance(part, np.ndarray):
        return position(part, length)
    made = blank(np.int64, part.shape, OWNER)
    for at, index in enumerate(part.flat):
        made._cells[at] = position(index, length)
    return made


@inline
def _blank_for(array: Any, starts: Any, shape: Any, before: int) -> Any:
    """One with a row for each pick, and the view of it that the user sees."""
    rows = blank(array._item, (*starts.shape, *shape), OWNER)
    count = starts.ndim
    origin = UNSURE if before else array._origin_of_results() if shape else OWNER
    lengths, strides = (
        (*each[count : count + before], *each[:count], *each[count + before :])
        for each in (rows._shape, rows._strides)
    )
    return rows, bundle(class_for(rows._item, rows.ndim), rows._cells, 0, lengths, strides, origin)


@array_method("__getitem__")
def _get(array: Any, index: Any) -> Any:
    parts = _parts(array, index)
    if _is_plain(parts):
        return array._view(*_locate(array, parts))
    starts, shape, strides, before = _picks(array, parts)
    (rows, result), filled = _blank_for(array, starts, shape, before), 0
    for start in starts.flat:
        for place in places(int(start), shape, strides):
            rows._cells[filled], filled = array._cells[place], filled + 1
    return result


@array_method("__setitem__")
def _set(array: Any, index: Any, value: Any) -> None:
    parts = _parts(array, index)
    if _is_plain(parts):
        offset, shape, strides = _locate(array, parts)
        _put(array, offset, shape, strides, value)
        return
    starts, shape, strides, before = _picks(array, parts)
    (rows, values), taken = _blank_for(array, starts, shape, before), 0
    values._assign(value)
    for start in starts.flat:
        for place in places(int(start), shape, strides):
            array._cells[place], taken = rows._cells[taken], taken + 1


@inline
def _put(array: Any, offset: int, shape: Any, strides: Any, value: Any) -> None:
    if shape:
        array._view(offset, shape, strides)._assign(value)
    else:
        array._cells[offset] = converted(value, array._item)


@stands_for(np.flatnonzero)
def _flatnonzero(array: Any) -> Any:
    array = as_array(array)
    found, count = blank(np.int64, (np.count_nonzero(array).item(),), OWNER), 0
    for index, number in enumerate(array._flat()):
        if number:
            found[count], count = index, count + 1
    return found


@stands_for(np.unravel_index)
def _unravel_index(index: Any, shape: Any) -> Any:
    if np.any(index < 0):
        raise ValueError
    rest = index + np.int64(0)
    found: tuple[Any, ...] = ()
    for length in unrolled(shape[::-1]):
        found, rest = (rest % length, *found), rest // length
    if np.any(rest):
        raise ValueError
    return found


@stands_for(np.nonzero)
@array_method("nonzero")
def _nonzero(array: Any) -> Any:
    array = as_array(array)
    return np.unravel_index(np.flatnonzero(array), array.shape)


@stands_for(np.argwhere)
def _argwhere(array: Any) -> Any:
    return np.stack(np.nonzero(array)).T


stands_for(np.take)(array_method("take")(lambda a, indices: np.ravel(a)[indices]))
stands_for(type(np.s_).__getitem__)(
    inline(lambda self, item: (item,) if self.maketuple and type(item) is not tuple else item)
)
stands_for(np.ndindex)(
    returns_generator(
        lambda *shape: itertools.product(
            *tuple(range(each) for each in as_shape(shape[0] if len(shape) == 1 else shape))
        )
    )
)
stands_for(np.ndenumerate)(
    returns_generator(lambda arr: ((index, arr[index]) for index in np.ndindex(arr.shape)))
)


@stands_for(np.indices)
def _indices(dimensions: Any) -> Any:
    shape = as_shape(dimensions)
    made = blank(np.int64, (len(shape), *shape), OWNER)
    for index in np.ndindex(shape):
        made[(_ALL, *index)] = index
    return made


@stands_for(np.fill_diagonal)
def _fill_diagonal(a: Any, val: Any) -> None:
    if not isinstance(val, NUMBERS):
        refuse("`np.fill_diagonal` is given several numbers")
    np.diagonal(a).fill(val)
