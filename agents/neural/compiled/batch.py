"""Batches of compiled matches, played on several threads."""

import functools
import importlib
import logging
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np

from aig.agents.neural.compiled.graph import graph_nets
from aig.agents.neural.compiled.layout import Floats, Matches, Nets, Records, make_lanes, make_nets
from aig.agents.neural.graph import Graph
from aig.agents.neural.network import Network
from aig.core.game import AnyGame
from aig.core.learning import Encoding

NO_LIMIT = -1

_loops: dict[Any, Any] = {}


class Team(NamedTuple):
    """Genomes that share an encoding and a network, one to a row of `weights`."""

    encoding: Encoding
    network: Network | Graph
    weights: Floats

    def nets(self) -> Nets:
        if isinstance(self.network, Graph):
            return graph_nets(self.network, self.weights)
        return make_nets(self.network, self.weights)


def can_compile(game: AnyGame) -> bool:
    """Whether the game has a kernel, and numba is there to compile it."""
    return game.kernel is not None and has_numba()


@functools.cache
def has_numba() -> bool:
    """Whether numba is there, with the inner parts that we use and a later version may move."""
    try:
        importlib.import_module("aig.agents.neural.compiled.compiler")
    except (ImportError, AttributeError) as error:
        logging.getLogger("aig").warning(
            "numba cannot be used (%s), so networks play in Python: the same, but much slower.",
            error,
        )
        return False
    return True


class Workspace:
    """One thread's tables. They serve batch after batch, which matters when batches are small."""

    def __init__(self) -> None:
        self._kept: dict[Any, Any] = {}

    def keep(self, key: Any, make: Callable[[], Any]) -> Any:
        if key not in self._kept:
            self._kept[key] = make()
        return self._kept[key]

    def nets(self, team: Team, role: str) -> Nets:
        made: Nets = self.keep((role, id(team)), team.nets)
        return made


class Batch(ABC):
    """Matches between a team and a rival, which may be another team.

    Once it is played, `frames` and `measures` have a row for each fixture, and so has `finals` if
    it was asked for.
    """

    def __init__(
        self,
        starts: Records,
        fixtures: Records,
        team: Team,
        rival: Any,
        measures: int,
        frame_limit: int | None = None,
        keep_finals: bool = False,
    ) -> None:
        count = len(fixtures)
        self.frames = np.zeros(count, np.int64)
        self.measures = np.zeros((count, measures))
        self.finals = np.zeros(count if keep_finals else 0, starts.dtype)
        self.team, self.rival = team, rival
        results = self.frames, self.measures, self.finals
        self.matches = Matches(
            starts, fixtures, frame_limit or NO_LIMIT, np.zeros(1, np.int64), *results
        )

    @abstractmethod
    def play(self, workspace: Workspace) -> None:
        """Play matches until none is left. Threads that call this at once share them out."""

    def cancel(self) -> None:
        self.matches.tickets[0] = len(self.frames)

    def networks(self, workspace: Workspace) -> tuple[Nets, Nets]:
        nets = workspace.nets(self.team, "team")
        return nets, workspace.nets(self.rival, "rival") if isinstance(self.rival, Team) else nets


class KernelBatch(Batch):
    """Played by a game's `Kernel`, in one world. A rival that is no team is a policy, or None.

    Making one compiles its loop if need be.
    """

    def __init__(self, game: AnyGame, world: Any, *matches: Any, **settings: Any) -> None:
        super().__init__(*matches, **settings)
        assert game.kernel is not None
        self._world, self._coasts = world, game.kernel.coast is not None
        encoding = self.team.encoding
        other = self.rival.encoding if isinstance(self.rival, Team) else self.rival
        key = type(game), encoding.name, getattr(other, "name", other), self.finals.dtype
        key += (type(world), *map(_length, world)) if isinstance(world, tuple) else ()  # type: ignore[assignment]
        if key not in _loops:
            from aig.agents.neural.compiled.compiler import compiled_loop
            from aig.agents.neural.compiled.loop import make_loop

            loop = make_loop(game.kernel, encoding, other)
            _loops[key] = compiled_loop(
                f"matches of {game.name}", loop, self._arguments(Workspace())
            )
        self._loop = _loops[key]

    def play(self, workspace: Workspace) -> None:
        self._loop(*self._arguments(workspace))

    def _arguments(self, workspace: Workspace) -> tuple[Any, ...]:
        piece = self.finals.dtype
        lanes = workspace.keep(piece, lambda: make_lanes(piece, self._coasts))
        return self._world, self.matches, *self.networks(workspace), lanes


def _length(part: Any) -> int | None:
    """To numba, tuples of different lengths are different types."""
    return len(part) if isinstance(part, tuple) else None


def play_batches(batches: Sequence[Batch], threads: int = 1) -> None:
    """Play every match. No result depends on the number of threads."""
    # Few batches are shared among the threads. Many are not, since lanes idle at each one's end.
    shares = threads if len(batches) < 4 * threads else 1
    queue = iter([batch for batch in batches for _ in range(shares)])

    def work() -> None:
        workspace = Workspace()
        for batch in queue:
            batch.play(workspace)

    pool = _pool(threads, os.getpid())
    try:
        for future in [pool.submit(work) for _ in range(threads)]:
            future.result()
    finally:
        for batch in batches:
            batch.cancel()


@functools.cache
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    """Each process has its own, since a forked child has none of its parent's threads."""
    return ThreadPoolExecutor(threads, "aig-matches")
