"""A match's first state need not look like the one before it."""

import random
from collections import deque
from dataclasses import dataclass

import numpy as np
import pytest

pytest.importorskip("llvmlite")

from aig.compiled import CannotCompile
from aig.compiled.code import Knowledge
from aig.compiled.forms import admit
from aig.compiled.memory import Block, Region
from aig.compiled.packing import pack
from tests.compiled.snippets import Body, Heading, Spot, Tile


@dataclass
class Box:
    content: object


def new_block():
    return Block(Knowledge(0), Region.MATCH)


@pytest.mark.parametrize(
    ("first", "later"),
    [
        (True, 2),
        (1, 0.5),
        (1, Tile.WALL),
        (None, Spot(1, 2)),
        ([1, 2], [1, 2, 3]),
        ([1, 2], [1, 2.5]),
        ([0, 1], [Tile.FLOOR, Tile.WALL]),
        ([Heading.UP, Heading.DOWN], [Heading.UP, Heading.LEFT]),
        ([Heading.UP, Heading.DOWN], [Heading.UP, 3]),
        ((1, 2), (1, 2, 3)),
        ((1, 2), tuple(range(20))),
        ({"a": 1}, {"b": 2}),
        (Body(1), Body(0.5)),
        (np.zeros(2, int), np.full(2, 0.5)),
    ],
    ids=repr,
)
def test_a_later_state_gets_the_room_that_it_needs(first, later):
    block, surveyed = new_block(), new_block()
    admit(surveyed, Box(first))
    admit(surveyed, Box(later))
    pack(block, Box(first))
    version = block.knowledge.version

    cells = pack(block, Box(later))

    assert block.knowledge.version > version
    assert len(cells) == len(pack(surveyed, Box(later)))
    assert cells != pack(block, Box(first))


@pytest.mark.parametrize(
    ("first", "later", "message"),
    [
        ([[0], [0]], [[0]] * 2, "also holds elsewhere"),
        ([random.Random(0), random.Random(0)], [random.Random(0)] * 2, "also holds elsewhere"),
        (1, 2**63, "more than 64 bits"),
        ([1], [2**63], "more than 64 bits"),
        (np.zeros(2), np.zeros(2, np.float32), "array of float32"),
        (deque([1]), deque([1], maxlen=1), "holds a deque"),
    ],
)
def test_a_later_state_is_refused_as_the_first_would_be(first, later, message):
    block = new_block()
    pack(block, Box(first))
    with pytest.raises(CannotCompile, match=f"Box.content .*{message}"):
        pack(block, Box(later))
