"""Mistakes on solved positions of Connect Four: of plain search, or of a trained champion.

    python benchmarks/connect4_mistakes.py positions.csv "mcts(simulations=10000)" [--first 300]

The file has Pascal Pons's test positions, in the columns `set`, `moves` and `outcomes`. `moves` are
the columns played so far, from 1. `outcomes` has W, D, L or - (full) for each column. A mistake is
a move whose outcome is worse than the best on offer. In place of an entrant, `openspiel` measures
OpenSpiel's C++ MCTSBot, with its solver and 10,000 simulations.
"""

import argparse
import collections
import csv
from collections.abc import Callable
from pathlib import Path

from aig.core.agent import seat_agent
from aig.core.view import Rulebook, Seat, StateView
from aig.entrants.finding import find_entrant
from aig.usercode.games import load_game

GAME = Path(__file__).parent.parent / "examples" / "connect4.py"

Player = Callable[[list[int], int], int]
"""From the columns played so far and a seed, it chooses a column."""


def entrant(name: str) -> Player:
    game = load_game(str(GAME), ["opening=0"])
    agent = find_entrant(game, name).make_agent(game)
    rulebook = Rulebook(type(game), game.public_options)

    def choose(columns: list[int], seed: int) -> int:
        board = game.start(2, None)
        for column in columns:
            game.step(board, [column] * 2, None)
        seat = Seat(rulebook, board.turn, 2)
        seat_agent(agent, seat, seed)
        return agent.decide(StateView._of(game.observe(board, board.turn), 0, seat), game.dt)

    return choose


def open_spiel(columns: list[int], seed: int) -> int:
    import pyspiel

    game, evaluator = pyspiel.load_game("connect_four"), pyspiel.RandomRolloutEvaluator(1, seed)
    state = game.new_initial_state()
    for column in columns:
        state.apply_action(column)
    return pyspiel.MCTSBot(game, evaluator, 2.0, 10_000, 1_000, True, seed, False).step(state)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("positions", type=Path)
    parser.add_argument("entrant")
    parser.add_argument("--first", type=int, default=1_000, help="of each set")
    arguments = parser.parse_args()
    choose = open_spiel if arguments.entrant == "openspiel" else entrant(arguments.entrant)
    sets = collections.defaultdict(list)
    for row in csv.DictReader(arguments.positions.read_text().splitlines()):
        sets[row["set"]].append(row)
    for name, rows in sets.items():
        mistakes, rows = 0, rows[: arguments.first]
        for number, row in enumerate(rows):
            move = choose([int(column) - 1 for column in row["moves"]], number)
            mistakes += row["outcomes"][move] != max(row["outcomes"], key="-LDW".index)
        print(f"{name} {mistakes / len(rows):.1%}", end="  ", flush=True)
    print()


if __name__ == "__main__":
    main()
