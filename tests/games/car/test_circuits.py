"""Real circuits as they are published, and lines whose corners cannot be rounded."""

import io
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
from tests.games.car.driving import Steady, field, race

DATA = Path(__file__).with_name("data") / "published"
CSV, NPY = DATA / "circuit-1.csv", DATA / "model-1.npy"
HEADING = "# x_m,y_m,w_tr_right_m,w_tr_left_m\n"


def details(game):
    return race(game, Driver()).run_game().details


def centre_line(file, **options):
    return Car(file, **options).portable_options()["track"]["centre"]


def track_of(game):
    return game.track_of(race(game, Steady()).state)


@pytest.mark.parametrize(("file", "scale", "seconds"), [(CSV, 1, 23.2), (NPY, 8, 17.2)])
def test_published_files_give_the_same_race_with_or_without_the_file(file, scale, seconds):
    game = Car(file, jitter=False, scale=scale)
    expected = {"track": file.stem, "endings": ["finished"], "seconds": [seconds]}
    assert details(game) == expected
    assert details(Car(**json.loads(json.dumps(game.portable_options())))) == expected


def test_the_walls_stand_at_the_widths_to_the_right_and_left(tmp_path):
    (tmp_path / "lane.csv").write_text(HEADING + "".join(f"{x},0,1,5\n" for x in range(0, 50, 5)))
    (fence,) = track_of(Car(tmp_path / "lane.csv")).fences
    assert {y for _, y in fence} == {-1, 5}


def test_a_model_is_scaled_and_says_so_when_it_is_not():
    fences = track_of(Car(NPY, scale=10)).fences
    radii = [np.hypot(*np.transpose(fence)).mean() for fence in fences]
    assert radii == pytest.approx([26, 34], abs=0.2)
    with pytest.raises(AigError, match=r"model-1.npy: the road is 0.8 wide.*--set scale=7.5"):
        Car(NPY)


def test_scale_enlarges_own_tracks_once_and_built_in_ones_never():
    meadow, own = Car(["meadow", field(heading=30)], scale=0.5).scenarios()
    assert track_of(meadow) is track_of(Car("meadow"))
    assert (track_of(own).world.length, track_of(own).start.heading) == (50, 30)
    with pytest.raises(AigError, match="scale is for your own tracks"):
        Car("all", scale=2)


def swap_columns(text):
    return "\n".join(",".join(line.split(",")[::-1]) for line in text.lstrip("# ").splitlines())


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.removeprefix(HEADING),
        lambda text: text.replace(",", ", ") + "\n# the end\n",
        lambda text: text.replace(",", ";").replace(".", ","),
        lambda text: "My circuit, 2024\n\n" + text.replace(",", "\t"),
        lambda text: text.replace(",", " ").removeprefix("# "),
        lambda text: text.replace("\n", ",note\r\n"),
        swap_columns,
    ],
)
def test_a_table_as_people_save_it(tmp_path, saved):
    (tmp_path / "saved.CSV").write_text(saved(CSV.read_text()), encoding="utf-8-sig")
    assert centre_line(tmp_path / "saved.CSV") == centre_line(CSV)


def as_npy(array):
    np.save(content := io.BytesIO(), array)
    return content.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", HEADING, "no row of four numbers"),
        ("a.csv", "s_m;x_m;y_m;psi_rad\n0;0;0;1\n5;5;0;1", "line 1 has no column for right"),
        ("a.csv", "0,0\n9,0\n", "line 1 has 2 values"),
        ("a.csv", HEADING + "0,0,3,3\n#REF!,0,3,3\n9,0,3,3", "line 3 has '#REF!' for x"),
        ("a.csv", HEADING + '990.5,0,3,3\n"1,080",0,3,3', "line 3 has '1,080' for x"),
        ("a.csv", HEADING + "0,0,3,3\n9,0,3", "line 3 has nothing for left"),
        ("a.csv", HEADING + "0,0,3,3\n9,1e999,3,3", "point 2 has the value inf"),
        ("a.csv", HEADING + "0,0,3,3\n", "from 2 to 20,000 points, not 1"),
        ("a.csv", HEADING + "0,0,3,3\n" * 9, "at least 3 different points|at least 2"),
        ("a.npy", as_npy(np.zeros((9, 2))), r"six numbers in a row.*\(9, 2\)"),
        ("a.npy", as_npy(np.full((9, 6), np.nan)), "point 1 has the value nan"),
        ("a.npy", as_npy(np.array([{}])), "not an array of numbers"),
        ("a.npy", NPY.read_bytes()[:-9], "cut off"),
    ],
    ids=range(13),
)
def test_a_mistake_in_a_circuit_is_named(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    with pytest.raises(AigError, match=f"{name}: .*({cause})"):
        Car(tmp_path / name)


def test_a_folder_of_circuits_is_read_unless_it_has_track_files(tmp_path):
    def names():
        return [each.scenario for each in Car(tmp_path, scale=8).scenarios()]

    for file in (NPY, CSV):
        shutil.copy(file, tmp_path)
    assert names() == ["circuit-1", "model-1"]
    (tmp_path / "lane.json").write_text('{"width": 1, "centre": [[0, 0], [9, 0]]}')
    assert names() == ["lane"]


def test_a_tight_corner_has_a_round_outside_and_a_pointed_inside():
    game = Car({"width": 8, "centre": [[0, 0], [29, 0], [30, 0], [30, -1], [30, -30]]})
    fence = np.array(track_of(game).fences[0])
    from_line = np.minimum(
        np.hypot(np.maximum(fence[:, 0] - 30, 0), fence[:, 1]),
        np.hypot(fence[:, 0] - 30, np.maximum(fence[:, 1], 0)),
    )
    assert np.median(from_line) == pytest.approx(4)
    assert 2.9 < from_line.min() <= from_line.max() < 4.3  # smoothing cuts the corner a little
    assert np.hypot(*(fence - (26, -4)).T).min() < 1  # which is one station
    assert details(game)["endings"] == ["finished"]


@pytest.mark.parametrize("seed", range(3))
def test_a_dense_and_noisy_line_is_the_road_that_it_means(seed):
    rng, angles = random.Random(seed), np.linspace(0, math.tau, 1500, endpoint=False)
    centre = [[20 * f(angle) + rng.gauss(0, 0.1) for f in (math.cos, math.sin)] for angle in angles]
    game = Car({"width": 6, "laps": 1, "centre": centre})
    for fence, radius in zip(track_of(game).fences, (17, 23), strict=True):
        assert np.hypot(*np.transpose(fence)) == pytest.approx(radius, abs=0.4)
    assert details(game)["endings"] == ["finished"]


def test_a_dense_line_that_crosses_itself_is_refused():
    eight = [[40 * math.cos(a), 20 * math.sin(2 * a)] for a in np.linspace(0, math.tau, 900)]
    with pytest.raises(AigError, match=r"runs into itself near \(-?\d, -?\d\)"):
        Car({"width": 6, "centre": [*eight, [40, 1], [40.1, 0]], "laps": 1})


@pytest.mark.slow
def test_the_driver_finishes_every_real_circuit_but_the_one_with_a_bridge(shared):
    files = sorted((shared / "car/real").glob("*.csv"))
    assert files
    for file in files:
        if file.stem == "Suzuka":
            with pytest.raises(AigError, match="runs into itself"):
                Car(file)
        else:
            game = Car(file, scale=3 if file.stem.startswith("f1tenth") else 1)
            assert details(game)["endings"] == ["finished"], file.stem
