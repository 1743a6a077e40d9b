import itertools
import json
import math
import shutil

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aig import Agent, AigError, Event, Game, register
from aig.agents.comparison import compare
from aig.agents.evolution import evolve
from aig.agents.export import export
from aig.agents.neural import NeuralAgent, load_genome
from aig.agents.runs.yardsticks import Pairing
from aig.agents.search import MCTS, Random
from aig.agents.search.network import Guide
from aig.agents.training import ladder, self_play, train
from aig.agents.training.learner import Learner, random_layers
from aig.agents.training.survey import Survey
from aig.cli import main
from aig.compiler.program import Program
from aig.entrants.finding import find_entrant
from aig.games.car import Car
from aig.games.pong import Pong
from aig.jobs import Jobs
from tests.agents.small_games import Noughts, Wager, play

SMALL = {"hidden": (32, 32), "simulations": 16, "jobs": 1}


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    return train(Noughts(), generations=4, out=tmp_path_factory.mktemp("trained"), **SMALL)


def essence(result):
    return result.genome.weights, [row[:-1] for row in result.history], result.trials


def scores(agent_type, seeds=range(6)):
    return [play(Noughts(), [agent_type(), Random()], seed) for seed in seeds]


@pytest.mark.slow
def test_the_network_alone_learns_to_play(tmp_path, caplog):
    result = train(Noughts(), generations=30, out=tmp_path, jobs=1, simulations=24)
    assert "in Python" not in caplog.text
    alone = NeuralAgent.load(result.champion, Noughts, simulations=0)
    matches = [play(Noughts(), [MCTS(2_000), alone], seed) for seed in range(20)]
    assert sum(each.players[0].score for each in matches) <= 2
    assert all(trial.tally.lost == 0 for trial in result.trials)


def test_a_run_leaves_a_champion_and_its_results_against_rivals(trained):
    names = {path.name for path in trained.folder.iterdir()}
    assert names >= {"champion.json", "history.csv", "checkpoint.npz", "strength.png"}
    assert load_genome(trained.champion, Noughts) == trained.genome
    first, second, *_ = trained.trials
    assert (first.name, second.name) == ("against random", "against mcts(simulations=100)")
    assert first.tally.won > first.tally.lost and sum(first.tally) == first.matches


def test_the_lowest_rungs_are_tested_sooner_while_a_run_is_young():
    task = self_play.SelfPlay(Noughts(), 2, "marks", Survey(8, np.ones(18)), 48)

    def wait(rival, tested_at):
        due = (ladder.is_due(task, rival, tested_at + n, tested_at) for n in itertools.count())
        return next(n for n, is_due in enumerate(due) if is_due)

    assert wait(0, tested_at=0) == 0
    assert 0 < 4 * wait(100, tested_at=256) < wait(100, tested_at=100_000)
    assert wait(1_000, tested_at=256) == wait(1_000, tested_at=100_000)


class Contested(Noughts):
    opponent = "first"


@register("first")
class First(Agent[Contested]):
    def decide(self, state_view, dt):
        return state_view.legal_commands[0]


def test_the_champion_meets_the_games_own_opponent(tmp_path, monkeypatch, caplog):
    def trials():
        return train(Contested(), generations=1, out=tmp_path, **SMALL).trials

    *others, alike, varied = trials()
    assert (alike.name, alike.tally.won, alike.matches) == ("against first", 2, 2)
    assert varied.name == "against first, after 2 random moves" and varied.matches > 2
    monkeypatch.setattr(First, "decide", Random.decide)
    assert [each.name for each in trials()[len(others) :]] == ["against first"]
    monkeypatch.setattr(First, "decide", lambda self, view, dt: 1 / 0)
    assert trials() == tuple(others)
    assert "against first failed. ZeroDivisionError" in caplog.text


def test_a_game_that_does_not_compile_says_so_once_and_is_tested_briefly(tmp_path, caplog):
    class Chatty(Noughts):
        def is_over(self, cells):
            print(end="")
            return super().is_over(cells)

    result = train(Chatty(), generations=1, out=tmp_path, **{**SMALL, "simulations": 2})
    assert {trial.matches for trial in result.trials} == {2}
    assert caplog.text.count("in Python") == 1


def test_a_rival_that_starts_late_still_hears_events():
    class Marked(Event):
        stream = "marks"

    class Announced(Noughts):
        def step(self, cells, commands, events):
            events.emit(Marked())
            super().step(cells, commands, events)

    class Listener(Random):
        def decide(self, state_view, dt):
            assert len(self.observer) == state_view.frame
            return super().decide(state_view, dt)

    assert Pairing(Announced(), 2, Random, Listener, opening=2).trial("", Jobs(), 2, 0).matches == 2


