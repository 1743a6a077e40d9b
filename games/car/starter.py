"""A driver. Try it with `aig play car THIS_FILE --set track=all --watch`."""

from aig import Agent
from aig.games.car import Car, CarView, Command


class MyAgent(Agent[Car]):
    def decide(self, state_view: CarView, dt: float) -> Command:
        sensors = state_view.sensors

        # This steers towards the side with more room, at one speed. To do better, go faster while
        # sensors.front is long, and brake (a negative engine) when state_view.speed is too high.
        turn = (sensors.right - sensors.left) / 2
        return Command(turn=turn, engine=0.3)
