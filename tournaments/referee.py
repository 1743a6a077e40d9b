"""Playing fixtures, in whichever process is asked to."""

import hashlib
import time
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import attrs

from aig.agents.neural import Genome
from aig.agents.neural.agent import plain_genome
from aig.agents.neural.compiled import play_genomes
from aig.core.game import AnyGame
from aig.core.replays.commands import CommandLog, pack_commands
from aig.core.result import Fault, FaultKind, MatchResult
from aig.core.seeds import game_rng
from aig.core.system import judge
from aig.runtime.chance import uses_chance
from aig.runtime.conduct import Conduct, Footprint, Limits
from aig.runtime.entrants import Entrant
from aig.runtime.matches import play_match
from aig.tournaments.records import Fixture, MatchRecord, round_seed
from aig.tournaments.schedule import TIMEOUTS_IN_A_ROW

PATIENCE = 0.5
"""The seconds after which a referee hands in what it has played, so that it gets saved."""

_UNPLAYED = Fault(
    FaultKind.TIMEOUT, f"Forfeited unplayed, after {TIMEOUTS_IN_A_ROW} timeouts in a row."
)


class Scoresheet(NamedTuple):
    match: MatchRecord
    commands: bytes | None
    """None among genomes, which the results hold and which can play the match again."""
    footprints: Sequence[Footprint] = ()


@attrs.frozen
class Referee:
    scenarios: Mapping[str, AnyGame]
    entrants: Mapping[int, Entrant]
    seed: int
    limits: Limits | None

    def for_only(self, fixtures: Sequence[Fixture]) -> "Referee":
        """A referee that is small enough to send with every job."""
        return attrs.evolve(
            self,
            scenarios={each.scenario: self.scenarios[each.scenario] for each in fixtures},
            entrants={number: self.entrants[number] for each in fixtures for number in each.seats},
        )

    def play(self, fixtures: Sequence[Fixture]) -> tuple[list[Scoresheet], float]:
        """Play the first few fixtures, and say how many seconds they took."""
        sheets, began = [], time.monotonic()
        for fixture in fixtures:
            sheets.append(self._play(fixture))
            if time.monotonic() - began > PATIENCE:
                break
        return sheets, time.monotonic() - began

    def _play(self, fixture: Fixture) -> Scoresheet:
        game, seed = self.scenarios[fixture.scenario], round_seed(self.seed, fixture.round)
        entrants = [self.entrants[number] for number in fixture.seats]
        log = None if all(plain_genome(each.agent_type) for each in entrants) else CommandLog()
        played = play_match(game, entrants, seed, [] if log is None else [log], self.limits)
        commands = None if log is None else pack_commands(game.commands, log.frames)
        transcript = _transcript(played.result, commands)
        match = MatchRecord(fixture, seed, played.result, played.conduct, played.seeded, transcript)
        return Scoresheet(match, commands, played.footprints)

    def play_compiled(
        self, fixtures: Sequence[Fixture], threads: int
    ) -> tuple[list[Scoresheet], float]:
        """Like `play`, for fixtures among genomes in a game that can be compiled."""
        began = time.monotonic()
        genomes: dict[int, Genome] = {
            number: genome
            for number, each in self.entrants.items()
            if (genome := plain_genome(each.agent_type))
        }
        seeds = {round: round_seed(self.seed, round) for round in {each.round for each in fixtures}}
        sheets = []
        for name, game in self.scenarios.items():
            here = [each for each in fixtures if each.scenario == name]
            tables = [(seeds[each.round], [genomes[seat] for seat in each.seats]) for each in here]
            results = play_genomes(game, tables, threads)
            seeded, conduct = uses_chance(game), (Conduct(),) * game.seats
            for fixture, result in zip(here, results, strict=True):
                seed, transcript = seeds[fixture.round], _transcript(result, None)
                match = MatchRecord(fixture, seed, result, conduct, seeded, transcript)
                sheets.append(Scoresheet(match, None))
        return sheets, time.monotonic() - began

    def forfeit(self, fixture: Fixture, barred: Collection[int], seeded: bool) -> Scoresheet:
        """The result of a fixture that some of its entrants may not play."""
        game, seed = self.scenarios[fixture.scenario], round_seed(self.seed, fixture.round)
        faults = {seat: _UNPLAYED for seat, number in enumerate(fixture.seats) if number in barred}
        names = [self.entrants[number].name for number in fixture.seats]
        state = game.start(game.seats, game_rng(seed))
        result = judge(game, state, 0, names, faults, abandoned=True)
        commands, conduct = pack_commands(game.commands, []), (Conduct(),) * game.seats
        match = MatchRecord(fixture, seed, result, conduct, seeded, _transcript(result, commands))
        return Scoresheet(match, commands)


def _transcript(result: MatchResult, commands: bytes | None) -> str:
    ending = result.frames, [(each.rank, each.fault) for each in result.players], result.details
    return hashlib.sha256(repr(ending).encode() + (commands or b"")).hexdigest()[:16]
