"""A game for three in which skill counts for little, for `trained_strength.py`."""

from dataclasses import dataclass
from typing import Any

from aig import Choice, Encoding, Game

SIZE, EMPTY = 6, -1
SQUARES = range(SIZE * SIZE)
DIRECTIONS = [(dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1) if dx or dy]


def ray(square: int, dx: int, dy: int) -> list[int]:
    points = [(square % SIZE + step * dx, square // SIZE + step * dy) for step in range(1, SIZE)]
    return [y * SIZE + x for x, y in points if 0 <= x < SIZE and 0 <= y < SIZE]


RAYS = [[line for way in DIRECTIONS if (line := ray(square, *way))] for square in SQUARES]


@dataclass
class Board:
    discs: list[int]
    turn: int = 0


def encode(sight: Any) -> list[float]:
    discs, turn = sight
    inputs = [0.0] * (3 * len(SQUARES))
    for square, owner in enumerate(discs):
        if owner != EMPTY:
            inputs[(owner - turn) % 3 * len(SQUARES) + square] = 1.0
    return inputs


DISCS = Encoding(
    name="discs",
    inputs=[f"{whose} {square}" for whose in ("mine", "next", "last") for square in SQUARES],
    encode=encode,
)


class ThreeColours(Game[Any, Any, Any]):
    """Put a disc beside any other. It takes those that it encloses. The most discs win."""

    seats = 3
    commands = Choice(SQUARES)
    encodings = (DISCS,)

    def start(self, seats: int, rng: Any) -> Board:
        discs = [EMPTY] * len(SQUARES)
        discs[14], discs[15], discs[20] = 0, 1, 2
        return Board(discs)

    def acting_seats(self, board: Board, seats: int) -> list[int]:
        return [board.turn]

    def observe(self, board: Board, seat: int) -> Any:
        return tuple(board.discs), board.turn

    def imagine(self, view: Any) -> Board:
        return Board(list(view.sight[0]), view.sight[1])

    def objection(self, board: Board, seat: int, square: int) -> str | None:
        if board.discs[square] != EMPTY:
            return "That square is taken."
        if all(board.discs[line[0]] == EMPTY for line in RAYS[square]):
            return "A disc must be beside another."
        return None

    def step(self, board: Board, commands: Any, events: Any) -> None:
        discs, seat = board.discs, board.turn
        discs[commands[seat]] = seat
        for line in RAYS[commands[seat]]:
            for distance, square in enumerate(line):
                if discs[square] == seat:
                    for nearer in range(distance):
                        discs[line[nearer]] = seat
                if discs[square] in (seat, EMPTY):
                    break
        board.turn = (seat + 1) % 3

    def is_over(self, board: Board) -> bool:
        return EMPTY not in board.discs

    def score(self, board: Board, seat: int) -> int:
        return board.discs.count(seat)
