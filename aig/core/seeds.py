"""Independent random streams from one seed."""

import hashlib
import random


def derive_seed(seed: int, *labels: object) -> int:
    """A 63-bit seed for one purpose, which gives away neither `seed` nor its other derivations."""
    text = "/".join(str(part) for part in (seed, *labels))
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8]) >> 1


def game_rng(seed: int) -> random.Random:
    """The game's random stream in the match with this seed."""
    return random.Random(derive_seed(seed, "game"))


def agent_seed(seed: int, seat: int) -> int:
    """The seed of one agent's random stream in the match with this seed."""
    return derive_seed(seed, "agent", seat)
