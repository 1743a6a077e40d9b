"""Pong as a `Game`."""

import random
from collections.abc import Collection, Sequence
from typing import Any, ClassVar, Literal

import attrs

from aig.core.commands import Choice
from aig.core.events import ObservationTarget
from aig.core.game import Game
from aig.core.learning import Kernel, Training
from aig.core.options import require_between, require_choice, require_flag
from aig.core.scene import Scene
from aig.games.pong import rules
from aig.games.pong.encodings import BASIC, FORESIGHT
from aig.games.pong.names import Command
from aig.games.pong.rules import Court, Measures, Settings, Sight
from aig.games.pong.scene import draw
from aig.games.pong.view import PongView


@attrs.frozen
class Pong(Game[Court, PongView, Command]):
    """Two paddles, one ball, one point."""

    commands = Choice(Command)
    idle_command = Command.DO_NOTHING
    view_type = PongView
    opponent = "tracker"
    starter = "aig.games.pong.starter"
    controls = "up and down, or W and S, move the paddle"
    encodings = (FORESIGHT, BASIC)
    kernel: ClassVar[Kernel] = Kernel(
        split=lambda game, court: (game.settings, court),
        observe=rules.observe,
        step=rules.step,
        coast=rules.coast,
        is_over=rules.is_over,
        measure=rules.measure,
    )

    serve: Literal["random", "classic"] = "random"
    overtime: bool = True
    ball_speed: float = 300.0
    paddle_speed: float = 270.0
    dt: float = 1 / 60
    settings: Settings = attrs.field(init=False, repr=False, eq=False)

    def __attrs_post_init__(self) -> None:
        require_choice("serve", self.serve, ("random", "classic"))
        require_flag("overtime", self.overtime)
        require_between("ball_speed", self.ball_speed, 0.001, 1_000_000)
        require_between("paddle_speed", self.paddle_speed, 0, 1_000_000)
        require_between("dt", self.dt, 0.00001, 10)
        speed_up = rules.SPEED_UP if self.overtime else 1.0
        dt, speed = float(self.dt), float(self.paddle_speed)
        object.__setattr__(self, "settings", Settings(dt, speed, speed_up, speed * dt))

    def start(self, seats: int, rng: random.Random) -> Court:
        speed = float(self.ball_speed)
        if self.serve == "classic":
            return Court(speed, speed)
        across, up = (1 if rng.random() < 0.5 else -1 for _ in range(2))
        return Court(across * speed, up * speed * (1 + rng.random()) / 2)

    def observe(self, state: Court, seat: int) -> Sight:
        return rules.observe(self.settings, state, seat)

    def step(self, state: Court, commands: Sequence[Command], events: ObservationTarget) -> None:
        rules.play(self.settings, state, commands, events, True)

    def is_over(self, state: Court) -> bool:
        return state.over

    def score(self, state: Court, seat: int) -> float:
        return rules.score(state, seat)

    def details(self, state: Court) -> dict[str, Any]:
        return {"returns": [state.left_returns, state.right_returns]}

    def ran_out_of_time(self, state: Court) -> bool:
        return state.winner == rules.NOBODY

    def imagine(self, view: PongView) -> Court:
        sight = view.sight
        mine, theirs = (sight.my_y, sight.my_v), (sight.their_y, sight.their_v)
        left, right = (mine, theirs) if view.seat == rules.LEFT else (theirs, mine)
        ball = sight.ball_vx, sight.ball_vy, sight.ball_x, sight.ball_y
        return Court(*ball, *left, *right, frame=view.frame)

    def scene(self, state: Court, names: Sequence[str]) -> Scene:
        return draw(self.settings, state, names)

    def keyboard(self, held: Collection[str], pressed: Sequence[str]) -> Command:
        up, down = "up" in held or "w" in held, "down" in held or "s" in held
        return Command.STOP if up == down else Command.GO_UP if up else Command.GO_DOWN

    def measure(self, state: Court, seat: int) -> Measures:
        return rules.measure(self.settings, state, seat)

    def training(self) -> Training:
        return Training(defaults={"opponents": ("tracker", "predictor"), "rounds": 8})
