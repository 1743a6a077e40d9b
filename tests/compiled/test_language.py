import linecache

import pytest

from aig import Choice, Encoding, Game
from aig.compiled import CannotCompile
from tests.compiled import snippets

pytest.importorskip("llvmlite")

from aig.compiled.game import CompiledGame
from aig.compiled.proof import prove

INPUTS = 40


def compare(snippet):
    """Prove a game whose network is shown what a snippet gives, in every frame."""

    def encode(numbers):
        return [numbers[index] if index < len(numbers) else 0 for index in range(INPUTS)]

    class Trial(Game):
        seats, commands = 1, Choice([0])

        def start(self, seats, rng):
            return snippets.Bench(rng, 1.5, 2.5)

        def observe(self, bench, seat):
            return list(snippet(bench))

        def step(self, bench, commands, events):
            bench.x, bench.y = bench.rng.random() * 10 - 5, bench.rng.random() * 10 - 5
            bench.i, bench.j = int(bench.x * 1e4) % 19 - 9, int(bench.y * 1e4) % 19 - 9

        def is_over(self, bench):
            return False

        def score(self, bench, seat):
            return bench.x

    ends = {"inputs": ["input"] * INPUTS, "outputs": ["output"]}
    encoding = Encoding(name="all", **ends, encode=encode, decode=lambda outputs, sight: 0)
    prove(CompiledGame(Trial(), encoding, None), matches=1, frames=500)


@pytest.mark.slow
@pytest.mark.parametrize("snippet", snippets.COMPILE)
def test_compiled_code_gives_what_python_does(snippet):
    compare(snippet)


@pytest.mark.parametrize("snippet", snippets.REFUSED)
def test_a_refusal_has_two_lines_with_the_users_line_and_advice(snippet):
    with pytest.raises(CannotCompile) as refusal:
        compare(snippet)
    cause, advice = str(refusal.value).splitlines()
    line = linecache.getline(*refusal.value.place).strip()
    assert cause.startswith(f"snippets.py, line {refusal.value.place.line} (`{line}`)")
    assert line.partition("  # ")[2] in advice
    assert "  # " in line


def test_the_comparison_finds_a_difference_that_the_translator_misses():
    def twice(bench):
        def change(row, rows):
            rows[0][0] = bench.i
            return row

        row = [0]
        return change(row, [row])

    with pytest.raises(CannotCompile, match="plays otherwise than in Python"):
        compare(twice)
