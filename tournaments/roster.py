"""Knowing an entrant again, by the content of its code and data."""

import hashlib
import json
import sys
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import attrs

from aig.agents.neural.agent import plain_genome
from aig.core.game import AnyGame
from aig.core.registry import built_in_agents
from aig.runtime.conduct import Footprint
from aig.runtime.entrants import Entrant
from aig.runtime.games import game_file
from aig.runtime.sources import Source
from aig.tournaments.records import EntrantRecord, Version
from aig.tournaments.store import Store


def code_fingerprint(source: Source) -> str:
    """Of a file and the neighbours that it imports."""
    return fingerprint([source.digest(name) for name in sorted(source.modules())])


def fingerprint(data: object) -> str:
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()[:32]


def is_object(entrant: Entrant, game: AnyGame) -> bool:
    """Whether this is a class from the running program, whose content we cannot know."""
    return _content(entrant, game) is None


def enrol(
    store: Store, game: AnyGame, entrants: Sequence[Entrant], challengers: Collection[str] = ()
) -> dict[int, Entrant]:
    """Number the entrants. One that the store has met, unchanged, keeps its number and results."""
    known = store.all_entrants()
    records = [_record(each, game, each.name in challengers) for each in entrants]
    rows: list[tuple[int | None, EntrantRecord]] = []
    for entrant, record in zip(entrants, records, strict=True):
        number = _recognise(entrant, record, known)
        if number is not None:
            record = attrs.evolve(record, version=known.pop(number).version)
        rows.append((number, record))
    numbered = dict(zip(store.enter(rows), entrants, strict=True))
    for number, entrant in numbered.items():
        note_footprint(store, number, entrant, entrant.footprint)
    return numbered


def note_footprint(store: Store, number: int, entrant: Entrant, footprint: Footprint) -> None:
    """Count the files that an entrant has read as part of it, and those it has written as not."""
    if entrant.submission is None:
        return
    version, source = store.entrants[number].version, entrant.submission.source
    new = {name: source.digest(name) for name in footprint.read - version.files.keys()}
    if new or not footprint.written.issubset(version.written):
        written = sorted(footprint.written.union(version.written))
        store.revise(number, attrs.evolve(version, files={**version.files, **new}, written=written))


def _record(entrant: Entrant, game: AnyGame, challenger: bool) -> EntrantRecord:
    files = {}
    if entrant.submission:
        source = entrant.submission.source
        names = [name for name in sorted(source.files()) if not name.lower().endswith(".log")]
        files = {name: source.digest(name) for name in names}
    written = sorted(entrant.footprint.written)
    version = Version(entrant.own_name, _content(entrant, game), files, written)
    genome = plain_genome(entrant.agent_type)
    data = genome.to_json() if genome else None
    return EntrantRecord(entrant.name, entrant.origin, version, entrant.fault, data, challenger)


def _content(entrant: Entrant, game: AnyGame) -> str | None:
    agent_type = entrant.agent_type
    if entrant.fault:
        return f"fault: {entrant.fault.kind}"
    if entrant.submission:
        return f"class: {entrant.submission.class_name}"
    assert agent_type is not None
    if genome := plain_genome(entrant.agent_type):
        return fingerprint(genome.to_json() | {"origin": None})
    is_in_game_file = game_file(game) and agent_type.__module__ == type(game).__module__
    if is_in_game_file or built_in_agents(type(game)).get(entrant.origin) is agent_type:
        file = Path(sys.modules[agent_type.__module__].__file__ or "")
    else:
        file = Path(entrant.origin)
    return Source.of(file).digest(file.name)


def _recognise(
    entrant: Entrant, record: EntrantRecord, known: Mapping[int, EntrantRecord]
) -> int | None:
    now = record.version

    def is_unchanged(then: Version) -> bool:
        if now.content is None or (then.own_name, then.content) != (now.own_name, now.content):
            return False
        if entrant.submission is None:
            return True
        digest = entrant.submission.source.digest
        names = (then.files.keys() | now.files.keys()).difference(then.written, now.written)
        return all(then.files.get(name) == (now.files.get(name) or digest(name)) for name in names)

    same = [number for number, each in known.items() if is_unchanged(each.version)]
    return min(same, key=lambda number: known[number].name != record.name, default=None)
