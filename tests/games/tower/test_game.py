import json
from fractions import Fraction

import pytest

from aig import Agent, AigError, GameSystem
from aig.agents.scripted.tower import Brawler, Idle, Random, Veteran
from aig.core.options import parse_options
from aig.core.scene import Text
from aig.games.tower import Action, Command, Direction, Tower
from aig.games.tower.report import grade
from aig.games.tower.starter import MyWarrior
from aig.testing import check_game

OWN = "level 1\nunlocks: walk, feel, attack\ntime bonus: 9\n|@>|\nlevel 2\n|@s>|\n|#..|\n"


def climb(game, agent_type):
    results = []
    for scenario in game.scenarios():
        system = GameSystem(scenario, on_fault="forfeit")
        system.register_agent(agent_type())
        results.append(system.run_game())
    return results


@pytest.mark.parametrize("game", [Tower(), Tower("intermediate", mode="epic"), Tower(OWN)])
def test_the_tower_conforms(game):
    check_game(game, matches=3)


@pytest.mark.parametrize("tower", ["beginner", "intermediate"])
@pytest.mark.parametrize("mode", ["normal", "epic"])
def test_the_veteran_passes_every_level(tower, mode):
    results = climb(Tower(tower, mode=mode), Veteran)
    assert [result.details["outcome"] for result in results] == ["passed"] * 9


def test_the_scripted_agents_rise_in_skill():
    game = Tower("intermediate")
    climbs = [climb(game, each) for each in (Idle, Random, Brawler, Veteran)]
    assert not any(result.players[0].fault for results in climbs for result in results)
    passes = [sum(each.details["outcome"] == "passed" for each in results) for results in climbs]
    assert passes == sorted(set(passes))


def test_the_starter_passes_level_1_and_is_pointed_to_the_next():
    results = climb(Tower(), MyWarrior)
    assert [Tower().remark(result) for result in results[:2]] == ["passed, grade S", "died"]
    total, tip = Tower().summary(results)
    assert total == "Passed 1 of 9 levels: total 10, grade F."
    assert tip.startswith("Tip for level 2: Attack")


def test_an_agent_that_only_stands_still_is_told_so():
    game = Tower(level=1)
    results = climb(game, Idle)
    assert game.remark(results[0]) == "unfinished, standing still"
    assert "only stood still" in game.summary(results)[0]


def test_a_fault_is_not_called_standing_still():
    class Forgetful(Agent[Tower]):
        def decide(self, state_view, dt):
            return Command(Action.NOTHING) if state_view.frame < 2 else Action.WALK

    game = Tower(level=1)
    [result] = climb(game, Forgetful)
    assert (
        "such as Command(Action.WALK, Direction.FORWARD)" in result.players[0].fault_report.message
    )
    assert "still" not in game.remark(result) + "".join(game.summary([result]))


def test_grades_change_exactly_at_each_tenth():
    assert [grade(Fraction(tenths, 10)) for tenths in range(5, 12)] == list("FDCBASS")
    assert grade(Fraction(899, 1000)) == "B"


def test_levels_without_an_ace_score_have_no_grade():
    game = Tower(OWN)
    results = climb(game, Brawler)
    assert game.remark(results[0]) == "passed"
    assert game.summary(results) == ["Passed 2 of 2 levels: total 24."]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"level": 0}, "no level 0: the tower has 9 levels"),
        ({"level": 10}, "no level 10"),
        ({"level": "3"}, "no level '3'"),
        ({"mode": "epik"}, "Did you mean 'epic'"),
        ({"tower": 2}, "path of a file"),
    ],
)
def test_wrong_options_are_explained(options, message):
    with pytest.raises(AigError, match=message):
        Tower(**options)


def test_options_are_read_from_the_command_line():
    options = parse_options(Tower, ["tower=Intermediate", "level=3", "mode=EPIC"])
    assert Tower(**options) == Tower("intermediate", 3, "epic")


def test_a_users_tower_travels_without_its_file(tmp_path):
    path = tmp_path / "mine.txt"
    path.write_text(OWN)
    game = Tower(path)
    path.unlink()
    options = json.loads(json.dumps(game.portable_options()))
    assert climb(Tower(**options), Brawler) == climb(game, Brawler)
    assert [each.scenario for each in game.scenarios()] == ["level 1", "level 2"]


@pytest.mark.parametrize(
    ("held", "pressed", "command"),
    [
        ({"up"}, [], None),
        ({"r"}, [], None),
        ({"a"}, ["a"], None),
        ({"up"}, ["up"], Command(Action.WALK)),
        (set(), ["a", "left"], Command(Action.ATTACK, Direction.LEFT)),
        ({"s", "down"}, ["down"], Command(Action.SHOOT, Direction.BACKWARD)),
        ({"r"}, ["r"], Command(Action.REST)),
    ],
)
def test_the_keyboard_waits_for_a_whole_command(held, pressed, command):
    assert Tower().keyboard(held, pressed) == command


def test_the_scene_and_the_sketch_show_health_fuses_and_the_last_action():
    system = GameSystem(Tower("intermediate", 8))
    system.register_agent(Veteran())
    system.step()
    system.step()
    scene = system.game.scene(system.state, ["Ada"])
    texts = {shape.text for shape in scene.shapes if isinstance(shape, Text)}
    assert texts >= {"Level 8", "Ada", "detonate forward", "13", "16", "8", "7"}
    assert system.game.sketch(system.state).splitlines() == [
        "+-------+",
        "|.@Ss.C>|",
        "+-------+",
        "@ 13 facing east, C 1 bound fuse 7, S 16, s 8",
    ]


def test_the_listings_show_each_level_with_what_it_unlocks():
    beginner, intermediate = Tower().listings()
    assert beginner.rows[1][:4] == (2, "|@...s..>|", "feel, attack", 26)
    assert [row[0] for row in intermediate.rows if row[0]] == list(range(1, 10))
    assert [len(listing.rows) for listing in Tower(OWN).listings()] == [3]
