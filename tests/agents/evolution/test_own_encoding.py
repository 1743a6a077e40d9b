import json
import os
from pathlib import Path

import pytest

from aig import AigError
from aig.agents.evolution import evolve
from aig.agents.neural import load_genome
from aig.cli import main
from aig.games.pong import Pong

SOURCE = """
import os
from aig import Encoding
from aig.games.pong import Pong

print("loaded in", os.getpid())
UP, DOWN = Pong.commands.all[:2]

def encode(sight):
    return ((sight.ball_y - sight.my_y) / 100.0,)

def decode(outputs, sight):
    return UP if outputs[0] > 0.0 else DOWN

GAP = Encoding(name="gap", inputs=["gap"], outputs=["up"], encode=encode, decode=decode)
"""
SMALL = {"opponents": "tracker", "population": 8, "rounds": 1, "validation": 4, "jobs": 1}


@pytest.fixture(autouse=True)
def in_a_folder_with_an_encoding(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(SOURCE)


@pytest.mark.slow
def test_its_champion_meets_others_in_its_own_process_and_without_the_file(capfd):
    result = evolve(Pong(), encoding="mine.py:GAP", generations=3, out="run", **SMALL)
    assert result.genome.network.shape == (1, 8, 1)
    assert result.trials[0].means["returns"] > 0.5
    Path("mine.py").unlink()
    capfd.readouterr()
    assert load_genome(result.champion) == result.genome
    with pytest.raises(SystemExit) as stop:
        main("tournament pong run/champion.json idle --rounds 2 --jobs 1 --json".split())  # noqa: SIM905
    printed = capfd.readouterr()
    assert stop.value.code == 0
    standings = {row["name"]: row for row in json.loads(printed.out)["standings"]}
    assert (standings.keys(), standings["champion"]["faults"]) == ({"champion", "idle"}, {})
    assert f"loaded in {os.getpid()}" not in printed.out + printed.err


def test_a_game_without_encodings_can_evolve_resume_and_start_again():
    class Bare(Pong):
        encodings = ()

    own = {**SMALL, "encoding": "mine.py"}
    evolve(Bare(), generations=1, out="run", hidden=3, **own)
    assert evolve(Bare(), generations=2, out="run", **own).generations == 2
    for start in ("run", "run/champion.json"):
        assert evolve(Bare(), generations=1, start=start, **own).genome.network.shape == (1, 3, 1)
        with pytest.raises(AigError, match="name that encoding again"):
            evolve(Bare(), generations=1, start=start, **SMALL)
    with pytest.raises(AigError, match="give that setting again"):
        evolve(Bare(), generations=3, out="run")
    Path("mine.py").write_text(SOURCE.replace('["gap"]', '["gap", "more"]'))
    with pytest.raises(AigError, match=r"1 inputs and 1 outputs, which mine\.py no longer has"):
        evolve(Bare(), generations=3, out="run", **own)


@pytest.mark.parametrize(
    ("source", "name", "message"),
    [
        (SOURCE, "mine.py:GAB", "Did you mean 'GAP'"),
        (SOURCE + "OTHER = GAP", "mine.py", "Choose mine.py:GAP or mine.py:OTHER"),
        ("x = 1", "mine.py", "has no Encoding"),
        ("import neighbour", "mine.py", "can import only the game and packages"),
        (SOURCE, "missing.py:GAP", "no encoding file missing.py"),
        (SOURCE, Pong.encodings[0], "put yours in a file"),
    ],
)
def test_mistakes_are_named(source, name, message):
    Path("mine.py").write_text(source)
    with pytest.raises(AigError, match=message):
        evolve(Pong(), encoding=name, generations=1, **SMALL)


@pytest.mark.slow
def test_grown_networks_and_their_encoding_travel_to_workers(monkeypatch):
    monkeypatch.setattr("aig.agents.evolution.report.PYTHON_MATCHES", 2)
    own = {**SMALL, "optimiser": "neat", "generations": 2}
    compiled = evolve(Pong(), encoding="mine.py", **own)
    # Text does not compile, so these matches go through the frame loop.
    Path("slow.py").write_text(SOURCE.replace("outputs[0] >", "float(repr(outputs[0])) >"))
    in_python = evolve(Pong(), encoding="slow.py", **own | {"jobs": 2})
    assert (in_python.trials[0].matches, in_python.genome.weights) == (2, compiled.genome.weights)
