"""A tower agent. Try it with `aig play tower THIS_FILE --watch`."""

from aig import Agent
from aig.games.tower import Action, Command, Direction, Tower, TowerView


class MyWarrior(Agent[Tower]):
    def decide(self, state_view: TowerView, dt: float) -> Command:
        # Walking passes level 1. On level 2 a sludge is in the way, and you gain a sense and an
        # action to deal with it. Import Sense as well, and try this:
        #
        #     if state_view.can(Sense.FEEL) and state_view.feel(Direction.FORWARD).is_enemy:
        #         return Command(Action.ATTACK, Direction.FORWARD)
        #
        # `aig list tower` shows what each level unlocks.
        return Command(Action.WALK, Direction.FORWARD)
