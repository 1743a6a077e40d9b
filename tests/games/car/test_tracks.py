"""Track files, the generator and the option `track`."""

import hashlib
import json
import math
import random
import shutil
from pathlib import Path

import numpy as np
import pytest

from aig import AigError
from aig.agents.scripted.car import Driver
from aig.games.car import Car
from aig.games.car.catalogue import COURSES, course, generated
from aig.games.car.generator import NARROWEST, generate
from aig.games.car.reading import MAX_BYTES
from aig.games.generated import DRAWN_NUMBERS
from tests.games.car.driving import Steady, field, race

DATA = Path(__file__).with_name("data")
FIXTURES = [DATA / "road-1.json", DATA / "walls-1.json"]
ROAD = {"width": 6, "centre": [[0, 0], [30, 0], [30, 30]]}


def names(track):
    return [each.scenario for each in Car(track).scenarios()]


def track_of(option):
    system = race(option, Steady())
    return system.game.track_of(system.state)


@pytest.mark.parametrize(
    ("file", "name", "frames"), [("road-1.json", "école", 1378), ("walls-1.json", "elbow", 218)]
)
def test_files_of_the_first_format_give_the_same_race(file, name, frames):
    result = race(DATA / file, Driver()).run_game()
    assert result.details == {"track": name, "endings": ["finished"], "seconds": [frames / 50]}


def test_the_courses_and_the_generated_tracks_stay_as_they_are():
    """Replays and genomes know them only by name. To change one, raise `Car.rules_version`."""
    tracks = [*map(course, COURSES), *map(generated, range(1, 11))]
    outlines = [[round(each.world.length, 3), len(each.edges())] for each in tracks]
    text = json.dumps([outlines, generate(123_456_789)])
    assert (Car.rules_version, hashlib.sha256(text.encode()).hexdigest()[:12]) == (
        1,
        "6ff3a5a7008a",
    )


def test_a_road_is_as_wide_as_it_says_and_its_corner_is_rounded():
    assert race(ROAD, Steady()).view(0).sensors.left == pytest.approx(2.7 * math.sqrt(2))
    assert track_of(ROAD).world.length == pytest.approx(60 - 24 + 6 * math.pi, abs=0.3)


def test_laps_or_a_return_to_the_first_point_close_the_road():
    one = track_of({**ROAD, "centre": [*ROAD["centre"], [0, 0]]})
    three = track_of({**ROAD, "laps": 3})
    assert one.checkpoints[0] == one.checkpoints[-1] == three.checkpoints[-1]
    assert three.world.length == pytest.approx(3 * one.world.length)
    assert track_of({**field(), "laps": 2}).world.length == 400


@pytest.mark.parametrize("number", range(20))
def test_a_generated_track_has_narrows_and_obstacles_with_room_to_pass(number):
    track, widths = generated(number), [point[2] for point in generate(number)["centre"]]
    assert NARROWEST <= min(widths) < 4
    assert len(track.walls) >= 2
    fence, corners = np.array(track.fences[0]), np.concatenate(track.walls)
    along, offsets = np.diff(fence, axis=0), corners[:, None] - fence[:-1]
    shares = (offsets * along).sum(axis=2) / np.maximum((along**2).sum(axis=1), 1e-12)
    gaps = np.linalg.norm(offsets - shares.clip(0, 1)[..., None] * along, axis=2)
    assert gaps.min() >= NARROWEST


def test_random_draws_a_track_from_the_seed_and_names_it():
    first, again, other = (race(Car(), Steady(), seed=seed).run_game() for seed in (1, 1, 2))
    assert first.details == again.details != other.details
    name = first.details["track"]
    assert int(name.removeprefix("random:")) in DRAWN_NUMBERS
    assert race(name, Steady()).run_game().details["track"] == name


