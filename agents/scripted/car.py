"""Drivers of rising strength."""

from aig.core.agent import Agent
from aig.core.reflex import Reflex
from aig.games.car import Car, CarView, Command
from aig.games.car.rules import Sight


def stand_still(sight: Sight) -> Command:
    return Command(0.0, 0.0)


def cruise(sight: Sight) -> Command:
    room = sight.right + sight.front_right - sight.left - sight.front_left
    return Command(turn=0.3 * room, engine=0.3)


def drive(sight: Sight) -> Command:
    # Each wall pushes the car away, the harder the nearer it is.
    push = 5 / sight.left + 8 / sight.front_left - 8 / sight.front_right - 5 / sight.right
    # Something straight ahead pushes neither way, so the wider gap beside it pulls.
    pull = (sight.front_right - sight.front_left) / sight.front
    safe_speed = 2 + 0.7 * sight.front
    return Command(turn=push + pull, engine=safe_speed - sight.speed)


class Idle(Reflex[Car]):
    """Never moves."""

    policy = stand_still


class Random(Agent[Car]):
    """Steers at random, with a random foot on the accelerator."""

    def decide(self, state_view: CarView, dt: float) -> Command:
        return Command(turn=self.rng.uniform(-1, 1), engine=self.rng.random())


class Cruiser(Reflex[Car]):
    """Steers towards the side with more room, and never brakes."""

    policy = cruise


class Driver(Reflex[Car]):
    """Keeps away from the walls, and slows down when the road ahead is short."""

    policy = drive


AGENTS = {"idle": Idle, "random": Random, "cruiser": Cruiser, "driver": Driver}
