"""The physics, sensors, checkpoints and endings."""

import json
import math

import pytest

from aig import IllegalCommand, Observer
from aig.agents.neural import NeuralAgent
from aig.games.car import Car, Checkpoint, Command, Crash, Finish, Stall
from tests.games.car.driving import Steady, field, race


def after(frames, turn=0.0, engine=0.0, speed=0.0, track=None):
    system = race(track or field(), Steady(turn, engine))
    car = system.state.cars[0]
    car.speed = speed
    for _ in range(frames):
        system.step()
    return car


@pytest.mark.parametrize(
    ("speed", "engine", "expected"),
    [
        (0, 1, 0.16),
        (0, 7, 0.16),
        (0, -0.5, -0.08),
        (9.99, 0.5, 10.07),
        (15, 0.5, 15),
        (15, -0.25, 14.96),
        (-15, -0.5, -15),
        (19.9, 1, 20),
        (-19.9, -1, -20),
        (5, 0, 4.96),
        (-5, 0, -4.96),
        (0.03, 0, 0),
    ],
)
def test_the_engine_and_friction(speed, engine, expected):
    assert after(1, engine=engine, speed=speed).speed == pytest.approx(expected)


def test_a_car_turns_then_moves_then_slows():
    car = after(1, turn=1, speed=10)
    assert (car.x, car.y) == pytest.approx(
        (0.2 * math.cos(math.radians(2)), -0.2 * math.sin(math.radians(2)))
    )


def test_a_car_turns_on_the_spot_and_its_heading_is_not_wrapped():
    car = after(200, turn=-1)
    assert (car.x, car.y, car.heading) == pytest.approx((0, 0, 400))


def test_the_sensors_from_right_to_left():
    ahead, on_the_right = [[6, -20], [6, 20]], [[-5, -2], [20, -2]]
    sensors = race(field(ahead, on_the_right), Steady()).view(0).sensors
    slant = math.hypot(1, 0.375)
    assert sensors == pytest.approx(
        (1.7 * math.sqrt(2), 1.7 / 0.375 * slant, 5.16, 5.16 * slant, 5.46 * math.sqrt(2))
    )


def test_a_sensor_that_meets_nothing_reads_ten():
    assert race(field([[11, -9], [11, 9]]), Steady()).view(0).sensors == (10,) * 5


@pytest.mark.parametrize(
    ("wall", "ending"),
    [
        ([[5, 0.5], [6, 0.5]], "crashed"),
        ([[5, 0.51], [6, 0.51]], "finished"),
        ([[50, 0], [50.01, 0], [50, 0.01]], "crashed"),
    ],
)
def test_any_touch_is_a_crash(wall, ending):
    assert race(field(wall), Steady(engine=1)).run_game().details["endings"] == [ending]


def test_a_crash_keeps_the_completion_of_the_frame_before():
    track = field([[30, -5], [30, 5]])
    result = race(track, Steady(engine=1)).run_game()
    before = after(result.frames - 1, engine=1, track=track)
    assert before.x + 1 < 30 <= before.x + 1.4
    assert result.players[0].score == before.completion == pytest.approx(before.x / 100)


def test_completion_counts_legs_and_never_falls_below_the_last_checkpoint():
    track = field(checkpoints=[(0, 0, 1), (10, 0, 1), (10, 30, 1)])
    assert after(100, engine=-1, track=track).completion == 0
    assert after(150, engine=1, track=track).completion == 0.25


def test_a_car_that_never_moves_stalls_on_frame_351():
    result = race(field(), Steady()).run_game()
    assert (result.frames, result.players[0].score) == (351, 0)
    assert (result.details["endings"], result.details["seconds"]) == (["stalled"], [7.02])


def test_a_checkpoint_winds_the_clock_up():
    track = field(checkpoints=[(0, 0, 1), (1, 0, 2), (50, 0, 1)])
    assert race(track, Steady()).run_game().frames == 352


def test_cars_race_through_each_other_and_hear_only_of_themselves():
    track = field([[-9, -5], [-9, 5]], checkpoints=[(0, 0, 1), (20, 0, 1), (20, 0, 2)])
    agents = [Steady(engine=engine) for engine in (0.5, 1, -1, 0)]
    system = race(track, *agents)
    endings = system.attach(Observer("endings"))
    result = system.run_game()

    assert result.details["endings"] == ["finished", "finished", "crashed", "stalled"]
    assert result.winner == 1
    assert result.players[0].score == result.players[1].score == 1
    slow, fast, wreck, _ = result.details["seconds"]
    assert list(endings) == [Crash(2, wreck), Finish(1, fast), Finish(0, slow), Stall(3, 7.02)]
    assert list(agents[0].observer)[:-1] == [Checkpoint(0, 1), Checkpoint(0, 2), Finish(0, slow)]
    assert race(track, Steady(engine=0.5)).run_game().details["seconds"] == [slow]


@pytest.mark.parametrize("answer", [Command(math.nan, 1), Command(0, math.nan), (0, 1), None])
def test_an_illegal_command_takes_out_only_its_own_car(answer):
    offender = Steady()
    offender.command = answer
    result = race(field(), offender, Steady(engine=1), on_fault="forfeit").run_game()
    assert result.players[0].fault == "illegal"
    assert result.details["endings"] == ["withdrawn", "finished"]
    with pytest.raises(IllegalCommand):
        race(field(), offender).run_game()


def test_jitter_is_small_seeded_and_the_same_for_every_car():
    def poses(seed, jitter=True):
        cars = race(Car(field(), jitter), Steady(), Steady(), seed=seed).state.cars
        return {(car.x, car.y, car.heading) for car in cars}

    starts = set().union(*map(poses, range(20)))
    assert len(starts) == 20
    assert all(abs(x) <= 0.3 and abs(y) <= 0.3 and abs(turn) <= 5 for x, y, turn in starts)
    assert poses(1) <= starts
    assert poses(1, jitter=False) == {(0, 0, 0)}


def test_jitter_never_starts_a_car_in_a_wall():
    game = Car(field([[-5, 0.6], [5, 0.6]]))
    assert all(race(game, Steady(), seed=seed).step() for seed in range(30))


@pytest.mark.parametrize("line", range(4))
def test_the_reference_drives(shared, line):
    drive = json.loads((shared / "car/drives.jsonl").read_text().splitlines()[line])
    agent = NeuralAgent.load(shared / "car" / drive["genotype"])
    system = race(shared / f"car/tracks/{drive['track']}.json", agent)
    car = system.state.cars[0]
    for sample in drive["samples"]:
        while system.frame < sample["frame"] - 1:
            system.step()
        assert system.view(0).sensors == pytest.approx(sample["sensors"], abs=1e-4)
        system.step()
        expected = [sample[key] for key in ("turn", "engine", "x", "y", "heading_degrees", "speed")]
        found = [car.turn, car.engine, car.x, car.y, car.heading, car.speed]
        assert found == pytest.approx(expected, abs=1e-4)
    result = system.run_game()
    assert (result.details["endings"], result.frames) == ([drive["ending"]], drive["frames"])
    assert result.players[0].score == pytest.approx(drive["completion"], abs=1e-6)
