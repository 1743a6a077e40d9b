"""Formats in which the same entrants meet again in every round."""

import itertools
import math
from collections.abc import Collection, Iterable, Iterator, Sequence

from aig.core.result import FaultKind
from aig.tournaments.records import FORFEIT, Fixture, Outcome, TournamentSettings
from aig.tournaments.schedules.meetings import Group, fixtures_of, seatings
from aig.tournaments.schedules.schedule import Schedule

TIMEOUTS_IN_A_ROW = 2
"""After so many, an entrant forfeits the rest of that series unplayed."""
BLOCK = 8
"""Entrants meet in blocks of this many, so that workers need only a few loaded at a time."""
MIN_ROUNDS, MIN_REPEATS = 3, 6
"""A series with users' code in it is taken to repeat itself once so many rounds have been played,
and so many matches have gone move for move as in the first round, and none has differed."""


def blocks(entrants: Sequence[int], size: int) -> Iterator[list[Group]]:
    """Every pair of entrants or, with a `size` of 1, every entrant."""
    groups = [entrants[start : start + BLOCK] for start in range(0, len(entrants), BLOCK)]
    for index, group in enumerate(groups):
        yield list(itertools.combinations(group, size))
        for other in groups[index + 1 :] if size == 2 else ():
            yield list(itertools.product(group, other))


class _Series:
    """What the matches of one group have shown so far."""

    def __init__(self) -> None:
        self.barred: list[int] = []
        self._first_round: dict[tuple[Group, str], Outcome] = {}
        self._varies = False
        self._repeats_seen = 0
        self._repeats_from = math.inf
        """The round from which the whole series is taken to repeat itself."""
        self._timeouts: dict[int, int] = {}

    def hear(self, outcome: Outcome) -> None:
        seats, scenario, round = outcome.fixture
        first = self._first_round.setdefault((seats, scenario), outcome)
        self._varies |= bool(outcome.seeded) or outcome.transcript != first.transcript
        if round and not self._varies:
            self._repeats_seen += 1
            observed = sum(each.seeded is None for each in self._first_round.values())
            is_enough = round + 1 >= MIN_ROUNDS and self._repeats_seen >= MIN_REPEATS
            if is_enough and self._repeats_seen == round * observed:  # The round is complete.
                self._repeats_from = round + 1
        if FORFEIT in outcome.places or self._timeouts:
            self._count_timeouts(outcome)

    def repeats(self, fixture: Fixture) -> bool:
        """Whether a match is known to go as it did in the first round."""
        first = self._first_round.get(fixture[:2]) if fixture.round else None
        return first is not None and (first.seeded is False or fixture.round >= self._repeats_from)

    def _count_timeouts(self, outcome: Outcome) -> None:
        players = zip(outcome.fixture.seats, outcome.players, strict=True)
        late = {entrant for entrant, player in players if player.fault is FaultKind.TIMEOUT}
        self._timeouts = {entrant: self._timeouts.get(entrant, 0) + 1 for entrant in late}
        self.barred += [each for each in late if self._timeouts[each] == TIMEOUTS_IN_A_ROW]


class SeriesSchedule(Schedule):
    """Each group plays a series: every scenario, from every side, in every round.

    A series is cut short once it is seen to repeat itself, or once an entrant keeps timing out.
    """

    def __init__(self, settings: TournamentSettings, groups: Iterable[list[Group]]) -> None:
        """`groups` come in blocks. One block's series are played to the end before the next's."""
        self._settings, self._blocks = settings, list(groups)
        matches_a_round = len(seatings(settings.sides)) * len(settings.scenarios)
        self.total = sum(map(len, self._blocks)) * matches_a_round * settings.rounds
        self._series: dict[frozenset[int], _Series] = {}
        self._fixtures = self._all_fixtures()

    def next(self) -> Fixture | None:
        return next(self._fixtures, None)

    def hear(self, outcome: Outcome) -> None:
        group = frozenset(outcome.fixture.seats)
        if group not in self._series:
            if len(self._series) > BLOCK**2:  # The oldest is from a block that has ended.
                del self._series[next(iter(self._series))]
            self._series[group] = _Series()
        self._series[group].hear(outcome)

    def wants(self, fixture: Fixture) -> bool:
        series = self._series.get(frozenset(fixture.seats)) if fixture.round else None
        return series is None or not series.repeats(fixture)

    def barred(self, fixture: Fixture) -> Collection[int]:
        series = self._series.get(frozenset(fixture.seats))
        return series.barred if series else ()

    def _all_fixtures(self) -> Iterator[Fixture]:
        for block in self._blocks:
            for round in range(self._settings.rounds):
                fixtures = fixtures_of(block, round, self._settings)
                if round and not any(map(self.wants, fixtures)):
                    break
                yield from fixtures
