"""Reading a tournament's `results.sqlite`."""

import contextlib
import itertools
import json
import math
import sqlite3
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from aig.agents.neural import Genome, NeuralAgent
from aig.core.errors import AigError
from aig.core.files import StrPath, check_header, spelling_hint
from aig.core.game import AnyGame
from aig.core.replays.commands import unpack_commands, unsqueeze
from aig.core.replays.recording import Output, Recorder, Replay
from aig.core.result import Fault, MatchResult, PlayerResult
from aig.runtime.conduct import Conduct
from aig.runtime.entrants import Entrant
from aig.runtime.matches import play_match
from aig.tournaments.records import EntrantRecord, Fixture, MatchRecord, Settings, Version

FILE_NAME = "results.sqlite"
FORMAT = 1

_MATCHES = """
    SELECT id, scenario, round, seed, frames, details, seeded, transcript,
           entrant, score, rank, fault, message, fault_frame, traceback,
           seconds, slowest, slowest_frame
    FROM matches JOIN players ON match = id WHERE {} ORDER BY id, seat
"""


class Results:
    """The tournament that was last run in a folder, whether or not it has finished.

    The database may also hold matches of entrants that have since changed or left, and of further
    rounds. They are kept for when those come back, and not shown here.
    """

    settings: Settings
    entrants: dict[int, EntrantRecord]
    """By the numbers that fixtures use, in the order of their names."""

    def __init__(self, database: sqlite3.Connection, path: StrPath) -> None:
        self.path = path
        self._database = database

    def _load(self) -> None:
        with self._guarded():
            (verdict,) = self._database.execute("PRAGMA quick_check(1)").fetchone()
            if verdict != "ok":
                raise sqlite3.DatabaseError(verdict.splitlines()[-1])
            has_about = "SELECT 1 FROM sqlite_master WHERE name = 'about'"
            about = {}
            if self._database.execute(has_about).fetchone():
                rows = self._database.execute("SELECT key, value FROM about")
                about = {key: json.loads(value) for key, value in rows}
            check_header(about, "results", FORMAT, self.path)
            self.settings = Settings(**about["settings"])
        self._load_entrants()

    def _load_entrants(self) -> None:
        self.entrants = self._read_entrants("entered")
        self._challengers = {number for number, each in self.entrants.items() if each.challenger}

    def _read_entrants(self, condition: str = "1") -> dict[int, EntrantRecord]:
        query = "SELECT id, name, origin, version, fault, genome, challenger FROM entrants"
        with self._guarded():
            rows = self._database.execute(f"{query} WHERE {condition} ORDER BY name")
            return {
                number: EntrantRecord(
                    name,
                    origin,
                    Version(**json.loads(version)),
                    fault and Fault(**json.loads(fault)),
                    genome and json.loads(genome),
                    bool(challenger),
                )
                for number, name, origin, version, fault, genome, challenger in rows
            }

    def matches(self, among: Sequence[int] | None = None) -> Iterator[MatchRecord]:
        """All the matches or those `among` one pairing's entrants, in the order they finished."""
        if among:
            return self._select(
                "round < ? AND pairing = ?", [self.settings.rounds, pairing_key(among)]
            )
        return (
            match
            for match in self._select("round < ?", [self.settings.rounds])
            if self.meet(match.fixture.seats)
        )

    def meet(self, group: Sequence[int]) -> bool:
        """Whether these entrants play each other, which in a gauntlet takes a challenger."""
        return (
            self.settings.is_solo
            or not self._challengers
            or not self._challengers.isdisjoint(group)
        )

    def match(self, number: int) -> MatchRecord:
        found = list(self._select("id = ?", [number])) if 0 < number < 2**63 else []
        if not found:
            raise AigError(f"{self.path} has no match {number}.")
        return found[0]

    def output(self, match: MatchRecord) -> list[Output]:
        """What the agents printed, in order."""
        query = "SELECT seat, output FROM players WHERE match = ? AND output IS NOT NULL"
        with self._guarded():
            printed = [
                Output(frame, seat, text)
                for seat, packed in self._database.execute(query, [match.number]).fetchall()
                for frame, text in unsqueeze(packed, f"The output in {self.path}")
            ]
        return sorted(printed, key=lambda output: (output.frame, output.seat))

    def replay(self, match: MatchRecord, game: AnyGame) -> Replay:
        """A match's replay, which needs no entrant's code. `game` is from `settings.game`."""
        scenarios = {each.scenario: each for each in game.scenarios()}
        with self._guarded():
            scenario = scenarios[match.fixture.scenario]
            query = "SELECT commands FROM matches WHERE id = ?"
            (packed,) = self._database.execute(query, [match.number]).fetchone()
        if packed is None:
            recorder = Recorder()
            genomes = [self._genome_entrant(number, game) for number in match.fixture.seats]
            play_match(scenario, genomes, match.seed, [recorder])
            return recorder.replay
        commands = unpack_commands(game.commands, packed)
        return Replay(scenario, match.seed, commands, match.result, self.output(match))

    def _genome_entrant(self, number: int, game: AnyGame) -> Entrant:
        record = self.entrants[number]
        genome = Genome.from_json(record.genome, type(game), f"A genome in {self.path}")
        return Entrant(record.name, record.origin, NeuralAgent.class_for(genome))

    def _select(self, condition: str, values: Sequence[object]) -> Iterator[MatchRecord]:
        with self._guarded():
            rows = self._database.execute(_MATCHES.format(condition), values)
            for _, group in itertools.groupby(rows, key=lambda row: row[0]):
                seats = list(group)
                if len(seats) != self.settings.seats:
                    raise sqlite3.DatabaseError("a match lacks a player")
                if all(row[8] in self.entrants for row in seats):
                    yield self._record(seats)

    def _record(self, rows: list[Any]) -> MatchRecord:
        number, scenario, round, seed, frames, details, seeded, transcript = rows[0][:8]
        seats, players, conduct = [], [], []
        for row in rows:
            entrant, score, rank, kind, message, frame, traceback, *times = row[8:]
            fault = kind and Fault(kind, message, frame, traceback)
            score = math.nan if score is None else score
            name = self.entrants[entrant].name
            seats.append(entrant)
            players.append(PlayerResult(name, score, tuple(json.loads(rank)), fault))
            conduct.append(Conduct([], *times))
        result = MatchResult(frames, tuple(players), json.loads(details))
        fixture = Fixture(tuple(seats), scenario, round)
        return MatchRecord(fixture, seed, result, tuple(conduct), bool(seeded), transcript, number)

    @contextlib.contextmanager
    def _guarded(self) -> Iterator[None]:
        """Turn the database's failures into errors that say what to do."""
        try:
            yield
        except AigError:
            raise
        except (sqlite3.Error, ValueError, TypeError, KeyError) as error:
            raise database_error(self.path, error) from error


