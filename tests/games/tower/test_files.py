"""Tower and drill files, as people write and save them."""

import random
from pathlib import Path

import pytest

from aig import AigError, GameSystem
from aig.agents.scripted.tower import Idle
from aig.games.tower import Action, Command, Direction, Tower, Unit
from aig.games.tower.boot_camp import load_drills
from aig.games.tower.floor import EAST, SOUTH, WEST
from aig.games.tower.layout import Placement

DATA = Path(__file__).parent / "data"
TOWER = (DATA / "version-1-tower.txt").read_text(encoding="utf-8")
DRILLS = (DATA / "version-1-drills.txt").read_text(encoding="utf-8")


def test_a_version_1_tower_opens():
    first, second = Tower(DATA / "version-1-tower.txt").levels
    assert (first.about, first.tip) == ("Round the pillar.", "Walk towards the stairs.")
    assert (first.time_bonus, first.ace_score, second.ace_score) == (12, 9, None)
    assert (first.layout.walls, first.layout.stairs) == ({(1, 0)}, (2, 1))
    assert first.layout.units == (Placement(Unit.WARRIOR, (0, 0), SOUTH),)
    assert (second.layout.width, second.layout.height, second.layout.stairs) == (5, 2, (4, 0))
    assert second.layout.units == (
        Placement(Unit.WARRIOR, (0, 0), EAST),
        Placement(Unit.CAPTIVE, (4, 0), WEST, fuse=30),
        Placement(Unit.ARCHER, (0, 1), SOUTH),
        Placement(Unit.SLUDGE, (2, 0), WEST),
        Placement(Unit.THICK_SLUDGE, (2, 1), WEST),
        Placement(Unit.WIZARD, (4, 1), WEST),
    )


def test_version_1_drills_open_and_extend_boot_camp():
    *inherited, surrounded, blind = load_drills(str(DATA / "version-1-drills.txt"))
    assert inherited == load_drills("boot-camp")
    assert (surrounded.name, surrounded.sight.health, surrounded.sight.hurt) == (
        "surrounded",
        12,
        True,
    )
    assert surrounded.answers == (Command(Action.BIND, Direction.LEFT), Command(Action.BIND))
    assert blind.sight.feel == (0, 0, 0, 0)


@pytest.mark.parametrize(
    "content",
    [
        TOWER.replace("\n", "\r\n").encode("utf-8-sig"),
        TOWER.replace("\n", "\r").encode("cp1252"),
        TOWER.encode("utf-16"),
        TOWER.encode("utf-16-be"),
        TOWER.replace("\n", " \t\n\n").encode(),
        TOWER.replace(" ", "\N{NO-BREAK SPACE}").encode(),
        TOWER.replace("time bonus:", "Time_Bonus =").replace("level ", "LEVEL: ").encode(),
        TOWER.replace("walk, feel", "Walk; Feel").replace("at 4,0", "at (4, 0)").encode(),
        TOWER.replace("  |@#.|\n  |..>|", " ---\n|@# |\n|  >|\n+---+").encode(),
    ],
    ids=range(9),
)
def test_a_tower_reads_the_same_however_it_is_saved(tmp_path, content):
    path = tmp_path / "ma tour é.TXT"
    path.write_bytes(content)
    assert Tower(path).levels == Tower(TOWER).levels


