"""The tower: a warrior climbs, level by level, with ever more actions and senses."""

from aig.games.tower.events import (
    Acted,
    Bound,
    Damaged,
    Defeated,
    Exploded,
    Freed,
    Healed,
    Locked,
    Missed,
    Rescued,
    Ticked,
)
from aig.games.tower.game import Tower
from aig.games.tower.names import Action, Command, Direction, Object, Property, Sense, Unit
from aig.games.tower.view import Space, TowerView

__all__ = [
    "Acted",
    "Action",
    "Bound",
    "Command",
    "Damaged",
    "Defeated",
    "Direction",
    "Exploded",
    "Freed",
    "Healed",
    "Locked",
    "Missed",
    "Object",
    "Property",
    "Rescued",
    "Sense",
    "Space",
    "Ticked",
    "Tower",
    "TowerView",
    "Unit",
]
