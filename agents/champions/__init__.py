"""Evolved genomes that ship as entrants, one folder per game."""

from pathlib import Path

from aig.agents.neural import NeuralAgent, load_genome
from aig.core.agent import AnyAgent
from aig.core.game import AnyGame
from aig.core.registry import is_built_in


def champions(game_type: type[AnyGame]) -> dict[str, type[AnyAgent]]:
    """A game's champions, each named after its file."""
    if not is_built_in(game_type):
        return {}
    files = sorted((Path(__file__).parent / game_type.name).glob("*.json"), key=lambda f: f.stem)
    return {f.stem: NeuralAgent.class_for(load_genome(f, game_type), f.stem) for f in files}
