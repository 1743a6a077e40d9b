"""Optimisers: `ask` one for genomes, then `tell` it their scores. They know nothing of games."""

from aig.agents.evolution.optimisers.archive import Archive
from aig.agents.evolution.optimisers.base import Optimiser, Tuning
from aig.agents.evolution.optimisers.cma import CmaEs
from aig.agents.evolution.optimisers.generational import Generational
from aig.agents.evolution.optimisers.microbial import Microbial
from aig.agents.evolution.optimisers.pgpe import Pgpe
from aig.agents.evolution.optimisers.scores import Scores

OPTIMISERS: dict[str, type[Optimiser]] = {
    "ga": Generational,
    "microbial": Microbial,
    "cma": CmaEs,
    "pgpe": Pgpe,
    "archive": Archive,
}

__all__ = [
    "OPTIMISERS",
    "Archive",
    "CmaEs",
    "Generational",
    "Microbial",
    "Optimiser",
    "Pgpe",
    "Scores",
    "Tuning",
]
