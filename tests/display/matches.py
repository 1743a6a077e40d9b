"""Recorded matches for the tests of replays and of all that shows them."""

from aig import Agent, Choice, Game, GameSystem, Recorder
from aig.core.registry import registered_agents
from aig.scene import Box, Scene


class Doubles(Game):
    """Two teams bid three times, in front of an empty picture."""

    commands = Choice(range(4))
    seats = 4
    teams = ((0, 2), (1, 3))
    dt = 0.5

    def start(self, seats, rng):
        return []

    def observe(self, bids, seat):
        return len(bids)

    def step(self, bids, commands, events):
        bids.append(list(commands))

    def is_over(self, bids):
        return len(bids) == 3

    def score(self, bids, seat):
        return sum(each[seat] for each in bids)

    def scene(self, bids, names):
        return Scene(Box(0, 0, 1, 1), [])


class Bidder(Agent[Doubles]):
    def __init__(self, bid):
        self.bid = bid

    def decide(self, state_view, dt):
        return self.bid


def seated(game, *agents, seed=1):
    system = GameSystem(game, seed, on_fault="forfeit")
    for agent in agents:
        is_name = isinstance(agent, str)
        system.register_agent(registered_agents(type(game))[agent]() if is_name else agent)
    return system


def record(game, *agents, seed=1):
    system = seated(game, *agents, seed=seed)
    recorder = system.attach(Recorder())
    system.run_game()
    return recorder.replay
