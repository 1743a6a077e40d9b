"""Trained champions against plain search with the same time a move, and against a minimax.

    python benchmarks/trained_strength.py benchmarks/three_kalah.py run/seed-*/champion.json

Each match begins with random moves, and the champion plays each opening from every seat, so that a
lucky opening cancels out. It gets a point for each rival that it finishes ahead of, and half a
point for each that it is level with.
"""

import argparse
import math
import time
from typing import Any

from aig import Agent, GameSystem
from aig.agents.neural import NeuralAgent
from aig.agents.search import MCTS
from aig.usercode.games import load_game

OPENING, DEPTH = 4, 3


class Minimax(Agent[Any]):
    """For two seats. Where it stops looking, it counts its lead in the score."""

    def __init__(self, game: Any) -> None:
        self.game = game

    def decide(self, view: Any, dt: float) -> Any:
        moves = self.rng.sample(view.legal_commands, len(view.legal_commands))
        return max(moves, key=lambda move: self.worth(view.after(move), DEPTH - 1))

    def worth(self, view: Any, depth: int) -> float:
        if view.scores or not depth:
            state = self.game.imagine(view)
            lead = self.game.score(state, self.seat) - self.game.score(state, 1 - self.seat)
            return lead * (1_000 if view.scores else 1)
        choose = max if view.to_act == self.seat else min
        return choose(self.worth(view.after(move), depth - 1) for move in view.legal_commands)


def play(game: Any, champion: Any, rivals: list[Any], matches: int) -> tuple[str, float]:
    """The champion's results in words, and its CPU time for a move in which it has a choice."""
    points, wins, times = 0.0, 0, []

    def timed(agent: Any) -> None:
        def decide(view: Any, dt: float) -> Any:
            if view.frame < OPENING:
                return agent.rng.choice(view.legal_commands)
            began, command = time.process_time(), type(agent).decide(agent, view, dt)
            if agent is champion and len(view.legal_commands) > 1:
                times.append(time.process_time() - began)
            return command

        agent.decide = decide

    for agent in (champion, *rivals):
        timed(agent)
    for number in range(matches):
        system, seat = GameSystem(game, number // game.seats), number % game.seats
        for agent in [*rivals[:seat], champion, *rivals[seat:]]:
            system.register_agent(agent)
        scores = [player.score for player in system.run_game().players]
        mine = scores.pop(seat)
        points += sum((mine > other) + (mine == other) / 2 for other in scores) / len(scores)
        wins += mine > max(scores)
    words = f"{points / matches:.0%} of the points, and first in {wins} of {matches}"
    return words, math.fsum(times) / len(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game")
    parser.add_argument("champions", nargs="+")
    parser.add_argument("--matches", type=int, default=60)
    arguments = parser.parse_args()
    game = load_game(arguments.game, [])
    for path in arguments.champions:
        champion, others = NeuralAgent.load(path, game), range(game.seats - 1)
        _, seconds = play(game, champion, [MCTS(100) for _ in others], 2 * game.seats)
        words, _ = play(game, champion, [MCTS(seconds=seconds) for _ in others], arguments.matches)
        print(f"{path} against mcts(seconds={seconds:.4f}): {words}", flush=True)
        if game.seats == 2:
            words, _ = play(game, champion, [Minimax(game)], arguments.matches)
            print(f"{path} against a minimax of depth {DEPTH}: {words}", flush=True)


if __name__ == "__main__":
    main()
