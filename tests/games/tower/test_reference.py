"""The tower against recordings of the original Ruby engine."""

import json
import random

import pytest

from aig import AccessDenied, GameSystem, ObservationTarget
from aig.agents.scripted.tower import Idle
from aig.games.tower import Action, Command, Direction, Sense, Tower
from aig.games.tower.floor import HEADINGS, TRAITS, position


def read_lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def parse(command):
    action, *direction = command.upper().split()
    return Command(Action[action], *(Direction[each] for each in direction))


def spell(space):
    if space.is_wall:
        return "#"
    letter = "." if space.is_empty else TRAITS[space.unit].letter
    assert space.is_enemy == (not space.is_empty and not space.is_captive)
    return letter + "b" * space.is_captive + "t" * space.is_ticking + ">" * space.is_stairs


def sense_all(view):
    def heard(space):
        distance = [str(view.distance_of(space))] if view.can(Sense.DISTANCE_OF) else []
        return " ".join([spell(space), view.direction_of(space).name.lower(), *distance])

    senses = {
        "health": view.health,
        "feel": lambda: " ".join(spell(view.feel(way)) for way in Direction),
        "look": lambda: [" ".join(map(spell, view.look(way))) for way in Direction],
        "stairs": lambda: view.direction_of_stairs().name.lower(),
        "listen": lambda: [heard(space) for space in view.listen()],
    }
    answers = {}
    for name, sense in senses.items():
        try:
            answers[name] = sense()
        except AccessDenied:
            continue
    return answers


def test_the_levels_are_the_originals(shared):
    for record in read_lines(shared / "tower/levels.jsonl"):
        level = Tower(record["tower"], record["level"]).current
        layout = level.layout
        units = [
            {"kind": unit.kind.name.lower(), "at": list(unit.at), "facing": HEADINGS[unit.facing]}
            | ({"fuse": unit.fuse} if unit.fuse else {})
            for unit in layout.units
        ]
        assert record == {
            "tower": record["tower"],
            "level": level.number,
            "width": layout.width,
            "height": layout.height,
            "stairs": list(layout.stairs),
            "time_bonus": level.time_bonus,
            "ace_score": level.ace_score,
            "unlocks": [ability.name.lower() for ability in level.unlocks],
            "units": units,
        }


@pytest.mark.parametrize(("name", "count"), [("plays.jsonl", 288), ("best-plays.jsonl", 36)])
def test_every_recorded_turn_matches(shared, name, count):
    plays = read_lines(shared / "tower" / name)
    assert len(plays) == count
    for play in plays:
        game = Tower(play["tower"], play["level"], play["mode"])
        system = GameSystem(game)
        system.register_agent(Idle())
        system.start()
        floor, units = system.state, len(game.current.layout.units)
        for turn in play["turns"]:
            assert not game.is_over(floor)
            assert sense_all(system.view(0)) == turn["senses"]
            game.step(floor, [parse(turn["command"])], ObservationTarget())
            at = [*position(floor.square), HEADINGS[floor.facing]] if floor.health[0] else None
            assert turn["after"] == {
                "at": at,
                "points": floor.points,
                "health": floor.health[:units],
                "bound": [unit for unit in range(units) if floor.bound[unit]],
            }
        assert game.details(floor)["outcome"] == play["outcome"]
        assert game.is_over(floor) == (play["outcome"] != "unfinished")
        assert game.score(floor, 0) == (play["score"] or 0)


def test_the_classic_encoding_matches_the_recorded_inputs_and_outputs(shared):
    classic = next(each for each in Tower.encodings if each.name == "classic")
    for play in read_lines(shared / "tower/genome-turns.jsonl"):
        game = Tower(level=play["level"], mode=play["mode"])
        floor = game.start(1, random.Random())
        for turn in play["turns"]:
            sight = game.observe(floor, 0)
            assert list(classic.encode(sight)) == turn["inputs"]
            command = classic.decode(turn["outputs"], sight)
            assert command == parse(turn["command"])
            game.step(floor, [command], ObservationTarget())
