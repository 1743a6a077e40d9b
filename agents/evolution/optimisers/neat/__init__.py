"""NEAT, after Stanley and Miikkulainen (2002): it grows a network's shape with its weights."""

from aig.agents.evolution.optimisers.neat.optimiser import Neat
from aig.agents.evolution.optimisers.neat.tuning import NeatTuning

__all__ = ["Neat", "NeatTuning"]
