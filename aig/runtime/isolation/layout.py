"""Sending sights as bare numbers, which takes a fraction of the time that pickling does."""

import operator
import struct
from typing import Any, NamedTuple

_CODES = {float: "d", int: "q", bool: "?"}


class Layout(NamedTuple):
    """The shape of a match's first sight: a named tuple of numbers and unchanging settings."""

    sight_type: Any
    """None if the first sight is not of that sort."""
    numbers: struct.Struct
    """With a place for every field, though those of the constants hold nothing."""
    kinds: list[tuple[int, type]]
    """The types that later sights must have in these places. A field declared `float` is trusted,
    since looking at each of them would take as long as all the rest."""
    constants: list[tuple[int, Any]]
    """The very objects that later sights must have in these places."""
    first: tuple[Any, ...]
    pick: Any
    """Gives a sight's fields from its numbers followed by the `first` sight."""

    @classmethod
    def of(cls, first: Any, room: int) -> "Layout":
        unfit = cls(None, struct.Struct(""), [], [], (), tuple)
        if not (isinstance(first, tuple) and hasattr(first, "_fields") and len(first) > 1):
            return unfit
        declared = getattr(type(first), "__annotations__", {})
        codes, kinds, constants, places = "", [], [], list(range(len(first)))
        for place, (name, value) in enumerate(zip(first._fields, first, strict=True)):
            codes += _CODES.get(type(value), "?")
            if type(value) not in _CODES:
                constants.append((place, value))
                places[place] += len(first)
            elif not type(value) is declared.get(name) is float:
                kinds.append((place, type(value)))
        numbers = struct.Struct(codes)
        if numbers.size > room or not all(_is_constant(each) for _, each in constants):
            return unfit
        return cls(type(first), numbers, kinds, constants, (*first,), operator.itemgetter(*places))


def _is_constant(value: Any) -> bool:
    if isinstance(value, tuple):
        return all(map(_is_constant, value))
    return value is None or isinstance(value, int | float | str)
