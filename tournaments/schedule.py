"""Which matches a tournament has, and in what order they count."""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from aig.core.result import FaultKind
from aig.tournaments.records import Fixture, MatchRecord

TIMEOUTS_IN_A_ROW = 2
"""After so many, an entrant forfeits the rest of that pairing unplayed."""

BLOCK = 8
"""Entrants meet in blocks of this many, so that workers need only a few loaded at a time."""

Group = tuple[int, ...]


def blocks(entrants: Sequence[int], seats: int) -> Iterator[list[Group]]:
    """Every pair of entrants or, in a solo game, every entrant."""
    groups = [entrants[start : start + BLOCK] for start in range(0, len(entrants), BLOCK)]
    for index, group in enumerate(groups):
        yield list(itertools.combinations(group, seats))
        for other in groups[index + 1 :] if seats == 2 else ():
            yield list(itertools.product(group, other))


class Pairing:
    """The matches of two entrants, or of one in a solo game.

    They may be played in any order, but they count in the order of their seeds. So what
    is skipped or forfeited does not depend on the number of workers, or on where a run stopped.
    """

    def __init__(
        self, group: Group, scenarios: Sequence[str], rounds: int, earlier: Iterable[MatchRecord]
    ) -> None:
        orders = list(itertools.permutations(group))
        self._slots = [(seats, scenario) for scenario in scenarios for seats in orders]
        self.size = rounds * len(self._slots)
        self.position = 0
        """How many of its `size` fixtures are counted or skipped."""
        self.barred: list[int] = []
        """The entrants that forfeit the rest."""
        self.last: MatchRecord | None = None
        self._known = {match.fixture: match for match in earlier}
        self._unseeded: set[tuple[Group, str]] = set()
        self._timeouts: Counter[int] = Counter()

    def round(self, round: int) -> list[Fixture]:
        return [Fixture(*slot, round) for slot in self._slots]

    def wants(self, fixture: Fixture) -> bool:
        """Whether this fixture, which has not been handed out, may still need playing."""
        return not (self.barred or fixture in self._known or fixture[:2] in self._unseeded)

    @property
    def due(self) -> Fixture | None:
        """The first fixture that has no result, after passing those that have or need none."""
        while self.position < self.size:
            round, slot = divmod(self.position, len(self._slots))
            fixture = Fixture(*self._slots[slot], round)
            if fixture[:2] not in self._unseeded:
                if fixture not in self._known:
                    return fixture
                self._pass(self._known[fixture])
            self.position += 1
        return None

    def count(self, match: MatchRecord) -> None:
        """Take the result of the fixture that is `due`."""
        self._pass(match)
        self.position += 1

    def _pass(self, match: MatchRecord) -> None:
        fixture, self.last = match.fixture, match
        if fixture.round == 0 and not match.seeded:
            self._unseeded.add(fixture[:2])
        for entrant, player in zip(fixture.seats, match.result.players, strict=True):
            timed_out = player.fault is FaultKind.TIMEOUT
            self._timeouts[entrant] = self._timeouts[entrant] + 1 if timed_out else 0
            if self._timeouts[entrant] == TIMEOUTS_IN_A_ROW:
                self.barred.append(entrant)
