"""Comparing experiments."""

import json
import random
from pathlib import Path

import pytest
from PIL import Image

from aig import AigError
from aig.agents.comparison import compare
from aig.agents.comparison.runs import read_runs
from aig.agents.comparison.scores import compare_scores
from aig.agents.evolution import evolve
from aig.cli import main
from aig.usercode.games import load_game

HEADER = "generation,best,mean,champion,evaluations,frames,seconds\n"


def experiment(folder, scores, game="pong", **origin):
    """Runs of two generations, whose champions rise from 0 to their test scores."""
    for seed, score in enumerate(scores):
        run = folder / f"seed-{seed}"
        run.mkdir(parents=True)
        rows = f"1,0,0,0,10,100,0.5\n2,{score},0.25,{score},{20 + seed},200,1.5\n"
        (run / "history.csv").write_text(HEADER + rows)
        facts = {"seed": seed, "options": {}, "trials": [{"name": "against ace", "total": score}]}
        (run / "champion.json").write_text(json.dumps({"game": game, "origin": facts | origin}))
    return folder


def verdicts(**scores):
    return [(it.ahead, it.behind, it.verdict) for it in compare_scores("test", scores).differences]


def test_the_interval_is_students():
    (standing,) = compare_scores("test", {"a": [1, 2, 3, 4, 5]}).standings
    assert standing.interval == pytest.approx((3 - 1.963, 3 + 1.963), abs=1e-3)
    assert compare_scores("test", {"a": [1]}).standings[0].interval is None


def test_a_difference_is_real_only_if_the_seeds_show_it():
    low, high = [1, 2, 3, 4, 5], [6, 7, 8, 9, 10]
    assert verdicts(a=low, b=high) == [("b", "a", "real")]
    assert compare_scores("test", {"a": low, "b": high}).differences[0].p == pytest.approx(2 / 252)
    assert verdicts(a=low, b=[0, 2.5, 3.5, 6, 7]) == [("b", "a", "not shown")]
    assert verdicts(a=[1] * 5, b=[1] * 5) == [("a", "b", "not shown")]
    assert verdicts(a=[0] * 3, b=[1] * 3) == [("b", "a", "too few seeds")]


def test_one_wild_seed_does_not_turn_the_verdict():
    assert verdicts(a=[*range(9), 1e6], b=range(10, 20)) == [("b", "a", "real")]


def test_equal_experiments_seldom_look_different_however_many_are_compared():
    rng = random.Random(0)
    fields = ({name: [rng.random() for _ in range(6)] for name in "abcd"} for _ in range(100))
    assert sum(any("real" in each for each in verdicts(**field)) for field in fields) <= 9


def test_a_band_is_the_quartiles_of_each_runs_latest_value(tmp_path):
    (band,) = compare(experiment(tmp_path / "ga", [1, 2, 3, 4, 5])).bands.values()
    assert [line[0] for line in band] == [10, 0, 0, 0]
    assert [line[-1] for line in band] == [24, 2, 3, 4]
    assert band.median[band.places < 22].max() == 0


@pytest.mark.parametrize(("suffix", "start"), [("svg", b"<?xml"), ("PDF", b"%PDF")])
def test_the_chart_takes_any_name_as_text(tmp_path, suffix, start):
    folders = [experiment(tmp_path / name, [1, 2]) for name in "ab"]
    out = tmp_path / f"chart.{suffix}"
    compare(folders, out=out, labels=[r"$\frac$ <b>", "_hidden"], against="seconds", curve="mean")
    assert out.read_bytes().startswith(start)
    assert suffix != "svg" or "_hidden (2 runs)" in out.read_text()


