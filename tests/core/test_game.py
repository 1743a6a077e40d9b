import random

import pytest

from aig import AigError, Game, scene
from aig.games import car, pong, tower
from tests.core.toys import Tally


def test_a_game_is_named_after_its_class_unless_it_says():
    assert Tally.name == "tally"
    assert type("Other", (Tally,), {"name": "my-game"}).name == "my-game"


def test_the_constructors_parameters_are_the_options():
    game = Tally(length=5)
    assert game.options == game.portable_options() == {"length": 5, "highest_card": 1_000}
    assert game.public_options == {"length": 5}


def test_an_option_that_is_not_kept_is_named():
    class Forgetful(Tally):
        def __init__(self, size=3):
            self.width = size

    with pytest.raises(AigError, match=r"must keep its option 'size' in self\.size"):
        _ = Forgetful().options


def test_commands_must_be_a_choice_or_ranges():
    with pytest.raises(AigError, match=r"Listed\.commands must be a Choice"):

        class Listed(Game):
            commands = ("up", "down")


def test_by_default_fitness_is_the_score():
    table = Tally().start(2, random.Random(0))
    table.totals[1] = 4
    assert Tally().measure(table, 1)._asdict() == {"fitness": 4, "score": 4}


def test_the_default_scene_spells_out_the_sketch():
    class Sketched(Tally):
        def sketch(self, table):
            return "a b\n" + "c" * 81

    picture = Sketched().scene(None, ["one", "two"])
    assert "".join(shape.text for shape in picture.shapes) == "ab" + "c" * 81
    assert sorted({shape.y for shape in picture.shapes}) == [-2, -1, 0]
    left, bottom, right, top = picture.bounds
    assert all(left < each.x < right and bottom < each.y < top for each in picture.shapes)


def test_there_is_a_colour_for_every_seat():
    assert scene.seat_colour(0) != scene.seat_colour(1)
    assert scene.seat_colour(500).startswith("#")


@pytest.mark.parametrize(
    ("game", "command", "words"),
    [
        (pong.Pong(), pong.Command.GO_UP, "go up"),
        (car.Car(), car.Command(0.25, -1.0), "turn +0.25, engine -1.00"),
        (tower.Tower(), tower.Command(tower.Action.WALK, tower.Direction.LEFT), "walk left"),
        (tower.Tower(), tower.Command(tower.Action.REST), "rest"),
        (pong.Pong(), (2, 1), "(2, 1)"),
    ],
)
def test_a_command_in_words(game, command, words):
    assert game.command_words(command) == words
