"""What generated programs play with: a state that has a value of each sort, and some helpers."""

import bisect  # noqa: F401
import cmath  # noqa: F401
import collections
import copy  # noqa: F401
import dataclasses
import enum
import functools
import heapq  # noqa: F401
import itertools  # noqa: F401
import math  # noqa: F401
import operator  # noqa: F401
import random
import statistics  # noqa: F401
import typing  # noqa: F401
from collections import Counter, defaultdict, deque
from types import SimpleNamespace
from typing import NamedTuple

import attrs
import numpy as np

from aig import Vector2


class Way(enum.Enum):
    NORTH = (0, 1)
    EAST = (1, 0)
    SOUTH = (0, -1)

    @property
    def is_level(self):
        return self.value[1] == 0

    def step(self, cell):
        return cell[0] + self.value[0], cell[1] + self.value[1]


class Turn(enum.IntEnum):
    LEFT = -1
    AHEAD = 0
    RIGHT = 2


class Suit(enum.StrEnum):
    CLUBS = "C"
    HEARTS = "H"


class Face(enum.Enum):
    UP = 1

    def __format__(self, form):
        return "up"


class Card(NamedTuple):
    rank: int
    suit: str = "S"

    @property
    def is_high(self):
        return self.rank > 3


@dataclasses.dataclass(order=True)
class Unit:
    health: int
    x: float = 0.0
    bag: list = dataclasses.field(default_factory=list, compare=False)
    ARMOUR = 2

    def hit(self, power=1):
        self.health -= max(power - self.ARMOUR, 0) % 5
        return self.health

    @property
    def reach(self):
        return self.health % 3

    @reach.setter
    def reach(self, value):
        self.health = value % 7

    @classmethod
    def fresh(cls, health):
        return cls(health)

    @staticmethod
    def halved(number):
        return number // 2


class Boss(Unit):
    ARMOUR = 0

    def __init__(self, health):
        super().__init__(health, 0.5)
        self.__rage = 1

    def hit(self, power=1):
        self.__rage = (self.__rage + 1) % 4
        return super().hit(power + self.__rage)


@dataclasses.dataclass(frozen=True)
class Spot:
    x: int
    y: int = 0


@attrs.define
class Gauge:
    level: int
    note: int = attrs.field(default=0, eq=False)


@attrs.frozen
class Label:
    text: str
    size: int = attrs.field(default=1, converter=abs)


@functools.total_ordering
class Rank:
    __slots__ = ("value",)

    def __init__(self, value):
        self.value = value

    def __eq__(self, other):
        return self.value % 5 == other.value % 5

    def __lt__(self, other):
        return self.value % 5 < other.value % 5

    def __hash__(self):
        return self.value % 5


class Sniffer:
    """Its operators tell a member of an enum from the member's value."""

    def __add__(self, other):
        return isinstance(other, enum.Enum)

    __radd__ = __iadd__ = __lt__ = __gt__ = __eq__ = __add__


class Stack:
    def __init__(self, items):
        self.items = list(items)

    def __len__(self):
        return len(self.items)

    def __iter__(self):
        yield from reversed(self.items)

    def __getitem__(self, index):
        return self.items[-1 - index]

    def __call__(self, number):
        return number + len(self)

    def __setattr__(self, name, value):
        object.__setattr__(self, name, value[:5])

    @functools.cached_property
    def total(self):
        return sum(self.items)


class Link:
    def __init__(self, value, rest=None):
        self.value, self.rest = value, rest

    def depth(self):
        return 1 + (self.rest.depth() if self.rest else 0)


class Oops(ValueError):
    pass


