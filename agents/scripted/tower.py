"""Warriors of rising skill."""

from aig.core.agent import Agent
from aig.games.tower import Action, Command, Direction, Sense, Space, Tower, TowerView, Unit
from aig.games.tower.floor import FULL_HEALTH

_SHOOTERS = (Unit.WIZARD, Unit.ARCHER)
_WAYS = (Direction.FORWARD, Direction.LEFT, Direction.RIGHT, Direction.BACKWARD)
_HEALTH_TO_FACE = {Unit.SLUDGE: 7, Unit.THICK_SLUDGE: 13, Unit.ARCHER: 13, Unit.WIZARD: 12}
"""What the warrior needs in order to outlast each kind."""


def opposite(direction: Direction) -> Direction:
    return Direction((direction.value + 2) % 4)


class Idle(Agent[Tower]):
    """Stands still."""

    def decide(self, state_view: TowerView, dt: float) -> Command:
        return Command(Action.NOTHING)


class Random(Agent[Tower]):
    """Tries any action that it has, in any direction."""

    def decide(self, state_view: TowerView, dt: float) -> Command:
        actions = [action for action in Action if state_view.can(action)]
        return Command(self.rng.choice(actions), self.rng.choice(_WAYS))


class Brawler(Agent[Tower]):
    """Makes for the stairs through whoever is in the way, and never rests."""

    def decide(self, state_view: TowerView, dt: float) -> Command:
        guided = state_view.can(Sense.DIRECTION_OF_STAIRS)
        way = state_view.direction_of_stairs() if guided else Direction.FORWARD
        if not state_view.can(Sense.FEEL) or state_view.feel(way).is_empty:
            return Command(Action.WALK, way)
        if state_view.feel(way).is_wall:
            return Command(Action.PIVOT)
        rescues = state_view.feel(way).is_captive and state_view.can(Action.RESCUE)
        return Command(Action.RESCUE if rescues else Action.ATTACK, way)


class Veteran(Agent[Tower]):
    """Passes both towers on its senses alone. The first of its concerns that applies decides."""

    def on_start(self, state_view: TowerView) -> None:
        self.health = FULL_HEALTH
        self.last = Command(Action.NOTHING)
        self.looked_behind = False

    def decide(self, state_view: TowerView, dt: float) -> Command:
        self.view = view = state_view
        if not view.can(Sense.FEEL):
            return Command(Action.WALK)
        health = view.health() if view.can(Sense.HEALTH) else FULL_HEALTH
        self.hurt, self.health = health < self.health, health
        self.near = {way: view.feel(way) for way in _WAYS}
        self.enemies = [way for way in _WAYS if self.near[way].is_enemy]
        self.heard = (
            view.listen() if view.can(Sense.DIRECTION_OF) and view.can(Sense.LISTEN) else ()
        )
        self.last = (
            self.defuse()
            or self.fight()
            or self.answer_fire()
            or self.recover()
            or self.tidy_up()
            or self.explore()
        )
        return self.last

    def defuse(self) -> Command | None:
        """Reach a bomb before all else."""
        bomb = next((space for space in self.heard if space.is_ticking), None)
        if bomb is None:
            return None
        way = self.view.direction_of(bomb)
        if self.near[way].is_ticking:
            return Command(Action.RESCUE, way)
        if step := self.step_towards(way):
            return step if self.enemies or self.health > 4 else Command(Action.REST)
        flankers = [other for other in self.enemies if other is not way]
        if flankers and self.view.can(Action.BIND):
            return Command(Action.BIND, flankers[0])
        if self.worth_a_blast(way):
            return Command(Action.DETONATE, way)
        return self.clear(way)

    def worth_a_blast(self, way: Direction) -> bool:
        view = self.view
        if not (view.can(Action.DETONATE) and view.can(Sense.LOOK)) or self.health <= 4:
            return False
        if view.can(Sense.DISTANCE_OF) and any(
            space.unit is Unit.CAPTIVE and view.distance_of(space) <= 2 for space in self.heard
        ):
            return False
        return all(space.is_enemy for space in view.look(way)[:2])

    def fight(self) -> Command | None:
        if not self.enemies:
            return None
        if len(self.enemies) > 1 and self.view.can(Action.BIND):
            return Command(Action.BIND, self.enemies[-1])
        return self.clear(self.enemies[0])

    def answer_fire(self) -> Command | None:
        """Shoot whoever can shoot back or, without a bow, charge or get out of range."""
        if self.view.can(Action.SHOOT) and self.view.can(Sense.LOOK):
            for kind in _SHOOTERS:
                for way in _WAYS:
                    if self.in_line(way) is kind:
                        return Command(Action.SHOOT, way)
        if not self.hurt:
            return None
        retreats = self.health < 10 and self.near[Direction.BACKWARD].is_empty
        return Command(Action.WALK, Direction.BACKWARD) if retreats else self.explore()

    def recover(self) -> Command | None:
        if self.view.can(Action.REST) and self.health < self.health_needed():
            return Command(Action.REST)
        return None

    def health_needed(self) -> int:
        if self.view.can(Sense.LISTEN):
            known = self.view.listen()
        elif self.view.can(Sense.LOOK):
            known = tuple(space for way in _WAYS for space in self.view.look(way))
        else:
            return 16
        return max((_HEALTH_TO_FACE.get(space.unit, 0) for space in known if space.unit), default=0)

    def tidy_up(self) -> Command | None:
        """Rescue the captives and finish off the monsters that it knows of."""
        for way in _WAYS:
            if self.near[way].is_captive:
                return self.clear(way)
        if self.heard:
            way = self.view.direction_of(self.heard[0])
            return self.step_towards(way)
        return None

    def explore(self) -> Command:
        if self.view.can(Sense.DIRECTION_OF_STAIRS):
            return self.clear(self.view.direction_of_stairs())
        if (
            self.view.can(Sense.LOOK)
            and self.in_line(Direction.BACKWARD)
            and not self.in_line(Direction.FORWARD)
        ):
            return Command(Action.PIVOT)
        if self.near[Direction.FORWARD].is_wall:
            return Command(Action.PIVOT)
        return self.clear(Direction.FORWARD)

    def in_line(self, way: Direction) -> Unit | None:
        """The unit that a shot would hit."""
        return next((space.unit for space in self.view.look(way) if not space.is_empty), None)

    def step_towards(self, way: Direction) -> Command | None:
        """A step that way, or else aside, that neither takes the stairs nor undoes the last."""
        back = opposite(self.last.direction) if self.last.action is Action.WALK else None
        for step in (way, *(side for side in _WAYS if side not in (way, opposite(way)))):
            space = self.near[step]
            if space.is_empty and not space.is_stairs and (step is way or step is not back):
                return Command(Action.WALK, step)
        return None

    def clear(self, way: Direction) -> Command:
        """Deal with whatever is adjacent in a direction, or else go there."""
        space = self.near[way]
        if space.unit is None:
            return Command(Action.WALK, way)
        if space.unit is Unit.CAPTIVE:
            return Command(Action.RESCUE, way)
        if way is Direction.BACKWARD and self.view.can(Action.PIVOT):
            return Command(Action.PIVOT)
        return Command(Action.ATTACK, way)


AGENTS = {"idle": Idle, "random": Random, "brawler": Brawler, "veteran": Veteran}
