"""Pieces of Python to compile. Each takes a `Bench`, and gives numbers or changes the bench."""

import contextlib
import copy
import dataclasses
import enum
import functools
import itertools
import math
import random
import re
from collections import deque
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

import attrs
import numpy as np

from aig import Vector2


class Heading(enum.Enum):
    UP = (0, 1)
    DOWN = (0, -1)
    LEFT = (-1, 0)

    @property
    def is_vertical(self):
        return self in (Heading.UP, Heading.DOWN)


class Tile(enum.IntEnum):
    FLOOR, WALL, PIT = range(3)


@dataclass
class Body:
    x: float = 0
    hits: int = 0


@dataclass(frozen=True)
class Spot:
    row: int
    column: int = 0


@attrs.frozen
class Card:
    rank: int


class Pair(NamedTuple):
    first: float
    second: float = 2.0


class Counter:
    count = 0

    def __init__(self, step):
        self.step = step

    def tick(self):
        self.count += self.step
        return self.count


class Doubler(Counter):
    def __init__(self):
        super().__init__(2)

    def tick(self):
        return 2 * super().tick()


@dataclass
class Bench:
    """Each frame has new floats `x` and `y` from -5 to 5, and ints `i` and `j` from -9 to 9."""

    rng: random.Random
    x: float = 0
    y: float = 0
    i: int = 0
    j: int = 0
    row: list = field(default_factory=lambda: [3, 1, 2, 0])
    grid: list = field(default_factory=lambda: [[0] * 12 for _ in range(10)])
    bodies: list = field(default_factory=lambda: [Body(1), Body(2), Body(3)])
    left: Body = field(default_factory=Body)
    right: Body = field(default_factory=Body)
    trail: list = field(default_factory=list)
    queue: deque = field(default_factory=deque)
    stock: dict = field(default_factory=lambda: {"wood": 0, "iron": 1})
    counter: Counter = field(default_factory=Doubler)
    heading: Heading = Heading.UP
    target: Spot | None = None
    board: tuple = (0,) * 9
    note: str = ""
    cells: np.ndarray = field(default_factory=lambda: np.zeros((3, 4), int))


MAZE = ["#..#.", "..#..", ".#..#"]
TABLE = np.array([[1.5, 2.5], [3.5, 4.5], [5.5, 6.5]])
MOVES = {(True, False): 1, (0, 1): -1, Pair(False, False): 0, (True, True, True): 7}
OBSTACLES = [Body(0.1 * each, each) for each in range(100)]


