"""One pass over a tournament's matches: each entrant's dossier, and the matches worth showing."""

import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

import attrs

from aig.core.result import Fault
from aig.tournaments.records import MatchRecord, points
from aig.tournaments.results import Results
from aig.tournaments.standings import Table

MAX_FAULTS = 3
_FINALISTS = 4

Cell = tuple[int, int]
"""The places of a pair in the table, the better first, or of an entrant and a scenario."""


class Incident(NamedTuple):
    fault: Fault
    match: MatchRecord
    seat: int


@attrs.define
class Dossier:
    """What an entrant did besides winning and losing."""

    incidents: dict[tuple[str, str], Incident] = attrs.Factory(dict)
    """The first of each different fault."""
    seconds: float = 0.0
    frames: int = 0
    slowest: float = 0.0
    slowest_at: tuple[int, int] = (0, 0)
    """A match's number, and a frame."""
    sample: tuple[MatchRecord, int] | None = None
    """A match and its seat there, to quote its output from."""

    def take(self, match: MatchRecord, seat: int) -> None:
        conduct, fault = match.conduct[seat], match.result.players[seat].fault_report
        self.seconds += conduct.seconds
        self.frames += match.result.frames
        if conduct.slowest > self.slowest:
            self.slowest, self.slowest_at = conduct.slowest, (match.number, conduct.slowest_frame)
        if fault and len(self.incidents) < MAX_FAULTS:
            key = fault.kind.value, fault.traceback
            self.incidents.setdefault(key, Incident(fault, match, seat))
        if self.sample is None or match.result.frames > self.sample[0].result.frames:
            self.sample = match, seat


class Survey:
    def __init__(self, results: Results, table: Table) -> None:
        self._table, self._settings = table, results.settings
        self._places = {standing.name: place for place, standing in enumerate(table.standings)}
        self.dossiers = [Dossier() for _ in table.standings]
        """By place."""
        best: dict[Cell, tuple[Any, int]] = {}
        for match in results.matches():
            places = [self._places[player.name] for player in match.result.players]
            for seat, place in enumerate(places):
                self.dossiers[place].take(match, seat)
            for cell, gap in self._cells(match, places):
                # A typical match was really played, and ended as the others in its cell did.
                oddness = not match.result.frames, round(gap, 6), match.fixture.round, places
                best[cell] = min(best.get(cell, (oddness, match.number)), (oddness, match.number))
        self.typical = {cell: number for cell, (_, number) in best.items()}
        """The number of the match that best stands for each cell."""

    def _cells(self, match: MatchRecord, places: list[int]) -> Iterator[tuple[Cell, float]]:
        """The cells that a match belongs to, and how far its result is from the mean of each."""
        players, scenario = match.result.players, match.fixture.scenario
        if self._settings.is_solo:
            gap = abs(players[0].score - self._table.scores[players[0].name, scenario])
            yield (places[0], self._settings.scenarios.index(scenario)), gap
            return
        finish = match.outcome.places
        for one, other in itertools.permutations(range(len(players)), 2):
            if places[one] < places[other]:
                tally = self._table.tallies[players[one].name, players[other].name]
                gap = abs((points(finish[one], finish[other]) or 0) - tally.share)
                yield (places[one], places[other]), gap

    def highlights(self) -> list[int]:
        """The leaders' matches with each other, and one match of every entrant."""
        count = len(self.dossiers)
        if self._settings.is_solo:
            cells = [(place, self._weakest_scenario(place)) for place in range(count)]
        else:
            neighbours = [
                (min(place, count - 2), min(place + 1, count - 1)) for place in range(0, count, 2)
            ]
            cells = [*itertools.combinations(range(_FINALISTS), 2), *neighbours]
        return list(dict.fromkeys(self.typical[cell] for cell in cells if cell in self.typical))

    def extras(self) -> list[int]:
        """Other matches, by how much they deserve a place in the page."""
        faults = [
            incident.match.number
            for dossier in self.dossiers
            for incident in dossier.incidents.values()
            if incident.match.result.frames
        ]
        cells = sorted(self.typical)
        if not self._settings.is_solo:  # neighbours in the table make the closest matches
            cells.sort(key=lambda cell: cell[1] - cell[0])
        return [*faults, *(self.typical[cell] for cell in cells)]

    def _weakest_scenario(self, place: int) -> int:
        """Where an entrant lost most on the winner, and so has most to learn."""
        name, winner = self._table.standings[place].name, self._table.standings[0].name
        scores = self._table.scores
        gaps = [
            scores.get((winner, scenario), 0) - scores.get((name, scenario), 0)
            for scenario in self._settings.scenarios
        ]
        return gaps.index(max(gaps))
