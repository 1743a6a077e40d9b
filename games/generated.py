"""How options name generated levels and tracks: `random`, `random:7` or `random:1-100`."""

import random
import re

from aig.core.errors import AigError

RANDOM = "random"
DRAWN_NUMBERS = range(1_000_000, 1_000_000_000)
"""Those that `random` draws from. The lower ones are thus never met by training on it."""

_NUMBERED = re.compile(r"random:([0-9]{1,18})(?:-([0-9]{1,18}))?")


def draw_number(rng: random.Random) -> int:
    return DRAWN_NUMBERS[int(rng.random() * len(DRAWN_NUMBERS))]


def read_numbers(name: str, what: str) -> range:
    """The numbers in a name such as `random:1-100`. `what` they are is said in the plural."""
    found = _NUMBERED.fullmatch(name)
    if found and (numbers := range(int(found[1]), int(found[2] or found[1]) + 1)):
        return numbers
    raise AigError(f"Write generated {what} as random:7 or random:1-100, not {name!r}.")