def operators(b):
    x, y, i, j = b.x, b.y, b.i, b.j or 1
    return (
        *(x // y, x % y, i // j, i % j, i / j, x % 2, i % 2.5, *divmod(i, 4)),
        *(x**2, x**3, abs(x) ** y, i**2, 2 ** abs(i), -i, ~i, +x, abs(i)),
        *(i & j, i | j, i ^ j, i << 3, i >> 1, (i > 0) + (j > 0), (i > 0) & (j > 0), True * x),
        *(-2 < i <= j, x and y, i or 7, not i, i == x, i != j),
    )


def flags(b):
    held = b.x > 0, b.y > 0
    return MOVES.get(held, 9), MOVES[Pair(b.i > 0, b.i < 0)], MOVES.get((*held, b.j > 0), 9)


def maths(b):
    x, y = b.x, b.y
    return (
        *(math.sin(x), math.cos(x), math.tan(x), math.atan2(y, x), math.tanh(x), math.exp(x)),
        *(math.log(abs(x)), math.log(abs(x), 3), math.sqrt(abs(x)), math.fmod(x, y)),
        *(math.hypot(x, y), math.hypot(x, y, b.i), math.dist((x, 1), (y, b.j))),
        *(math.floor(x), math.ceil(x), int(x), round(x), round(b.i / 2), round(x, 2)),
        *(round(b.i * 0.005, 2), round(b.i / 8, 2), math.radians(x), math.degrees(x)),
        *(math.isclose(x, y, abs_tol=1), math.copysign(1, x), sum([x, y, 0.1, 1e9, -1e9])),
    )


def chance(b):
    rng, deck = b.rng, [1, 2, 3, 4, 5]
    rng.shuffle(deck)
    return (
        *(rng.random(), rng.uniform(-1, b.x), rng.randint(-3, 40), rng.randrange(0, 50, 5)),
        *(rng.gauss(1, 2), rng.normalvariate(0, 1), rng.expovariate(2), rng.triangular(0, 3, 1)),
        *(rng.choice(b.row), rng.choice(list(Heading)).value[1], rng.getrandbits(40), *deck),
        *rng.sample(range(10), 2),
        *rng.sample(range(100), 3),
        rng.choices([5, 6, 7], weights=[1, 2, b.y + 6])[0],
    )


def sequences(b):
    row = b.row
    row[b.i % 4], row[b.j % 4] = row[b.j % 4], row[b.i % 4]
    positive = [each for each in (b.i, b.j, *row) if each > 0]
    first, *rest = row
    return (
        *(row[-1], row[b.i % 4 - 4], row[b.x > 0], len(positive), sum(positive), first, *rest),
        *(min(row), max(positive, default=0), max(range(4), key=row.__getitem__), row.index(2)),
        *sorted(row, key=lambda each: (each - b.i) % 3, reverse=True),
        *row[::-1],
        *(sum(row[b.i :]), sum(row[: b.j : 2]), b.i in row, row == [0, 1, 2, 3], row.count(b.i)),
        *(sum(i * v for i, v in enumerate(reversed(row), 1)), sum(map(abs, positive))),
        *((b.i, b.j) < (0, 3), any(v == b.i for v in row), all(row), sum(range(b.i, b.j, -2))),
        sum(a * c for a, c in itertools.product(row, range(2))),
    )


def grids(b):
    b.grid[b.i][b.j] += 1
    if b.x > 3:
        b.grid = [[(cell + r) % 5 for cell in line] for r, line in enumerate(b.grid)]
    if b.y > 3:
        b.grid[b.i] = [b.j] * 12
    b.board = (*b.board[1:], b.i)
    columns = [sum(column) for column in zip(*b.grid, strict=True)]
    return columns[b.j], MAZE[b.i % 3][b.j % 5] == "#", TABLE[b.i % 3, b.j % 2], b.board[b.j % 9]


def arrays(b):
    b.cells[b.i % 3, b.j % 4] += b.x
    b.cells[0][b.i % 4] = b.j
    return *b.cells.shape, sum(b.cells.copy().flatten()), max(b.cells[1]), TABLE[b.i % 3][-1]


def indices_that_might_be_none(b):
    column = [None, b.j % 4][b.i < 10]
    taken, b.cells[b.i % 3, column] = b.cells[b.i % 3, column], b.j
    b.cells[0][column] += 1
    return taken, b.cells[1][column] + 1, b.cells[..., column].sum(), b.cells[None, 0, column].sum()


def lists_that_grow(b):
    b.trail.insert(0, (b.i, b.j))
    b.trail += [(0, 0)] * 4
    if b.x > 0:
        b.trail.pop()
    b.queue.append(Body(b.x))
    if len(b.queue) > 3:
        b.left.x = b.queue.popleft().x
    b.row = [each for each in [*b.row, b.i] if each != b.j][-6:]
    return len(b.trail), (b.j, b.i) in b.trail[1:], b.left.x, b.queue[-1].x, sum(b.row)


def objects(b):
    me, other = (b.left, b.right) if b.i > 0 else (b.right, b.left)
    me.x += b.x
    other.hits += 1
    for body in [body for body in b.bodies if body.x < b.x]:
        body.hits += 1
    nearest = min(b.bodies, key=lambda body: abs(body.x - b.y))
    nearest.x += 0.25
    if b.j > 5:
        fresh = Body(b.y)
        b.bodies[b.i % 3] = fresh
        fresh.hits = 100
    twin = dataclasses.replace(b.left, hits=0)
    twins = copy.deepcopy(b.bodies)
    twins[0].hits = -1
    return (
        *(b.left.x, b.right.hits, twin == b.left, me is b.left, twins[1].x, b.counter.tick()),
        *(body.hits for body in b.bodies),
        *(Doubler().tick(), sum(each.hits for each in OBSTACLES if each.x < b.x)),
    )


def rearranging(b):
    b.bodies = [body for body in b.bodies if body.hits != b.i]
    b.bodies = [*b.bodies[-4:], Body(b.x)]
    if b.j > 0:
        b.bodies = sorted(b.bodies, key=lambda body: body.x)
    b.bodies[0].hits += 1
    return [body.x + body.hits for body in b.bodies]


def values(b):
    b.heading = Heading((0, 1)) if b.i > 3 else Heading.LEFT if b.i < -3 else b.heading
    b.target = Spot(b.i, column=b.j) if b.x > 1 else None if b.x < -1 else b.target
    b.stock["wood" if b.i > 0 else "iron"] += b.x
    b.note = f"{b.i} points"
    tile, pair = Tile(b.j % 3), Pair(b.x)._replace(second=b.y)
    return (
        *(*b.heading.value, b.heading.is_vertical, b.heading.name == "UP", tile + 1, tile > 0),
        *(b.target.row if b.target else -1, b.target == Spot(1), Card(b.i) == Card(1), *pair),
        *(sum(b.stock.values()), {1: 10, 2: 20}.get(b.i, 0), b.i in {1, 5}, Tile.PIT is tile),
        *(2 * Vector2(b.x, b.y) - (1, 1)),
    )


def evens(limit):
    for number in range(limit):
        if number % 2 == 0:
            yield number


@functools.cache
def scaled(value, *more, factor=2):
    return factor * (value + sum(more))


plus_one = functools.partial(scaled, 1)


def control(b):
    total = 0

    def add(amount=1):
        nonlocal total
        total += amount

    for number in evens(b.i + 9):
        if number == b.j:
            break
        if number == 4:
            continue
        add(number / 2)
    else:
        add()
    steps, left = 0, abs(b.i)
    while (left := left // 2) > 0:
        steps += 1
    match b.j % 3, b.i > 0:
        case 0, True:
            kind = 1
        case (1 | 2, _) if b.x > 0:
            kind = 2
        case _:
            kind = 3
    return total, steps, kind, scaled(b.x, 1, b.y, factor=3), plus_one(b.i)


def sharing(b):
    if b.i > 6:
        b.left = b.right
    old = b.left
    if b.j > 0:
        b.left, b.right = Body(b.x), b.left
    b.right.hits += 1
    row = [b.i]
    twice, thrice = [row, row], [[b.j]] * 3
    twice[0][0] += 1
    thrice[1][0] -= 1
    if b.x > 3:
        b.left.colour = 1
    return old.x, old.hits, b.left is b.right, row[0], thrice[2][0], hasattr(b.right, "colour")


def factorial(n):
    return 1 if n <= 0 else n * factorial(n - 1)


def errors_and_recursion(b):
    try:
        share = 1 / b.i
    except ZeroDivisionError:
        share = 0
    return share, factorial(b.i), len(set(b.row)), np.clip(b.x, 0, 1)


def weigh(value):
    if isinstance(value, dict):
        return sum([weigh(each) for each in value.values()])
    if isinstance(value, (tuple, list, set)):
        return 1 + sum([weigh(each) for each in value])
    return len(value) if isinstance(value, str) else value or 0


def recursion_over_mixed_data(b):
    pair, pairs = (b.i, b.j), tuple((n, b.j) for n in range(b.i))
    parts = {"a": pairs, "b": pair if b.j else None, "c": [b.i], "d": "text", "e": b.x, "f": {b.j}}
    return (weigh(parts),)


COMPILE = (
    *(operators, flags, maths, chance, sequences, grids, arrays),
    *(lists_that_grow, objects, rearranging, values, control, sharing, errors_and_recursion),
    *(recursion_over_mixed_data, indices_that_might_be_none),
)


def outgrows_64_bits(b):
    return ((b.i + 20) ** 30 % 7,)


# In each of these, a line to blame is marked with a part of what the user is told.


def prints(b):
    print(end="")  # event
    return ()


def draws_from_the_module(b):
    return (random.random() * 0,)  # `rng`


def changes_a_global(b):
    OBSTACLES[0].hits = 0  # state
    return ()


def has_several_obstacles(b):
    found = re.match("a", b.note)  # re.match
    if b.i > 8:
        b.x = Fraction(b.i, 3)  # Fraction
    for _ in range(b.j):
        with contextlib.nullcontext():  # with
            pass
    return (bool(found),)


REFUSED = prints, draws_from_the_module, changes_a_global, has_several_obstacles
