"""What happens in a turn, and how much of it the warrior may know."""

from collections.abc import Collection
from typing import ClassVar

import attrs

from aig.core.events import Event, ObservationTarget
from aig.core.text import plural
from aig.games.tower.floor import can
from aig.games.tower.names import Action, Direction, Sense, Unit, is_aimed, spoken


class TowerEvent(Event):
    __slots__ = ()

    stream: ClassVar[str] = "turns"


@attrs.frozen
class Acted(TowerEvent):
    """A unit has taken an action. What comes of it follows."""

    unit: Unit
    action: Action
    direction: Direction

    def __str__(self) -> str:
        verb = "does nothing" if self.action is Action.NOTHING else f"{spoken(self.action)}s"
        way = f" {spoken(self.direction)}" if is_aimed(self.action) else ""
        return f"the {spoken(self.unit)} {verb}{way}"


@attrs.frozen
class Locked(TowerEvent):
    """The warrior has spent its turn on an action that the level does not offer."""

    action: Action

    def __str__(self) -> str:
        return f"the warrior tries to {spoken(self.action)}, but that action is still locked"


@attrs.frozen
class Missed(TowerEvent):
    """An action has come to nothing."""

    unit: Unit
    action: Action

    def __str__(self) -> str:
        if self.action is Action.WALK:
            return "the way is blocked"
        return f"the {spoken(self.unit)} finds nobody to {spoken(self.action)}"


@attrs.frozen
class Damaged(TowerEvent):
    unit: Unit
    damage: int
    health: int
    """What it has left."""

    def __str__(self) -> str:
        return f"the {spoken(self.unit)} takes {self.damage} damage, leaving {self.health}"


@attrs.frozen
class Healed(TowerEvent):
    health: int

    def __str__(self) -> str:
        return f"the warrior has {self.health} health"


@attrs.frozen
class Defeated(TowerEvent):
    unit: Unit
    points: int
    """What the warrior earns: nothing, unless it dealt the blow."""

    def __str__(self) -> str:
        reward = f", for {plural(self.points, 'point')}" if self.points else ""
        return f"the {spoken(self.unit)} dies{reward}"


@attrs.frozen
class Bound(TowerEvent):
    unit: Unit

    def __str__(self) -> str:
        return f"the {spoken(self.unit)} is bound"


@attrs.frozen
class Freed(TowerEvent):
    """A bound unit is loose again, and still on the floor."""

    unit: Unit

    def __str__(self) -> str:
        return f"the {spoken(self.unit)} is free of its bonds"


@attrs.frozen
class Rescued(TowerEvent):
    points: int

    def __str__(self) -> str:
        return f"the captive escapes, for {plural(self.points, 'point')}"


@attrs.frozen
class Ticked(TowerEvent):
    fuse: int
    """The turns that are left."""

    def __str__(self) -> str:
        return f"a fuse burns down to {self.fuse}"


@attrs.frozen
class Exploded(TowerEvent):
    def __str__(self) -> str:
        return "a captive's bomb explodes, and nobody survives"


class Narrator(ObservationTarget):
    """Passes every event to spectators, and to the warrior only those that bypass no lock."""

    def __init__(self, audience: ObservationTarget, abilities: int) -> None:
        self._audience = audience
        self._abilities = abilities

    def emit(self, event: Event, to: Collection[int] | None = None) -> None:
        self._audience.emit(event, to if self._warrior_knows(event) else ())

    def _warrior_knows(self, event: Event) -> bool:
        match event:
            case Acted(unit=Unit.WARRIOR) | Locked() | Exploded():
                return True
            case Damaged(unit=Unit.WARRIOR) | Healed():
                return can(self._abilities, Sense.HEALTH)
            case Defeated(points=0):
                return False
            case Missed(unit=Unit.WARRIOR) | Defeated() | Bound() | Rescued():
                return can(self._abilities, Sense.FEEL)
        return False
