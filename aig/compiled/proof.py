"""Showing that a compiled game plays as the frame loop does, by playing both in step."""

import ctypes
import random
import struct
from collections.abc import Sequence
from typing import Any

from aig.compiled.errors import CannotCompile
from aig.compiled.game import ADVANCE, CompiledGame
from aig.compiled.library.frames import LEARNER, OVER, RIVAL
from aig.core.agent import Agent, AnyAgent
from aig.core.game import AnyGame
from aig.core.learning import Encoding
from aig.core.registry import registered_agents
from aig.core.system import GameSystem

_ADVICE = (
    "Look for a list that is changed under two names, a file that was edited since it was loaded,"
    " or chance that does not come from `rng`."
)


class _NoRoom(Exception):
    pass


class _Guesser(Agent[Any]):
    """Plays as a network would whose outputs were random, and keeps its last decision."""

    def __init__(self, encoding: Encoding) -> None:
        self._encoding = encoding
        self.decision: tuple[list[float], list[float]] | None = None
        self._outputs: list[float] = []

    def decide(self, state_view: Any, dt: float) -> Any:
        encoding, sight = self._encoding, state_view.sight
        if not self._outputs or self.rng.random() < 0.3:
            self._outputs = [self.rng.gauss(0, 1) for _ in encoding.outputs]
        self.decision = list(encoding.encode(sight)), self._outputs
        return encoding.decode(tuple(self._outputs), sight)


def prove_game(game: AnyGame) -> None:
    """Prove each encoding against itself and the usual opponent, unless there is a `Kernel`."""
    if not game.encodings:
        raise CannotCompile(f"{game.name} has no `encodings`", "Only networks play compiled.")
    if game.kernel:
        return
    opponent = registered_agents(type(game)).get(game.opponent or "")
    for encoding in game.encodings:
        prove(CompiledGame(game, encoding, encoding if game.seats > 1 else None))
    if opponent and game.seats > 1:
        prove(CompiledGame(game, game.encodings[0], opponent))


def prove(compiled: CompiledGame, matches: int = 6, frames: int = 400) -> None:
    """Raise `CannotCompile` unless every input and every measure is the same, bit for bit."""
    chance = random.getstate()
    seed = 0
    while seed < matches:
        try:
            _compare(compiled, seed, seed % compiled.game.seats, frames)
            seed += 1
        except _NoRoom:
            continue
    if random.getstate() != chance:
        raise CannotCompile(
            "the game or its opponent draws from the `random` module",
            "Draw from the `rng` that `start` is given, or from an agent's `self.rng`.",
        )


def _compare(compiled: CompiledGame, seed: int, seat: int, limit: int) -> None:
    game, rival, spacing = compiled.game, compiled.rival, compiled.spacing
    program, (start,) = compiled.prepare([(seed, seat)])
    networks = {LEARNER: _Guesser(compiled.encoding)}
    players: list[AnyAgent] = [networks[LEARNER]]
    if isinstance(rival, Encoding):
        players.insert(1 - seat, networks.setdefault(RIVAL, _Guesser(rival)))
    elif rival:
        players.insert(1 - seat, rival())
    system = GameSystem(game, seed)
    for player in players:
        system.register_agent(player)

    encodings = compiled.encoding, rival if isinstance(rival, Encoding) else compiled.encoding
    columns = [_cells(len(ends) * spacing) for e in encodings for ends in (e.inputs, e.outputs)]
    results = _cells(1 + compiled.measures)
    memory = _cells(program.scratch), (ctypes.c_char * len(start)).from_buffer(start)

    def advance() -> int:
        waiting: int = ADVANCE(program.address)(*memory, *columns, results, limit)
        if waiting >= 0:
            return waiting
        failure = program.failures[-waiting - 1]
        if compiled.make_room(failure):
            raise _NoRoom
        raise failure.error

    def require(is_same: bool) -> None:
        if not is_same:
            raise CannotCompile(
                f"compiled, it plays otherwise than in Python (seed {seed}, frame {system.frame})",
                _ADVICE,
            )

    # Python plays each frame first, so that a mistake in the game is raised as itself.
    goes_on = True
    while goes_on and system.frame < limit:
        goes_on = system.step()
        if deciding := {bit: each for bit, each in networks.items() if each.decision}:
            require(advance() == sum(deciding))
        for bit, guesser in deciding.items():
            assert guesser.decision
            (inputs, outputs), guesser.decision = guesser.decision, None
            require(_same(columns[2 * bit - 2][::spacing], inputs))
            columns[2 * bit - 1][::spacing] = outputs
    measures = game.measure(system.state, seat)
    require(advance() == OVER and _same(results, [system.frame, *measures]))


def _cells(count: int) -> Any:
    return (ctypes.c_double * count)()


def _same(these: Sequence[float], those: Sequence[float]) -> bool:
    """Adding 0.0 makes the two zeros alike. An int has only one, but compiles to either."""
    bits = [[struct.pack("d", each + 0.0) for each in numbers] for numbers in (these, those)]
    return bits[0] == bits[1]