@pytest.mark.parametrize(
    ("track", "expected"),
    [
        ("all", list(COURSES)),
        ("Canyon", ["canyon"]),
        ("canyon, random,random:3-4,canyon,", ["canyon", "random", "random:3", "random:4"]),
        (DATA, ["école", "elbow"]),
        (f"{FIXTURES[1]},meadow", ["elbow", "meadow"]),
        ([ROAD, ROAD, field(), "meadow"], ["track", "track (2)", "meadow"]),
        ([{**ROAD, "name": "meadow"}, "meadow"], ["meadow (2)", "meadow"]),
    ],
)
def test_the_scenarios_of_a_track_option(track, expected):
    assert names(track) == expected
    assert names(json.loads(json.dumps(Car(track).portable_options()))["track"]) == expected


def test_portable_options_need_no_file_and_an_edited_file_is_read_again(tmp_path):
    file = tmp_path / "a, b.json"
    file.write_text(json.dumps(ROAD))
    options = Car(str(file)).portable_options()
    file.write_text(json.dumps({**ROAD, "width": 8}))
    assert track_of(file).checkpoints[0].radius == 4
    file.unlink()
    assert (track_of(options["track"]).name, options["track"]["width"]) == ("a, b", 6)


def test_an_unpacked_zip_is_a_folder_of_tracks(tmp_path):
    for folder in ("pistes d'été", "__MACOSX"):
        (tmp_path / folder).mkdir()
    shutil.copy(FIXTURES[1], tmp_path / "pistes d'été/ONE.JSON")
    for junk in ("__MACOSX/ONE.json", "pistes d'été/._ONE.JSON", "notes.txt"):
        (tmp_path / junk).write_bytes(b"\0\5\26\7")
    assert names(tmp_path) == ["elbow"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_files_as_windows_saves_them(tmp_path, encoding):
    file = tmp_path / "ma piste é.json"
    text = FIXTURES[0].read_text(encoding="utf-8")
    file.write_bytes(text.replace("\n", "\r\n\r\n").encode(encoding))
    assert Car(file).portable_options() == Car(FIXTURES[0]).portable_options()


@pytest.mark.parametrize(
    ("track", "cause"),
    [
        ("canion", "Did you mean 'canyon'"),
        ("nowhere/track.json", "There is no track file"),
        (str(DATA / "ROAD-1"), "Did you mean .*road-1.json"),
        (Path(__file__).parent / "driving.py", "not valid JSON"),
        ("a\0.json", "Unknown track"),
        ("random:x", "random:7 or"),
        ("random:9-1", "random:7 or"),
        ("random:1-99999999999", "too many tracks"),
        ("", "names no track"),
        (7, "a name, a path or a dict"),
        ({**ROAD, "width": {6}}, "must be JSON data"),
        ({}, 'either "centre" and "width", or'),
        ({**ROAD, **field()}, 'either "centre" and "width", or'),
        ({"center": [], "width": 6}, "Did you mean 'centre'"),
        ({**ROAD, "version": 2}, "from a newer aig"),
        ({"format": "aig-genome"}, "it is marked 'aig-genome'"),
        ({"centre": ROAD["centre"]}, "'width' is missing"),
        ({**ROAD, "width": 1}, "'width' must be a number from 2 to 100"),
        ({**ROAD, "width": "6,5"}, "with a decimal point"),
        ({**ROAD, "width": math.nan}, "not nan"),
        ({**ROAD, "laps": 1.5}, "whole number"),
        ({**ROAD, "centre": [[0, 0], [0, 0]]}, "at least 2 different points"),
        ({**ROAD, "centre": [[0, 0], [9, 0]], "laps": 2}, "a circuit needs at least 3"),
        ({**ROAD, "centre": [[0, 0], [1, 5, 2, 5]]}, r"point 2 of the centre line must be \[x, y"),
        ({**ROAD, "centre": [[0, 0], [30, 0], [0, 1]]}, r"runs into itself near \(2., 0\)"),
        ({**ROAD, "centre": [[0, 0], [60, 0], [60, 30], [30, 30], [30, -30]]}, "runs into itself"),
        ({**ROAD, "centre": [[0, 0], [90_000, 0]]}, "road is too long"),
        ({**ROAD, "centre": [[0, 0], [2, 0]]}, "nothing to drive"),
        ({**ROAD, "centre": [[0, 0], [9000, 0], [0, 9000]], "laps": 99}, "too many checkpoints"),
        ({**ROAD, "obstacles": [[0, 0, 1.5]]}, "inside a wall"),
        ({**ROAD, "obstacles": [[15, 0, 3]]}, "obstacle 1 blocks the road"),
        (field([[-9, -9], [9, -9], [0, 9]]), r"start \(0, 0\) is inside a wall"),
        (field([[0.9, -9], [0.9, 9]]), "touches a wall"),
        (field([[5, 5]]), "wall 1 needs at least 2 corners"),
        (field([[5, 5], [5, 1e9]]), "'y' of corner 2 of wall 1 must be a number"),
        (field(*[[[-90_000, 5], [90_000, 5]]] * 2), "walls are too long"),
        (field(*[[0] * 20_000] * 11), "220,000 edges"),
        (field(*[[]] * 20_001), "'walls' cannot have 20,001 items"),
        (field(checkpoints=[(0, 0, 1)]), "at least 2 checkpoints"),
        (field(checkpoints=[(0, 0, 1), (9, 0, 0)]), "'radius' of checkpoint 1"),
        (field(checkpoints=[(9, 0, 1), (9, 0, 1)]), "all in one place"),
        (field(checkpoints=[(0, 0, 1), (150, 0, 1)]), "checkpoint 1 is too far"),
        (field([[90, -9], [120, 0], [90, 9]]), "checkpoint 1 is inside a wall"),
    ],
)
def test_a_mistake_is_refused_with_its_cause(track, cause):
    with pytest.raises(AigError, match=cause):
        Car(track)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (" " * (MAX_BYTES + 1), "too large"),
        ("[" * 100_000, "nested"),
        ("[]", "not a track"),
        ('{\n"width": 6,\n"centre": [[0, 0], [40, 0],\n]}', "line 3: JSON allows no comma"),
        ('{"width": 6, "centre": [[0, 0], [40, 0]], "width": 8}', "'width' twice"),
    ],
    ids=["large", "deep", "list", "comma", "repeat"],
)
def test_a_refusal_names_the_file(tmp_path, content, cause):
    (tmp_path / "odd.json").write_text(content)
    with pytest.raises(AigError, match=f"odd.json.*{cause}"):
        Car(tmp_path)