STEPS = [(0, 1), (1, 0), (0, -1), (-1, 0), (1, 1)]
PRIMES = (2, 3, 5, 7, 11, 13, 17, 19, 23, 29)
PRICES = {"a": 1, "b": 2.5, "ab": 4}
SQUARES = {number: number * number for number in range(-4, 12)}
WALLS = frozenset((x, y) for x in range(-3, 4) for y in range(-3, 4) if (x + y) % 3)
WEIGHTS = np.array([0.5, -1.25, 2.0, 0.1])
SWAPS = str.maketrans({"a": "bb", "b": 97, " ": None})
LINKS, GAINS_KEYS = defaultdict(set, {0: {1, 2}, 1: {0}, 2: {0}}), defaultdict(int)
RULES = SimpleNamespace(size=3, prizes=[1, 2.5])
KING = Unit(9)
DOUBLED = functools.partial(pow, exp=2)


def fold(items):
    return items[0] - fold(items[1:]) if items else 0


def checked(number):
    if number % 3 == 0:
        raise Oops(f"{number} is no good")
    return number


def evens(items):
    for item in items:
        if item > 8:
            return
        if item % 2 == 0:
            yield item


def either_way(items, is_backwards):
    if is_backwards:
        return reversed(items)
    return (item + len(items) for item in items)


def spread(first, *others, scale=2):
    return (first + sum(others)) * scale


def twice(function):
    @functools.wraps(function)
    def wrapper(*arguments, **named):
        return 2 * function(*arguments, **named)

    return wrapper


@twice
def gap(a, b=1):
    return a - b


@functools.cache
def ways_up(steps):
    return 1 if steps < 2 else ways_up(steps - 1) + ways_up(steps - 2)


@functools.cache
def is_whole(number):
    return type(number) is int


@functools.lru_cache(typed=True)
def are_flags(first, second):
    return type(first) is bool, type(second) is int


def flood(start, walls):
    seen = set()

    def visit(cell):
        if cell not in seen and cell not in walls and max(map(abs, cell)) < 3:
            seen.add(cell)
            for step in STEPS[:4]:
                visit(moved(cell, step))

    def moved(cell, step):
        return cell[0] + step[0], cell[1] + step[1] + len(seen) * 0

    visit(start)
    return seen


def count_calls(items):
    calls = 0

    def key(item):
        nonlocal calls
        calls += 1
        return -item

    return max(items, key=key, default=0) + calls


class State:
    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.int, self.float, self.number, self.maybe, self.text = 3, 0.5, 0, None, "ab"
        self.list, self.floats, self.rows = [3, 1, 4, 1], [0.5, -2.25], [[1, 2], [3, 4]]
        self.tuple, self.pair, self.texts = (2, 7, 1), (1, 2), ["b", "ab"]
        self.set, self.cells, self.words = {8, 1, 16}, {(0, 1), (2, 2)}, {"a", "bc"}
        self.frozen = frozenset([1, 9])
        self.dict, self.record = {1: 2, 5: -1}, {"gold": 1, "name": "x", "bag": [1]}
        self.counter, self.groups = Counter([1, 1, 2]), defaultdict(list)
        self.deque, self.recent = deque([1, 2, 3]), collections.deque(maxlen=3)
        self.unit, self.link, self.way = Unit(5), Link(1), Way.EAST
        self.units = [self.unit, Boss(4), Unit(2)]
        self.card, self.vector = Card(2), Vector2(1.0, 0.5)
        self.row, self.grid = np.array([0.5, 1.5, -2.5, 3.0]), np.arange(9).reshape(3, 3) - 2
        self.bytes, self.singles = np.array([100, -7, 3, 90], np.int8), np.float32(WEIGHTS)
        self.corner, self.point = self.grid[1:, 1:], 1 - 0.5j


class Clerk:
    def do_add(self, amount):
        return amount + 1

    @staticmethod
    def do_halve(amount):
        return amount / 2

    def talk(self, amount):
        print(amount)


CLERK = Clerk()


class Pipe:
    """It has a `source`, as the compiler's own functions do, but cannot be called."""

    source = 1


PIPE = Pipe()


class Shade(str, enum.Enum):  # noqa: UP042 (unlike a StrEnum's, its text is not its value)
    DARK = "d"
    LIGHT = "l"
