"""The methods of lists, tuples, arrays, dicts and random generators."""
# mypy: ignore-errors

import copy
import math
import random
from collections import deque

import numpy as np

from aig.compiled.library import MISSING, copy_of, found, indexable, move, push, resize, stands_for


@stands_for(list.append, deque.append)
def append(items, item):
    resize(items, len(items) + 1)
    push(items, item)


@stands_for(list.extend, deque.extend)
def extend(items, more):
    for item in more:
        items.append(item)


@stands_for(list.insert, deque.insert)
def insert(items, index, item):
    count = len(items)
    index = min(max(index + count if index < 0 else index, 0), count)
    resize(items, count + 1)
    for place in range(count, index, -1):
        move(items, place - 1, place)
    items[index] = item


@stands_for(deque.appendleft)
def append_left(items, item):
    insert(items, 0, item)


@stands_for(list.pop, deque.pop)
def pop(items, index=-1):
    item, count = copy_of(items[index]), len(items)
    for place in range(index + count if index < 0 else index, count - 1):
        move(items, place + 1, place)
    resize(items, count - 1)
    return item


@stands_for(deque.popleft)
def pop_left(items):
    return pop(items, 0)


@stands_for(list.remove, deque.remove)
def remove(items, item):
    pop(items, items.index(item))


@stands_for(list.clear, deque.clear)
def clear(items):
    resize(items, 0)


@stands_for(list.copy)
def copy_list(items):
    return list(items)


@stands_for(np.ndarray.shape)
@property
def shape(array):
    return (len(array), *array[0].shape) if isinstance(array[0], np.ndarray) else (len(array),)


@stands_for(np.ndarray.flatten, np.ndarray.ravel)
def flatten(array):
    rows = array if isinstance(array[0], np.ndarray) else (array,)
    return tuple(cell for row in rows for cell in row)


@stands_for(copy.deepcopy, np.ndarray.copy)
def deepcopy(value):
    return copy_of(value)


def rearranged(items):
    """A copy of a list of objects is as good as the list, unless it holds one of them twice."""
    for index in range(len(items)):
        if any(items[index] is items[earlier] for earlier in range(index)):
            raise ValueError("a list holds one object twice")
    return copy_of(items)


def assign_slice(items, indices, values):
    values = list(values)
    if len(indices) == len(items) and len(values) != len(items):
        resize(items, len(values))
        indices = range(len(values))
    for index, value in zip(indices, values, strict=True):
        items[index] = value


@stands_for(list.reverse)
def reverse(items):
    for index in range(len(items) // 2):
        items[index], items[-1 - index] = items[-1 - index], items[index]


@stands_for(list.sort)
def sort(items, *, key=None, reverse=False):
    for index, item in enumerate(sorted(items, key=key, reverse=reverse)):
        items[index] = item


@stands_for(list.index, tuple.index, deque.index)
def index_(items, wanted):
    return next(index for index, item in enumerate(items) if item == wanted)


@stands_for(list.count, tuple.count, deque.count)
def count_(items, wanted):
    return sum(item == wanted for item in items)


@stands_for(list.__getitem__, tuple.__getitem__, dict.__getitem__)
def get_item(items, key):
    return items[key]


@stands_for(dict.get)
def get(mapping, key, default=None):
    return mapping[key] if key in mapping else default  # noqa: SIM401


@stands_for(dict.keys)
def keys(mapping):
    return indexable(mapping)


@stands_for(dict.values)
def values_(mapping):
    return tuple(mapping[key] for key in mapping)


@stands_for(dict.items)
def items_(mapping):
    return tuple((key, mapping[key]) for key in mapping)


def member(enum_type, value):
    return found(next((each for each in enum_type if each.value == value), MISSING))


# The Mersenne Twister, from which `random.Random`'s own source derives all else.

_WORDS, _SHIFT = 624, 397


def _next_word(rng):
    """Python renews all the words when it has used them up. Renewing each as it is needed gives
    the same ones, in less code: `index` stays at `_WORDS` or above from then on."""
    words, index = rng.words, rng.index
    if index >= _WORDS:
        index -= _WORDS
        mixed = (words[index] & 0x80000000) | (words[index + 1 - _WORDS] & 0x7FFFFFFF)
        words[index] = words[index + _SHIFT - _WORDS] ^ (mixed >> 1) ^ (-(mixed & 1) & 0x9908B0DF)
    rng.index = _WORDS if index == _WORDS - 1 else rng.index + 1
    word = words[index]
    word ^= word >> 11
    word ^= (word << 7) & 0x9D2C5680
    word ^= (word << 15) & 0xEFC60000
    return word ^ (word >> 18)


@stands_for(random.Random.random)
def random_(rng):
    high, low = _next_word(rng) >> 5, _next_word(rng) >> 6
    return (high * 2.0**26 + low) * 2.0**-53


@stands_for(random.Random.getrandbits)
def getrandbits(rng, count):
    if count > 32:
        return _next_word(rng) | (_next_word(rng) >> (64 - count)) << 32
    return _next_word(rng) >> (32 - count) if count else 0


@stands_for(random.Random.sample)
def sample(rng, population, k):
    """Python draws from a pool if that takes less room than a set, and otherwise draws again."""
    count, chosen = len(population), []
    if not 0 <= k <= count:
        raise ValueError("a sample is larger than its population")
    if count <= 21 + (4 ** math.ceil(math.log(k * 3, 4)) if k > 5 else 0):
        pool = list(range(count))
        while len(chosen) < k:
            index = rng.randrange(count - len(chosen))
            chosen.append(pool[index])
            pool[index] = pool[count - len(chosen)]
    while len(chosen) < k:
        if (index := rng.randrange(count)) not in chosen:
            chosen.append(index)
    return [population[chosen[index]] for index in range(k)]
