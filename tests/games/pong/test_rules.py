"""Pong's rules, one at a time."""

import random

import pytest

from aig import AigError, ObservationTarget, Observer
from aig.games.pong import Command, Hit, Object, Pong
from aig.games.pong.rules import Court

UP, DOWN, STOP, NOTHING = Command.GO_UP, Command.GO_DOWN, Command.STOP, Command.DO_NOTHING


def play(court, left=STOP, right=STOP, frames=1, **options):
    """What the ball hits in some frames."""
    game, events, observer = Pong(**options), ObservationTarget(), Observer()
    events.attach(observer)
    for _ in range(frames):
        game.step(court, [left, right], events)
    return [hit.second for hit in observer]


def scores(court):
    return [Pong().score(court, seat) for seat in (0, 1)]


def test_the_classic_serve_between_idle_paddles_is_won_by_the_left_on_frame_156():
    court = Pong(serve="classic").start(2, random.Random())
    assert (court.ball_vx, court.ball_vy) == (300, 300)
    play(court, frames=155)
    assert not court.over
    assert play(court) == [Object.TOP_WALL, Object.RIGHT_WALL]
    assert (court.over, scores(court)) == (True, [1, 0])
    assert not Pong().ran_out_of_time(court)


def test_a_random_serve_goes_each_way_equally():
    courts = [Pong().start(2, random.Random(seed)) for seed in range(1_000)]
    ways = [(court.ball_vx, court.ball_vy > 0) for court in courts]
    assert all(210 < ways.count((vx, up)) < 290 for vx in (-300, 300) for up in (False, True))
    speeds = [abs(court.ball_vy) for court in courts]
    assert 150 <= min(speeds) < 152 < 298 < max(speeds) <= 300


def test_commands_set_keep_and_stop_a_paddles_speed():
    court = Court(1, 0)
    for commands, expected in [
        ((NOTHING, NOTHING), (0, 0, 0, 0)),
        ((UP, DOWN), (270, 4.5, -270, -4.5)),
        ((NOTHING, STOP), (270, 9, 0, -4.5)),
    ]:
        play(court, *commands)
        assert (court.left_v, court.left_y, court.right_v, court.right_y) == expected


def test_a_paddle_stops_at_a_wall_and_can_leave_it():
    court = Court(1, 0, left_y=688, right_y=-688)
    play(court, UP, DOWN, frames=3)
    assert (court.left_y, court.left_v, court.right_y, court.right_v) == (690, 0, -690, 0)
    play(court, DOWN, NOTHING)
    assert (court.left_y, court.right_y) == (685.5, -690)


@pytest.mark.parametrize(("side", "wall"), [(1, Object.TOP_WALL), (-1, Object.BOTTOM_WALL)])
def test_the_ball_bounces_off_a_wall_and_travels_the_rest_of_the_frame(side, wall):
    court = Court(300, 300 * side, ball_y=778 * side)
    assert play(court) == [wall]
    assert (court.ball_x, court.ball_y) == (5, 777 * side)
    assert (court.ball_vx, court.ball_vy) == (300, -300 * side)


def test_touching_counts_and_bounces_once():
    court = Court(300, 300, ball_x=575, ball_y=775, right_y=690)
    assert play(court) == [Object.TOP_WALL, Object.RIGHT_PADDLE]
    assert (court.ball_x, court.ball_y) == (580, 780)
    assert play(court) == []
    assert (court.ball_x, court.ball_y) == (575, 775)


@pytest.mark.parametrize("side", [-1, 1])
@pytest.mark.parametrize(("y", "returned"), [(0, 1), (110, 1), (-110, 1), (110.001, 0)])
def test_a_paddle_reaches_110(side, y, returned):
    court = Court(300 * side, 0, ball_x=578 * side, ball_y=y)
    assert len(play(court)) == returned
    assert court.ball_x == pytest.approx((577 if returned else 583) * side)
    assert Pong().details(court) == {"returns": [returned, 0] if side < 0 else [0, returned]}


@pytest.mark.parametrize(("x", "hits"), [(579, []), (576, [Object.RIGHT_PADDLE])])
def test_the_paddle_counts_where_it_is_at_the_instant_of_the_crossing(x, hits):
    assert play(Court(300, 0, ball_x=x, ball_y=112), right=UP) == hits


@pytest.mark.parametrize(("y", "command", "spin"), [(0, UP, 27), (0, DOWN, -27), (690, UP, 0)])
def test_a_moving_paddle_adds_a_tenth_of_its_velocity(y, command, spin):
    court = Court(-300, 100, ball_x=-578, ball_y=y, left_y=y)
    play(court, left=command)
    assert (court.ball_vx, court.ball_vy) == (300, 100 + spin)


def test_past_its_line_the_ball_ignores_the_paddle():
    court = Court(300, 0, ball_x=578, ball_y=115)
    assert play(court, right=UP, frames=41) == [Object.RIGHT_WALL]
    assert court.ball_x == 780


def test_the_left_wall_gives_the_right_the_match():
    court = Court(-300, 0, ball_x=-778)
    assert play(court) == [Object.LEFT_WALL]
    assert scores(court) == [0, 1]


@pytest.mark.parametrize(
    ("frame", "overtime", "speed"), [(1_200, True, 300), (1_201, True, 330), (1_201, False, 300)]
)
def test_overtime_starts_on_frame_1201(frame, overtime, speed):
    court = Court(300, 50, ball_x=578, frame=frame - 1)
    play(court, overtime=overtime)
    assert (court.ball_vx, court.ball_vy) == pytest.approx((-speed, 50))


def test_a_draw_is_called_after_18000_frames():
    court = Court(300, 0)
    play(court, frames=17_999, overtime=False)
    assert not court.over
    play(court, overtime=False)
    assert (court.over, scores(court)) == (True, [0.5, 0.5])
    assert Pong().ran_out_of_time(court)


def test_a_point_in_the_last_frame_still_wins():
    court = Court(300, 0, ball_x=778, frame=17_999)
    play(court)
    assert scores(court) == [1, 0]


def test_a_rally_that_overtime_can_never_end_is_a_draw():
    court = Court(300, 0)
    while not court.over:
        play(court)
    assert court.frame < 18_000
    assert scores(court) == [0.5, 0.5]


def test_options_change_the_speeds_and_the_time_step():
    options = {"serve": "classic", "ball_speed": 100, "paddle_speed": 50, "dt": 0.5}
    court = Pong(**options).start(2, random.Random())
    play(court, UP, **options)
    assert (court.ball_x, court.ball_y, court.left_y) == (50, 50, 25)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("serve", "clasic"),
        ("overtime", "false"),
        ("ball_speed", 0),
        ("ball_speed", float("nan")),
        ("paddle_speed", -1),
        ("dt", "fast"),
    ],
)
def test_a_bad_option_is_named(name, value):
    with pytest.raises(AigError, match=name):
        Pong(**{name: value})


def test_a_hit_is_narrated():
    assert str(Hit(Object.BALL, Object.LEFT_PADDLE)) == "the ball hits the left paddle"
