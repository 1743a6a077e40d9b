"""The picture of a race, and solo drives joined into one."""

import itertools

import pytest

from aig import Agent
from aig.agents.scripted.car import Cruiser, Driver, Idle
from aig.core.replays.joining import join_replays
from aig.core.replays.playback import Playback, verify
from aig.games.car import Car, Command
from aig.games.tower import Tower
from aig.scene import Circle, Polygon, Rect, Text, seat_colour
from tests.display.matches import record
from tests.games.car.driving import Steady, field, race

POSTS = [(x, 0, 1) for x in range(0, 101, 20)]


def picture(agents, frames, names=None, track=None):
    system = race(track or field(), *agents)
    for _ in range(frames):
        system.step()
    names = names or [f"car {seat}" for seat in range(len(agents))]
    return system.game.scene(system.state, names), system.state.cars


def of_kind(kind, scene):
    return [shape for shape in scene.shapes if isinstance(shape, kind)]


@pytest.mark.parametrize("frames", [0, 40, 90])
def test_twelve_cars_have_their_own_colours_and_no_name_hides_another(frames):
    scene, _ = picture([Steady(seat / 30 - 0.2, 0.5 + seat / 24) for seat in range(12)], frames)
    colours = {text.text: text.colour for text in of_kind(Text, scene)}
    assert colours == {f"car {seat}": seat_colour(seat) for seat in range(12)}
    assert len({*colours.values()} & {body.colour for body in of_kind(Polygon, scene)}) == 12
    for a, b in itertools.combinations(of_kind(Rect, scene), 2):
        assert abs(a.x - b.x) >= (a.width + b.width) / 2 or abs(a.y - b.y) >= a.height


def test_long_names_that_differ_only_at_the_end_stay_apart():
    scene, _ = picture([Steady(), Steady()], 0, [f"{'submission' * 9}-{n}" for n in (1, 2)])
    assert [text.text for text in of_kind(Text, scene)] == ["submissi…ssion-1", "submissi…ssion-2"]


def test_the_running_order_has_times_shares_and_endings():
    agents = [Steady(), Steady(engine=0.3), Steady(engine=1), Steady(turn=0.2, engine=1)]
    scene, _ = picture(agents, 400, track=field([[-50, -5], [150, -5]], checkpoints=POSTS))
    words = [text.text for text in of_kind(Text, scene.insets[0].scene)]
    assert words == [
        *("1", "car 2", "6.20 s"),
        *("2", "car 1", "40%"),
        *("3", "car 3", "crashed"),
        *("4", "car 0", "stalled"),
    ]


def test_the_camera_keeps_the_leader_of_a_crowd_and_the_map_has_everyone():
    scene, cars = picture([Steady(engine=seat / 99) for seat in range(100)], 250)
    assert scene.camera.left + 10 < cars[99].x < scene.camera.right - 10
    assert cars[0].x < scene.camera.left
    assert [text.text for text in of_kind(Text, scene)] == ["car 99"]
    small_map = scene.insets[1].scene
    assert {dot[:2] for dot in of_kind(Circle, small_map)} == {(car.x, car.y) for car in cars}
    assert small_map.bounds.left < 0 < 100 < small_map.bounds.right


class Quitter(Agent[Car]):
    def decide(self, state_view, dt):
        return Command(0.0, 1 / (30 - state_view.frame))


def test_solo_drives_join_into_the_race_that_they_would_have_had():
    game, drivers = Car("meadow"), (Driver, Quitter, Idle, Cruiser)
    joined = join_replays([record(game, each()) for each in drivers])
    real = record(game, *(each() for each in drivers))
    assert verify(joined) is None
    assert joined.result.details == real.result.details
    playbacks = Playback(joined), Playback(real)
    for playback in playbacks:
        playback.seek(500)
    assert playbacks[0].scene() == playbacks[1].scene()


def test_what_was_not_one_race_is_not_joined():
    meadow = record(Car("meadow"), Idle())
    assert join_replays([meadow, record(Car("canyon"), Idle())]) is None
    assert join_replays([meadow, record(Car("meadow"), Idle(), seed=2)]) is None
    assert join_replays([record(Tower(level=1), "veteran")] * 2) is None
