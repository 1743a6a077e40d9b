"""Minimax with alpha-beta pruning, which looks one move deeper until its time is up."""

import math
import time

from connect4 import LINES_THROUGH, SQUARES, Connect4

from aig import Agent

WIN = 1_000


class OutOfTime(Exception):
    pass


class Minimax(Agent[Connect4]):
    def __init__(self, depth=42, seconds=0.1):
        """It looks at most `depth` moves ahead, and thinks for at most `seconds` a move."""
        self.depth = depth
        self.seconds = seconds

    def decide(self, state_view, dt):
        # A quarter of the time stays in reserve, to get the answer back before the limit.
        self.deadline = time.process_time() + min(self.seconds, 0.75 * state_view.time_left())
        moves_left = len(SQUARES) - sum(map(len, state_view.sight.columns))
        best = state_view.legal_commands[0]
        for depth in range(1, min(self.depth, moves_left) + 1):
            try:
                value, move = self.search(state_view, depth, -math.inf, math.inf)
            except OutOfTime:
                break
            if value == -WIN:  # all moves lose, and the last search's choice loses most slowly
                break
            best = move
            if value == WIN:
                break
        return best

    def search(self, view, depth, alpha, beta):
        """What a position is worth to the seat whose turn it is, and its best move there."""
        if time.process_time() > self.deadline:
            raise OutOfTime
        if view.scores:  # a full board, or else the other seat has just won
            return (0 if view.sight.winner is None else -WIN), None
        if depth == 0:
            return worth(view.sight), None
        best = None
        for move in sorted(view.legal_commands, key=lambda x: abs(x - 3)):
            value = -self.search(view.after(move), depth - 1, -beta, -alpha)[0]
            if value > alpha:
                alpha, best = value, move
            if alpha >= beta:
                break
        return alpha, best


def worth(sight):
    """A guess for the seat whose turn it is: a disc counts for each line that runs through it."""
    return sum(
        len(LINES_THROUGH[x, y]) * (1 if seat == sight.turn else -1)
        for x, column in enumerate(sight.columns)
        for y, seat in enumerate(column)
    )