ODDITIES = [
    None,
    True,
    0,
    -1,
    2.5,
    1e-300,
    99_999,
    10**400,
    math.inf,
    "",
    "7",
    [],
    {},
    [[]],
    [0, 0],
]


def mutate_data(data, rng):
    while True:
        key = rng.choice(list(data) if isinstance(data, dict) else range(len(data)))
        if not isinstance(data[key], dict | list) or rng.random() < 0.3:
            break
        data = data[key]
    if rng.random() < 0.2:
        del data[key]
    else:
        data[key] = rng.choice([*ODDITIES, rng.uniform(-50, 50)])


@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda path: path.name)
def test_a_damaged_file_is_raced_or_refused(tmp_path, fixture):
    rng, file, outcomes = random.Random(0), tmp_path / "damaged.json", set()
    for attempt in range(300):
        content = bytearray(fixture.read_bytes())
        if attempt % 3:
            mutate_data(data := json.loads(content), rng)
            content = json.dumps(data).encode()
        else:
            place = rng.randrange(len(content))
            content[place : place + rng.randrange(3)] = rng.randbytes(rng.randrange(2))
        file.write_bytes(content)
        try:
            system = race(file, Steady(engine=1))
        except AigError as error:
            assert "damaged.json" in str(error)
            outcomes.add("refused")
        else:
            system.step()
            assert 0 <= system.game.score(system.state, 0) <= 1
            assert system.game.scene(system.state, ["car"]).backdrop
            outcomes.add("raced")
    assert outcomes == {"raced", "refused"}
