"""What passes through the pipes between a referee and an agent's process.

The referee sends pickles. The agent's side answers in numbers, text and JSON of bounded size, so
nothing that it sends is ever unpickled.
"""

import struct

REQUEST = struct.Struct("<I")
"""The length of the pickle that follows."""
REPLY = struct.Struct("<BIdd")
"""Its kind, the length of what follows, the CPU seconds that the process has used, and the seconds
that the decision or `on_end` took."""
NUMBER = struct.Struct("<q")
"""All that a process that forks is asked or answers: a process id, or an exit status."""

CHOICE, DONE, FAULT, RING, OUTPUT, READ, WROTE = range(7)
"""The kinds of reply. A choice has a command's number in place of a length, and nothing more. The
last four may come at any time, and answer nothing: a ring says to look in the mailbox."""

RING_REQUEST = REQUEST.pack(0)
RING_REPLY = REPLY.pack(RING, 0, 0.0, 0.0)

MAX_REPLY = 2**18


def request(pickled: bytes) -> bytes:
    return REQUEST.pack(len(pickled)) + pickled
