"""Python as people write it, and what they are told when it does not compile."""

import inspect
import random
import re
from pathlib import Path

import pytest

from aig.compiler import unit
from aig.compiler.errors import CannotCompile, GaveUp
from aig.compiler.program import Program
from aig.compiler.registry import STAND_INS
from tests.compiler import snippets
from tests.compiler.generated import exactly


def bench():
    return snippets.Bench(random.Random(0), 1.5, 2.5)


def frames_of(snippet):
    def play(b):
        shown = []
        for _ in range(300):
            shown.append(list(snippet(b)))
            b.x, b.y = b.rng.random() * 10 - 5, b.rng.random() * 10 - 5
            b.i, b.j = int(b.x * 1e4) % 19 - 9, int(b.y * 1e4) % 19 - 9
        return shown

    return play


def compiled(play):
    return Program("a snippet", [play]).start(bench()).call(play)


@pytest.mark.slow
@pytest.mark.parametrize("snippet", snippets.COMPILE)
def test_compiled_code_gives_what_python_does(snippet):
    play = frames_of(snippet)
    assert exactly(compiled(play)) == exactly(play(bench()))


def blamed_lines(snippet):
    lines, first = inspect.getsourcelines(snippet)
    return {
        first + n: line.partition("  # ")[2].strip()
        for n, line in enumerate(lines)
        if "  # " in line
    }


@pytest.mark.parametrize("snippet", snippets.REFUSED)
def test_all_obstacles_are_reported_at_once_each_with_its_line(snippet):
    with pytest.raises(CannotCompile) as refusal:
        compiled(frames_of(snippet))
    said = {each.place.line: str(each) for each in refusal.value.obstacles}
    assert said.keys() == blamed_lines(snippet).keys()
    for line, words in blamed_lines(snippet).items():
        assert said[line].startswith(f"snippets.py, line {line} (`")
        assert words in said[line].partition("`): ")[2]


def test_a_number_that_outgrows_64_bits_is_left_to_python():
    with pytest.raises(GaveUp, match=r"\*\* 30 % 7.*64 bits"):
        compiled(frames_of(snippets.outgrows_64_bits))


def test_code_that_grows_too_large_is_refused_and_not_waited_for(monkeypatch):
    monkeypatch.setattr(unit, "MAX_STATEMENTS", 20)
    with pytest.raises(CannotCompile, match=r"^its compiled code would be too large\. Pass fewer"):
        compiled(frames_of(snippets.control))


def test_the_manual_lists_every_function_that_compiles():
    page = (Path(__file__).parents[2] / "docs" / "compiling.md").read_text("utf-8")
    listed = set(re.findall(r"\w+", page))
    names = {
        each.__name__
        for each in STAND_INS
        if hasattr(each, "__name__") and not str(getattr(each, "__module__", "")).startswith("aig.")
    }
    assert {name for name in names if name.isidentifier() and name[0] != "_"} <= listed
