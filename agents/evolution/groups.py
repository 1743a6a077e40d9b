"""Cases that one compiled batch can play, with their first states ready."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from aig.agents.evolution.cases import Case
from aig.agents.evolution.rivals import compiled_form
from aig.agents.neural import Genome
from aig.agents.neural.compiled import Batch, KernelBatch, Team
from aig.agents.neural.compiled.layout import FIXTURE, Records, to_records
from aig.agents.neural.rows import stack
from aig.core.game import AnyGame
from aig.core.seeds import game_rng

if TYPE_CHECKING:
    from aig.compiled.game import CompiledGame

Cases = dict[int, Case]
"""By their columns in the outcomes."""


class Group(ABC):
    def __init__(self, cases: Cases) -> None:
        self.cases, self.columns = cases, np.array(list(cases))
        self._round = np.zeros(len(cases), FIXTURE)
        self._round["start"] = np.arange(len(cases))
        self._round["seat"] = [case.seat for case in cases.values()]
        self._fixtures = self._round[:0]
        rivals = [compiled_form(case.rival) for case in cases.values()]
        self._rival = rivals[0]
        if isinstance(self._rival, Genome):
            self._round["rival"] = self._round["start"]
            weights = stack([each.weights for each in rivals])
            self._rival = Team(self._rival.encoding, self._rival.network, weights)

    @abstractmethod
    def batch(self, team: Team, measures: int, frame_limit: int) -> Batch:
        """Every genome of a team in every case."""

    def fixtures(self, team: Team) -> Records:
        genomes, cases = len(team.weights), len(self._round)
        if len(self._fixtures) != genomes * cases:
            self._fixtures = np.tile(self._round, genomes)
            self._fixtures["genome"] = np.repeat(np.arange(genomes), cases)
        return self._fixtures


class KernelGroup(Group):
    def __init__(self, cases: Cases, game: AnyGame, world: Any, pieces: Sequence[Any]) -> None:
        super().__init__(cases)
        self._game, self._world, self._starts = game, world, to_records(pieces)

    def batch(self, team: Team, measures: int, frame_limit: int) -> Batch:
        matches = self._starts, self.fixtures(team), team, self._rival
        return KernelBatch(self._game, self._world, *matches, measures, frame_limit)


class TranslatedGroup(Group):
    def __init__(self, cases: Cases, compiled: "CompiledGame") -> None:
        super().__init__(cases)
        self.compiled = compiled
        self.program, starts = compiled.prepare([(c.seed, c.seat) for c in cases.values()])
        self._starts = np.frombuffer(bytearray().join(starts), np.int64).reshape(len(cases), -1)

    def batch(self, team: Team, measures: int, frame_limit: int) -> Batch:
        from aig.agents.neural.compiled.translated import TranslatedBatch  # which needs numba

        matches = self._starts, self.fixtures(team), team, self._rival
        return TranslatedBatch(self.program, *matches, measures, frame_limit)


def kernel_groups(scenarios: Sequence[AnyGame], cases: Cases) -> Iterator[KernelGroup]:
    """A group for each world."""
    by_world: dict[int, list[tuple[int, Any, Any]]] = defaultdict(list)
    for column, case in cases.items():
        game = scenarios[case.scenario]
        assert game.kernel
        world, piece = game.kernel.split(game, game.start(game.seats, game_rng(case.seed)))
        by_world[id(world)].append((column, world, piece))
    for members in by_world.values():
        columns, worlds, pieces = zip(*members, strict=True)
        yield KernelGroup({each: cases[each] for each in columns}, scenarios[0], worlds[0], pieces)
