"""Whole matches under numba: a game's own rules, and many networks side by side.

Importing this package does not import numba; the first match does.
"""

from aig.agents.neural.compiled.batch import (
    Batch,
    KernelBatch,
    Team,
    can_compile,
    has_numba,
    play_batches,
)
from aig.agents.neural.compiled.genomes import play_genomes

__all__ = [
    "Batch",
    "KernelBatch",
    "Team",
    "can_compile",
    "has_numba",
    "play_batches",
    "play_genomes",
]
