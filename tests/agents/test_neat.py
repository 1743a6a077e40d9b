import json
import random
import runpy
import sys
from pathlib import Path

import pytest

pytest.importorskip("neat")

import neat
from neat.export import export_network_json

from aig import AigError
from aig.agents.evolution import evolve
from aig.agents.neural import load_genome
from aig.agents.neural.node_functions import ACTIVATIONS, AGGREGATIONS
from aig.entrants.finding import find_entrant, find_entrants
from aig.games.car import Car
from aig.games.pong import Pong
from aig.games.tower import Tower

EXAMPLE = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "neat_evolve.py"))
BASIC = next(each for each in Pong.encodings if each.name == "basic")


def grown(seed, mutations=40, recurrent=False):
    """A network of neat-python's own for Pong's basic encoding, with all kinds of nodes."""
    random.seed(seed)
    config = EXAMPLE["configure"](BASIC, 2)
    settings = config.genome_config
    settings.innovation_tracker = neat.innovation.InnovationTracker()
    settings.activation_options = list(settings.activation_defs.functions)
    settings.aggregation_options = list(settings.aggregation_function_defs.functions)
    settings.activation_mutate_rate = settings.aggregation_mutate_rate = 0.5
    settings.response_mutate_rate = settings.response_mutate_power = 0.2
    settings.node_add_prob = settings.conn_add_prob = 0.5
    settings.feed_forward = not recurrent
    genome = neat.DefaultGenome(0)
    genome.configure_new(settings)
    for _ in range(mutations):
        genome.mutate(settings)
    return (neat.nn.RecurrentNetwork if recurrent else neat.nn.FeedForwardNetwork).create(
        genome, config
    )


@pytest.fixture
def exported():
    return json.loads(export_network_json(grown(0, mutations=5)))


def as_they_add(outputs):
    """From Python 3.12, neat-python's `sum` rounds in another way than one term after another."""
    return outputs if sys.version_info < (3, 12) else pytest.approx(outputs)


@pytest.mark.parametrize("recurrent", [False, True])
def test_outputs_equal_neat_pythons_to_the_last_bit(tmp_path, recurrent):
    used = set()
    for seed in range(20):
        theirs = grown(seed, recurrent=recurrent)
        data = json.loads(export_network_json(theirs))
        random.shuffle(data["nodes"])
        (tmp_path / "net.json").write_text(json.dumps(data))
        ours = load_genome(tmp_path / "net.json", Pong).brain()
        for scale in (0, 0.1, 1, 1, 1, 3):
            inputs = [scale * random.uniform(-1, 1) for _ in BASIC.inputs]
            assert list(ours(inputs)) == as_they_add(theirs.activate(inputs))
        used |= {
            node[kind]["name"] for node in data["nodes"] for kind in ("activation", "aggregation")
        }
    assert used >= {*ACTIVATIONS, *AGGREGATIONS} - {"softsign"}


def test_each_function_equals_neat_pythons():
    for name, theirs in neat.activations.ActivationFunctionSet().functions.items():
        for z in (-100.0, -3.5, -0.7, 0.0, 1e-9, 0.3, 1.0, 13.0, 100.0):
            assert ACTIVATIONS[name](z) == theirs(z)
    for name, theirs in neat.aggregations.AggregationFunctionSet().functions.items():
        for count in range(6):
            terms = [0.3, -2.0, 1.1, 0.7, -0.1][:count]
            assert AGGREGATIONS[name](terms) == as_they_add(theirs(terms))


@pytest.mark.parametrize("game", [Pong(ball_speed=900), Tower(level=3), Car(track="random:1")])
def test_the_example_evolves_an_entrant_that_plays_as_it_did(game, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    EXAMPLE["evolve"](game, rounds=1, frames=100, generations=2, population=4)
    best = max(float(line.split()[-1]) for line in capsys.readouterr().out.splitlines()[:2])
    entrant = find_entrant(game, f"neat-{game.name}.json")
    fitness = EXAMPLE["fitness"](game, entrant.make_agent(game), seed=0, frames=100)
    assert fitness == pytest.approx(best, abs=0.0005)


def test_the_size_tells_the_encoding_and_other_json_is_passed_over(tmp_path, exported):
    (tmp_path / "winner.json").write_text(json.dumps(exported), encoding="utf-16")
    (tmp_path / "settings.json").write_text('{"speed": 1}')
    (entrant,) = find_entrants(Pong(), [tmp_path])
    assert (entrant.name, entrant.agent_type.genome.encoding) == ("winner", BASIC)


def test_evolution_starts_from_an_export_and_its_configuration(tmp_path, exported):
    (tmp_path / "winner.json").write_text(json.dumps(exported))
    seen = []
    result = evolve(
        Pong(),
        start=tmp_path / "winner.json",
        neat=[Path(__file__).parents[2] / "examples" / "neat_evolve.ini", "elitism=1"],
        generations=1,
        rounds=1,
        out=tmp_path / "run",
        on_generation=seen.append,
    )
    assert load_genome(tmp_path / "winner.json", Pong) in map(seen[0].genome, range(50))
    settings = result.genome.origin["settings"]
    assert (settings["optimiser"], settings["population"]) == ("neat", 50)
    assert (settings["neat"]["max_stagnation"], settings["neat"]["elitism"]) == (15, 1)


def loop(data):
    link = data["connections"][0]
    link["from"] = link["to"]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data.update(network_type="ctrnn"), "only feed-forward and recurrent"),
        (lambda data: data.update(format_version="2.0"), "aig reads format 1"),
        (lambda data: data.pop("nodes"), "'nodes' is missing"),
        (lambda data: data.update(nodes=7), "'nodes' must be a list, not 7"),
        (lambda data: data["metadata"].update(game="car"), "for 'car', not for pong"),
        (lambda data: data["metadata"].update(encoding="foresight"), r"6 inputs .*\(foresight\)"),
        (lambda data: data["topology"]["input_keys"].append(-9), "7 inputs and 3 outputs"),
        (lambda data: data["nodes"][0]["activation"].update(custom=True), "a custom function"),
        (lambda data: data["nodes"][0]["activation"].update(name="tan"), "Did you mean 'tanh'"),
        (
            lambda data: data["nodes"][0].update(bias=float("nan")),
            "'bias' of node 0 must be a finite",
        ),
        (lambda data: data["connections"][0].update(to=999), "ends at no node"),
        (lambda data: data["connections"][0].update(to="0"), "must be a whole number"),
        (loop, "form a loop"),
    ],
)
def test_a_bad_export_names_the_file_and_the_cause(tmp_path, exported, damage, message):
    damage(exported)
    (tmp_path / "winner.json").write_text(json.dumps(exported))
    with pytest.raises(AigError, match=rf"winner\.json: .*{message}"):
        find_entrant(Pong(), tmp_path / "winner.json")


def test_an_export_that_is_cut_off_says_so(tmp_path, exported):
    (tmp_path / "winner.json").write_text(json.dumps(exported)[:300])
    with pytest.raises(AigError, match="cut off"):
        find_entrant(Pong(), tmp_path / "winner.json")
