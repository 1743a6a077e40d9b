"""Sending sights as bare numbers, which takes a fraction of the time that pickling does."""

import operator
import struct
from typing import Any, NamedTuple

_CODES = {float: "d", int: "q", bool: "?"}


class Layout(NamedTuple):
    """The shape of a match's first sight: a named tuple of numbers and unchanging settings."""

    sight_type: Any
    """None if the first sight is not of that sort."""
    fields: struct.Struct
    """For writing a frame's number and its sight. A constant takes a byte that holds nothing."""
    numbers: struct.Struct
    """For reading the sight's numbers."""
    kinds: list[tuple[int, type]]
    """The types that later sights must have in these places. A field declared `float` is trusted,
    since looking at each of them would take as long as all the rest."""
    constants: list[tuple[int, Any]]
    """The very objects that later sights must have in these places."""
    pick: Any
    """Puts the numbers followed by the constants into the sight's order. None if they are in it."""

    @classmethod
    def of(cls, first: Any, room: int) -> "Layout":
        unfit = cls(None, struct.Struct(""), struct.Struct(""), [], [], None)
        if not (isinstance(first, tuple) and hasattr(first, "_fields")):
            return unfit
        if hasattr(first, "__radd__"):  # which would be called when it is added to a tuple
            return unfit
        declared = getattr(type(first), "__annotations__", {})
        codes, kinds, constants = "", [], []
        for place, (name, value) in enumerate(zip(first._fields, first, strict=True)):
            codes += _CODES.get(type(value), "x")
            if type(value) not in _CODES:
                constants.append((place, value))
            elif not type(value) is declared.get(name) is float:
                kinds.append((place, type(value)))
        numbers = struct.Struct(codes)
        if numbers.size > room or not all(_is_constant(each) for _, each in constants):
            return unfit
        pick = None
        if "x" in codes.rstrip("x"):
            as_read = sorted(range(len(codes)), key=lambda place: codes[place] == "x")
            pick = operator.itemgetter(*map(as_read.index, range(len(codes))))
        fields = struct.Struct("q" + codes.replace("x", "?"))
        return cls(type(first), fields, numbers, kinds, constants, pick)


def _is_constant(value: Any) -> bool:
    if isinstance(value, tuple):
        return all(map(_is_constant, value))
    return value is None or isinstance(value, int | float | str)
