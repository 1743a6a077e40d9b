"""The tower's vocabulary."""

import enum
from typing import NamedTuple, Self


class Direction(enum.Enum):
    """Relative to the way a unit faces. The value is the quarter turns clockwise."""

    FORWARD = 0
    RIGHT = 1
    BACKWARD = 2
    LEFT = 3


class Action(enum.Enum):
    WALK = 0
    ATTACK = 1
    REST = 2
    RESCUE = 3
    PIVOT = 4
    SHOOT = 5
    BIND = 6
    DETONATE = 7
    NOTHING = 8


class Sense(enum.Enum):
    """The values follow those of `Action`, so that each ability has a bit of its own."""

    FEEL = 9
    LOOK = 10
    HEALTH = 11
    LISTEN = 12
    DIRECTION_OF_STAIRS = 13
    DIRECTION_OF = 14
    DISTANCE_OF = 15


Ability = Action | Sense


class Unit(enum.Enum):
    WARRIOR = 0
    SLUDGE = 1
    THICK_SLUDGE = 2
    ARCHER = 3
    WIZARD = 4
    CAPTIVE = 5


class Object(enum.Enum):
    """What `get_property` can be asked about. The first four are the spaces in a direction."""

    FORWARD = 0
    RIGHT = 1
    BACKWARD = 2
    LEFT = 3
    WARRIOR = 4
    STAIRS = 5
    OTHER_UNITS = 6


class Property(enum.Enum):
    FEEL = 0
    LOOK = 1
    HEALTH = 2
    LISTEN = 3
    DIRECTION = 4
    DISTANCE = 5
    ABILITIES = 6


class _Command(NamedTuple):
    action: Action
    direction: Direction


class Command(_Command):
    """An action in a direction: by default backward for `PIVOT`, and forward for the others."""

    __slots__ = ()

    def __new__(cls, action: Action, direction: Direction | None = None) -> Self:
        if direction is None or not is_aimed(action):
            direction = Direction.BACKWARD if action is Action.PIVOT else Direction.FORWARD
        return tuple.__new__(cls, (action, direction))

    def __repr__(self) -> str:
        parts = self if is_aimed(self.action) else self[:1]
        shown = (str(part) if isinstance(part, enum.Enum) else repr(part) for part in parts)
        return f"Command({', '.join(shown)})"


def is_aimed(action: Action) -> bool:
    return action is not Action.REST and action is not Action.NOTHING


def spoken(name: enum.Enum) -> str:
    """A name as narration and files spell it, such as "thick sludge"."""
    return name.name.lower().replace("_", " ")


def phrase(command: Command) -> str:
    """A command in words, such as "walk left" or "rest"."""
    return " ".join(map(spoken, command if is_aimed(command.action) else command[:1]))


COMMANDS = tuple(dict.fromkeys(Command(action, way) for action in Action for way in Direction))
ABILITIES: tuple[Ability, ...] = (*(each for each in Action if each is not Action.NOTHING), *Sense)
"""All that a level can unlock."""