def database_error(path: StrPath, error: Exception) -> AigError:
    name = getattr(error, "sqlite_errorname", "")
    if name.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
        return AigError(
            f"Cannot write {path}: {error}. The matches in it are safe. Make room on the disk,"
            " and run the same command again."
        )
    if name.startswith(("SQLITE_CANTOPEN", "SQLITE_READONLY", "SQLITE_BUSY", "SQLITE_PERM")):
        return AigError(f"Cannot use {path}: {error}.")
    return AigError(
        f"{path} is damaged, or is not a tournament's results ({error}). It has been left as it"
        " is. Restore a copy, or start again in another folder."
    )


def pairing_key(entrants: Sequence[int]) -> str:
    return ",".join(map(str, sorted(entrants)))


def connect(path: StrPath) -> sqlite3.Connection:
    try:
        return sqlite3.connect(path, timeout=60, isolation_level=None)
    except sqlite3.Error as error:
        raise database_error(path, error) from error


@contextlib.contextmanager
def open_results(place: StrPath) -> Iterator[Results]:
    """The results in a tournament's folder, or in its database file."""
    path = Path(place, FILE_NAME) if Path(place).is_dir() else Path(place)
    if not path.is_file():
        raise AigError(f"There are no results at {path}.{spelling_hint(path)}")
    with contextlib.closing(connect(path)) as database:
        results = Results(database, path)
        results._load()
        yield results
