"""Is this agent stronger than that one? Play only until the answer is known."""

import statistics
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import attrs

from aig.core.game import AnyGame
from aig.core.result import Fault, PlayerResult
from aig.runtime.conduct import DEFAULT_LIMITS, Limits
from aig.runtime.entrants import Spec, find_entrant, find_entrants
from aig.runtime.games import as_agents_import_it
from aig.runtime.isolation.lodge import open_isolation
from aig.tournaments.organiser import Organiser, Progress
from aig.tournaments.records import Fixture, MatchRecord, points
from aig.tournaments.roster import enrol
from aig.tournaments.sequential import SequentialTest, Verdict
from aig.tournaments.store import Store, open_store
from aig.tournaments.tournament import executor_for, settings_for

Meeting = tuple[PlayerResult, PlayerResult]


@attrs.frozen
class Duel:
    """The verdict on the `first`, with the counts from its side up to the deciding round."""

    first: str
    second: str
    verdict: Verdict
    exact: bool
    """Whether no seed affects their matches, so that one round said it all."""
    rounds: int
    score: float
    """Its share of the points."""
    wins: int
    draws: int
    losses: int
    faults: Mapping[str, Fault]
    """The first fault of each that had one, by name."""

    def to_json(self) -> dict[str, Any]:
        faults = {name: fault.kind for name, fault in self.faults.items()}
        return attrs.asdict(self) | {"faults": faults}


def duel(
    game: AnyGame,
    first: Spec,
    second: Spec,
    *,
    margin: float = 50.0,
    error: float = 0.05,
    rounds: int = 1_000,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    limits: Limits = DEFAULT_LIMITS,
    in_process: bool = False,
    on_progress: Progress = lambda done, total: None,
) -> Duel:
    """Test whether `first` is stronger than `second`, in at most `rounds` rounds.

    An equal is called stronger, or one that is `margin` Elo stronger is not, in about `error` of
    all duels. In between, either verdict may come.
    """
    enforced = None if in_process else limits
    if not any(isinstance(each, type) for each in (first, second)):
        game = as_agents_import_it(game)
    settings, test = settings_for(game, rounds, seed, enforced), SequentialTest(margin, error)
    meetings: list[Meeting] = []
    verdict: Verdict = "undecided"
    with open_isolation(), open_store(None, settings) as store:
        pair = [find_entrant(game, spec, limits=enforced) for spec in (first, second)]
        pair = find_entrants(game, pair)
        for entrant in pair:
            entrant.require_loaded()
        with executor_for(game, pair, jobs, scheduler, in_process) as executor:
            numbered = enrol(store, game, pair)
            organiser = Organiser(store, game, numbered, enforced)
            for round in range(rounds):
                if round in (0, store.settings.rounds):
                    # A few rounds at a time keep the workers busy. They count one by one.
                    ahead = min(round + max(round // 4, executor.workers), rounds)
                    store.settings = attrs.evolve(settings, rounds=ahead)
                    organiser.run(executor)
                    matches = {match.fixture: match for match in store.matches()}
                    exact = not any(match.seeded for match in matches.values())
                latest = list(_meetings(store, matches, list(numbered), round))
                meetings += latest
                verdict = test.add(statistics.fmean(_share(*meeting) for meeting in latest))
                on_progress(round + 1, rounds)
                if exact:
                    verdict = "stronger" if test.score > 0.5 else "not stronger"
                if verdict != "undecided":
                    break
    outcomes = [points(*meeting) or 0.0 for meeting in meetings]
    players = [player for meeting in reversed(meetings) for player in meeting]
    faults = {player.name: player.fault_report for player in players if player.fault_report}
    wins, draws, losses = map(outcomes.count, (1.0, 0.5, 0.0))
    names = pair[0].name, pair[1].name
    return Duel(*names, verdict, exact, test.rounds, test.score, wins, draws, losses, faults)


def _meetings(
    store: Store, matches: Mapping[Fixture, MatchRecord], pair: Sequence[int], round: int
) -> Iterator[Meeting]:
    """The first's and the second's results in a round, side by side."""

    def players(scenario: str, *seats: int) -> Sequence[PlayerResult]:
        # A match that no seed affects is played in the first round only.
        match = matches.get(Fixture(seats, scenario, round)) or matches[Fixture(seats, scenario, 0)]
        return match.result.players

    first, second = pair
    for scenario in store.settings.scenarios:
        if store.settings.is_solo:
            yield players(scenario, first)[0], players(scenario, second)[0]
        else:
            home, away = players(scenario, first, second), players(scenario, second, first)
            yield from ((home[0], home[1]), (away[1], away[0]))


def _share(mine: PlayerResult, theirs: PlayerResult) -> float:
    share = points(mine, theirs)
    return 0.5 if share is None else share
