"""Pong's vocabulary."""

import enum
from typing import ClassVar

import attrs

from aig.core.events import Event


class Command(enum.Enum):
    GO_UP = 0
    GO_DOWN = 1
    STOP = 2
    DO_NOTHING = 3
    """Keep the paddle's speed as it is."""


class Object(enum.Enum):
    BALL = 0
    LEFT_PADDLE = 1
    RIGHT_PADDLE = 2
    MY_PADDLE = 3
    OPPONENT_PADDLE = 4
    TOP_WALL = 5
    BOTTOM_WALL = 6
    LEFT_WALL = 7
    RIGHT_WALL = 8


class Property(enum.Enum):
    POSITION = 0
    VELOCITY = 1
    SIZE = 2


@attrs.frozen
class Hit(Event):
    """The ball (`first`) has touched a paddle or a wall (`second`)."""

    stream: ClassVar[str] = "hits"

    first: Object
    second: Object

    def __str__(self) -> str:
        return f"the ball hits the {self.second.name.lower().replace('_', ' ')}"
