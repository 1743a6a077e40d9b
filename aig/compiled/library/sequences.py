"""Functions that loop over sequences, or make one from another."""
# mypy: ignore-errors

import bisect
import itertools
import operator
from dataclasses import dataclass

from aig.compiled.library import MISSING, found, indexable, require_unshared, stands_for


@dataclass(frozen=True)
class Range:
    start: int
    step: int
    count: int

    def __len__(self):
        return self.count

    def __getitem__(self, index):
        if not -self.count <= index < self.count:
            raise IndexError
        return self.start + (index + self.count if index < 0 else index) * self.step

    def __contains__(self, number):
        steps, rest = divmod(number - self.start, self.step)
        return rest == 0 and 0 <= steps < self.count


@stands_for(range)
def range_(start, stop=None, step=1):
    if stop is None:
        start, stop = 0, start
    return Range(start, step, max(-((start - stop) // step), 0))


@dataclass(frozen=True)
class Picked:
    """The items at some indices."""

    items: object
    indices: object

    def __len__(self):
        return len(self.indices)

    def __getitem__(self, index):
        return self.items[self.indices[index]]


def sliced(items, start, stop, step):
    step, count = 1 if step is None else step, len(items)
    low, high = (0, count) if step > 0 else (-1, count - 1)

    def place(index, otherwise):
        if index is None:
            return otherwise
        return min(max(index + count if index < 0 else index, low), high)

    first, last = (low, high) if step > 0 else (high, low)
    return Picked(items, range(place(start, first), place(stop, last), step))


@stands_for(reversed)
def reversed_(items):
    return sliced(indexable(items), None, None, -1)


@dataclass(frozen=True)
class Joined:
    first: object
    second: object

    def __len__(self):
        return len(self.first) + len(self.second)

    def __getitem__(self, index):
        count = len(self.first)
        return self.first[index] if index < count else self.second[index - count]


def repeated(items, times):
    count = len(items)
    return (require_unshared(items[index % count]) for index in range(count * times))


@dataclass(frozen=True)
class Zipped:
    sources: tuple
    count: int

    def __len__(self):
        return self.count

    def __getitem__(self, index):
        return tuple(source[index] for source in self.sources)


@stands_for(zip)
def zip_(*sources, strict=False):
    sources = tuple(indexable(source) for source in sources)
    count = min(len(source) for source in sources)
    if strict and count != max(len(source) for source in sources):
        raise ValueError("zip() is given sequences of different lengths")
    return Zipped(sources, count)


@stands_for(enumerate)
def enumerate_(iterable, start=0):
    items = indexable(iterable)
    return Zipped((range(start, start + len(items)), items), len(items))


@stands_for(map)
def map_(function, *sources):
    return (function(*items) for items in zip(*sources, strict=False))


@stands_for(filter)
def filter_(function, items):
    return (item for item in items if (item if function is None else function(item)))


@stands_for(itertools.product)
def product(first, *others, repeat=1):
    sources = tuple(indexable(source) for source in (first, *others))
    sources = tuple(source for _ in range(repeat) for source in sources)
    rest = tuple(itertools.product(*sources[1:])) if len(sources) > 1 else ((),)
    return ((item, *tail) for item in sources[0] for tail in rest)


@stands_for(itertools.chain)
def chain(*sources):
    return (item for source in sources for item in source)


@stands_for(itertools.pairwise)
def pairwise(items):
    items = indexable(items)
    return zip(items, sliced(items, 1, None, None), strict=False)


@stands_for(itertools.combinations)
def combinations(items, r):
    items = indexable(items)
    if r != 2:
        raise ValueError("combinations() compiles only for pairs")
    return ((items[i], items[j]) for i in range(len(items)) for j in range(i + 1, len(items)))


@stands_for(itertools.repeat)
def repeat_(item, times):
    return (item for _ in range(times))


@stands_for(itertools.accumulate)
def accumulate(items):
    total = 0
    for item in items:
        total += item
        yield total


@stands_for(bisect.bisect_right)
def bisect_right(items, item, lo=0, hi=None):
    hi = len(items) if hi is None else hi
    while lo < hi:
        middle = (lo + hi) // 2
        lo, hi = (lo, middle) if item < items[middle] else (middle + 1, hi)
    return lo


@stands_for(next)
def next_(items, default=MISSING):
    for item in items:
        return item
    return found(default)


@stands_for(any)
def any_(items):
    return next((True for item in items if item), False)


@stands_for(all)
def all_(items):
    return not any(not item for item in items)


def contains(items, wanted):
    return any(item == wanted for item in items)


def same_items(these, those):
    return len(these) == len(those) and all(a == b for a, b in zip(these, those, strict=False))


def in_order(order, these, those):
    for this, that in zip(these, those, strict=False):
        if this != that:
            return order(this, that)
    return order(len(these), len(those))


def _extreme(beats):
    def extreme(*items, key=None, default=MISSING):
        best = record = MISSING
        for item in items[0] if len(items) == 1 else items:
            merit = item if key is None else key(item)
            if record is MISSING or beats(merit, found(record)):
                best, record = item, merit
        return found(default if best is MISSING else best)

    return extreme


stands_for(min)(_extreme(operator.lt))
stands_for(max)(_extreme(operator.gt))


@stands_for(sorted)
def sorted_(items, *, key=None, reverse=False):
    items = indexable(items)
    keys = items if key is None else [key(item) for item in items]
    order = list(range(len(items)))
    for index in range(1, len(items)):
        place, mine = index, keys[index]
        while place and (
            keys[order[place - 1]] < mine if reverse else mine < keys[order[place - 1]]
        ):
            order[place] = order[place - 1]
            place -= 1
        order[place] = index
    return [items[index] for index in order]
