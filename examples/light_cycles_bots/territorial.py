"""Steers so as to be nearer than any other cycle to as many squares as it can."""

from light_cycles import LightCycles, ahead, neighbours, safe_ways

from aig import Agent


class Territorial(Agent[LightCycles]):
    def decide(self, state_view, dt):
        sight = state_view.sight
        free = sight.free
        others = {sight.trails[seat][-1] for seat in sight.riding if seat != self.seat}

        def promise(way):
            goal = ahead(sight.trail, way)
            may_collide = goal in neighbours(others)
            # Among equals, it keeps to the walls, which wastes the least room.
            return not may_collide, territory(goal, others, free), -len(neighbours({goal}) & free)

        return max(safe_ways(sight), key=promise)


def territory(start, others, free):
    """How many free squares a flood from `start` reaches before the floods from `others` do."""
    mine, theirs, count = {start}, neighbours(others) & free, 0
    while mine:
        count += len(mine)
        free = free - mine - theirs
        theirs = neighbours(theirs) & free
        mine = (neighbours(mine) & free) - theirs
    return count
