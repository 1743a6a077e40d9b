"""Recorded matches for the tests of replays and of all that shows them."""

from aig import GameSystem, Recorder
from aig.core.registry import registered_agents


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
