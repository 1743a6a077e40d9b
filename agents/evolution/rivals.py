"""Who holds the other seat in training."""

import inspect
from collections.abc import Sequence
from typing import Any

from aig.agents.evolution.settings import SELF
from aig.agents.neural import Genome, NeuralAgent
from aig.agents.neural.agent import plain_genome
from aig.core.errors import AigError
from aig.core.game import AnyGame
from aig.core.reflex import Reflex
from aig.entrants.class_entrant import ClassEntrant
from aig.entrants.entrant import Entrant
from aig.entrants.finding import find_entrants

Rival = Entrant | None
"""None in a game that is played alone."""


def find_rivals(game: AnyGame, opponents: Sequence[Any]) -> list[Entrant]:
    """The opponents other than the run's own champions."""
    rivals = find_entrants(game, [opponent for opponent in opponents if opponent != SELF])
    for rival in rivals:
        rival.require_loaded()
        if rival.interactive:
            raise AigError(f"{rival.name} needs a person at the keyboard, so it cannot train.")
    return rivals


def genome_entrant(genome: Genome, name: str) -> Entrant:
    return ClassEntrant(name, name, NeuralAgent.class_for(genome))


def compiled_form(rival: Rival) -> Any:
    """The genome or the policy function by which a rival can play compiled matches, or None."""
    agent_type = rival.agent_type if rival else None
    if agent_type and issubclass(agent_type, Reflex) and agent_type.decide is Reflex.decide:
        policy = inspect.getattr_static(agent_type, "policy", None)
        return policy.__func__ if isinstance(policy, staticmethod) else None
    return plain_genome(agent_type)


def is_deterministic(rival: Rival) -> bool:
    return rival is None or compiled_form(rival) is not None
