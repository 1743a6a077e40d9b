"""Memory that a referee shares with one agent's process, for decisions that take microseconds.

Sleeping on a pipe and being woken costs several times what such a decision does. So the referee
leaves each agent its sight, and gives way; each leaves its command's number, and gives way too.
They are on one core, which so goes round once a frame. Whoever has waited for long sleeps on its
pipe after all, and says so here, to be rung.
"""

import mmap
import operator
import os
import pickle
import struct
from collections.abc import Callable, Sequence
from time import monotonic
from typing import Any, ClassVar

from aig.core.events import Event
from aig.core.learning import named

TURN, FRAME, LENGTH, WATCHED, ASLEEP = range(5)
"""The words at the head of a mailbox. `TURN` is a command's number, `ASKED` or `PIPED`. `LENGTH` is
that of the pickle which follows, or 0 for bare numbers. `WATCHED` is set while the referee is
looking here, and `ASLEEP` while the agent's process is not."""
ASKED, PIPED = -1, -2

_HEAD, _SIZE = 40, 16_384
_CODES = {float: "d", int: "q", bool: "?"}

_PATIENCE = 32
"""How often either side gives way before it sleeps."""
_STALL, _REST, _GRACE = 0.0005, 5, 0.1
"""On a busy machine, giving way hands the core to a stranger for a whole turn. So a wait of over
`_STALL` seconds earns `_REST` times as long without giving way, once that adds up to `_GRACE`."""

Request = tuple[int, Any, Sequence[Event]]
"""A frame's number, its sight, and the events since the last."""

give_way: Callable[[], None] = getattr(os, "sched_yield", lambda: None)


def new_file() -> int:
    """The descriptor of an empty mailbox."""
    if hasattr(os, "memfd_create"):
        descriptor = os.memfd_create("mailbox")
    else:
        import tempfile  # which an agent's process does without

        descriptor, path = tempfile.mkstemp()
        os.unlink(path)  # noqa: PTH108
    try:
        os.write(descriptor, bytes(_SIZE))
    except OSError:
        os.close(descriptor)
        raise
    return descriptor


class Mailbox:
    """One side's view of a mailbox. Without a file it is not shared, and nothing fits into it."""

    _rest_until: ClassVar[float] = 0.0

    def __init__(self, descriptor: int = -1) -> None:
        self._is_shared = descriptor != -1
        self._page = mmap.mmap(descriptor, _SIZE)
        self.words = memoryview(self._page).cast("q")

    def shape(self, first: Any) -> None:
        """Take sights like a match's first, if it is a named tuple of numbers and constants."""
        fits = self._is_shared and isinstance(first, tuple) and hasattr(first, "_fields")
        values = first if fits else ()
        self._kinds = list(map(type, values))
        self._constants = [each for each in enumerate(values) if type(each[1]) not in _CODES]
        layout = struct.Struct("".join(_CODES.get(kind, "?") for kind in self._kinds))
        fits = fits and len(values) > 1 and layout.size <= _SIZE - _HEAD
        fits = fits and all(_is_constant(each) for _, each in self._constants)
        self._type: Any = type(first) if fits else None
        self._pack, self._unpack = layout.pack_into, layout.unpack_from
        # A sight is read by picking from its numbers, followed by the first sight.
        self._first = tuple(values)
        places = (at + len(values) * (kind not in _CODES) for at, kind in enumerate(self._kinds))
        self._pick = operator.itemgetter(*places) if fits else tuple

    def post(self, sight: Any, frame: int) -> bool:
        """Ask for a decision in bare numbers, unless this sight does not fit."""
        if type(sight) is not self._type or [*map(type, sight)] != self._kinds:
            return False
        for index, value in self._constants:
            if sight[index] is not value:
                return False
        try:
            self._pack(self._page, _HEAD, *sight)
        except struct.error:
            return False
        words = self.words
        words[FRAME], words[LENGTH], words[TURN] = frame, 0, ASKED
        return True

    def post_pickle(self, content: bytes) -> bool:
        """Ask for a decision with a pickled `Request`, unless it does not fit."""
        if not self._is_shared or len(content) > _SIZE - _HEAD:
            return False
        self._page[_HEAD : _HEAD + len(content)] = content
        self.words[LENGTH], self.words[TURN] = len(content), ASKED
        return True

    def await_answer(self, ring: Callable[[], None]) -> int:
        """The `TURN` a little after `post`. If it is negative, the pipe will say more."""
        words, began = self.words, monotonic()
        if began > Mailbox._rest_until:
            words[WATCHED] = 1
            if words[ASLEEP]:
                ring()
            tries = _PATIENCE
            while tries:
                give_way()
                if (waited := monotonic() - began) > _STALL:
                    earned = _REST * min(waited, _GRACE)
                    Mailbox._rest_until = max(Mailbox._rest_until, began - _GRACE) + earned
                    tries = 1
                if (turn := words[TURN]) != ASKED:
                    return turn
                tries -= 1
        words[WATCHED] = 0
        if words[ASLEEP] and words[TURN] == ASKED:
            ring()
        return words[TURN]

    def await_request(self) -> Request | None:
        """The request that is posted soon. If none is, this side is then marked `ASLEEP`."""
        words, tries = self.words, _PATIENCE
        while words[TURN] != ASKED:
            if tries and words[WATCHED]:
                give_way()
                tries -= 1
            elif words[ASLEEP]:
                return None
            else:
                words[ASLEEP] = 1  # and look once more, for one that was posted without a ring
        words[ASLEEP] = 0
        if length := words[LENGTH]:
            request: Request = pickle.loads(self._page[_HEAD : _HEAD + length])
            return request
        values = self._pick(self._unpack(self._page, _HEAD) + self._first)
        return words[FRAME], named(self._type, values), ()


def _is_constant(value: Any) -> bool:
    if isinstance(value, tuple):
        return all(map(_is_constant, value))
    return value is None or isinstance(value, int | float | str)
