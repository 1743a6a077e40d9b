"""The compiled frame loop, put together from a game's own functions."""

from collections.abc import Callable
from typing import Any

from aig.agents.neural.compiled.forward import forward, load
from aig.agents.neural.compiled.lanes import (
    copy_fields,
    in_lane,
    pick,
    promise_no_overlap,
    read_lane,
    take_ticket,
    write_lane,
)
from aig.agents.neural.compiled.layout import LANES, Lanes, Matches, Nets
from aig.core.learning import Encoding, Kernel

Function = Callable[..., Any]
Rival = Encoding | Function | None
"""What holds the other seat: a network, a function of the sight, or in a solo game nobody."""

WAITING, DONE = -1, -2
"""What a lane has instead of a match."""


def make_loop(kernel: Kernel, encoding: Encoding, rival: Rival) -> Function:
    step, is_over, measure = kernel.step, kernel.is_over, kernel.measure
    coast, coasts = kernel.coast, kernel.coast is not None
    observe = _branchless(kernel.observe) if coasts and rival else kernel.observe
    sense, decide = _network_player(observe, encoding)
    rival_is_network = isinstance(rival, Encoding)
    rival_sense, rival_decide = (
        _network_player(observe, rival) if isinstance(rival, Encoding) else (sense, decide)
    )

    def alone(world: Any, piece: Any, seat: int, nets: Nets, _: Nets, lane: int) -> Any:
        return (decide(world, piece, seat, nets, lane),)

    def against_script(world: Any, piece: Any, seat: int, nets: Nets, _: Nets, lane: int) -> Any:
        mine = decide(world, piece, seat, nets, lane)
        theirs = rival(observe(world, piece, 1 - seat))  # type: ignore[misc,operator]
        return (mine, theirs) if seat == 0 else (theirs, mine)

    def against_network(
        world: Any, piece: Any, seat: int, nets: Nets, rivals: Nets, lane: int
    ) -> Any:
        mine = decide(world, piece, seat, nets, lane)
        theirs = rival_decide(world, piece, 1 - seat, rivals, lane)
        return (mine, theirs) if seat == 0 else (theirs, mine)

    commands = alone if rival is None else against_network if rival_is_network else against_script

    def look(world: Any, piece: Any, seat: int, nets: Nets, rivals: Nets, lane: int) -> None:
        sense(world, piece, seat, nets, lane)
        if rival_is_network:
            rival_sense(world, piece, 1 - seat, rivals, lane)

    def coast_all(
        world: Any, nets: Nets, rivals: Nets, statuses: Any, before: Any, now: Any, overdue: int
    ) -> int:
        """Try the shortcut in every lane, in loops that vectorise, and count where it held."""
        promise_no_overlap()
        count = 0
        for lane in range(LANES):
            status, piece = in_lane(statuses, lane), in_lane(now, lane)
            copy_fields(piece, in_lane(before, lane))
            seat, goes_on = status.seat, (status.match >= 0) & (status.began != overdue)
            coasted = coast(world, piece, commands(world, piece, seat, nets, rivals, lane))  # type: ignore[misc]
            status.coasted = coasted & goes_on & (not is_over(piece))
            count += status.coasted
        # A loop of its own, since the processor can overlap more rounds of two short loops.
        for lane in range(LANES):
            look(world, in_lane(now, lane), in_lane(statuses, lane).seat, nets, rivals, lane)
        return count

    def record(world: Any, piece: Any, status: Any, matches: Matches, clock: int) -> None:
        matches.frames[status.match] = clock - status.began
        for index, value in enumerate(measure(world, piece, status.seat)):
            matches.measures[status.match, index] = value
        if len(matches.finals):
            matches.finals[status.match] = piece

    def loop(world: Any, matches: Matches, nets: Nets, rivals: Nets, lanes: Lanes) -> None:
        """Play matches until none is left, giving a lane the next as soon as its own ends."""
        for lane in range(LANES):
            in_lane(lanes.status[0], lane).match = WAITING
        busy, clock = LANES, 0
        while busy:
            overdue = clock - matches.frame_limit
            before, now = lanes.coasting[clock & 1], lanes.coasting[~clock & 1]
            coasted = 0
            if coasts:
                coasted = coast_all(world, nets, rivals, lanes.status[0], before, now, overdue)
            for lane in range(LANES if coasted < LANES else 0):
                status, piece = in_lane(lanes.status[0], lane), lanes.pieces[lane]
                if status.coasted or status.match == DONE:
                    continue
                if status.match != WAITING:
                    if coasts:
                        copy_fields(piece, in_lane(before, lane))
                    step(
                        world, piece, commands(world, piece, status.seat, nets, rivals, lane), None
                    )
                    if is_over(piece) or status.began == overdue:
                        record(world, piece, status, matches, clock)
                        status.match = WAITING
                if status.match == WAITING:
                    match = take_ticket(matches.tickets)
                    if match >= len(matches.fixtures):
                        status.match = DONE
                        busy -= 1
                        continue
                    fixture = matches.fixtures[match]
                    status.match, status.seat, status.began = match, fixture.seat, clock
                    lanes.pieces[lane] = matches.starts[fixture.start]
                    load(nets, lane, fixture.genome)
                    if rival_is_network:
                        load(rivals, lane, fixture.rival)
                look(world, piece, status.seat, nets, rivals, lane)
                if coasts:
                    copy_fields(in_lane(now, lane), piece)
            forward(nets)
            if rival_is_network:
                forward(rivals)
            clock += 1

    return loop


def _branchless(observe: Function) -> Function:
    """Lanes hold different seats, and a vector cannot read different fields for each."""

    def observe_both(world: Any, piece: Any, seat: int) -> Any:
        return pick(seat == 0, observe(world, piece, 0), observe(world, piece, 1))

    return observe_both


def _network_player(observe: Function, encoding: Encoding) -> tuple[Function, Function]:
    encode, decode, outputs = encoding.encode, encoding.decode, len(encoding.outputs)

    def sense(world: Any, piece: Any, seat: int, nets: Nets, lane: int) -> None:
        write_lane(nets.values, lane, encode(observe(world, piece, seat)))

    def decide(world: Any, piece: Any, seat: int, nets: Nets, lane: int) -> Any:
        return decode(read_lane(nets.outputs, lane, outputs), observe(world, piece, seat))

    return sense, decide
