"""Remembers gold until it is known to be gone, and otherwise heads into the fog."""

from fog import SQUARES, Dug, Fog, Move, lit_from, steps, walk

from aig import Agent


class Explorer(Agent[Fog]):
    def on_start(self, state_view):
        self.gold = set()

    def decide(self, state_view, dt):
        sight = state_view.sight
        here = sight.me.square
        self.gold -= {event.square for event in self.observer if isinstance(event, Dug)}
        self.gold = (self.gold - lit_from(here)) | set(sight.gold)
        goals = self.gold or sight.unexplored or SQUARES
        return min(Move, key=lambda move: min(steps(walk(here, move), each) for each in goals))
