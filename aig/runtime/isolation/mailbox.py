"""Memory that a referee shares with one agent's process, for decisions that take microseconds.

Sleeping on a pipe and being woken costs several times what such a decision does. So the referee
leaves each agent its sight, and gives way; each leaves its command's number, and gives way too.
They share one core, which goes round once a frame. Whoever has waited for long sleeps on its
pipe after all, and says so here, to be rung.
"""

import mmap
import os
import pickle
import struct
from collections.abc import Callable, Sequence
from time import monotonic
from typing import Any

from aig.core.events import Event
from aig.core.learning import named
from aig.runtime.isolation.layout import Layout

TURN, WATCHED, ASLEEP, FRAME = range(4)
"""The words at the head of a mailbox. `TURN` is a command's number, `ASKED` or `PIPED`. `WATCHED`
is set while the referee is looking here, and `ASLEEP` while the agent's process is not. `FRAME` is
that of the bare numbers which follow, or minus the length of a pickle that says more."""
ASKED, PIPED = -1, -2

_FRAME_AT, _NUMBERS_AT, _PICKLE_AT, _SIZE = 24, 32, 2_048, 16_384
"""In bytes."""

_PATIENCE = 32
"""How often either side gives way before it sleeps."""
_STALL, _REST, _GRACE = 0.0005, 5, 0.1
"""On a busy machine, giving way hands the core to a stranger for a whole turn. So a wait of over
`_STALL` seconds earns `_REST` times as long without giving way, once that adds up to `_GRACE`."""
_rest_until = 0.0

Request = tuple[int | None, Sequence[Event], Any]
"""A frame's number, the events since the last, and its sight. At the end, None and the result."""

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

    def __init__(self, descriptor: int = -1) -> None:
        self._is_shared = descriptor != -1
        self._page = mmap.mmap(descriptor, _SIZE)
        self.words = memoryview(self._page).cast("q")

    def poster(self, first: Any) -> Callable[[Any, int], bool]:
        """A function that leaves a sight and its frame as bare numbers, and says if they fitted."""
        sight_type, fields, _, kinds, constants, _ = self._layout(first)
        page, pack = self._page, fields.pack_into

        def post(sight: Any, frame: int) -> bool:
            if type(sight) is not sight_type:
                return False
            for place, kind in kinds:
                if type(sight[place]) is not kind:
                    return False
            for place, constant in constants:
                if sight[place] is not constant:
                    return False
            try:
                # Adding tuples is much quicker than unpacking one among other arguments.
                pack(*(page, _FRAME_AT, frame) + sight)  # noqa: RUF005
            except struct.error:
                return False
            return True

        return post

    def post_pickle(self, content: bytes) -> bool:
        """Leave a pickled `Request`, if it fits. It may go without a sight that was posted."""
        if not self._is_shared or len(content) > _SIZE - _PICKLE_AT:
            return False
        self._page[_PICKLE_AT : _PICKLE_AT + len(content)] = content
        self.words[FRAME] = -len(content)
        return True

    def await_answer(self, ring: Callable[[], None]) -> int:
        """The `TURN` a little after a post. If it is negative, the pipe will say more."""
        global _rest_until
        words, began = self.words, monotonic()
        if began > _rest_until:
            words[WATCHED] = 1
            if words[ASLEEP]:
                ring()
            tries = _PATIENCE
            while tries:
                give_way()
                if (waited := monotonic() - began) > _STALL:
                    earned = _REST * min(waited, _GRACE)
                    _rest_until = max(_rest_until, began - _GRACE) + earned
                    tries = 1
                if (turn := words[TURN]) != ASKED:
                    return turn
                tries -= 1
        words[WATCHED] = 0
        if words[ASLEEP] and words[TURN] == ASKED:
            ring()
        return words[TURN]

    def collector(self, first: Any, sleep: Callable[[], Request | None]) -> Callable[[], Request]:
        """A function that gives the next request. If none comes soon, it waits in `sleep`."""
        sight_type, _, numbers, _, constants, pick = self._layout(first)
        rest = tuple(value for _, value in constants)
        page, words, unpack = self._page, self.words, numbers.unpack_from

        def collect() -> Request:
            if words[TURN] != ASKED and (piped := self._await_post(sleep)):
                return piped
            frame, events = words[FRAME], ()
            if frame < 0:
                frame, events, *whole = pickle.loads(page[_PICKLE_AT : _PICKLE_AT - frame])
                if whole:
                    return frame, events, whole[0]
            fields = unpack(page, _NUMBERS_AT) + rest
            return frame, events, named(sight_type, pick(fields) if pick else fields)

        return collect

    def _await_post(self, sleep: Callable[[], Request | None]) -> Request | None:
        """None once the request is here, or else the one that came through the pipe."""
        words, tries = self.words, _PATIENCE
        while words[TURN] != ASKED:
            if tries and words[WATCHED]:
                give_way()
                tries -= 1
                continue
            words[ASLEEP] = 1
            # A request may have been posted just now, without a ring.
            piped = None if words[TURN] == ASKED else sleep()
            words[ASLEEP], tries = 0, _PATIENCE
            if piped:
                return piped
        return None

    def _layout(self, first: Any) -> Layout:
        return Layout.of(first if self._is_shared else None, _PICKLE_AT - _NUMBERS_AT)
