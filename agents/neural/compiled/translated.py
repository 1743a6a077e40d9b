"""The loop for games that `aig.compiled` has translated.

It calls a game's code by its address, so numba compiles it once for all games.
"""

from typing import Any, NamedTuple

import numpy as np

from aig.agents.neural.compiled.batch import Batch, Team, Workspace
from aig.agents.neural.compiled.compiler import compiled_loop
from aig.agents.neural.compiled.forward import forward, load
from aig.agents.neural.compiled.lanes import address_of, call_address, copy_rows, take_ticket
from aig.agents.neural.compiled.layout import LANES, Floats, Matches, Nets, Records
from aig.compiled.library.frames import LEARNER, OVER, RIVAL
from aig.compiled.program import Program

_IDLE = -1
_loops: list[Any] = []


class Code(NamedTuple):
    address: int
    scratch: Records
    rival_is_network: bool


class Lanes(NamedTuple):
    """The matches in progress on one thread."""

    matches: Records
    waiting: Records
    """Which of each match's networks are to decide."""
    states: Records
    results: Floats
    memories: Floats
    """Room to keep what a network remembers while it is not its turn."""


class TranslatedBatch(Batch):
    """A match that the program gives up on has -n frames, for the nth of its `failures`."""

    def __init__(self, program: Program, *matches: Any, **settings: Any) -> None:
        super().__init__(*matches, **settings)
        self.program = program
        if not _loops:
            _loops.append(compiled_loop("the match loop", _loop, self._arguments(Workspace())))

    def play(self, workspace: Workspace) -> None:
        _loops[0](*self._arguments(workspace))

    def _arguments(self, workspace: Workspace) -> tuple[Any, ...]:
        nets, rivals = self.networks(workspace)
        scratch = np.empty(self.program.scratch, np.int64)
        lanes = Lanes(
            np.full(LANES, _IDLE, np.int64),
            np.zeros(LANES, np.int64),
            np.empty((LANES, self.matches.starts.shape[1]), np.int64),
            np.zeros(1 + self.measures.shape[1]),
            np.zeros((max(nets.remembered, rivals.remembered), LANES)),
        )
        code = Code(self.program.address, scratch, isinstance(self.rival, Team))
        return code, self.matches, nets, rivals, lanes


def _loop(code: Code, matches: Matches, nets: Nets, rivals: Nets, lanes: Lanes) -> None:
    """Play matches until none is left, giving a lane the next as soon as its own ends."""
    any_left = True
    while True:
        anyone = 0
        for lane in range(LANES):
            waiting = OVER
            while waiting == OVER:
                if lanes.matches[lane] == _IDLE:
                    any_left = any_left and _begin(code, matches, nets, rivals, lanes, lane)
                    if not any_left:
                        break
                waiting = _advance(code, matches, nets, rivals, lanes, lane)
            lanes.waiting[lane] = waiting
            anyone |= waiting
        if not anyone:
            return
        if anyone & LEARNER:
            _decide(nets, lanes, LEARNER)
        if anyone & RIVAL:
            _decide(rivals, lanes, RIVAL)


def _begin(code: Code, matches: Matches, nets: Nets, rivals: Nets, lanes: Lanes, lane: int) -> bool:
    match = take_ticket(matches.tickets)
    if match >= len(matches.fixtures):
        return False
    fixture, lanes.matches[lane] = matches.fixtures[match], match
    start, state = matches.starts[fixture.start], lanes.states[lane]
    for cell in range(len(start)):
        state[cell] = start[cell]
    load(nets, lane, fixture.genome)
    if code.rival_is_network:
        load(rivals, lane, fixture.rival)
    return True


def _advance(
    code: Code, matches: Matches, nets: Nets, rivals: Nets, lanes: Lanes, lane: int
) -> int:
    waiting: int = call_address(
        code.address,
        (
            address_of(code.scratch, 0),
            address_of(lanes.states, lane * lanes.states.shape[1]),
            address_of(nets.values, lane),
            address_of(nets.outputs, lane),
            address_of(rivals.values, lane),
            address_of(rivals.outputs, lane),
            address_of(lanes.results, 0),
            matches.frame_limit,
        ),
    )
    if waiting > OVER:
        return waiting
    match, lanes.matches[lane] = lanes.matches[lane], _IDLE
    matches.frames[match] = waiting or int(lanes.results[0])
    for index in range(matches.measures.shape[1]):
        matches.measures[match, index] = lanes.results[1 + index]
    return OVER


def _decide(nets: Nets, lanes: Lanes, player: int) -> None:
    """Every lane's network runs, but only those whose turn it is may remember that."""
    copy_rows(lanes.memories, 0, nets.values, nets.memory, nets.remembered)
    forward(nets)
    for lane in range(LANES):
        if not lanes.waiting[lane] & player:
            for row in range(nets.remembered):
                nets.values[nets.memory + row, lane] = lanes.memories[row, lane]