@pytest.mark.parametrize(
    ("old", "new", "line", "message"),
    [
        ("version: 1", "version: one", 2, "whole number"),
        ("version: 1", "My tower", 2, "expected a line such as `level 1`"),
        ("level 2", "level 3", 14, "expected `level 2`"),
        ("tip:", "tips:", 6, "Did you mean 'tip'"),
        ("tip:", "about:", 6, "already given on line 5"),
        ("walk, feel", "walk, fel", 7, "Did you mean 'feel'"),
        ("walk, feel", "feel", 7, "without `unlocks: walk`"),
        ("bonus: 12", "bonus: 12,5", 8, "whole number from 0"),
        ("score: 9", "score: 0", 9, "whole number from 1"),
        ("|..>|", "|..>.|", 11, "4 wide, but the first is 3"),
        ("|..>|", "|..>", 11, "must end with |"),
        ("|..>|", "..>", 11, "between bars"),
        ("|..>|", "|.c>|", 11, "'c' is none of"),
        ("|..>|", "|.@>|", 11, "one warrior, drawn as @, but this has 2"),
        ("|..>|", "|...|", 10, "stairs, drawn as >, but this has none"),
        ("|@.s.C|", "|..s.C|", 18, "one warrior"),
        ("  |@#.|\n  |..>|\n", "", 4, "floor is missing"),
        ("facing south\n\n", "facing down\n\n", 12, "Choose from: north"),
        ("stairs at 4,0", "stairs at 5,0", 20, "must be on the floor"),
        ("captive at 4,0", "captive at 5,1", 21, "There is one at 4,0"),
        ("archer at 0,1: facing south", "captive at 4,0", 22, "already has a note"),
        ("archer at 0,1: facing south", "archer at 0,1: fuse 3", 22, "only a captive"),
        ("archer at", "dragon at", 22, "Unknown unit 'dragon'"),
        ("fuse 30", "fuse 0", 21, "whole number from 1"),
        ("fuse 30", "asleep", 21, "expected `facing north`"),
    ],
)
def test_a_mistake_in_a_tower_is_reported_with_its_line(tmp_path, old, new, line, message):
    path = tmp_path / "mine.txt"
    path.write_text(TOWER.replace(old, new), encoding="utf-8")
    with pytest.raises(AigError) as caught:
        Tower(path)
    assert str(caught.value).startswith(f"{path}, line {line}: ")
    assert message in str(caught.value)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("boot-camp", "basics", "line 3: Unknown set of drills"),
        ("health: 12", "health: 21", "line 6: health must be"),
        ("health: 12", "", "line 7: a hurt warrior needs"),
        ("bind left", "bind up", "line 11: Unknown answer 'bind up'"),
        ("answers: walk", "answers: rest", "line 16: this drill does not unlock rest"),
        ("answers: walk", "", "line 13: this drill needs"),
    ],
)
def test_a_mistake_in_a_drill_is_reported_with_its_line(tmp_path, old, new, message):
    path = tmp_path / "drills.txt"
    path.write_text(DRILLS.replace(old, new))
    with pytest.raises(AigError, match=message):
        load_drills(str(path))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("version: 2\nlevel 1\nlava: yes", "newer aig"),
        ("# nothing\n", "has no levels"),
        ("level 1\n|@>" + "." * 99 + "|", "at most 100 squares"),
        ("level 1\n|@>|" + "\n|..|" * 100, "at most 100 squares"),
        ("level 1\n|@>" + "s" * 64 + "|", "at most 64 units"),
        ("level 1\nabout: " + "x" * 1_000, "at most 1,000 characters"),
        ("level 1\n" * 1_001, "at most 1,000 levels"),
        ("\n" * 2**20 + "level 1", "too large"),
    ],
    ids=lambda value: value[:16],
)
def test_what_is_beyond_the_limits_is_refused(text, message):
    with pytest.raises(AigError, match=message):
        Tower(text)


def test_the_largest_floor_plays():
    rows = ["|" + "s" * 63 + "." * 36 + ">|", *["|" + "." * 100 + "|"] * 98, "|" + "." * 99 + "@|"]
    system = GameSystem(Tower("\n".join(["level 1", "unlocks: walk, look", *rows])))
    system.register_agent(Idle())
    system.step()
    walls = [all(space.is_wall for space in system.view(0).look(way)) for way in Direction]
    assert walls == [True, True, False, False]


def test_a_file_cannot_steer_the_terminal():
    assert "\x1b" not in Tower(TOWER.replace("pillar", "\x1b[2J")).levels[0].about


def test_a_missing_tower_is_explained(tmp_path):
    with pytest.raises(AigError, match="Did you mean 'beginner'"):
        Tower("beginer")
    (tmp_path / "Mine.txt").write_text(TOWER, encoding="utf-8")
    with pytest.raises(AigError, match=r"no tower file .* Did you mean .*Mine\.txt"):
        Tower(tmp_path / "mine")


def mutate(text, rng):
    for _ in range(rng.randint(1, 3)):
        start, source = rng.randrange(len(text)), rng.randrange(len(text))
        filler = rng.choice([*"@>#|sC.,:-09² \n\t\0é", "", "9" * 30, text[source : source + 20]])
        text = text[:start] + filler + text[start + rng.choice([0, 1, 1, 8]) :]
    return text


def test_a_mutated_tower_plays_or_gets_a_clear_error():
    rng, refused = random.Random(1), 0
    for _ in range(1_000):
        try:
            games = Tower(mutate(TOWER, rng)).scenarios()
        except AigError as error:
            assert str(error).startswith("the tower")
            refused += 1
            continue
        for game in games:
            system = GameSystem(game)
            system.register_agent(Idle())
            system.step()
            assert game.sketch(system.state)
    assert 100 < refused < 900


def test_mutated_drills_load_or_get_a_clear_error(tmp_path):
    rng, refused, path = random.Random(2), 0, tmp_path / "drills.txt"
    for _ in range(500):
        path.write_text(mutate(DRILLS.replace("extends: boot-camp", ""), rng), encoding="utf-8")
        try:
            assert all(drill.answers for drill in load_drills(str(path)))
        except AigError as error:
            assert str(path) in str(error)
            refused += 1
    assert 50 < refused < 450
