"""The rules for one car, in the subset of Python that numba compiles."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import attrs

from aig.core.events import ObservationTarget
from aig.games.car.grid import Array, Grid, cast, touches
from aig.games.car.names import Checkpoint, Command, Crash, Finish, Stall

FRAME_RATE = 50
DT = 1 / FRAME_RATE
TOP_SPEED = 20.0
ACCELERATION = 8.0
FRICTION = 2.0
TURN_RATE = 100.0
"""In degrees a second, at any speed."""
HALF_LENGTH, HALF_WIDTH = 1.0, 0.5
PATIENCE = 350
"""A car stalls when it has taken no checkpoint for more than this many frames."""
MIN_READING, SENSOR_RANGE = 0.01, 10.0
_RADIANS = math.pi / 180

DRIVING, CRASHED, FINISHED, STALLED, WITHDRAWN = range(5)
ENDINGS = ("driving", "crashed", "finished", "stalled", "withdrawn")


class Mount(NamedTuple):
    """Where a sensor sits on the car, and the cosine and sine of its angle to the heading."""

    right: float
    forward: float
    cos: float
    sin: float


MOUNTS = tuple(
    Mount(right, forward, math.cos(angle), math.sin(angle))
    for right, forward, angle in (
        (0.3, 0.54, -math.pi / 4),
        (0.3, 0.84, -math.atan(0.375)),
        (0.0, 0.84, 0.0),
        (-0.3, 0.84, math.atan(0.375)),
        (-0.3, 0.54, math.pi / 4),
    )
)


class World(NamedTuple):
    """A track as the rules read it: its walls, and its checkpoints in the order of taking."""

    grid: Grid
    checkpoints: int
    x: Array
    y: Array
    radius: Array
    travelled: Array
    """The length of all the legs up to each checkpoint."""
    length: float


@attrs.define
class Racer:
    """One car in a race."""

    seat: int
    x: float
    y: float
    heading: float
    """In degrees, counter-clockwise from +x, and never wrapped."""
    sensors: list[float] = attrs.field(factory=lambda: [SENSOR_RANGE] * len(MOUNTS))
    speed: float = 0.0
    turn: float = 0.0
    engine: float = 0.0
    frames: int = 0
    checkpoint: int = 1
    """The next one to take."""
    checkpoint_frame: int = 0
    """When the last one was taken."""
    completion: float = 0.0
    ending: int = DRIVING


@attrs.define
class Race:
    cars: list[Racer]
    generated: int | None = None
    """The number of the track, if it is a generated one."""


class Sight(NamedTuple):
    right: float
    front_right: float
    front: float
    front_left: float
    left: float
    speed: float
    completion: float


class Measures(NamedTuple):
    fitness: float
    score: float
    finished: float
    seconds: float
    pace: float
    """The mean speed along the legs, as a share of the top speed."""


def observe(world: World, car: Racer, seat: int) -> Sight:
    seen = car.sensors
    return Sight(seen[0], seen[1], seen[2], seen[3], seen[4], car.speed, car.completion)


def step(
    world: World, car: Racer, commands: Sequence[Command], events: ObservationTarget | None
) -> None:
    turn, engine = commands[car.seat]
    car.turn, car.engine = turn, engine
    car.frames += 1
    car.speed = accelerate(car.speed, engine)
    car.heading -= TURN_RATE * turn * DT
    cos, sin = forward(car.heading)
    car.x += cos * car.speed * DT
    car.y += sin * car.speed * DT
    if engine == 0.0:
        car.speed = math.copysign(max(abs(car.speed) - FRICTION * DT, 0.0), car.speed)

    if touches(world.grid, car.x, car.y, cos, sin, HALF_LENGTH, HALF_WIDTH):
        car.ending = CRASHED
    else:
        take_checkpoints(world, car, events)
        sense(world, car, cos, sin)
    if events is not None:  # noqa: SIM102 (numba drops only a branch on this test alone)
        if is_over(car):
            ending = {CRASHED: Crash, FINISHED: Finish, STALLED: Stall}[car.ending]
            events.emit(ending(car.seat, seconds(car)), to=(car.seat,))


def accelerate(speed: float, engine: float) -> float:
    wanted = TOP_SPEED * engine
    if (engine > 0.0 and speed < wanted) or (engine < 0.0 and speed > wanted):
        return min(max(speed + ACCELERATION * engine * DT, -TOP_SPEED), TOP_SPEED)
    return speed


def forward(heading: float) -> tuple[float, float]:
    return math.cos(heading * _RADIANS), math.sin(heading * _RADIANS)


def take_checkpoints(world: World, car: Racer, events: ObservationTarget | None) -> None:
    while car.checkpoint < world.checkpoints:
        target = car.checkpoint
        dx, dy = world.x[target] - car.x, world.y[target] - car.y
        distance = math.sqrt(dx * dx + dy * dy)
        if distance > world.radius[target]:
            done = max(world.travelled[target - 1], world.travelled[target] - distance)
            car.completion = done / world.length
            if car.frames - car.checkpoint_frame > PATIENCE:
                car.ending = STALLED
            return
        car.checkpoint, car.checkpoint_frame = target + 1, car.frames
        if events is not None:
            events.emit(Checkpoint(car.seat, target), to=(car.seat,))
    car.completion, car.ending = 1.0, FINISHED


def ray(car: Racer, mount: Mount, cos: float, sin: float) -> tuple[float, float, float, float]:
    """A sensor's origin and direction, on a car that faces (cos, sin)."""
    return (
        car.x + sin * mount.right + cos * mount.forward,
        car.y - cos * mount.right + sin * mount.forward,
        cos * mount.cos - sin * mount.sin,
        sin * mount.cos + cos * mount.sin,
    )


def sense(world: World, car: Racer, cos: float, sin: float) -> None:
    for index in range(len(MOUNTS)):
        x, y, dx, dy = ray(car, MOUNTS[index], cos, sin)
        car.sensors[index] = max(cast(world.grid, x, y, dx, dy, SENSOR_RANGE), MIN_READING)


def is_over(car: Racer) -> bool:
    return car.ending != DRIVING


def seconds(car: Racer) -> float:
    return car.frames / FRAME_RATE


def rank(car: Racer) -> tuple[float, float]:
    return car.completion, -seconds(car) if car.ending == FINISHED else 0.0


def measure(world: World, car: Racer, seat: int) -> Measures:
    """Getting further counts first. Only a car that finishes is paid for its pace."""
    finished = 1.0 if car.ending == FINISHED else 0.0
    pace = min(car.completion * world.length / (TOP_SPEED * max(seconds(car), DT)), 1.0)
    return Measures(car.completion + finished * pace, car.completion, finished, seconds(car), pace)
