"""How the tower is best evolved, and the original's algorithm and training grounds."""

from collections.abc import Sequence

import attrs

from aig.core.learning import Training
from aig.games.tower.boot_camp import load_drills
from aig.games.tower.classic import CLASSIC, original
from aig.games.tower.floor import MAX_TURNS
from aig.games.tower.levels import Level

_DEFAULTS = {
    "population": 256,
    "selection": "lexicase",
    "crossover_rate": 0.5,
    "mutation": "gaussian",
    "mutation_rate": 0.03,
    "mutation_size": 1.0,
    "restart_after": 300,
}
_ORIGINAL = {
    "encoding": CLASSIC.name,
    **{name: value for name, value in attrs.asdict(original()).items() if name != "hidden"},
    "optimiser": "microbial",
    "population": 30,
    "gene_range": 0.5,
    "crossover_rate": 0.7,
    "mutation": "uniform",
    "mutation_rate": 2,
    "mutation_size": 0.5,
    "restart_after": 0,
}


def patience(level: Level) -> int:
    """The turns after which a genome that has not passed is most likely going round in circles."""
    layout = level.layout
    needed = 2 * (layout.width + layout.height) + 5 * len(layout.units)
    return min(max(level.time_bonus, needed), MAX_TURNS)


def advise(levels: Sequence[Level]) -> Training:
    """For training on these levels."""
    matches: dict[str, object] = {"drills": "", "scenario_weights": ()}
    return Training(
        defaults=_DEFAULTS | {"frame_limit": max(map(patience, levels))},
        presets={
            "boot-camp": {"drills": "boot-camp"},
            "combat": matches | {"options": {"level": min(2, len(levels))}},
            "agent": matches | {"options": {"mode": "epic"}},
            "field": matches | {"scenario_weights": tuple(level.number for level in levels)},
            "original": _ORIGINAL,
        },
        drills=load_drills,
    )
