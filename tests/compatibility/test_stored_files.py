"""What users stored with a release opens, whole. These files are never made again.

Replays, results, towers and tracks have theirs beside their own tests.
"""

import json
import shutil
from pathlib import Path

import pytest

from aig.agents.evolution import evolve
from aig.agents.neural import load_genome
from aig.entrants.finding import find_entrants
from aig.entrants.match import play_match
from aig.games.car import Car
from aig.games.pong import Pong
from aig.games.tower import Tower

DATA = Path(__file__).with_name("data")


@pytest.mark.parametrize(
    ("game", "rivals", "frames", "score"),
    [
        (Pong(), ["tracker"], 1_712, 1),
        (Tower(level=3, mode="epic"), [], 24, 71),
        (Car(track="meadow"), [], 650, 1),
    ],
    ids=["pong", "tower", "car"],
)
def test_a_version_1_genome_plays_as_it_did(game, rivals, frames, score):
    path = DATA / f"version-1-{game.name}-genome.json"
    stored = json.loads(path.read_text())
    genome = load_genome(path)
    assert (list(genome.weights), genome.origin) == (stored["weights"], stored["origin"])
    result = play_match(game, find_entrants(game, [path, *rivals])).result
    assert (result.frames, result.players[0].score) == (pytest.approx(frames, rel=0.01), score)


@pytest.mark.parametrize("optimiser", ["ga", "cma"])
def test_a_version_1_checkpoint_resumes(tmp_path, optimiser):
    shutil.copy(DATA / f"version-1-{optimiser}-checkpoint.npz", tmp_path / "checkpoint.npz")
    as_stored = evolve(Pong(), generations=10, out=tmp_path)
    assert (as_stored.generations, as_stored.evaluations) == (10, 80)
    assert as_stored.genome.origin["settings"]["optimiser"] == optimiser
    resumed = evolve(Pong(), generations=12, out=tmp_path)
    assert (resumed.history[:10], resumed.evaluations) == (as_stored.history, 96)
    assert resumed.history[-1].champion >= as_stored.history[-1].champion