def test_a_genome_of_a_users_game_asks_for_that_game(trained):
    with pytest.raises(AigError, match=r"for 'noughts', which is not an installed game.*--game"):
        load_genome(trained.champion)


@pytest.mark.parametrize("jobs", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_a_resumed_run_is_the_same_as_one_that_never_stopped(trained, tmp_path, jobs):
    def interrupt(row):
        if row.generation == 2:
            raise KeyboardInterrupt

    assert train(Noughts(), out=tmp_path, on_generation=interrupt, **SMALL).interrupted
    assert essence(train(Noughts(), generations=4, out=tmp_path, jobs=jobs)) == essence(trained)


def test_python_trains_the_same_network(tmp_path, monkeypatch):
    few = {**SMALL, "generations": 1, "simulations": 4}
    compiled = train(Noughts(), out=tmp_path / "compiled", **few)
    monkeypatch.setattr(self_play._Player, "_compiled", self_play._Player._in_python)
    assert essence(train(Noughts(), out=tmp_path / "python", **few)) == essence(compiled)


def test_the_champion_is_an_entrant_with_more_or_less_search(trained):
    for arguments, simulations in [("", 600), ("(simulations=0)", 0), ("(simulations=50)", 50)]:
        agent = find_entrant(Noughts(), f"{trained.champion}{arguments}").make_agent(Noughts())
        assert agent.simulations == simulations
        assert play(Noughts(), [agent, Random()]).frames >= 5


@pytest.mark.parametrize("simulations", [0, 20])
def test_an_export_plays_as_the_champion_does(trained, tmp_path, simulations):
    path = export(trained.champion, tmp_path / "mine.py", Noughts, simulations)
    exported = find_entrant(Noughts(), path)
    original = find_entrant(Noughts(), f"{trained.champion}(simulations={simulations})")

    def endings(entrant):
        return [
            (it.frames, it.players[0].score) for it in scores(lambda: entrant.make_agent(Noughts()))
        ]

    assert endings(exported) == endings(original)


def test_a_run_can_start_from_a_champion(trained, tmp_path):
    result = train(
        Noughts(), generations=1, start=trained.folder, out=tmp_path, learning_rate=0, jobs=1
    )
    assert result.genome.weights == pytest.approx(trained.genome.weights, abs=1e-6)


@pytest.mark.slow
def test_runs_of_several_seeds_can_be_compared(trained, tmp_path):
    experiment = train(Noughts(), generations=1, seeds="1-2", out=tmp_path, **SMALL)
    assert experiment.runs[1].genome != experiment.runs[2].genome
    assert compare([tmp_path, trained.folder]).tests[0].name == "against random"


def test_the_folder_of_a_run_takes_no_other(trained, tmp_path):
    folder = shutil.copytree(trained.folder, tmp_path / "run")
    for changes, cause in [({"hidden": 5}, "another network"), ({"seed": 3}, "seed 0, not 3")]:
        with pytest.raises(AigError, match=cause):
            train(Noughts(), out=folder, **changes)
    with pytest.raises(AigError, match="a run of `aig train`"):
        evolve(Noughts(), out=folder)
    assert (folder / "champion.json").read_bytes() == trained.champion.read_bytes()


class Blind(Noughts):
    imagine = Game.imagine


@pytest.mark.parametrize(
    ("game", "cause"),
    [(Pong(), "same time"), (Car(), "numbers"), (Wager(), "score"), (Blind(), "imagine")],
    ids=["pong", "car", "wager", "blind"],
)
def test_a_game_that_it_does_not_suit_is_pointed_to_evolve(game, cause, tmp_path):
    with pytest.raises(AigError, match=f"{cause}.*aig evolve"):
        train(game, out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.mark.slow
def test_the_command_has_a_flag_for_each_setting(tmp_path, capsys, request):
    game = request.config.rootpath / "examples" / "connect4.py"
    flags = f"--generations 1 --hidden 8,8 --simulations 2 --jobs 1 --json --out {tmp_path}"
    with pytest.raises(SystemExit) as stop:
        main(["train", str(game), *flags.split()])
    printed = json.loads(capsys.readouterr().out)
    assert (stop.value.code, printed["trials"][0]["name"]) == (0, "against random")
    assert json.loads((tmp_path / "champion.json").read_text())["shape"] == [84, 8, 8, 9]


class Question:
    def __init__(self, guide, inputs):
        self.guide, self.inputs = guide, inputs

    def ask(self):
        self.guide.look(self.inputs)


ASKING = Program("a network", [Question.ask])


@settings(max_examples=8)
@given(st.tuples(*[st.integers(1, 300)] * 3), st.integers(0, 99))
def test_machine_code_computes_a_network_just_as_numpy_does(shape, seed):
    rng = np.random.default_rng(seed)
    layers = [rng.normal(size=each.shape).astype("f") for each in random_layers(shape, rng)]
    inputs = rng.normal(size=shape[0]) * rng.integers(0, 2, shape[0])
    question = Question(Guide(layers, list), inputs.tolist())
    ASKING.start(question).call(Question.ask)
    compiled = question.guide.outputs.tolist()
    question.ask()
    assert compiled == question.guide.outputs.tolist()
    hidden = np.maximum(np.append(inputs, 1) @ layers[0], 0)
    assert compiled[: shape[-1]] == pytest.approx(np.append(hidden, 1) @ layers[1], abs=0.01)


def test_a_position_that_is_met_again_gets_its_own_outputs():
    rng = np.random.default_rng(0)
    layers = [rng.normal(size=each.shape).astype("f") for each in random_layers((11, 9, 3), rng)]
    guide = Guide(layers, list)
    for inputs in rng.integers(0, 2, (600, 11)) * rng.choice([1.0, 1e9], (600, 1)):
        question = Question(guide, inputs.tolist())
        ASKING.start(question).call(Question.ask)
        compiled = guide.outputs.tolist()
        question.ask()
        assert compiled == guide.outputs.tolist()


def test_positions_that_differ_only_in_a_tiny_input_are_not_taken_for_one():
    guide = Guide([np.array([[0], [1e20], [0]], "f")], list)
    for tiny in (1e-20, 2e-20):
        ASKING.start(Question(guide, [1.0, tiny])).call(Question.ask)
        assert guide.outputs[0] == pytest.approx(tiny * 1e20)


@pytest.mark.parametrize("inputs", [20, 700], ids=["with axes", "too wide for axes"])
def test_the_learner_fits_a_batch(inputs):
    rng = np.random.default_rng(0)
    numbers = rng.normal(size=(64, inputs))
    first, wins = numbers[:, :1] > 0, numbers[:, 1:2] > numbers[:, 2:3]
    batch = np.hstack([numbers, first, ~first, wins, ~wins]).astype("f")
    learner = Learner.of(random_layers((inputs, 32, 4), rng), 2)
    losses = [learner.step(batch, 0.01) for _ in range(90)]
    assert min(losses[0]) > 0.69 and max(losses[-1]) < 0.05


def test_the_gradient_is_the_slope_of_the_losses():
    rng = np.random.default_rng(0)
    layers = [rng.normal(size=each.shape) / 2 for each in random_layers((3, 5, 5), rng)]
    learner, batch = Learner.of(layers, 2), np.array([[1, -1, 2, 0.3, -1, 0.7, 0.9, 0.1]], "f")
    gradient, direction = learner.gradient(batch)[0], rng.normal(size=len(learner.weights))
    weights, totals = learner.weights, []
    for step in (-1e-3, 1e-3):
        learner.weights = (weights + step * direction).astype("f")
        losses = learner.gradient(batch)[1]
        totals.append(losses.policy + 2 * losses.value)
    assert math.isclose((totals[1] - totals[0]) / 2e-3, gradient @ direction, rel_tol=0.01)


def test_the_first_generation_is_saved_at_once(tmp_path):
    saved = []

    def look(row):
        saved.append((tmp_path / "checkpoint.npz").exists())

    train(Noughts(), generations=2, out=tmp_path, on_generation=look, **SMALL)
    assert saved == [False, True]


class Boards(Noughts):
    def __init__(self, board=None):
        self.board = board

    def scenarios(self):
        return [self] if self.board else [Boards("a"), Boards("b"), Boards("c")]

    def score(self, cells, seat):
        return super().score(cells, seat) + 10 * (self.board == "c")


def test_scenarios_with_other_options_are_not_trained_under_the_first_ones(tmp_path):
    with pytest.raises(AigError, match="scenarios differ in their options"):
        train(Boards(), out=tmp_path)


def test_a_yardstick_is_met_equally_often_in_every_scenario():
    trial = Pairing(Boards(), 2, Random, Random).trial("against random", Jobs(), 2, seed=0)
    assert trial.matches == 6 and 10 <= trial.total <= 13
