"""The report: what it holds, and how it behaves in a real browser."""

import json
import re

import pytest
from playwright.sync_api import expect, sync_playwright

from aig import Agent, Choice, Game
from aig.core.scene import text_scene
from aig.games.pong import Pong
from aig.games.tower import Tower
from aig.tournaments import round_robin
from tests.display.programs import require

MARKUP = "</script><img src=x onerror=alert(1)>{{ 7 * 7 }}\"'&amp;"
AWKWARD = f"""
from aig import Agent, register
from aig.games.pong import Command, Pong

@register({MARKUP!r})
class Awkward(Agent[Pong]):
    def decide(self, state_view, dt):
        if state_view.frame == 3:
            print({MARKUP!r})
        if state_view.frame == 40:
            raise ValueError({MARKUP!r})
        return Command.GO_UP
"""


@pytest.fixture(autouse=True, scope="module")
def on_however_slow_a_machine():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("aig.tournaments.report.page.HIGHLIGHT_SECONDS", 600.0)
        yield


class Highest(Game):
    commands = Choice(range(100))

    def start(self, seats, rng):
        return []

    def observe(self, state, seat):
        return None

    def step(self, state, commands, events):
        state.extend(commands)

    def is_over(self, state):
        return bool(state)

    def score(self, state, seat):
        return state[seat] if state else 0

    def scene(self, state, names):
        return text_scene(f"{names} {state}")


class Alone(Highest):
    seats = 1

    def __init__(self, stall: int | None = None):
        self.stall = stall

    def scenarios(self):
        return [Alone(stall) for stall in range(8)] if self.stall is None else [self]

    @property
    def scenario(self):
        return str(self.stall)


def bidders(count):
    return [
        type(f"bids{n}", (Agent,), {"decide": lambda self, view, dt, n=n: n}) for n in range(count)
    ]


def report_of(folder, game, entrants):
    round_robin(game, entrants, rounds=1, in_process=True, out=folder)
    return folder / "report.html"


def films(report):
    return json.loads(re.search(r'application/json">(.*?)</script>', report.read_text("utf-8"))[1])[
        "films"
    ]


@pytest.fixture(scope="module")
def pong_report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pong")
    (folder / "awkward.py").write_text(AWKWARD)
    return report_of(folder / "out", Pong(), ["tracker", "idle", folder / "awkward.py"])


@pytest.fixture(scope="module")
def browser():
    chromium = require("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Open a report. It must log no error, and fetch nothing."""
    page, trouble = browser.new_page(), []
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", trouble.append)
    page.on("dialog", trouble.append)
    page.on("request", lambda sent: sent.is_navigation_request() or trouble.append(sent.url))
    expect.set_options(timeout=30_000)

    def open_report(report, width=1100):
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(report.as_uri())
        return page

    yield open_report
    page.close()
    assert not trouble


def square(page, row, column):
    return page.locator("#cross tbody tr").nth(row).locator("td").nth(column)


def picture(page):
    return page.evaluate("document.querySelector('canvas').toDataURL()")


def test_a_square_opens_its_match_which_plays_and_scrubs(visit, pong_report):
    page = visit(pong_report)
    assert page.locator("#standings .name a").all_inner_texts() == ["tracker", "idle", MARKUP]
    square(page, 0, 1).click()
    expect(page.locator("#title")).to_have_text("tracker v idle")
    expect(page.locator("#frame")).to_have_text(re.compile(r"frame [1-9]"))

    scrubber, pictures = page.locator("#scrubber"), []
    last = scrubber.get_attribute("max")
    for frame in ("0", "100", "0", last):
        scrubber.fill(frame)
        expect(page.locator("#frame")).to_have_text(f"frame {frame} of {last}")
        pictures.append(picture(page))
    assert pictures[0] == pictures[2]
    assert len(set(pictures)) == 3
    expect(page.locator("#seats")).to_contain_text("tracker: 1")
    expect(page.locator("#log")).to_contain_text(f"{last}: the ball hits the")
    page.keyboard.press("ArrowLeft")
    assert int(scrubber.input_value()) < int(last)
    page.keyboard.press("Escape")
    expect(page.locator("#player")).to_be_hidden()


def test_names_output_and_tracebacks_stay_text(visit, pong_report):
    page = visit(pong_report)
    section = page.locator("#entrant-3")
    expect(section.locator(".trace")).to_contain_text('awkward.py", line')
    expect(section.locator(".trace")).to_contain_text(f"ValueError: {MARKUP}")
    expect(section.locator("pre").last).to_have_text(f"3: {MARKUP}")
    expect(section).to_contain_text("a frame; at the slowest")
    section.locator("button").click()
    page.locator("#scrubber").fill("40")
    expect(page.locator("#log")).to_have_text(f"3: {MARKUP}")
    page.keyboard.press("Escape")
    square(page, 2, 0).click()
    expect(page.locator("#title")).to_have_text(f"{MARKUP} v tracker")
    assert page.locator("img").count() == 0


def test_a_solo_game_has_a_square_for_each_scenario(visit, tmp_path):
    page = visit(report_of(tmp_path, Tower(), ["veteran", "brawler"]))
    assert page.locator("#cross td").count() == 2 * 9
    square(page, 0, 1).click()
    expect(page.locator("#title")).to_have_text("veteran · level 2")
    page.locator("#scrubber").fill("3")
    expect(page.locator("#seats")).to_contain_text("attack")


def test_a_class_fits_a_phone_and_the_rest_of_its_matches_get_a_command(visit, tmp_path):
    report = report_of(tmp_path, Highest(), bidders(30))
    page = visit(report, width=360)
    assert report.stat().st_size < 10_000_000
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert 15 <= len(films(report)) <= 100
    assert page.locator("#cross tbody tr:has(.film)").count() == 30
    square(page, 0, 29).click()
    expect(page.locator("#absent")).to_be_visible()
    expect(page.locator("#commands")).to_contain_text(f"aig replay {tmp_path} bids29 bids0")


def test_a_large_cross_table_is_drawn_wherever_it_is_scrolled_to(visit, tmp_path):
    page = visit(report_of(tmp_path, Alone(), bidders(61)), width=360)
    page.locator(".scroller").evaluate("box => { box.scrollIntoView(); box.scrollTo(9e3, 9e3) }")
    page.wait_for_function("() => document.elementFromPoint(310, 300).matches('td[data-match]')")


def test_films_stop_at_their_limit_in_bytes(tmp_path, monkeypatch):
    monkeypatch.setattr("aig.tournaments.report.page.MAX_FILM_BYTES", 3000)
    held = films(report_of(tmp_path, Highest(), bidders(8)))
    assert 1500 < sum(map(len, held.values())) <= 3000


def test_a_failing_scene_costs_only_the_films(tmp_path, caplog):
    class Blind(Highest):
        def scene(self, state, names):
            raise KeyError("paint")

    report = report_of(tmp_path, Blind(), bidders(3))
    assert films(report) == {}
    assert "bids2" in report.read_text("utf-8")
    (warning,) = caplog.messages
    assert "KeyError: 'paint'" in warning
