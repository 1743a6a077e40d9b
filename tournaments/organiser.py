"""Handing out the fixtures that have no result yet, and keeping the results as they come."""

import functools
import itertools
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait

from aig.agents.neural.agent import plain_genome
from aig.agents.neural.compiled import can_compile
from aig.core.game import AnyGame
from aig.runtime.conduct import Limits
from aig.runtime.entrants import Entrant
from aig.runtime.jobs import Jobs
from aig.tournaments.records import Fixture
from aig.tournaments.referee import PATIENCE, Referee, Scoresheet
from aig.tournaments.roster import note_footprint
from aig.tournaments.schedule import Group, Pairing, blocks
from aig.tournaments.store import Store

WORTH_COMPILING = 400
"""From this many matches among genomes, compiling takes less time than it saves."""

Progress = Callable[[int, int], None]
Task = tuple[Pairing, Fixture]
Play = Callable[[Referee, Sequence[Fixture]], tuple[list[Scoresheet], float]]


class Organiser:
    """Brings a store up to the rounds in its settings."""

    def __init__(
        self,
        store: Store,
        game: AnyGame,
        entrants: Mapping[int, Entrant],
        limits: Limits | None,
        on_progress: Progress = lambda done, total: None,
    ) -> None:
        self.played = 0
        self.frames = 0
        self._store = store
        scenarios = {each.scenario: each for each in game.scenarios()}
        self._referee = Referee(scenarios, entrants, store.settings.seed, limits)
        self._on_progress = on_progress
        self._early: dict[Pairing, dict[Fixture, Scoresheet]] = {}
        self._unsaved: list[Scoresheet] = []

    def run(self, executor: Jobs) -> None:
        settings, entrants = self._store.settings, self._referee.entrants
        genomes = {number for number, each in entrants.items() if plain_genome(each.agent_type)}
        size = settings.rounds * len(settings.scenarios) * settings.seats
        self._done, self._total = 0, size * sum(map(len, self._blocks(lambda group: True)))
        among_genomes = size * sum(map(len, self._blocks(genomes.issuperset)))
        games = self._referee.scenarios.values()
        if among_genomes >= WORTH_COMPILING and all(map(can_compile, games)):
            compiled = functools.partial(Referee.play_compiled, threads=executor.workers)
            self._play(self._blocks(genomes.issuperset), Jobs(), compiled, batch=2_000)
        else:
            genomes.clear()
        self._play(
            self._blocks(lambda group: not genomes.issuperset(group)), executor, Referee.play
        )

    def _blocks(self, wanted: Callable[[Group], bool]) -> Iterator[list[Group]]:
        store = self._store
        for block in blocks(list(store.entrants), store.settings.seats):
            yield [group for group in block if wanted(group) and store.meet(group)]

    def _tasks(self, groups: Iterable[list[Group]]) -> Iterator[Task]:
        """A block's first round goes first, since it often shows that the rest is not needed."""
        store, settings = self._store, self._store.settings
        for block in groups:
            pairings = [
                Pairing(group, settings.scenarios, settings.rounds, store.matches(group))
                for group in block
            ]
            for pairing in pairings:
                self._advance(pairing)
            for round, pairing in itertools.product(range(settings.rounds), pairings):
                if pairing.position < pairing.size:
                    yield from ((pairing, fixture) for fixture in pairing.round(round))

    def _play(self, groups: Iterable[list[Group]], jobs: Jobs, play: Play, batch: int = 1) -> None:
        fresh, smallest = self._tasks(groups), batch
        returned: deque[Task] = deque()
        running: dict[Future[tuple[list[Scoresheet], float]], list[Task]] = {}
        while True:
            # A second job for each worker keeps it busy while its first is being saved.
            while len(running) < 2 * jobs.workers - (jobs.workers == 1):
                waiting = itertools.chain(_drain(returned), fresh)
                wanted = (task for task in waiting if task[0].wants(task[1]))
                if not (tasks := list(itertools.islice(wanted, batch))):
                    break
                fixtures = [fixture for _, fixture in tasks]
                running[jobs.submit(play, self._referee.for_only(fixtures), fixtures)] = tasks
            if not running:
                self._save()
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                sheets, seconds = future.result()
                returned.extendleft(reversed(self._receive(running.pop(future), sheets)))
                fitting = int(len(sheets) * PATIENCE / 2 / max(seconds, 1e-6))
                batch = max(smallest, min(fitting, 4 * batch))
            self._save()

    def _receive(self, tasks: list[Task], sheets: list[Scoresheet]) -> list[Task]:
        """Count what can be counted, and give back the tasks that were not played."""
        by_fixture = {sheet.match.fixture: sheet for sheet in sheets}
        for pairing, fixture in tasks:
            if fixture in by_fixture:
                self._early.setdefault(pairing, {})[fixture] = by_fixture[fixture]
                self._advance(pairing)
        return [task for task in tasks if task[1] not in by_fixture]

    def _advance(self, pairing: Pairing) -> None:
        early, before = self._early.get(pairing, {}), pairing.position
        while (fixture := pairing.due) is not None:
            if pairing.barred:
                assert pairing.last is not None
                sheet = self._referee.forfeit(fixture, pairing.barred, pairing.last.seeded)
            elif fixture in early:
                sheet = early.pop(fixture)
            else:
                break
            pairing.count(sheet.match)
            self._unsaved.append(sheet)
        if fixture is None:
            self._early.pop(pairing, None)
        self._done += pairing.position - before

    def _save(self) -> None:
        sheets, self._unsaved = self._unsaved, []
        for sheet in sheets:
            for number, footprint in zip(sheet.match.fixture.seats, sheet.footprints, strict=False):
                note_footprint(self._store, number, self._referee.entrants[number], footprint)
        self._store.add((sheet.match, sheet.commands) for sheet in sheets)
        self.played += len(sheets)
        self.frames += sum(sheet.match.result.frames for sheet in sheets)
        self._on_progress(self._done, self._total)


def _drain(tasks: deque[Task]) -> Iterator[Task]:
    while tasks:
        yield tasks.popleft()
