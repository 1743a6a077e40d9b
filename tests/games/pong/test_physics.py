"""Seeded properties of Pong, at up to 100 times the normal speed and time step."""

import copy
import random
from fractions import Fraction

import attrs
import pytest

from aig import ObservationTarget, Observer
from aig.games.pong import Command, Object, Pong

SCALES = [(1, 1), (100, 1), (1, 100), (7, 13), (100, 100)]
PADDLES = {-1: Object.LEFT_PADDLE, 1: Object.RIGHT_PADDLE}
GOALS = {-1: Object.LEFT_WALL, 1: Object.RIGHT_WALL}
WALLS = {-1: Object.BOTTOM_WALL, 1: Object.TOP_WALL}


def frames(speed, step, count):
    """Frames from all over the court, often near an edge: (game, before, commands, after, hits)."""
    rng = random.Random(f"{speed} {step}")
    game = Pong(ball_speed=300 * speed, paddle_speed=270 * rng.choice([1, speed]), dt=step / 60)
    events, observer = ObservationTarget(), Observer()
    events.attach(observer)
    while count > 0:
        court = game.start(2, rng)
        court.frame = rng.choice([0, 1_198])
        court.ball_x = rng.choice([rng.uniform(-579, 579), rng.choice([-571.3, 571.3])])
        court.ball_y = rng.choice([rng.uniform(-779, 779), rng.choice([-771.7, 771.7])])
        for _ in range(8):
            # Paddles near the ball make for rallies.
            court.left_y, court.right_y = (
                min(max(court.ball_y + rng.uniform(-150, 150), -690), 690) for _ in range(2)
            )
            before, commands = copy.copy(court), rng.choices(list(Command), k=2)
            game.step(court, commands, events)
            yield game, before, commands, copy.copy(court), [hit.second for hit in observer]
            count -= 1
            if court.over:
                break


def exact_frame(game, court, commands):
    """The rules again, in exact fractions and from one contact to the next: the ball and hits."""
    x, y, vx, vy = map(Fraction, (court.ball_x, court.ball_y, court.ball_vx, court.ball_vy))
    speeds = {
        Command.GO_UP: game.paddle_speed,
        Command.GO_DOWN: -game.paddle_speed,
        Command.STOP: 0,
    }
    paddles = {
        -1: (Fraction(court.left_y), Fraction(speeds.get(commands[0], court.left_v))),
        1: (Fraction(court.right_y), Fraction(speeds.get(commands[1], court.right_v))),
    }
    now, end, hits = Fraction(0), Fraction(game.dt), []
    while not hits or hits[-1] not in GOALS.values():
        side, up = (1 if vx > 0 else -1), (1 if vy > 0 else -1)
        line = side * (580 if x * side < 580 else 780)
        wait = min((line - x) / vx, (780 * up - y) / vy, end - now)
        now, x, y = now + wait, x + vx * wait, y + vy * wait
        if y == 780 * up:
            vy = -vy
            hits.append(WALLS[up])
        if x == line == 780 * side:
            hits.append(GOALS[side])
        elif x == line:
            start, velocity = paddles[side]
            free = start + velocity * now
            if abs(y - min(max(free, -690), 690)) <= 110:
                vx *= Fraction(-11, 10) if court.frame >= 1_200 else -1
                vy += velocity / 10 if abs(free) < 690 else 0
                hits.append(PADDLES[side])
        if now == end:
            break
    return [float(each) for each in (x, y, vx, vy)], hits


@pytest.mark.parametrize(("speed", "step"), SCALES)
def test_the_ball_never_tunnels_or_bounces_twice(speed, step):
    seen = set()
    for game, before, commands, after, hits in frames(speed, step, 600):
        ball, exact_hits = exact_frame(game, before, commands)
        assert hits == exact_hits
        found = [after.ball_x, after.ball_y, after.ball_vx, after.ball_vy]
        assert found == pytest.approx(ball, rel=1e-9, abs=1e-6)
        seen.update(hits)
    assert seen >= {*PADDLES.values(), *WALLS.values()}


@pytest.mark.parametrize(("speed", "step"), SCALES)
def test_nothing_sticks_or_leaves_the_court(speed, step):
    for _, before, _, after, hits in frames(speed, step, 2_000):
        assert max(abs(after.ball_x), abs(after.ball_y)) <= 780
        assert max(abs(after.left_y), abs(after.right_y)) <= 690
        assert abs(after.ball_vx) >= abs(before.ball_vx)
        assert hits or after.ball_x != before.ball_x
        assert after.over == (abs(after.ball_x) == 780)


def mirrored(court):
    return attrs.evolve(
        court,
        ball_x=-court.ball_x,
        ball_vx=-court.ball_vx,
        winner={0: 1, 1: 0}.get(court.winner, court.winner),
        **{
            f"{side}_{name}": getattr(court, f"{other}_{name}")
            for side, other in (("left", "right"), ("right", "left"))
            for name in ("y", "v", "returns", "points")
        },
    )


@pytest.mark.parametrize(("speed", "step"), SCALES)
def test_the_seats_are_mirror_images_to_the_last_bit(speed, step):
    for game, before, commands, after, _ in frames(speed, step, 600):
        image = mirrored(before)
        for encoding in game.encodings:
            sights = game.observe(before, 0), game.observe(image, 1)
            assert encoding.encode(sights[0]) == encoding.encode(sights[1])
        game.step(image, commands[::-1], ObservationTarget())
        assert image == mirrored(after)
