"""Walks up and down the moor, and never looks at anything."""

import itertools

from fog import SIZE, Fog, Move

from aig import Agent


class Sweeper(Agent[Fog]):
    def on_start(self, state_view):
        across = Move.EAST if self.seat == 0 else Move.WEST
        up, down = [Move.NORTH] * (SIZE - 1), [Move.SOUTH] * (SIZE - 1)
        out, back = (up, down) if self.seat == 0 else (down, up)
        self.route = itertools.cycle([*out, across, *back, across])

    def decide(self, state_view, dt):
        return next(self.route)
