"""The car: race along a track, by five distance sensors, without touching a wall."""

from aig.games.car.game import Car
from aig.games.car.names import Checkpoint, Command, Crash, Finish, Object, Property, Sensors, Stall
from aig.games.car.view import CarView

__all__ = [
    "Car",
    "CarView",
    "Checkpoint",
    "Command",
    "Crash",
    "Finish",
    "Object",
    "Property",
    "Sensors",
    "Stall",
]
