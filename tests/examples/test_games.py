"""The example games get all that the built-in ones do, through the real commands."""

import ast
import json
import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from aig import AccessDenied, Agent, GameSystem, Observer
from aig.testing import check_game

EXAMPLES = Path(__file__).parents[2] / "examples"

QUITTER = """\
import os
from aig import Agent
from fog import Fog

class Quitter(Agent[Fog]):
    def decide(self, state_view, dt):
        os._exit(3)
"""


def aig(folder, command, **environment):
    arguments = [sys.executable, "-m", "aig", *command.split()]
    run = subprocess.run(
        arguments, cwd=folder, env=os.environ | environment, capture_output=True, encoding="utf-8"
    )
    assert run.returncode == 0, run.stdout + run.stderr
    return run.stdout


def ranking(printed):
    return [row["name"] for row in json.loads(printed)["standings"]]


@pytest.fixture
def folder(tmp_path):
    shutil.copy(EXAMPLES / "fog.py", tmp_path)
    shutil.copytree(EXAMPLES / "fog_bots", tmp_path / "bots")
    return tmp_path


@pytest.fixture
def example(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)
    yield __import__
    for name in ("fog", "nim"):
        sys.modules.pop(name, None)


@pytest.mark.parametrize("name", ["nim", "fog"])
def test_it_conforms_using_the_public_interface_alone(name, example):
    check_game(getattr(example(name), name.title())())
    nodes = ast.walk(ast.parse((EXAMPLES / f"{name}.py").read_text()))
    modules = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    assert modules - sys.stdlib_module_names == {"aig"}


def test_looking_ahead_wins_at_nim(example):
    nim = example("nim")

    class Planner(Agent[nim.Nim]):
        def decide(self, state_view, dt):
            stones = state_view.sight["pile", "stones"]
            futures = {take: state_view.simulate(take) for take in (1, 2, 3) if take <= stones}
            return min(futures, key=lambda take: futures[take].sight["pile", "stones"] % 4)

    for seed in range(10):
        system = GameSystem(nim.Nim(), seed)
        system.register_agent(Planner())
        system.register_agent(nim.Guesser())
        assert system.run_game().winner == 0


def test_the_fog_hides_the_gold_the_rival_and_distant_digging(example):
    fog = example("fog")
    greedy = runpy.run_path(str(EXAMPLES / "fog_bots" / "greedy.py"))["Greedy"]
    system, watcher = GameSystem(fog.Fog(nuggets=50)), greedy()
    system.register_agent(watcher)
    system.register_agent(greedy())
    spectator, seen = system.attach(Observer(["game"])), set()
    while system.step():
        view, (me, rival) = system.view(0), system.state.prospectors
        near = fog.steps(me.square, rival.square) <= 2
        lit = {each for each in system.state.gold if fog.steps(me.square, each) <= 2}
        assert set(view.sight.gold) == lit
        if near:
            assert view.get_property("rival", "square", watcher.token) == rival.square
        else:
            with pytest.raises(AccessDenied):
                view.get_property("rival", "square", watcher.token)
        digs = list(spectator)
        assert list(watcher.observer) == [dig for dig in digs if near or dig.seat == 0]
        seen |= {near for dig in digs if dig.seat == 1}
    assert seen == {True, False}


def test_a_tournament_isolates_rates_and_reports(folder):
    (folder / "bots" / "quitter.py").write_text(QUITTER)
    printed = aig(folder, "tournament fog.py bots wanderer --rounds 5 --jobs 2 --out run --json")
    assert ranking(printed) == ["explorer", "greedy", "sweeper", "wanderer", "quitter"]
    best, *_, quitter = json.loads(printed)["standings"]
    assert quitter["high"] < best["low"] < best["rating"] < best["high"]
    assert (best["forfeits"], quitter["forfeits"]) == (0, 40)
    assert "explorer" in (folder / "run" / "report.html").read_text(encoding="utf-8")


def test_a_match_is_replayed_and_drawn_without_its_agents(folder):
    aig(folder, "play fog.py bots/explorer.py bots/greedy.py --set nuggets=20 --record match.json")
    shutil.rmtree(folder / "bots")
    aig(folder, "replay match.json --verify")
    aig(folder, "replay match.json --gif match.gif --width 160 --stop 15")
    with Image.open(folder / "match.gif") as gif:
        assert gif.n_frames > 5


def test_evolution_gives_an_entrant(folder):
    small = "--population 6 --rounds 1 --validation 2 --jobs 1"
    printed = aig(folder, f"evolve fog.py --generations 2 {small} --out run --json")
    assert json.loads(printed)["generations"] == 2
    players = json.loads(aig(folder, "play fog.py run/champion.json --json"))["players"]
    assert [(each["name"], each["fault"]) for each in players] == [
        ("champion", None),
        ("wanderer", None),
    ]


def test_an_installed_package_adds_a_game_and_agents(tmp_path):
    site = tmp_path / "site"
    (site / "moor").mkdir(parents=True)
    (site / "moor" / "__init__.py").touch()
    shutil.copy(EXAMPLES / "fog.py", site / "moor")
    bot = (EXAMPLES / "fog_bots" / "explorer.py").read_text()
    (site / "moor" / "bots.py").write_text(
        bot.replace("from fog", "from aig import register\nfrom moor.fog").replace(
            "class ", "@register('explorer')\nclass "
        )
    )
    (site / "moor" / "paddles.py").write_text(
        "from aig import register\nfrom aig.agents.scripted.pong import Tracker\n"
        "register('visitor')(type('Visitor', (Tracker,), {'__module__': __name__}))\n"
    )
    record = site / "moor-1.0.dist-info"
    record.mkdir()
    (record / "METADATA").write_text("Metadata-Version: 2.1\nName: moor\nVersion: 1.0\n")
    (record / "entry_points.txt").write_text(
        "[aig.games]\nfog = moor.fog:Fog\n[aig.agents]\nfog = moor.bots\npong = moor.paddles\n"
    )

    def installed(command):
        return aig(tmp_path, command, PYTHONPATH=str(site))

    assert "Two prospectors" in installed("list")
    assert ranking(installed("tournament fog --rounds 2 --json")) == ["explorer", "wanderer"]
    assert json.loads(installed("play pong visitor --json"))["players"][0]["name"] == "visitor"