@pytest.mark.slow
def test_the_command_compares_real_experiments(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("aig.agents.evolution.report.PYTHON_MATCHES", 2)
    example = Path(__file__).parents[2] / "examples" / "fog.py"
    game = load_game(example)
    small = {"generations": 2, "population": 4, "rounds": 1, "validation": 2, "jobs": 1}
    monkeypatch.chdir(tmp_path)
    runs = evolve(game, seeds="0-1", out="ga", **small).runs
    evolve(game, optimiser="cma", out="cma", **small)
    for flags in ([], ["--json"]):
        with pytest.raises(SystemExit, match=r"^0$"):
            main(["compare", "ga", "cma", *flags])
        printed = capsys.readouterr().out
        assert "too few seeds" in printed
    scores = json.loads(printed)["tests"][0]["standings"][0]["scores"]
    assert scores == [run.trials[0].total for run in runs.values()]
    with Image.open("comparison.png") as picture:
        assert picture.width == 1800


def test_a_history_may_have_been_through_a_spreadsheet(tmp_path):
    file = experiment(tmp_path / "ga", [1.5]) / "seed-0" / "history.csv"
    clean = compare(tmp_path / "ga")
    header, *rows = file.read_text().replace(",", ";").replace(".", ",").splitlines()
    file.write_text(
        "\r\n".join([header.title().replace(";", "; "), " ", *rows[::-1], ";;;;;;"]),
        "utf-8-sig",
        newline="",
    )
    assert compare(tmp_path / "ga").efforts == clean.efforts


def test_a_history_may_have_a_title_and_points_between_thousands(tmp_path):
    file = experiment(tmp_path / "ga", [1.5]) / "seed-0" / "history.csv"
    top = "My run\n\ngeneration;champion;evaluations;frames;seconds\n"
    file.write_text(f"{top}1;0,5;64;1.227;1.000,25")
    (run,) = read_runs(tmp_path / "ga")
    assert [run.history[name][0] for name in ("frames", "seconds")] == [1227, 1000.25]
    file.write_text(f"{top}1;0.5;64;1,227;3")
    with pytest.raises(AigError, match=r"line 4: '0\.5' has a decimal point"):
        read_runs(tmp_path / "ga")


def test_a_comma_in_a_column_of_notes_is_no_decimal_comma(tmp_path):
    file = experiment(tmp_path / "ga", [1.5]) / "seed-0" / "history.csv"
    file.write_text("generation;champion;evaluations;frames;seconds;notes\n1;2;64;9;1.227;so, so")
    (run,) = read_runs(tmp_path / "ga")
    assert run.history["seconds"][0] == 1.227


def test_a_killed_run_has_a_curve_but_no_score(tmp_path, caplog):
    result = compare(
        [experiment(tmp_path / "a", [1, 2]), experiment(tmp_path / "b", [1], trials=[])]
    )
    assert list(result.bands) == ["a", "b"]
    assert [each.name for each in result.tests[0].standings] == ["a"]
    assert "cut short" in caplog.text


def test_folders_of_one_name_are_told_apart(tmp_path):
    folders = [experiment(tmp_path / name / "run", [1]) for name in "ab"]
    assert list(compare(folders).efforts) == list(map(str, folders))


@pytest.mark.parametrize(
    ("other", "keywords", "message"),
    [
        ("missing", {}, "missing does not exist"),
        ("empty", {}, "holds no evolution"),
        ("ga", {}, "more than once"),
        ("car", {}, "is a run of pong, but .* of car"),
        ("cut", {}, "line 2: expected a number, not ''"),
        ("rated", {"out": "chart.png"}, "--curve best"),
        ("rated", {"out": "chart.gif"}, "must end in .png, .svg or .pdf"),
        ("rated", {"against": "time"}, "seconds"),
        ("rated", {"labels": ["one"]}, "a label for each of the 2"),
    ],
)
def test_what_cannot_be_compared_is_explained(tmp_path, monkeypatch, other, keywords, message):
    monkeypatch.chdir(tmp_path)
    experiment(tmp_path / "ga", [1])
    experiment(tmp_path / "car", [1], game="car")
    experiment(tmp_path / "rated", [1], rating=400)
    (experiment(tmp_path / "cut", [1]) / "seed-0" / "history.csv").write_text(HEADER + "1,0")
    (tmp_path / "empty").mkdir()
    with pytest.raises(AigError, match=message):
        compare(["ga", other], **keywords)
