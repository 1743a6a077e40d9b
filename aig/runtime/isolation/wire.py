"""What passes between a referee and an agent's process.

The referee sends pickles. The agent's side answers in numbers, text and JSON of bounded size, so
nothing that it sends is ever unpickled.
"""

import pickle
import struct
from typing import Any

from aig.core.learning import named

REQUEST = struct.Struct("<I")
"""The length of the pickle that follows."""
REPLY = struct.Struct("<BIdd")
"""Its kind, the length of what follows, the CPU seconds that the process has used, and the real
seconds that a decision took."""
NUMBER = struct.Struct("<q")
"""All that a process that forks is asked or answers: a process id, or an exit status."""

QUICK_CHOICE, CHOICE, DONE, FAULT, OUTPUT, READ, WROTE = range(7)
"""The kinds of reply. A choice has a command's number in place of a length, and nothing more. A
quick one has no times either: reading the CPU clock is slow, and the next reading covers it.
The last three may come at any time, and answer nothing."""

MAX_REPLY = 2**18

_MAX_FIELDS = 60
"""So that bare numbers always come out of a pipe in one piece."""
_CODES = {float: "d", int: "q", bool: "?"}


def request(message: object, dumps: Any = pickle.dumps) -> bytes:
    content: bytes = dumps(message, 5)
    return REQUEST.pack(len(content)) + content


class Layout:
    """The shape of a match's first sight. A later one of that shape goes as bare numbers.

    That suits a named tuple of numbers and unchanging settings, and takes a fraction of the time
    that pickling does. Such a request has 0 in place of its length.
    """

    def __init__(self, first: Any) -> None:
        is_named_tuple = isinstance(first, tuple) and hasattr(first, "_fields")
        self._type: Any = type(first) if is_named_tuple else None
        values = first if is_named_tuple else ()
        self._kinds = list(map(type, values))
        self._constants = [each for each in enumerate(values) if type(each[1]) not in _CODES]
        if len(values) > _MAX_FIELDS or not all(_is_constant(each) for _, each in self._constants):
            self._type = None
        layout = struct.Struct(f"<4x{''.join(_CODES.get(kind, '?') for kind in self._kinds)}q")
        self._pack, self._unpack, self.size = layout.pack, layout.unpack, layout.size

    def pack(self, frame: int, sight: Any) -> bytes | None:
        """The request for a decision, or None if this sight does not fit."""
        if type(sight) is not self._type or list(map(type, sight)) != self._kinds:
            return None
        for index, value in self._constants:
            if sight[index] is not value:
                return None
        try:
            return self._pack(*sight, frame)
        except struct.error:
            return None

    def unpack(self, request: bytes) -> tuple[int, Any]:
        values = list(self._unpack(request))
        frame = values.pop()
        for index, value in self._constants:
            values[index] = value
        return frame, named(self._type, values)


def _is_constant(value: Any) -> bool:
    if isinstance(value, tuple):
        return all(map(_is_constant, value))
    return value is None or isinstance(value, int | float | str)
