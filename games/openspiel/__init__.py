"""OpenSpiel's games, each named like `openspiel:connect_four`.

An agent subclasses `Agent[OpenSpiel]` to play any of them, or names one by its class, which is made
when it is first asked for: `from aig.games.openspiel import ConnectFour`.
"""

import importlib.util

if importlib.util.find_spec("pyspiel") is None:
    advice = "OpenSpiel is not installed. Run: python -m pip install open_spiel"
    raise ModuleNotFoundError(advice, name="pyspiel")

from aig.games.openspiel.bots import agents_for
from aig.games.openspiel.catalogue import find_game, game_class, listings
from aig.games.openspiel.game import OpenSpiel, OpenSpielView, Sight

__all__ = ["OpenSpiel", "OpenSpielView", "Sight", "agents_for", "find_game", "listings"]
__getattr__ = game_class
