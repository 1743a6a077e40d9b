"""Writing a tournament's `results.sqlite`, so that whatever stops a run loses nothing."""

import contextlib
import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import attrs

from aig.core.errors import AigError
from aig.core.files import as_json, header
from aig.core.replays.commands import squeeze
from aig.tournaments.records import EntrantRecord, MatchRecord, Settings, Version
from aig.tournaments.results import (
    FILE_NAME,
    FORMAT,
    Results,
    connect,
    database_error,
    pairing_key,
)

_SCHEMA = """
    CREATE TABLE about (key TEXT PRIMARY KEY, value TEXT NOT NULL);
    CREATE TABLE entrants (
        id INTEGER PRIMARY KEY, name TEXT NOT NULL, origin TEXT NOT NULL, version TEXT NOT NULL,
        fault TEXT, genome TEXT, challenger INTEGER NOT NULL, entered INTEGER NOT NULL
    );
    CREATE TABLE matches (
        id INTEGER PRIMARY KEY, pairing TEXT NOT NULL, first INTEGER NOT NULL REFERENCES entrants,
        scenario TEXT NOT NULL, round INTEGER NOT NULL, seed INTEGER NOT NULL,
        frames INTEGER NOT NULL, details TEXT NOT NULL, seeded INTEGER NOT NULL,
        transcript TEXT NOT NULL, commands BLOB,
        UNIQUE (pairing, round, scenario, first)
    );
    CREATE TABLE players (
        match INTEGER NOT NULL REFERENCES matches, seat INTEGER NOT NULL,
        entrant INTEGER NOT NULL REFERENCES entrants, score REAL, rank TEXT NOT NULL,
        fault TEXT, message TEXT, fault_frame INTEGER, traceback TEXT,
        seconds REAL NOT NULL, slowest REAL NOT NULL, slowest_frame INTEGER NOT NULL, output BLOB,
        PRIMARY KEY (match, seat)
    )
"""


class Store(Results):
    """Results that are being added to."""

    def begin(self, settings: Settings) -> None:
        """Start a database, or go on with one whose matches were played on the same terms."""
        with self._guarded():
            is_new = not self._database.execute("SELECT 1 FROM sqlite_master").fetchone()
        if not is_new:
            self._load()
            _require_same_terms(self.settings, settings, Path(self.path).parent)
        with self._transaction():
            for statement in _SCHEMA.split(";") if is_new else ():
                self._database.execute(statement)
            about = {**header("results", FORMAT), "settings": attrs.asdict(settings)}
            rows = [(key, json.dumps(value)) for key, value in about.items()]
            self._database.executemany("REPLACE INTO about VALUES (?, ?)", rows)
        self.settings = settings

    def all_entrants(self) -> dict[int, EntrantRecord]:
        """With those that have since changed or left."""
        return self._read_entrants()

    def enter(self, entrants: Sequence[tuple[int | None, EntrantRecord]]) -> list[int]:
        """Make these the entrants, each under its earlier number if it has one, and number them."""
        numbers = []
        with self._transaction():
            self._database.execute("UPDATE entrants SET entered = 0")
            for number, each in entrants:
                row = (
                    number,
                    _text(each.name),
                    _text(each.origin),
                    json.dumps(attrs.asdict(each.version)),
                    each.fault and json.dumps(attrs.asdict(each.fault)),
                    each.genome and json.dumps(each.genome),
                    each.challenger,
                )
                statement = "REPLACE INTO entrants VALUES (?, ?, ?, ?, ?, ?, ?, 1)"
                numbers.append(int(self._database.execute(statement, row).lastrowid or 0))
        self._load_entrants()
        return numbers

    def revise(self, number: int, version: Version) -> None:
        with self._transaction():
            values = json.dumps(attrs.asdict(version)), number
            self._database.execute("UPDATE entrants SET version = ? WHERE id = ?", values)
        self.entrants[number] = attrs.evolve(self.entrants[number], version=version)

    def add(self, matches: Iterable[tuple[MatchRecord, bytes | None]]) -> None:
        """Keep matches with their packed commands: all of them, or none."""
        with self._transaction():
            for match, commands in matches:
                (seats, scenario, round), result = match.fixture, match.result
                details = as_json(dict(result.details))
                row = pairing_key(seats), seats[0], scenario, round, match.seed, result.frames
                number = self._database.execute(
                    "INSERT INTO matches VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                    (*row, details, match.seeded, match.transcript, commands),
                ).lastrowid
                self._database.executemany(
                    "INSERT INTO players VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                    [(number, seat, *_player_row(match, seat)) for seat in range(len(seats))],
                )

    @contextlib.contextmanager
    def _transaction(self) -> Iterator[None]:
        try:
            self._database.execute("BEGIN IMMEDIATE")
            with self._database:
                yield
        except sqlite3.Error as error:
            raise database_error(self.path, error) from error


def _player_row(match: MatchRecord, seat: int) -> tuple[Any, ...]:
    player, conduct = match.result.players[seat], match.conduct[seat]
    fault: tuple[Any, ...] = (None,) * 4
    if report := player.fault_report:
        fault = report.kind.value, _text(report.message), report.frame, _text(report.traceback)
    return (
        match.fixture.seats[seat],
        float(player.score),
        as_json(player.rank),
        *fault,
        conduct.seconds,
        conduct.slowest,
        conduct.slowest_frame,
        squeeze(conduct.output) if conduct.output else None,
    )


def _text(text: str) -> str:
    """File names can hold bytes that are not Unicode, which SQLite refuses."""
    return text.encode(errors="backslashreplace").decode()


def _require_same_terms(old: Settings, new: Settings, folder: Path) -> None:
    def terms(settings: Settings) -> dict[str, Any]:
        game = json.loads(json.dumps(settings.game))
        return {
            "the game": game["name"],
            "the version of the rules": game["rules_version"],
            "the game's code": settings.game_digest,
            **{f"the option {name}": value for name, value in game["options"].items()},
            "the seed": settings.seed,
            "isolation": "off" if settings.limits is None else "on",
            **{f"the {name} limit": value for name, value in (settings.limits or {}).items()},
        }

    before = terms(old)
    for what, value in terms(new).items():
        if before.get(what, value) != value:
            change = f"was {before[what]}, and is now {value}"
            raise AigError(
                f"{folder} holds a tournament on other terms: {what}"
                f" {change if len(change) < 60 else 'has changed'}."
                " Keep to the old ones, or choose another folder."
            )


@contextlib.contextmanager
def open_store(folder: Path | None, settings: Settings) -> Iterator[Store]:
    """The store in a folder, or else a temporary one."""
    path = "" if folder is None else folder / FILE_NAME
    with contextlib.closing(connect(path)) as database:
        store = Store(database, path or "the temporary results")
        store.begin(settings)
        yield store
