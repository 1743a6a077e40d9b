"""The compiled frame loop, put together from a game's own functions."""

from collections.abc import Callable
from typing import Any

from aig.agents.neural.compiled.forward import forward, load
from aig.agents.neural.compiled.lanes import read_lane, take_ticket, write_lane
from aig.agents.neural.compiled.layout import LANES, Matches, Nets, Records
from aig.core.learning import Encoding, Kernel

Function = Callable[..., Any]
Rival = Encoding | Function | None
"""What holds the other seat: a network, a function of the sight, or in a solo game nobody."""

WAITING, DONE = -1, -2
"""What a lane has instead of a match."""


def make_loop(kernel: Kernel, encoding: Encoding, rival: Rival) -> Function:
    observe, step, is_over, measure = kernel.observe, kernel.step, kernel.is_over, kernel.measure
    sense, decide = _network_player(observe, encoding)
    rival_is_network = isinstance(rival, Encoding)
    rival_sense, rival_decide = (
        _network_player(observe, rival) if isinstance(rival, Encoding) else (sense, decide)
    )

    def alone(world: Any, piece: Any, seat: int, mine: Any, rivals: Nets, lane: int) -> Any:
        return (mine,)

    def against_script(
        world: Any, piece: Any, seat: int, mine: Any, rivals: Nets, lane: int
    ) -> Any:
        theirs = rival(observe(world, piece, 1 - seat))  # type: ignore[misc,operator]
        return (mine, theirs) if seat == 0 else (theirs, mine)

    def against_network(
        world: Any, piece: Any, seat: int, mine: Any, rivals: Nets, lane: int
    ) -> Any:
        theirs = rival_decide(world, piece, 1 - seat, rivals, lane)
        return (mine, theirs) if seat == 0 else (theirs, mine)

    commands = alone if rival is None else against_network if rival_is_network else against_script

    def record(world: Any, piece: Any, seat: int, matches: Matches, match: int) -> None:
        for index, value in enumerate(measure(world, piece, seat)):
            matches.measures[match, index] = value
        if len(matches.finals):
            matches.finals[match] = piece

    def loop(
        world: Any, matches: Matches, nets: Nets, rivals: Nets, lanes: Records, pieces: Records
    ) -> None:
        """Play matches until none is left, giving a lane the next as soon as its own ends."""
        for lane in lanes:
            lane.match = WAITING
        busy, clock = LANES, 0
        while busy:
            for index in range(LANES):
                lane, piece = lanes[index], pieces[index]
                if lane.match >= 0:
                    mine = decide(world, piece, lane.seat, nets, index)
                    step(world, piece, commands(world, piece, lane.seat, mine, rivals, index), None)
                    if is_over(piece) or clock - lane.began == matches.frame_limit:
                        matches.frames[lane.match] = clock - lane.began
                        record(world, piece, lane.seat, matches, lane.match)
                        lane.match = WAITING
                if lane.match < 0:
                    if lane.match == DONE:
                        continue
                    match = take_ticket(matches.tickets)
                    if match >= len(matches.fixtures):
                        lane.match = DONE
                        busy -= 1
                        continue
                    fixture = matches.fixtures[match]
                    lane.match, lane.seat, lane.began = match, fixture.seat, clock
                    pieces[index] = matches.starts[fixture.start]
                    load(nets, index, fixture.genome)
                    if rival_is_network:
                        load(rivals, index, fixture.rival)
                sense(world, piece, lane.seat, nets, index)
                if rival_is_network:
                    rival_sense(world, piece, 1 - lane.seat, rivals, index)
            forward(nets)
            if rival_is_network:
                forward(rivals)
            clock += 1

    return loop


def _network_player(observe: Function, encoding: Encoding) -> tuple[Function, Function]:
    encode, decode, outputs = encoding.encode, encoding.decode, len(encoding.outputs)

    def sense(world: Any, piece: Any, seat: int, nets: Nets, lane: int) -> None:
        write_lane(nets.values, lane, encode(observe(world, piece, seat)))

    def decide(world: Any, piece: Any, seat: int, nets: Nets, lane: int) -> Any:
        values = read_lane(nets.values, nets.outputs, lane, outputs)
        return decode(values, observe(world, piece, seat))

    return sense, decide
