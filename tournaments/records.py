"""What a tournament keeps of its settings, its entrants and its matches."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import attrs

from aig.core.result import Fault, MatchResult, PlayerResult
from aig.core.seeds import derive_seed
from aig.runtime.conduct import Conduct


@attrs.frozen
class Settings:
    game: Mapping[str, Any]
    """As `describe_game` gives it."""
    seats: int
    scenarios: list[str]
    seed: int
    rounds: int
    limits: Mapping[str, float] | None
    """None if the agents ran in-process."""
    game_file: str | None = None
    """Where a user's own game was. Reading results never runs it unasked."""
    game_digest: str | None = None

    @property
    def is_solo(self) -> bool:
        return self.seats == 1


@attrs.frozen
class Version:
    """What an entrant was made of, by which a later run knows it again."""

    own_name: str
    content: str | None
    """A fingerprint of all but its files, or None for a class that was passed as an object."""
    files: Mapping[str, str | None] = attrs.Factory(dict)
    """Fingerprints of its code and data by path: None for a file that it looked for in vain."""
    written: list[str] = attrs.Factory(list)
    """The files that it writes, which are no part of it."""


@attrs.frozen
class EntrantRecord:
    name: str
    origin: str
    version: Version
    fault: Fault | None = None
    """Why it could not be loaded."""
    genome: Mapping[str, Any] | None = attrs.field(default=None, repr=False)
    challenger: bool = False
    """Whether it runs a gauntlet, in which only challengers meet everyone."""


class Fixture(NamedTuple):
    """A match to be played."""

    seats: tuple[int, ...]
    """The entrants' numbers."""
    scenario: str
    round: int


def round_seed(seed: int, round: int) -> int:
    """The seed of every match in a round."""
    return derive_seed(seed, "round", round)


@attrs.frozen
class MatchRecord:
    fixture: Fixture
    seed: int
    result: MatchResult
    conduct: tuple[Conduct, ...]
    """By seat. `Results.output` has what they printed."""
    seeded: bool
    """Whether anything in it was left to chance. If not, it stands for every round."""
    transcript: str
    """A fingerprint that is the same for matches that went the same way."""
    number: int = 0
    """Its place in the database."""


def points(player: PlayerResult, other: PlayerResult) -> float | None:
    """1 for a win over `other`, a half for a draw, 0 for a loss, and None if both forfeit."""
    if player.fault or other.fault:
        return None if player.fault and other.fault else float(not player.fault)
    return 0.5 if player.rank == other.rank else float(player.rank > other.rank)
