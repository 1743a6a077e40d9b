"""Playing a population through its cases: compiled where possible, else in the frame loop."""

import functools
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import attrs
import numpy as np
from numpy.typing import NDArray

from aig.agents.evolution.cases import Case
from aig.agents.evolution.compilation import KERNEL, Compilation, play_in_python
from aig.agents.evolution.groups import Cases, Group, TranslatedGroup, kernel_groups
from aig.agents.evolution.optimisers.scores import Floats
from aig.agents.evolution.rivals import compiled_form
from aig.agents.neural import Genome, Network
from aig.agents.neural.compiled import Team, play_batches
from aig.agents.neural.genome import find_encoding, network_of
from aig.agents.neural.graph import Graph, Topology
from aig.compiled import CannotCompile
from aig.core.game import AnyGame
from aig.core.learning import Architecture, Encoding
from aig.core.seeds import game_rng

_NOT_PLAYED = -1


class Outcomes(NamedTuple):
    """By genome, then by case."""

    frames: NDArray[np.int64]
    measures: Floats


@attrs.frozen(eq=False)
class Contest:
    """Genomes of one kind in a game's scenarios. All that it holds can travel to a worker."""

    scenarios: Sequence[AnyGame]
    encoding: str | Encoding
    architecture: Architecture | Topology
    compilation: Compilation = attrs.field(factory=Compilation, repr=False)

    def genome(self, weights: Floats, origin: dict[str, Any] | None = None) -> Genome:
        game_type = type(self.scenarios[0])
        return Genome(game_type, self._encoding, self.architecture, weights.tolist(), origin or {})

    @functools.cached_property
    def _encoding(self) -> Encoding:
        return find_encoding(type(self.scenarios[0]), self.encoding)

    @property
    def network(self) -> Network | Graph:
        return network_of(self._encoding, self.architecture)

    @functools.cached_property
    def measures(self) -> tuple[str, ...]:
        """The names of what the game measures."""
        game = self.scenarios[0]
        return tuple(game.measure(game.start(game.seats, game_rng(0)), 0)._fields)

    def compiles(self, case: Case) -> bool:
        return self.forms([case])[0] is not None

    def forms(self, cases: Sequence[Case]) -> list[Any]:
        """What `Compilation.form` says of each case. It is asked once for all seeds and seats."""
        rivals = {(case.scenario, id(case.rival)): case.rival for case in cases}
        forms = {
            key: self.compilation.form(self.scenarios[key[0]], self._encoding, rival)
            for key, rival in rivals.items()
        }
        return [forms[case.scenario, id(case.rival)] for case in cases]

    def play(
        self, genomes: Floats, cases: Sequence[Case], frame_limit: int = 0, threads: int = 1
    ) -> Outcomes:
        """Play every genome in every case, in this process."""
        outcomes = self.blank(len(genomes), len(cases))
        outcomes.frames[:] = _NOT_PLAYED
        team = Team(self._encoding, self.network, np.ascontiguousarray(genomes))
        groups = _groups(self, tuple(cases))
        batches = [group.batch(team, len(self.measures), frame_limit) for group in groups]
        play_batches(batches, threads)
        failures = []
        for group, batch in zip(groups, batches, strict=True):
            shape = (len(genomes), len(group.columns))
            outcomes.frames[:, group.columns] = batch.frames.reshape(shape)
            outcomes.measures[:, group.columns] = batch.measures.reshape(*shape, len(self.measures))
            if isinstance(group, TranslatedGroup) and (code := batch.frames.min(initial=0)):
                failures.append(group.program.failures[-code - 1])
                if group.compiled.make_room(failures[-1]):
                    _groups.cache_clear()
                    return self.play(genomes, cases, frame_limit, threads)

        # Python raises the error that stopped a compiled match, or else can play it to its end.
        for row in np.flatnonzero((outcomes.frames < 0).any(axis=1)):
            genome = self.genome(genomes[row])
            for column in np.flatnonzero(outcomes.frames[row] < 0).tolist():
                case = cases[column]
                played = play_in_python(self.scenarios[case.scenario], genome, case, frame_limit)
                outcomes.frames[row, column], outcomes.measures[row, column] = played
        for failure in failures:
            self.compilation.say(f"Some matches are played in Python, far slower. {failure.error}")
        return outcomes

    def blank(self, genomes: int, cases: int) -> Outcomes:
        shape = (genomes, cases)
        return Outcomes(np.zeros(shape, np.int64), np.zeros((*shape, len(self.measures))))


@functools.lru_cache(maxsize=16)
def _groups(contest: Contest, cases: tuple[Case, ...]) -> list[Group]:
    """The cases that compile, grouped by their code and by the size of the rival's network."""
    alike: dict[Any, Cases] = defaultdict(dict)
    for column, (case, form) in enumerate(zip(cases, contest.forms(cases), strict=True)):
        if form:
            rival = compiled_form(case.rival)
            kind = (rival.encoding.name, rival.architecture) if isinstance(rival, Genome) else rival
            alike[form, kind][column] = case

    groups: list[Group] = []
    for (form, _), members in alike.items():
        try:
            if form == KERNEL:
                groups += kernel_groups(contest.scenarios, members)
            else:
                groups.append(TranslatedGroup(members, form))
        except CannotCompile as error:
            contest.compilation.give_up(form, error)
    return groups
