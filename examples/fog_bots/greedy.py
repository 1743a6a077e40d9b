"""Walks to the nearest gold that it can see, and otherwise at random."""

from fog import Fog, Move, steps, walk

from aig import Agent


class Greedy(Agent[Fog]):
    def decide(self, state_view, dt):
        here = state_view.get_property("me", "square", self.token)
        gold = state_view.sight.gold
        if not gold:
            return self.rng.choice(list(Move))
        return min(Move, key=lambda move: min(steps(walk(here, move), each) for each in gold))
