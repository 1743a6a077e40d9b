"""The cache on disk saves time, and never changes a result."""

import importlib
import logging
import sys
import threading

import pytest

from aig.compiler import machine, program

RULES = """
import json, pathlib, toll_helper
TOLLS = json.loads(pathlib.Path(__file__).with_name("tolls.json").read_text())

class Road:
    length = 0

def total(road):
    prices = [TOLLS["prices"][n % 2] for n in range(road.length)]
    return sum(map(toll_helper.charge, prices)) + TOLLS["fee"]
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Loads the files afresh, as a new process would. It gives the total, and if LLVM was used."""
    monkeypatch.setenv(machine.CACHE, str(tmp_path / "cache"))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "toll_rules.py").write_text(RULES)
    (tmp_path / "toll_helper.py").write_text("def charge(price): return 2 * price")
    (tmp_path / "tolls.json").write_text('{"prices": [1, 10], "fee": 100}')
    compilations, compile_text = [], machine._compile
    monkeypatch.setattr(machine, "_compile", lambda t: compilations.append(t) or compile_text(t))

    def run():
        compilations.clear()
        rules = importlib.import_module("toll_rules")
        road = rules.Road()
        road.length = 3
        try:
            found = program.Program(tmp_path.name, [rules.total]).start(road).call(rules.total)
            assert found == rules.total(road)
        finally:
            del sys.modules["toll_rules"], sys.modules["toll_helper"]
        return found, bool(compilations)

    return run


def test_a_second_run_is_served_from_the_cache(run):
    assert [run(), run()] == [(124, True), (124, False)]


@pytest.mark.parametrize(
    ("file", "old", "new", "total"),
    [
        ("toll_helper.py", "2 * price", "3 * price", 136),
        ("toll_helper.py", "2 * price", "2 + price", 118),
        ("tolls.json", "10]", "20]", 144),
        ("tolls.json", "100", "200", 224),
    ],
)
def test_an_edit_is_never_served_stale(run, tmp_path, file, old, new, total):
    run()
    (tmp_path / file).write_text((tmp_path / file).read_text().replace(old, new))
    assert run()[0] == total


def test_a_damaged_entry_is_made_again(run, tmp_path):
    run()
    (entry,) = (tmp_path / "cache").iterdir()
    entry.write_bytes(entry.read_bytes()[:-50])
    assert [run(), run()] == [(124, True), (124, False)]


def test_a_cache_that_cannot_be_written_costs_only_time(run, tmp_path):
    (tmp_path / "cache").write_text("a file, and not a folder")
    assert [run(), run()] == [(124, True)] * 2


def test_a_slow_compilation_gives_a_sign_of_life(run, tmp_path, monkeypatch, caplog):
    said, compile_text = threading.Event(), machine._compile
    monkeypatch.setattr(
        logging.getLogger("aig.progress"), "filters", [lambda _: said.set() or True]
    )
    monkeypatch.setattr(machine, "_compile", lambda text: said.wait(60) and compile_text(text))
    assert run() == (124, True)
    assert f"Compiling {tmp_path.name}…" in caplog.messages
