"""Steers to where it has the most room, as if nobody else moved."""

from light_cycles import LightCycles, ahead, neighbours, safe_ways

from aig import Agent


class Roomy(Agent[LightCycles]):
    def decide(self, state_view, dt):
        sight = state_view.sight

        def room(way):
            free, front = sight.free, {ahead(sight.trail, way)}
            while front:
                free -= front
                front = neighbours(front) & free
            return len(sight.free) - len(free)

        return max(safe_ways(sight), key=lambda way: (room(way), self.rng.random()))
