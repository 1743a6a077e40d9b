"""From a tournament's matches to its table."""

import csv
import io
import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import attrs
import numpy as np

from aig.core.result import Fault, PlayerResult
from aig.core.text import printable
from aig.tournaments.ratings import Evidence, rate
from aig.tournaments.records import MatchRecord, points
from aig.tournaments.results import Results

_COLUMNS = ("name", "rating", "low", "high", "wins", "draws", "losses", "forfeits")


@attrs.frozen
class Standing:
    """One entrant's line. In a solo game, wins and losses count its comparisons with others."""

    name: str
    rating: float
    low: float
    high: float
    wins: int
    draws: int
    losses: int
    forfeits: int
    total: float | None
    """In a solo game, its mean score in each scenario, added up."""
    too_close: bool
    """Whether the results cannot tell it from the next in the table."""
    faults: Mapping[str, int]
    """How many of its forfeits were of each kind."""
    first_fault: Fault | None

    def to_json(self) -> dict[str, Any]:
        data = {column: getattr(self, column) for column in _COLUMNS}
        if self.total is not None:
            data["total"] = self.total
        reason = self.first_fault and self.first_fault.message
        return data | {"too_close": self.too_close, "faults": dict(self.faults), "reason": reason}


class Tally(NamedTuple):
    wins: int
    draws: int
    losses: int

    @property
    def share(self) -> float:
        """Of the points, from 0 to 1."""
        return (self.wins + self.draws / 2) / sum(self)


@attrs.frozen
class Table:
    matches: int
    standings: Sequence[Standing]
    """Best first."""
    tallies: Mapping[tuple[str, str], Tally] = attrs.field(repr=False)
    """The cross-table: how one entrant did against another, by their names."""
    scores: Mapping[tuple[str, str], float] = attrs.field(repr=False)
    """In a solo game, the mean score by entrant's name and scenario."""

    def to_csv(self) -> str:
        """For a spreadsheet, which needs the byte order mark to read accents."""
        is_solo = self.standings[0].total is not None
        columns = [*_COLUMNS, *["total"] * is_solo, "too_close"]
        text = io.StringIO()
        writer = csv.writer(text)
        writer.writerow(columns)
        for standing in self.standings:
            data = standing.to_json() | {"name": _as_text(standing.name)}
            writer.writerow([data[column] for column in columns])
        return "\ufeff" + text.getvalue()


def _as_text(name: str) -> str:
    """A cell that a spreadsheet takes for neither a formula nor a number."""
    name = printable(name)
    start = name.lstrip()[:1]
    return f"'{name}" if start in "=+-@" or start.isdigit() else name


class _Result(NamedTuple):
    """As much of a match as the table needs."""

    seeded: bool
    transcript: str
    player: PlayerResult | None
    """In a solo game."""
    points: float | None
    """Of the first seat, in a game for two."""


class _Series(dict[int, _Result]):
    """The results, by round, of the same seats in one scenario."""

    def at(self, round: int) -> _Result | None:
        return self[0] if 0 in self and not self[0].seeded else self.get(round)

    @property
    def varies(self) -> bool:
        return len({result.transcript for result in self.values()}) > 1


