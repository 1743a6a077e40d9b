"""Playing a population through its cases: compiled where possible, else in the frame loop."""

import functools
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import attrs
import numpy as np
from numpy.typing import NDArray

from aig.agents.evolution.cases import Case
from aig.agents.evolution.optimisers.scores import Floats
from aig.agents.evolution.rivals import compiled_form, genome_entrant
from aig.agents.neural import Genome, Network
from aig.agents.neural.compiled import Batch, Team, can_compile, play_batches
from aig.agents.neural.compiled.layout import FIXTURE, to_records
from aig.agents.neural.genome import find_encoding
from aig.core.errors import AigError
from aig.core.game import AnyGame
from aig.core.learning import Architecture, Encoding
from aig.core.seeds import game_rng
from aig.entrants.entrant import Entrant
from aig.entrants.match import Match


class Outcomes(NamedTuple):
    """By genome, then by case."""

    frames: NDArray[np.int64]
    measures: Floats


@attrs.frozen(eq=False)
class Contest:
    """Genomes of one kind in a game's scenarios. All that it holds can travel to a worker."""

    scenarios: Sequence[AnyGame]
    encoding: str
    architecture: Architecture

    def genome(self, weights: Floats, origin: dict[str, Any] | None = None) -> Genome:
        game_type = type(self.scenarios[0])
        return Genome(game_type, self._encoding, self.architecture, weights.tolist(), origin or {})

    @property
    def _encoding(self) -> Encoding:
        return find_encoding(type(self.scenarios[0]), self.encoding)

    @property
    def network(self) -> Network:
        return Network.of(self._encoding, self.architecture)

    @functools.cached_property
    def measures(self) -> tuple[str, ...]:
        """The names of what the game measures."""
        game = self.scenarios[0]
        return tuple(game.measure(game.start(game.seats, game_rng(0)), 0)._fields)

    def compiles(self, case: Case) -> bool:
        rival = case.rival
        return can_compile(self.scenarios[0]) and (
            rival is None or compiled_form(rival) is not None
        )

    def play(
        self, genomes: Floats, cases: Sequence[Case], frame_limit: int = 0, threads: int = 1
    ) -> Outcomes:
        """Play every genome in every case, in this process."""
        outcomes = self.blank(len(genomes), len(cases))
        groups = _groups(self, tuple(cases))
        batches = [self._batch(genomes, group, frame_limit) for group in groups]
        play_batches(batches, threads)
        for group, batch in zip(groups, batches, strict=True):
            shape = (len(genomes), len(group.columns))
            outcomes.frames[:, group.columns] = batch.frames.reshape(shape)
            outcomes.measures[:, group.columns] = batch.measures.reshape(*shape, len(self.measures))

        slow = [(column, case) for column, case in enumerate(cases) if not self.compiles(case)]
        for row, weights in enumerate(genomes if slow else ()):
            player = genome_entrant(self.genome(weights), "A genome")
            for column, case in slow:
                played = self._play_in_python(player, case, frame_limit)
                outcomes.frames[row, column], outcomes.measures[row, column] = played
        return outcomes

    def blank(self, genomes: int, cases: int) -> Outcomes:
        shape = (genomes, cases)
        return Outcomes(np.zeros(shape, np.int64), np.zeros((*shape, len(self.measures))))

    def _batch(self, genomes: Floats, group: "_Group", frame_limit: int) -> Batch:
        game = self.scenarios[0]
        fixtures = np.tile(group.fixtures, len(genomes))
        fixtures["genome"] = np.repeat(np.arange(len(genomes)), len(group.fixtures))
        team = Team(self._encoding, self.network, np.ascontiguousarray(genomes))
        return Batch(
            game,
            group.world,
            group.starts,
            fixtures,
            team,
            group.rival,
            measures=len(self.measures),
            frame_limit=frame_limit,
        )

    def _play_in_python(self, player: Entrant, case: Case, frame_limit: int) -> tuple[int, Any]:
        game = self.scenarios[case.scenario]
        entrants = [case.rival] if case.rival else []
        entrants.insert(case.seat, player)
        with Match(game, entrants, case.seed) as match:
            system = match.system
            if not frame_limit:
                system.run_game()
            while system.frame < frame_limit and system.step():
                pass
        for each in system.result.players if system.result else ():
            if fault := each.fault_report:
                raise AigError(
                    f"{each.name} faulted in training ({fault.kind}, frame {fault.frame}):\n"
                    f"{fault.traceback}{fault.message}"
                )
        return system.frame, game.measure(system.state, case.seat)


class _Group(NamedTuple):
    """Cases that one compiled batch can play: they share a world and a kind of rival."""

    columns: list[int]
    world: Any
    starts: NDArray[Any]
    fixtures: NDArray[Any]
    rival: Any


@functools.lru_cache(maxsize=4)
def _groups(contest: Contest, cases: tuple[Case, ...]) -> list[_Group]:
    alike: dict[Any, list[tuple[int, Any, Any, Any]]] = defaultdict(list)
    for column, case in enumerate(cases):
        game = contest.scenarios[case.scenario]
        if game.kernel and contest.compiles(case):
            world, piece = game.kernel.split(game, game.start(game.seats, game_rng(case.seed)))
            rival = compiled_form(case.rival)
            kind = (rival.encoding.name, rival.architecture) if isinstance(rival, Genome) else rival
            alike[id(world), kind].append((column, world, piece, rival))

    groups = []
    for members in alike.values():
        columns, worlds, pieces, rivals = zip(*members, strict=True)
        fixtures = np.zeros(len(members), FIXTURE)
        fixtures["start"] = fixtures["rival"] = np.arange(len(members))
        fixtures["seat"] = [cases[column].seat for column in columns]
        rival = rivals[0]
        if isinstance(rival, Genome):
            rival = Team(rival.encoding, rival.network, np.array([each.weights for each in rivals]))
        groups.append(_Group(list(columns), worlds[0], to_records(pieces), fixtures, rival))
    return groups
