"""The wheel holds all of the product, under the one import name."""

import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LINKED = ("agents", "games", "tournaments")


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """A copy of the sources as git leaves them where there are no symlinks: each is a file."""
    copy = tmp_path_factory.mktemp("checkout")
    for name in ("setup.cfg", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, copy)
    leftovers = shutil.ignore_patterns("__pycache__", ".*")
    for name in ("aig", *LINKED):
        shutil.copytree(ROOT / name, copy / name, symlinks=True, ignore=leftovers)
    for name in LINKED:
        (copy / "aig" / name).unlink()
        (copy / "aig" / name).write_text(f"../{name}")
    return copy


def test_the_wheel_has_every_source_and_data_file_and_nothing_else(checkout, tmp_path):
    pytest.importorskip("build")
    expected = {
        "aig/" + path.relative_to(checkout).as_posix().removeprefix("aig/")
        for name in ("aig", *LINKED)
        for path in (checkout / name).rglob("*")
        if path.is_file()
    } - {f"aig/{name}" for name in LINKED}
    command = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path]
    run = subprocess.run(command, cwd=checkout, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr

    (wheel,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        metadata = {name for name in archive.namelist() if ".dist-info/" in name}
        assert set(archive.namelist()) - metadata == expected
        files = {Path(name).name: archive.read(name).decode() for name in metadata}
    assert "aig = aig.cli:main" in files["entry_points.txt"]
    assert files["top_level.txt"].split() == ["aig"]
    assert "MIT License" in files["LICENSE"]


def test_a_clone_without_symlinks_runs_a_script_in_its_root(checkout):
    script = "import sys, aig.games.pong, aig.tournaments; print(aig.games.pong.__file__)"
    # Without site, so that no installed copy can stand in.
    environment = os.environ | {"PYTHONPATH": sysconfig.get_path("purelib")}
    command = [sys.executable, "-S", "-B", "-c", script]
    found = subprocess.check_output(command, cwd=checkout, env=environment, text=True)
    assert Path(found.strip()).is_relative_to(checkout)
