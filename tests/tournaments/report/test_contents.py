"""What the report holds, for each kind of game and tournament."""

import itertools
import re
import time

import pytest

from aig import Agent
from aig.games.car import Car
from aig.games.pong import Pong
from aig.games.tower import Tower
from aig.tournaments import knockout
from aig.tournaments.report import write_report
from aig.tournaments.report.filming import Budget
from aig.tournaments.report.paths import without_folders
from tests.bots import QUICK_PONG, networks
from tests.tournaments.report.pages import (
    Alone,
    Climb,
    Highest,
    again,
    bidder,
    bidders,
    films,
    matches,
    part,
    report_of,
    words,
)


def example(page, name, label):
    """The match behind one of the links at the top of an entrant's section."""
    found = re.search(rf'href="([^"]*)"><b>{label}<', part(page, f"entrant-{name}"))
    return found and matches(page)[found[1]]


def with_budget(monkeypatch, **changes):
    budget = Budget.of_report(10)._replace(**changes)
    monkeypatch.setattr(Budget, "of_report", lambda entrants: budget)


def test_everyone_can_watch_a_loss_and_a_win_and_read_their_record(tmp_path, monkeypatch):
    with_budget(monkeypatch, extra_work=0)
    page = report_of(tmp_path, Highest(), bidders(14))
    for bid in range(14):
        loss, win = (example(page, f"bids{bid}", label) for label in ("A loss", "A win"))
        assert (bool(loss), bool(win)) == (bid < 13, bid > 0)
        for match, winner in ((loss, bid + 1), (win, bid)):
            assert not match or ("film" in match and match["verdict"] == f"bids{winner} wins")
    record = words(part(page, "entrant-bids5"))
    assert "bids13 0 0 2 " in record
    assert "bids4 2 0 0 won" in record


def test_the_page_depends_on_neither_the_clock_nor_its_folder(tmp_path, monkeypatch):
    page = report_of(tmp_path / "first", Climb(), bidders(4))
    hours = itertools.count(step=3600.0)
    for clock in ("process_time", "perf_counter", "monotonic"):
        monkeypatch.setattr(time, clock, lambda: next(hours))
    again(write_report, page.parent, Climb(), tmp_path / "second")
    assert (tmp_path / "second" / "report.html").read_bytes() == page.read_bytes()


def test_a_large_field_says_what_is_left_out(tmp_path):
    page = report_of(tmp_path, Highest(), bidders(45), budget=400)
    assert "Highest league" in page.read_text("utf-8")
    assert part(page, "grid").count('scope="row"') == 40
    assert "All but the best 40 entrants are left out" in words(part(page, "grid"))


@pytest.mark.slow
def test_the_page_grows_with_the_entrants_and_not_with_their_pairs(tmp_path):
    small, large = (report_of(tmp_path / str(n), Alone(0), bidders(n)) for n in (200, 400))
    assert large.stat().st_size < 2.1 * small.stat().st_size
    assert "further away in the table" in part(large, "entrant-bids7")


def test_films_stop_at_their_limit_in_bytes(tmp_path, monkeypatch):
    with_budget(monkeypatch, bytes=3000)
    page = report_of(tmp_path, Highest(), bidders(8))
    held = [each["film"] for each in matches(page).values() if "film" in each]
    assert 1500 < sum(map(len, held)) <= 3000
    assert f"The other {56 - len(held)} are left out" in words(part(page, "limits"))


def test_matches_that_genomes_must_play_again_have_a_limit_of_their_own(tmp_path, monkeypatch):
    def filmed(page):
        return sorted(film["last"] + 1 for film in films(page).values())

    genomes, scripts = networks(Pong, 4), ["idle", "tracker"]
    with_budget(monkeypatch, extra_work=0, unrecorded_frames=0)
    assert filmed(report_of(tmp_path / "scripts", QUICK_PONG, scripts))
    with_budget(monkeypatch, extra_work=0, unrecorded_frames=1_000_000)
    limit = sum(filmed(report_of(tmp_path / "ample", QUICK_PONG, genomes))) // 2
    with_budget(monkeypatch, extra_work=0, unrecorded_frames=limit)
    page = report_of(tmp_path / "tight", QUICK_PONG, genomes)
    assert 0 < sum(filmed(page)) <= limit
    assert f"The other {12 - len(filmed(page))} are left out" in words(part(page, "limits"))


def test_every_frame_has_a_still_unless_the_page_says_otherwise(tmp_path, monkeypatch):
    def stills(page):
        return [film["panes"][0]["frames"] for film in films(page).values()]

    whole = report_of(tmp_path / "whole", Climb(), bidders(2))
    assert stills(whole) == 2 * [list(range(201))]
    assert "only some of their frames" not in part(whole, "limits")
    with_budget(monkeypatch, shapes=100)
    thin = report_of(tmp_path / "thin", Climb(), bidders(2))
    assert all(40 < len(frames) < 60 and frames[-1] == 200 for frames in stills(thin))
    assert "only some of their frames" in part(thin, "limits")


def test_every_different_fault_is_shown_or_counted(tmp_path):
    turns = itertools.count()

    class Erratic(Agent):
        def decide(self, view, dt):
            turn = next(turns)
            if turn == 15:
                return "nonsense"
            raise RuntimeError(f"trouble with {'abcdefghijklmno'[turn]}")

    text = part(report_of(tmp_path, Highest(), [Erratic, *bidders(8)]), "entrant-erratic")
    assert len(set(re.findall(r"RuntimeError: trouble with \w", text))) == 12
    assert "Fault: illegal" in text
    assert "3 more matches ended in other faults" in text


