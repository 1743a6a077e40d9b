"""Batches of compiled matches, played on several threads."""

import functools
import logging
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np

from aig.agents.neural.compiled.layout import Floats, Matches, Records, make_lanes, make_nets
from aig.agents.neural.network import Network
from aig.core.game import AnyGame
from aig.core.learning import Encoding

NO_LIMIT = -1

_loops: dict[Any, Any] = {}


class Team(NamedTuple):
    """Genomes that share an encoding and a network, one to a row of `weights`."""

    encoding: Encoding
    network: Network
    weights: Floats


def can_compile(game: AnyGame) -> bool:
    """Whether the game has a kernel, and numba is there to compile it."""
    return game.kernel is not None and _has_numba()


@functools.cache
def _has_numba() -> bool:
    try:
        import numba  # noqa: F401
    except ImportError:
        logging.getLogger("aig").warning(
            "numba is not available, so networks play in plain Python: the same, but much slower."
        )
        return False
    return True


class Batch:
    """Matches in one world between a team and a rival: a team, a policy function, or None.

    Making one compiles its loop if need be. Once it is played, `frames`, `measures` and, if they
    were asked for, `finals` have a row for each fixture.
    """

    def __init__(
        self,
        game: AnyGame,
        world: Any,
        starts: Records,
        fixtures: Records,
        team: Team,
        rival: Any,
        *,
        measures: int,
        frame_limit: int | None = None,
        keep_finals: bool = False,
    ) -> None:
        count = len(fixtures)
        self.frames = np.zeros(count, np.int64)
        self.measures = np.zeros((count, measures))
        self.finals = np.zeros(count if keep_finals else 0, starts.dtype)
        assert game.kernel is not None
        self._world, self._coasts = world, game.kernel.coast is not None
        self._teams = team, rival if isinstance(rival, Team) else team
        self._matches = Matches(
            starts,
            fixtures,
            frame_limit or NO_LIMIT,
            np.zeros(1, np.int64),
            self.frames,
            self.measures,
            self.finals,
        )
        other = rival.encoding if isinstance(rival, Team) else rival
        key = (type(game), team.encoding.name, getattr(other, "name", other), starts.dtype)
        if key not in _loops:
            from aig.agents.neural.compiled.compiler import compiled_loop

            _loops[key] = compiled_loop(
                game.name, game.kernel, team.encoding, other, self._arguments()
            )
        self._loop = _loops[key]

    def play(self) -> None:
        """Play matches until none is left. Threads that call this at once share them out."""
        self._loop(*self._arguments())

    def cancel(self) -> None:
        self._matches.tickets[0] = len(self.frames)

    def _arguments(self) -> tuple[Any, ...]:
        nets, rivals = (make_nets(team.network, team.weights) for team in self._teams)
        lanes = make_lanes(self._matches.starts.dtype, self._coasts)
        return self._world, self._matches, nets, rivals, lanes


def play_batches(batches: Sequence[Batch], threads: int = 1) -> None:
    """Play every match. No result depends on the number of threads."""
    # Few batches are shared among the threads. Many are not, since lanes idle at each one's end.
    shares = threads if len(batches) < 4 * threads else 1
    try:
        for future in [_pool(threads).submit(b.play) for b in batches for _ in range(shares)]:
            future.result()
    finally:
        for batch in batches:
            batch.cancel()


@functools.cache
def _pool(threads: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(threads, "aig-matches")
