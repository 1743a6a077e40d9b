"""The codec for states."""

import collections
import copy
import dataclasses
import enum
import fractions
import json
import math
import random
from typing import NamedTuple

import attrs
import numpy as np
import pytest

from aig import Choice, Game, Vector2
from aig.core.replays.states import StateCodec, UnfitState

WORLD = (print, np.zeros(10_000))


class Suit(enum.Enum):
    HEART = object()


class Mood(enum.Flag):
    GLAD = 1
    TIRED = 2


class Card(NamedTuple):
    suit: Suit
    place: Vector2


@attrs.frozen
class Rule:
    limit: float


@dataclasses.dataclass(slots=True)
class Hand:
    cards: list


class Table:
    def __init__(self):
        self.world = WORLD
        self.things = None


class Cards(Game):
    commands = Choice([0])
    observe = step = is_over = score = None

    def start(self, seats, rng):
        return Table()


def encoded(things):
    table = Table()
    table.things = things
    return json.dumps(StateCodec(Cards(), 2, 0).encode(table))


def decoded(text):
    return StateCodec(Cards(), 2, 0).decode(json.loads(text), Table())


@pytest.mark.parametrize(
    "things",
    [
        [None, True, 2**70, -0.0, 0.1 + 0.2, math.inf, "é\0"],
        Hand([Card(Suit.HEART, Vector2(1, 2.0)), Rule(3.0), Mood.GLAD | Mood.TIRED]),
        {(1, 2): {3}, "a": frozenset([Suit.HEART]), 4: ("list", ["again", 0])},
        [collections.deque([1, 2], maxlen=2), collections.Counter("aab")],
        [np.arange(6, dtype=np.int8).reshape(2, 3), np.zeros((0, 2)), np.float32(0.1), np.True_],
    ],
)
def test_a_state_comes_back_with_its_types(things):
    assert repr(decoded(encoded(things)).things) == repr(things)


def test_a_generator_goes_on_where_it_was():
    rng = random.Random(5)
    rng.gauss()
    twin = decoded(encoded(rng)).things
    assert [twin.gauss(), twin.random()] == [rng.gauss(), rng.random()]


def test_one_object_stays_one_object():
    hand = Hand([])
    hand.cards.append(hand)
    first, second, third = decoded(encoded([hand, hand, copy.copy(hand)])).things
    assert first is second is first.cards[0]
    assert third is not first
    assert third.cards is first.cards


def test_what_every_match_shares_is_left_out():
    assert len(encoded(None)) < 100
    assert decoded(encoded(None)).world is WORLD


@pytest.mark.parametrize("thing", [fractions.Fraction(1), len, np.array([None]), iter([])])
def test_other_things_are_unfit(thing):
    with pytest.raises(UnfitState):
        encoded(thing)


@pytest.mark.parametrize(
    "data",
    [
        ["object", "Fraction", {}],
        ["object", "subprocess.Popen", {}],
        ["object", "StateCodec", {}],
        ["named", "Hand", 1],
        ["enum", "Hand", "cards"],
        ["object", "Hand", {}],
        ["object", "Table", {"world": 1, "things": 1, "__class__": 1}],
        ["array", "O", [1], [1]],
        ["list", ["shared"]],
        ["again", 3],
        {"a": 1},
    ],
)
def test_only_the_games_own_classes_are_built_and_only_whole(data):
    with pytest.raises(UnfitState):
        decoded(json.dumps(data))
