"""Small tracks and races for the car's tests."""

from aig import Agent, GameSystem
from aig.games.car import Car, Command


def field(*walls, checkpoints=((0, 0, 1), (100, 0, 1)), heading=0):
    """Open ground, with the start at the origin."""
    return {
        "start": {"x": 0, "y": 0, "heading_degrees": heading},
        "walls": list(walls),
        "checkpoints": list(checkpoints),
    }


class Steady(Agent[Car]):
    def __init__(self, turn=0.0, engine=0.0):
        self.command = Command(turn, engine)

    def decide(self, state_view, dt):
        return self.command


def race(game, *agents, seed=0, **options):
    system = GameSystem(game if isinstance(game, Car) else Car(game, jitter=False), seed, **options)
    for agent in agents:
        system.register_agent(agent)
    system.start()
    return system
