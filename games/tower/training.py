"""How the tower is best evolved, and the original's training grounds."""

from collections.abc import Sequence

from aig.core.learning import Training
from aig.games.tower.boot_camp import load_drills
from aig.games.tower.levels import Level


def advise(levels: Sequence[Level]) -> Training:
    return Training(drills=load_drills)
