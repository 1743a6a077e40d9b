"""The built-in scripted players: one module per game, each with a dict `AGENTS`."""

import importlib

from aig.core.agent import AnyAgent
from aig.core.game import AnyGame
from aig.core.registry import is_built_in


def scripted_agents(game_type: type[AnyGame]) -> dict[str, type[AnyAgent]]:
    """A game's scripted players by name, weakest first."""
    if not is_built_in(game_type):
        return {}
    return dict(importlib.import_module(f"{__name__}.{game_type.name}").AGENTS)
