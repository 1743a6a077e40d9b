"""What passes between a referee and an agent's process.

The referee sends pickles. The agent's side answers in numbers, text and JSON of bounded size, so
nothing that it sends is ever unpickled.
"""

import pickle
import struct
from typing import Any

REQUEST = struct.Struct("<I")
"""The length of the pickle that follows."""
REPLY = struct.Struct("<BId")
"""Its kind, the length of what follows, and the CPU seconds that the process has used."""
NUMBER = struct.Struct("<q")
"""All that a process that forks is asked or answers: a process id, or an exit status."""

CHOICE, DONE, FAULT, OUTPUT, READ, WROTE = range(6)
"""The kinds of reply. A `CHOICE` has a command's number in place of a length, and nothing more.
The last three may come at any time, and answer nothing."""

MAX_REPLY = 2**18


def request(message: object, dumps: Any = pickle.dumps) -> bytes:
    content: bytes = dumps(message, 5)
    return REQUEST.pack(len(content)) + content


class Sights:
    """One end of a stream of sights, which sends a named tuple as its bare values.

    Pickling classes by name would take longer than all the rest of a frame.
    """

    def __init__(self) -> None:
        self._model: Any = None
        self._kind: Any = None
        self._nested: list[int] = []

    def pack(self, sight: Any) -> Any:
        """Its values, if it is like the last one that went whole, and otherwise all of it."""
        if type(sight) is self._kind:
            values, model = list(sight), self._model
            for index in self._nested:
                if values[index] is not model[index]:
                    self._nested = []
                    return sight, self._nested
                values[index] = None
            return values
        if hasattr(sight, "_fields") and isinstance(sight, tuple):
            self._model, self._kind = sight, type(sight)
            self._nested = [index for index, each in enumerate(sight) if _is_constant(each)]
        return sight, self._nested

    def unpack(self, packed: Any) -> Any:
        if type(packed) is tuple:
            sight, self._nested = packed
            if hasattr(sight, "_fields"):
                self._model = sight
            return sight
        model = self._model
        for index in self._nested:
            packed[index] = model[index]
        return tuple.__new__(type(model), packed)


def _is_constant(value: Any) -> bool:
    """Whether this looks like a game's settings, which need sending only once."""
    return hasattr(value, "_fields") and all(isinstance(each, int | float | str) for each in value)