def test_equals_share_a_rank(tmp_path):
    page = report_of(tmp_path, Highest(), [bidder("a", 1), bidder("b", 1), bidder("c", 0)])
    assert re.findall(r'<td class="place">(.*?)<', part(page, "standings")) == ["1=", "1=", "3"]


def test_a_solo_game_explains_its_table_and_shows_entrants_together(tmp_path):
    page = report_of(tmp_path, Alone(), bidders(9))
    assert "Total Doubled Rating" in words(part(page, "standings"))
    assert "bids8 24 48 " in words(part(page, "standings"))
    assert "bid 7 coins" in part(page, "grid")
    groups = [each["seats"] for address, each in matches(page).items() if "+" in address]
    assert {seat["name"] for seats in groups for seat in seats} == {f"bids{n}" for n in range(9)}
    assert all(seats[0]["name"] == "bids8" for seats in groups)


def test_groups_are_listed_in_the_order_of_their_scenarios(tmp_path):
    page = report_of(tmp_path, Tower(), ["veteran", "brawler"])
    assert re.findall(r"level (\d)", part(page, "together")) == list("123456789")


def test_the_log_of_a_race_names_each_car(tmp_path):
    page = report_of(tmp_path, Car(), ["idle", "random", "driver"])
    (race,) = (film for address, film in films(page).items() if "+" in address)
    assert "driver: car 0 takes checkpoint 1" in [text for _, text in race["panes"][0]["events"]]


def test_four_seats(tmp_path):
    page = report_of(tmp_path, Highest(), bidders(5), seats=4)
    assert example(page, "bids4", "A win")["title"].count(" v ") == 3
    assert not example(page, "bids4", "A loss")
    assert not example(page, "bids0", "A win")


def test_teams(tmp_path):
    class Pairs(Highest):
        seats, teams = 4, ((0, 2), (1, 3))

    loss = example(report_of(tmp_path, Pairs(), bidders(2)), "bids0", "A loss")
    assert sorted(loss["title"].split(" v ")) == ["bids0", "bids1"]
    assert (len(loss["seats"]), loss["verdict"]) == (4, "bids1 wins")


def test_a_gauntlet_has_a_column_for_each_challenger(tmp_path):
    page = report_of(tmp_path, Highest(), bidders(5), gauntlet=[bidder("boss", 2)])
    assert part(page, "grid").count('scope="col"') == 1
    assert "bids3 100 bids4 100 bids2 50" in words(part(page, "grid"))


def test_a_knockout_has_its_bracket(tmp_path):
    knockout(Highest(), bidders(3)[::-1], rounds=1, in_process=True, jobs=1, out=tmp_path)
    bracket = part(tmp_path / "report.html", "bracket")
    assert re.search(r"bids2 wins .* bids2 bye bids1 2 bids0 0 .* bids2 2 bids1 0", words(bracket))
    assert bracket.count('class="watch"') == 2


def test_each_entrant_has_its_course_through_the_runs(tmp_path):
    assert "<polyline" not in report_of(tmp_path, Highest(), bidders(2)).read_text("utf-8")
    page = report_of(tmp_path, Highest(), bidders(4))
    assert part(page, "history").count("<polyline") == 2
    first, second = re.search(r'"0,(\S+) 100,(\S+)"', part(page, "entrant-bids1")).groups()
    assert float(second) > float(first)  # It has fallen, and SVG's y points down.
    assert "<polyline" not in part(page, "entrant-bids3")


def test_a_failing_scene_costs_only_the_pictures(tmp_path, caplog):
    class Blind(Highest):
        def scene(self, state, names):
            raise KeyError("paint")

    page = report_of(tmp_path, Blind(), bidders(3))
    panes = [film["panes"][0] for film in films(page).values()]
    assert panes
    assert all(not pane["frames"] and pane["commands"] for pane in panes)
    assert "failed to draw" in part(page, "limits")
    (warning,) = caplog.messages
    assert "KeyError: 'paint'" in warning


def test_a_scene_that_hangs_is_waited_for_once(tmp_path, caplog):
    calls = []

    class Stuck(Highest):
        give_up_after_seconds = 0.5

        def scene(self, state, names):
            calls.append(state)
            while True:
                time.sleep(0.01)

    assert "bids2" in part(report_of(tmp_path, Stuck(), bidders(3)), "standings")
    assert len(calls) == 1
    assert "Stuck.scene has not returned" in caplog.text


def test_failing_words_cost_only_themselves(tmp_path, caplog):
    class Mute(Alone):
        remark = summary = table_columns = lambda *arguments: 1 / 0

        def scenarios(self):
            return [self]

    assert len(films(report_of(tmp_path, Mute(), bidders(2)))) == 3
    assert len(caplog.messages) == 3


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ('File "/home/jo/My Class/bot.py", line 3', 'File "bot.py", line 3'),
        ('File "../marking/bot.py", line 3', 'File "bot.py", line 3'),
        (r"No such file: 'C:\\Users\\jo\\w.npy'", "No such file: 'w.npy'"),
        ("loading /home/jo/My Class/w.npy now", "loading w.npy now"),
        (r"from C:\Users\jo\bot.py", "from bot.py"),
        *[(it, it) for it in ("won 1/2/3", r"/\/\ | a / b / c", "http://a.org/b/c", "</b></i>")],
    ],
)
def test_paths_lose_their_folders_and_other_text_is_left_alone(text, shown):
    assert without_folders(text) == shown
