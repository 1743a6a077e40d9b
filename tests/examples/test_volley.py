import json
import random
import sys
from pathlib import Path

import pytest

from aig import ObservationTarget
from aig.testing import check_game
from aig.usercode.games import load_game

VOLLEY = Path(__file__).parents[2] / "examples" / "volley.py"


@pytest.fixture(scope="module")
def game():
    return load_game(str(VOLLEY))


def test_it_conforms(game):
    check_game(game, matches=2)


def test_every_recorded_frame_of_the_original_matches(game, shared):
    volley = sys.modules[type(game).__module__]
    for line in (shared / "volley" / "frames.jsonl").read_text().splitlines():
        frame = json.loads(line)
        before, after = frame["before"], frame["after"]
        ball, *slimes = (volley.Body(*before[name]) for name in ("ball", "left", "right"))
        court = volley.Court(random.Random(0), ball, slimes, [5, 5], before["wait"])
        game.step(court, [volley.Buttons(*held) for held in frame["buttons"]], ObservationTarget())
        bodies = {"ball": court.ball, "left": slimes[0], "right": slimes[1]}
        for name in bodies.keys() & after.keys():
            assert bodies[name].seen_from(1) == pytest.approx(after[name], abs=1e-9)
        assert court.wait == after.get("wait", 30)
        assert court.lives == {None: [5, 5], "left": [5, 4], "right": [4, 5]}[frame.get("point")]
