"""Kalah for three, on which `trained_strength.py` measures training."""

from dataclasses import dataclass
from typing import Any

from aig import Choice, Encoding, Game

SEATS, PITS, SEEDS = 3, 6, 4
ROW = PITS + 1
"""A seat's pits, and then its store."""
HOLES = SEATS * ROW
COUNTS = 8
"""The network sees the number in a hole, and whether it is each of the numbers below this."""


@dataclass
class Board:
    holes: list[int]
    turn: int = 0


def encode(sight: Any) -> list[float]:
    holes, turn = sight
    inputs = [0.0] * (HOLES * (COUNTS + 1))
    for hole, seeds in enumerate(holes):
        first = (hole - turn * ROW) % HOLES * (COUNTS + 1)
        inputs[first + COUNTS] = float(seeds)
        if seeds < COUNTS:
            inputs[first + seeds] = 1.0
    return inputs


SEEDS_BY_HOLE = Encoding(
    name="seeds",
    inputs=[f"hole {hole}: {fact}" for hole in range(HOLES) for fact in (*range(COUNTS), "all")],
    encode=encode,
)


class ThreeKalah(Game[Any, Any, Any]):
    """Sow the seeds of one of your pits round the board, passing over your rivals' stores.

    If the last falls in your store, you move again. If it falls in an empty pit of yours, you take
    it and the seeds that face it in the next seat's row. A seat with no seeds misses its turn.
    """

    seats = SEATS
    commands = Choice(range(PITS))
    encodings = (SEEDS_BY_HOLE,)

    def start(self, seats: int, rng: Any) -> Board:
        return Board([0 if hole % ROW == PITS else SEEDS for hole in range(HOLES)])

    def acting_seats(self, board: Board, seats: int) -> list[int]:
        return [board.turn]

    def observe(self, board: Board, seat: int) -> Any:
        return tuple(board.holes), board.turn

    def imagine(self, view: Any) -> Board:
        return Board(list(view.sight[0]), view.sight[1])

    def objection(self, board: Board, seat: int, pit: int) -> str | None:
        return None if board.holes[seat * ROW + pit] else "That pit is empty."

    def step(self, board: Board, commands: Any, events: Any) -> None:
        holes, seat = board.holes, board.turn
        hole, store = seat * ROW + commands[seat], seat * ROW + PITS
        in_hand, holes[hole] = holes[hole], 0
        while in_hand:
            hole = (hole + 1) % HOLES
            if hole == store or hole % ROW != PITS:
                holes[hole] += 1
                in_hand -= 1
        facing = (2 * store - hole) % HOLES
        if seat * ROW <= hole < store and holes[hole] == 1 and holes[facing]:
            holes[store] += 1 + holes[facing]
            holes[hole] = holes[facing] = 0
        for wait in range(SEATS):
            board.turn = (seat + (hole != store) + wait) % SEATS
            if can_move(board, board.turn):
                break

    def is_over(self, board: Board) -> bool:
        return not can_move(board, board.turn)

    def score(self, board: Board, seat: int) -> int:
        return board.holes[seat * ROW + PITS]


def can_move(board: Board, seat: int) -> bool:
    return any(board.holes[seat * ROW + pit] for pit in range(PITS))
