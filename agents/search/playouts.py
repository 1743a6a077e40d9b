"""Plain search: a position is worth what random play from it gives, or what an agent says it is."""

import math
import random
from typing import Any

from aig.agents.search.rules import SearchRules, Values, below
from aig.agents.search.tree import Move, Node, Tree
from aig.compiler.tools import inline, unchecked, unrolled
from aig.core.errors import AigError
from aig.simulator import Simulation

EXPLORATION = 0.7
LONGEST_PLAYOUT = 200
"""In frames. After so many, the match counts as it stands."""
_SAMPLES, _SAMPLE_FRAMES = 12, 4


class Playouts:
    def __init__(self, rules: SearchRules, rng: random.Random) -> None:
        self.rules, self.rng = rules, rng
        self._order = list(range(len(rules.commands)))

    @unchecked
    def play(self, simulation: Simulation, frames: int) -> None:
        for _ in range(frames):
            if simulation.is_over():
                return
            commands = self.rules.no_commands()
            for seat in simulation.acting():
                commands[seat] = self.any_command(simulation, seat)
            simulation.step(commands)

    @inline
    @unchecked
    def any_command(self, simulation: Simulation, seat: int) -> Any:
        """It tries commands in a random order, which is quicker than listing all that are legal."""
        rules, order = self.rules, self._order
        if rules.lists_own:
            legal = simulation.legal(seat)
            return legal[below(len(legal), self.rng)]
        left = len(rules.commands)
        while left:
            place = below(left, self.rng)
            if rules.allows(simulation, seat, index := order[place]):
                return rules.commands[index]
            left -= 1
            order[place], order[left] = order[left], index
        raise NoMove


class NoMove(Exception):
    def __str__(self) -> str:
        return "A seat has to act, but has no legal command. Let it pass, or end the match."


class NoOpinion(AigError):
    def __str__(self) -> str:
        return "`evaluate` returned None. It must return a number for every position."


class PlainSearch(Tree):
    """UCT. A `judge` is an agent with an `evaluate`."""

    def __init__(
        self, rules: SearchRules, view: Any, rng: random.Random, judge: Any = None
    ) -> None:
        super().__init__(rules, view, rng)
        self.playouts, self.judge = Playouts(rules, rng), judge
        self.middle, self.scale = 0.5, 1.0
        if judge is not None or not rules.is_contest:
            self._calibrate()

    def simulate(self) -> None:
        simulation = self.descend()
        if self.proof is not None:
            self.back_up(self.proof)
        elif self.judge is not None:
            self.back_up(self._judged(simulation))
        else:
            self.playouts.play(simulation, LONGEST_PLAYOUT)
            self.back_up(self.worth(simulation))

    @unchecked
    def choose(self, node: Node, moves: list[Move]) -> Move:
        if not moves:
            raise NoMove
        start = (
            below(len(moves), self.rng)
            if node.visits < len(node.moves) or not self.rules.is_certain
            else 0
        )
        best, highest, spread = moves[0], -math.inf, math.log(node.visits + 1)
        for turn in range(len(moves)):
            move = moves[turn + start - len(moves) if turn + start >= len(moves) else turn + start]
            if not move.visits:
                return move
            if move.proof is not None:
                merit = move.proof[node.seat]
            else:
                spread = spread if self.rules.is_certain else math.log(move.chances)
                merit = (move.total + EXPLORATION * math.sqrt(spread * move.visits)) / move.visits
            if merit > highest:
                best, highest = move, merit
        return best

    def worth(self, simulation: Simulation) -> Values:
        if self.rules.is_contest:
            return self.rules.worth(simulation)
        if self.judge is not None:
            return self._judged(simulation)
        return tuple(self._scaled(score) for score in self.rules.worth(simulation))

    def _judged(self, simulation: Simulation) -> Values:
        """What is good for the agent is as good for its team, and as bad for the others."""
        rules, value = self.rules, self._scaled(self._opinion(simulation))
        if rules.is_contest:  # no opinion counts for as much as a real win or loss
            value = 0.5 + 0.48 * (value - 0.5) / (0.5 + abs(value - 0.5))
        mine = rules.side_of[self.view.seat]
        return tuple(
            value if rules.side_of[seat] == mine else 1 - value for seat in unrolled(rules.seats)
        )

    def _opinion(self, simulation: Simulation) -> float:
        if self.judge is None:
            return float(self.rules.worth(simulation)[self.view.seat])
        opinion = self.judge.evaluate(simulation.observe(self.view.seat))
        if opinion is None:
            raise NoOpinion
        return float(opinion)

    def _scaled(self, number: float) -> float:
        return 0.5 + (number - self.middle) / self.scale

    def _calibrate(self) -> None:
        """Scores and opinions can be of any size, so it first sees how much they vary from here."""
        numbers = []
        for _ in range(_SAMPLES):
            simulation = self.rules.imagine(self.view, self.rng)
            self.playouts.play(
                simulation, LONGEST_PLAYOUT if self.judge is None else _SAMPLE_FRAMES
            )
            numbers.append(self._opinion(simulation))
        self.middle = (max(numbers) + min(numbers)) / 2
        self.scale = max(numbers) - min(numbers) or 1.0