class _Count:
    """Takes the matches one by one, since all of a large tournament's would fill the memory."""

    def __init__(self, results: Results) -> None:
        self.settings = results.settings
        self.index = {number: index for index, number in enumerate(results.entrants)}
        size = len(self.index)
        self.matches = 0
        self.evidence = Evidence(size)
        self.tallies = np.zeros((size, size, 3), int)
        self.faults: list[Counter[str]] = [Counter() for _ in range(size)]
        self.first_faults: dict[int, tuple[Any, Fault]] = {}
        self.scores: dict[tuple[int, str], float] = {}
        self._series: dict[tuple[tuple[int, ...], str], _Series] = defaultdict(_Series)

    def take(self, match: MatchRecord) -> None:
        self.matches += 1
        (numbers, scenario, round), players = match.fixture, match.result.players
        seats = tuple(self.index[number] for number in numbers)
        for seat, player in zip(seats, players, strict=True):
            if report := player.fault_report:
                self.faults[seat][report.kind.value] += 1
                # Unplayed forfeits, which have no lines of code to show, come after the real ones.
                when = (round, self.settings.scenarios.index(scenario), not report.traceback, seats)
                if seat not in self.first_faults or when < self.first_faults[seat][0]:
                    self.first_faults[seat] = when, report
        if self.settings.is_solo:
            result = _Result(match.seeded, match.transcript, players[0], None)
        else:
            result = _Result(match.seeded, match.transcript, None, points(*players))
            first, second = seats
            column = {1.0: 0, 0.5: 1}.get(result.points or 0.0, 2)
            self.tallies[first, second, column] += 1
            self.tallies[second, first, 2 if result.points is None else 2 - column] += 1
        self._series[seats, scenario][round] = result

    def weigh(self) -> None:
        if self.settings.is_solo:
            for scenario in self.settings.scenarios:
                self._weigh_heats(scenario)
            return
        pairs = {(min(seats), max(seats), scenario) for seats, scenario in self._series}
        for first, second, scenario in sorted(pairs):
            home, away = (
                self._series[(first, second), scenario],
                self._series[(second, first), scenario],
            )
            for share in self._swapped_pairs(home, away):
                self.evidence.add(first, second, share)

    def _swapped_pairs(self, home: _Series, away: _Series) -> Iterator[float]:
        """A round from both seats is one observation, and so is a series that never varies."""
        for round in range(self.settings.rounds if home.varies or away.varies else 1):
            there, back = home.at(round), away.at(round)
            if there and back:
                shares = [there.points, None if back.points is None else 1 - back.points]
                if decided := [share for share in shares if share is not None]:
                    yield sum(decided) / len(decided)

    def _weigh_heats(self, scenario: str) -> None:
        field = [self._series[(index,), scenario] for index in self.index.values()]
        varies = np.array([series.varies for series in field])
        for index, series in enumerate(field):
            if scores := [each.player.score for each in series.values() if each.player]:
                self.scores[index, scenario] = statistics.fmean(scores)
        for round in range(self.settings.rounds):
            played = np.array([round in series for series in field])
            if not played.any():
                break
            places = _places(
                [result and result.player for series in field for result in [series.at(round)]]
            )
            mine, theirs = places[:, None], places[None, :]
            met = (played[:, None] | played[None, :]) & ~np.eye(len(field), dtype=bool)
            forfeits = (mine == -np.inf) & ~np.isnan(theirs)
            outcomes = [mine > theirs, (mine == theirs) & ~forfeits, (mine < theirs) | forfeits]
            self.tallies += np.stack(outcomes, axis=-1) & met[..., None]
            if round == 0 or varies.any():
                self.evidence.add_heat(places, varies | (round == 0))


def _places(players: Sequence[PlayerResult | None]) -> Any:
    ranks = sorted({player.rank for player in players if player and not player.fault})
    places = {rank: float(place) for place, rank in enumerate(ranks)}
    return np.array(
        [
            math.nan if player is None else -math.inf if player.fault else places[player.rank]
            for player in players
        ]
    )


def tabulate(results: Results) -> Table:
    """The table, which depends on the results alone, and not on the order in which they came."""
    count = _Count(results)
    for match in results.matches():
        count.take(match)
    count.weigh()
    fit, entrants = rate(count.evidence), list(results.entrants.values())
    names, scenarios = [each.name for each in entrants], results.settings.scenarios
    totals = [
        math.fsum(count.scores.get((index, scenario), 0.0) for scenario in scenarios)
        for index in range(len(names))
    ]
    ratings = [round(float(rating), 1) for rating in fit.ratings]
    order = sorted(range(len(names)), key=lambda index: (-ratings[index], -totals[index]))
    standings = [
        Standing(
            names[index],
            ratings[index],
            round(float(fit.ratings[index] - fit.margins[index]), 1),
            round(float(fit.ratings[index] + fit.margins[index]), 1),
            *Tally(*count.tallies[index].sum(axis=0).tolist()),
            forfeits=count.faults[index].total(),
            total=totals[index] if results.settings.is_solo else None,
            too_close=below is not None and not fit.differ(index, below),
            faults=dict(sorted(count.faults[index].items())),
            first_fault=count.first_faults.get(index, (None, entrants[index].fault))[1],
        )
        for index, below in zip(order, [*order[1:], None], strict=True)
    ]
    tallies = {
        (name, other): Tally(*tally)
        for name, row in zip(names, count.tallies.tolist(), strict=True)
        for other, tally in zip(names, row, strict=True)
        if any(tally)
    }
    scores = {(names[index], scenario): mean for (index, scenario), mean in count.scores.items()}
    return Table(count.matches, standings, tallies, scores)
