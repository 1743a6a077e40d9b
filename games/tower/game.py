"""The tower as a `Game`."""

import functools
import os
import random
from collections.abc import Collection, Sequence
from typing import Any, ClassVar, Literal, Self

import attrs

from aig.core.commands import Choice
from aig.core.errors import AigError
from aig.core.events import ObservationTarget
from aig.core.files import StrPath
from aig.core.game import Game, Listing
from aig.core.learning import Kernel, Training
from aig.core.options import require_choice
from aig.core.result import MatchResult
from aig.core.scene import Scene
from aig.core.text import plural
from aig.games.tower import report, rules, scoring, senses
from aig.games.tower.classic import CLASSIC
from aig.games.tower.events import Narrator
from aig.games.tower.floor import Floor, Plan
from aig.games.tower.levels import TOWERS, Level, load_text, read_tower
from aig.games.tower.names import COMMANDS, Action, Command, Direction, is_aimed
from aig.games.tower.rich import RICH
from aig.games.tower.scene import draw
from aig.games.tower.scoring import Measures
from aig.games.tower.senses import Sight
from aig.games.tower.training import advise
from aig.games.tower.view import TowerView

_ARROWS = dict(zip(("up", "right", "down", "left"), Direction, strict=True))
_KEYS = {
    "a": Action.ATTACK,
    "s": Action.SHOOT,
    "f": Action.RESCUE,
    "b": Action.BIND,
    "d": Action.DETONATE,
    "p": Action.PIVOT,
    "r": Action.REST,
    "n": Action.NOTHING,
}


def _tidy(tower: StrPath) -> str:
    if not isinstance(tower, str | os.PathLike):
        raise AigError(f"tower must be {', '.join(TOWERS)} or the path of a file, not {tower!r}.")
    return tower.lower() if isinstance(tower, str) and tower.lower() in TOWERS else os.fspath(tower)


def _split(game: "Tower", floor: Floor) -> tuple[Plan, Floor]:
    """Python is quickest with tuples, and numba needs arrays."""
    import numpy as np  # slow to import, and only compiled matches need it

    fields: list[Any] = [np.array(each) if type(each) is tuple else each for each in game.plan]
    return Plan(*fields), floor


@attrs.frozen(slots=False)
class Tower(Game[Floor, TowerView, Command]):
    """A warrior climbs a tower, level by level, with ever more actions and senses."""

    seats = 1
    commands = Choice(COMMANDS)
    idle_command = Command(Action.NOTHING)
    view_type = TowerView
    hidden_options = ("tower", "level")
    starter = "aig.games.tower.starter"
    controls = (
        "arrows walk (up is forward); A attack, S shoot, F rescue, B bind, D detonate or"
        " P pivot, then an arrow; R rests, N does nothing"
    )
    encodings = (RICH, CLASSIC)
    kernel: ClassVar[Kernel] = Kernel(
        split=_split,
        observe=senses.observe,
        step=rules.step,
        is_over=rules.is_over,
        measure=scoring.measure,
    )
    dt = 0.4

    tower: str = attrs.field(default="beginner", converter=_tidy)
    """A built-in tower's name, the path of a tower file, or the text of one."""
    level: int | None = None
    mode: Literal["normal", "epic"] = "normal"
    _text: str = attrs.field(init=False, repr=False)
    levels: tuple[Level, ...] = attrs.field(init=False, repr=False, eq=False)
    """All of the tower's, whichever is to be played."""

    def __attrs_post_init__(self) -> None:
        require_choice("mode", self.mode, ("normal", "epic"))
        if "\n" in self.tower:
            text, source = self.tower, "the tower"
        else:
            text, source = load_text(self.tower, "tower", TOWERS)
        levels = read_tower(text, source)
        if self.level is not None and (
            type(self.level) is not int or not 1 <= self.level <= len(levels)
        ):
            raise AigError(
                f"There is no level {self.level!r}: the tower has {plural(len(levels), 'level')},"
                " counted from 1."
            )
        object.__setattr__(self, "_text", text)
        object.__setattr__(self, "levels", levels)

    @functools.cached_property
    def current(self) -> Level:
        """The level that is to be played."""
        if self.level is None and len(self.levels) > 1:
            raise AigError("A match is one level: choose it, or loop over game.scenarios().")
        return self.levels[(self.level or 1) - 1]

    @functools.cached_property
    def plan(self) -> Plan:
        reached = self.levels if self.mode == "epic" else self.levels[: self.current.number]
        abilities = {ability for level in reached for ability in level.unlocks}
        return self.current.layout.plan(abilities, self.current.time_bonus)

    def start(self, seats: int, rng: random.Random) -> Floor:
        return self.current.layout.start()

    def observe(self, state: Floor, seat: int) -> Sight:
        return senses.observe_all(self.plan, state)

    def step(self, state: Floor, commands: Sequence[Command], events: ObservationTarget) -> None:
        rules.step(self.plan, state, commands, Narrator(events, self.plan.abilities))

    def is_over(self, state: Floor) -> bool:
        return rules.is_over(state)

    def score(self, state: Floor, seat: int) -> float:
        return scoring.score(self.plan, state)

    def rank(self, state: Floor, seat: int) -> tuple[float, ...]:
        """By score. A level can be passed for no points, which still beats not passing it."""
        score = self.score(state, seat)
        return (score, 1) if state.passed and score <= 0 else (score,)

    def details(self, state: Floor) -> dict[str, Any]:
        return report.details(self.current, self.plan, state)

    def ran_out_of_time(self, state: Floor) -> bool:
        return report.outcome(state) == "unfinished"

    def portable_options(self) -> dict[str, Any]:
        return {**self.options, "tower": self.tower if self.tower in TOWERS else self._text}

    def scenarios(self) -> Sequence[Self]:
        if self.level is not None:
            return [self]
        # From the text that has been read, so that the file may change or go meanwhile.
        tower = self.portable_options()["tower"]
        return [attrs.evolve(self, tower=tower, level=level.number) for level in self.levels]

    @property
    def scenario(self) -> str:
        return "" if self.level is None else f"level {self.level}"

    def scene(self, state: Floor, names: Sequence[str]) -> Scene:
        return draw(self.current, self.plan, state, names[0])

    def sketch(self, state: Floor) -> str:
        return report.sketch(self.current, state)

    def keyboard(self, held: Collection[str], pressed: Sequence[str]) -> Command | None:
        # A key that is still down from the last turn must not rest again by itself.
        keys = [*(key for key in sorted(held) if key in _KEYS and is_aimed(_KEYS[key])), *pressed]
        action = next((_KEYS[key] for key in reversed(keys) if key in _KEYS), Action.WALK)
        direction = next((_ARROWS[key] for key in pressed if key in _ARROWS), None)
        return None if direction is None and is_aimed(action) else Command(action, direction)

    def remark(self, result: MatchResult) -> str:
        return report.remark(result)

    def summary(self, results: Sequence[MatchResult]) -> Sequence[str]:
        return report.summary(self.levels, results)

    def listings(self) -> Sequence[Listing]:
        if self.tower not in TOWERS:
            return [report.listing("Levels", self.levels)]
        return [report.listing(f"The {name} tower", Tower(name).levels) for name in TOWERS]

    def measure(self, state: Floor, seat: int) -> Measures:
        return scoring.measure(self.plan, state, seat)

    def training(self) -> Training:
        return advise(self.levels if self.level is None else [self.current])
