"""The wheel holds all of the product, under the one import name."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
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


@pytest.fixture(scope="module")
def wheel(checkout, tmp_path_factory):
    pytest.importorskip("build")
    folder = tmp_path_factory.mktemp("wheel")
    copy = shutil.copytree(checkout, folder / "sources")
    command = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder]
    run = subprocess.run(command, cwd=copy, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    (built,) = folder.glob("*.whl")
    return built


def test_the_wheel_has_every_source_and_data_file_and_nothing_else(checkout, wheel):
    expected = {
        "aig/" + path.relative_to(checkout).as_posix().removeprefix("aig/")
        for name in ("aig", *LINKED)
        for path in (checkout / name).rglob("*")
        if path.is_file()
    } - {f"aig/{name}" for name in LINKED}
    with zipfile.ZipFile(wheel) as archive:
        metadata = {name for name in archive.namelist() if ".dist-info/" in name}
        assert set(archive.namelist()) - metadata == expected
        files = {Path(name).name: archive.read(name).decode() for name in metadata}
    assert "aig = aig.cli:main" in files["entry_points.txt"]
    assert files["top_level.txt"].split() == ["aig"]
    assert "MIT License" in files["LICENSE"]


@pytest.mark.slow
def test_an_installed_wheel_grades_a_zip(wheel, tmp_path):
    def run(*command):
        environment = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)

    venv.create(tmp_path / "venv")
    paths = sysconfig.get_paths("venv", {"base": tmp_path / "venv"})
    python, aig = (Path(paths["scripts"], name) for name in ("python", "aig"))
    run(sys.executable, "-m", "pip", "--python", tmp_path / "venv", "install", "--no-deps", wheel)
    # It borrows our libraries, so that nothing is downloaded.
    Path(paths["purelib"], "libraries.pth").write_text(sysconfig.get_path("purelib"))
    found = run(python, "-c", "import aig.tournaments; print(aig.tournaments.__file__)")
    assert Path(found.strip()).is_relative_to(paths["purelib"])

    shutil.copy(ROOT / "examples" / "submissions.zip", tmp_path)
    arguments = "grade pong submissions.zip --against idle --rounds 1 --jobs 1 --json"
    students = json.loads(run(aig, *arguments.split()))["students"]
    assert [each["status"] for each in students[:3]] == ["ok"] * 3
    assert "<script>" in (tmp_path / students[0]["page"]).read_text("utf-8")


def test_a_clone_without_symlinks_runs_a_script_in_its_root(checkout):
    script = "import sys, aig.games.pong, aig.tournaments; print(aig.games.pong.__file__)"
    # Without site, so that no installed copy can stand in.
    environment = os.environ | {"PYTHONPATH": sysconfig.get_path("purelib")}
    command = [sys.executable, "-S", "-B", "-c", script]
    found = subprocess.check_output(command, cwd=checkout, env=environment, text=True)
    assert Path(found.strip()).is_relative_to(checkout)
