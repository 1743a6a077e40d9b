"""How the pages behave in a real browser."""

import re
import zipfile

import pytest
from playwright.sync_api import expect, sync_playwright

from aig.core.replays.recording import Recorder
from aig.core.system import GameSystem
from aig.games.car import Car
from aig.games.pong import Pong
from aig.games.tower import Tower
from aig.tournaments import knockout, round_robin
from aig.tournaments.report import write_private_pages
from tests.display.programs import require
from tests.tournaments.report.pages import Alone, Climb, Highest, again, bidder, bidders, report_of

pytestmark = pytest.mark.slow

DESKTOP, PHONE, ON_ITS_SIDE = (1200, 800), (320, 640), (667, 320)
MARKUP = "</script><img src=x onerror=alert(1)>{{ 7 * 7 }}\"'&amp;"
AGENTS = f"""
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

@register("talker")
class Talker(Agent[Pong]):
    def decide(self, state_view, dt):
        if state_view.frame == 0:
            print(*range(2500), sep="\\n")
        if state_view.frame == 101:
            print("thinking " * 80 + "done")
        return Command.GO_DOWN if state_view.frame == 101 else Command.STOP

@register("stumbler")
class Stumbler(Agent[Pong]):
    def decide(self, state_view, dt):
        return 1 / 0
"""


@pytest.fixture(scope="module")
def pong(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pong")
    (folder / "agents.py").write_text(AGENTS)
    round_robin(
        Pong(), ["tracker", folder / "agents.py"], rounds=1, jobs=1, seed=0, out=folder / "out"
    )
    return folder / "out" / "report.html"


@pytest.fixture(scope="module")
def large_class(tmp_path_factory):
    names = [f"Wolfeschlegelsteinhausenbergerdorff the student {n}" for n in range(26)]
    entrants = [bidder(name, bid) for bid, name in enumerate(names)]
    return report_of(tmp_path_factory.mktemp("class"), Highest(), entrants)


@pytest.fixture(scope="module")
def browser():
    chromium = require("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Open a page, on which matches start paused. It must log no error, and fetch nothing."""
    pages, trouble = [], []
    expect.set_options(timeout=120_000)

    def open_page(path, address="", size=DESKTOP, **options):
        viewport = dict(zip(("width", "height"), size, strict=True))
        page = browser.new_page(viewport=viewport, **{"reduced_motion": "reduce"} | options)
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("dialog", lambda dialog: trouble.append(dialog))
        page.on("request", lambda sent: sent.is_navigation_request() or trouble.append(sent.url))
        page.goto(path.as_uri() + address)
        pages.append(page)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not trouble


def watch(page, link):
    page.locator(link).first.click()
    expect(page.locator("#player")).to_be_visible()


def picture(page):
    return page.locator("canvas").first.evaluate("canvas => canvas.toDataURL()")


def focused(page, fact="element.textContent"):
    return page.locator(":focus").evaluate(f"element => {fact}")


def test_a_match_plays_and_every_frame_can_be_reached(visit, pong):
    page = visit(pong, reduced_motion="no-preference")
    watch(page, "#entrant-talker a:has-text('A loss')")
    expect(page.locator("#frame")).not_to_have_value("0")
    page.keyboard.press("Home")
    pictures = [picture(page)]
    for key, frame in (("ArrowRight", 1), ("ArrowRight", 2), ("ArrowLeft", 1)):
        page.keyboard.press(key)
        expect(page.locator("#frame")).to_have_value(str(frame))
        pictures.append(picture(page))
    assert len(set(pictures)) == 3
    assert pictures[1] == pictures[3]
    page.keyboard.press("End")
    expect(page.locator("#verdict")).to_have_text("tracker wins")
    expect(page.locator("#log .now")).to_contain_text("the ball hits the")


def test_a_match_has_an_address_and_back_and_reload_behave(visit, pong):
    page = visit(pong)
    watch(page, "#entrant-talker a:has-text('A loss')")
    address, title = page.evaluate("location.hash"), page.locator("#title").inner_text()
    assert re.fullmatch(r"#match-\d+", address)
    page.go_back()
    expect(page.locator("#player")).to_be_hidden()
    assert "A loss" in focused(page)
    page.go_forward()
    expect(page.locator("#player")).to_be_visible()
    page.reload()
    expect(page.locator("#title")).to_have_text(title)

    friend = visit(pong, address)
    expect(friend.locator("#title")).to_have_text(title)
    friend.keyboard.press("Escape")
    expect(friend).to_have_url(pong.as_uri())
    expect(friend.locator("#standings")).to_be_visible()


@pytest.mark.parametrize("size", [DESKTOP, PHONE, ON_ITS_SIDE])
def test_the_log_holds_all_output_and_the_player_fits(visit, pong, size):
    page = visit(pong, size=size)
    watch(page, "#entrant-talker a:has-text('A loss')")
    page.locator("#frame").fill("101")
    expect(page.locator("#log .now .output")).to_have_text(f"talker prints {'thinking ' * 80}done")
    expect(page.locator("#log .now")).to_be_in_viewport()
    expect(page.locator("#seats")).to_contain_text(re.compile("Next command.*talkergo down"))
    assert page.locator("#log .output").first.inner_text().endswith("2498\n2499")
    assert page.locator("#log").evaluate(
        "log => log.scrollWidth <= log.clientWidth && log.scrollTop"
    )

    canvas = page.locator("canvas").bounding_box()
    assert min(canvas["width"], canvas["height"]) > 250
    for control in ("#play", "#frame", "#close", "canvas"):
        expect(page.locator(control)).to_be_in_viewport(ratio=1)
    assert page.locator("#play").evaluate("button => button.scrollHeight <= button.clientHeight")


def test_names_output_and_tracebacks_stay_text(visit, pong):
    page = visit(pong)
    section = page.locator("details").filter(has=page.locator("summary", has_text="onerror"))
    expect(section.locator(".trace")).to_contain_text('File "agents.py", line')
    expect(section.locator(".trace")).to_contain_text(f"ValueError: {MARKUP}")
    expect(section.locator(".output")).to_have_text(f"3: {MARKUP}")
    section.locator(".fault a").click()
    expect(page.locator("#frame")).to_have_value("40")
    page.keyboard.press("Home")
    page.locator("#faults button").click()
    expect(page.locator("#frame")).to_have_value("40")
    expect(page.locator("#log")).to_contain_text(f"{MARKUP} prints {MARKUP}")
    expect(page.locator("#title")).to_contain_text(MARKUP)
    assert page.locator("img").count() == 0


def test_a_fault_in_the_first_frame_shows_its_traceback_and_no_controls(visit, pong):
    page = visit(pong)
    expect(page.locator("#entrant-stumbler")).to_contain_text("in a match on average")
    watch(page, "#entrant-stumbler .fault a")
    expect(page.locator("#faults")).to_contain_text("return 1 / 0")
    expect(page.locator("#controls")).to_be_hidden()


def test_a_private_page_plays_its_matches(visit, pong, tmp_path):
    page = visit(again(write_private_pages, pong.parent, Pong(), tmp_path, ["talker"])["talker"])
    watch(page, "a:has-text('A loss')")
    expect(page.locator("#title")).to_contain_text("Classmate 1")
    expect(page.locator("#log")).to_contain_text("talker prints thinking")


def test_the_keyboard_alone_reaches_any_square(visit, large_class):
    page = visit(large_class)
    for _ in range(6):
        page.keyboard.press("Tab")
    assert focused(page, "element.closest('section').id") == "grid"
    for key in ("ArrowDown", "ArrowDown", "ArrowRight", "ArrowRight"):
        page.keyboard.press(key)
    cell = "[element.closest('tr').sectionRowIndex, element.parentElement.cellIndex - 1]"
    assert focused(page, cell) == [3, 4]  # The arrows pass over the diagonal.
    page.keyboard.press("Enter")
    expect(page.locator("#verdict, #seats").last).to_contain_text("student 21")
    page.keyboard.press("Escape")
    expect(page).to_have_url(large_class.as_uri())
    assert focused(page, cell) == [3, 4]


def test_a_student_finds_their_section_on_a_phone(visit, large_class):
    page = visit(large_class, size=PHONE)
    page.locator("#find").fill("student 17")
    page.keyboard.press("Enter")
    expect(page.locator("details[open] summary")).to_contain_text("student 17")
    expect(page.locator("details[open] summary")).to_be_in_viewport()
    assert page.locator("details[open] .rivals tbody tr").count() == 25
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE[0]

    page.locator("#grid td a").last.focus()
    page.keyboard.press("ArrowLeft")
    for name in (page.locator("#grid thead th").nth(23), page.locator("#grid tbody th").last):
        expect(name).to_be_in_viewport()
        assert name.evaluate("cell => cell.scrollWidth <= cell.clientWidth")
    expect(page.locator("#grid .sideways")).to_be_visible()


def test_on_a_phone_the_bracket_begins_with_the_final_and_its_matches_play(visit, tmp_path):
    knockout(Highest(), bidders(9), rounds=1, in_process=True, jobs=1, out=tmp_path)
    page = visit(tmp_path / "report.html", size=PHONE)
    final = page.locator(".tie").last
    expect(final).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE[0]
    final.locator("summary").click()
    final.locator(".watch").last.click()
    expect(page.locator("#title")).to_contain_text("bids8")


@pytest.mark.parametrize("reloads", [False, True])
def test_closing_a_match_leaves_the_reader_where_they_were(visit, large_class, reloads):
    page = visit(large_class)
    page.locator("#standings td a").nth(3).click()
    page.locator("#entrants summary").nth(4).click()
    link = page.locator("#entrants details[open] .rivals .watch").last
    link.scroll_into_view_if_needed()
    place = link.bounding_box()
    for close in (page.go_back, lambda: page.keyboard.press("Escape")):
        link.click()
        expect(page.locator("#player")).to_be_visible()
        if reloads:
            page.reload()
            expect(page.locator("#player")).to_be_visible()
        close()
        expect(page).to_have_url(re.compile("#entrant-"))
        expect(link).to_be_focused()
        assert link.bounding_box() == pytest.approx(place, abs=1)
        assert page.locator("#entrants details[open]").count() == 2


def test_the_page_behind_a_match_does_not_jump_for_a_moment(visit, large_class):
    page = visit(large_class)
    page.locator("#standings td a").nth(3).click()
    page.locator("#entrants summary").nth(4).click()
    link = page.locator("#entrants details[open] .rivals .watch").last
    link.click()
    expect(page.locator("#player")).to_be_visible()
    place = page.evaluate("scrollY")
    # The focus returns as the match closes, which is before the page restores its place.
    link.evaluate("link => { link.onfocus = () => (window.placeOnClosing = scrollY) }")
    page.go_back()
    expect(link).to_be_focused()
    assert page.evaluate("placeOnClosing") == place


def test_a_match_that_is_opened_just_as_another_closes_stays_open(visit, pong):
    page = visit(pong)
    watch(page, "#entrant-talker a:has-text('A loss')")
    # A dialog tells of its closing a moment later. This opens the next match just before it does.
    page.evaluate("""() => addEventListener("close", () => {
        document.querySelector("#entrant-stumbler .fault a").click();
    }, { capture: true, once: true })""")
    page.go_back()
    expect(page.locator("#faults")).to_contain_text("return 1 / 0")
    expect(page.locator("#player")).to_be_visible()


def test_going_back_and_forward_restores_each_place(visit, large_class):
    page = visit(large_class)
    address = page.locator("#standings td a").nth(3).get_attribute("href")
    page.evaluate("address => { location.hash = address }", address)
    expect(page.locator(address)).to_have_attribute("open", "")
    place = page.evaluate("scrollY")
    assert place > 0
    for move, top in ((page.go_back, 0), (page.go_forward, place), (page.reload, place)):
        move()
        page.wait_for_function("top => scrollY === top", arg=top)


def test_an_address_names_a_frame(visit, pong):
    page = visit(pong, reduced_motion="no-preference")
    watch(page, "#entrant-talker a:has-text('A loss')")
    page.locator("#frame").fill("77")
    expect(page).to_have_url(re.compile(r"#match-\d+&frame=77$"))
    friend = visit(pong, page.evaluate("location.hash"), reduced_motion="no-preference")
    expect(friend.locator("#frame")).to_have_value("77")
    expect(friend.locator("#play")).to_have_text("Play")
    friend = visit(pong, page.evaluate("location.hash").replace("=77", "=101"))
    expect(friend.locator("#log .now")).to_be_in_viewport()


def test_the_controls_behave_as_in_any_player(visit, pong):
    page = visit(pong)
    watch(page, "#entrant-talker a:has-text('A loss')")
    page.evaluate("window.requestAnimationFrame = () => 0")  # or the match might play to its end
    for typed in ("120", "35"):
        page.locator("#frame").click()
        page.keyboard.type(typed)
        expect(page.locator("#frame")).to_have_value(typed)
    for control in ("#forward", "#frame", "#filters input >> nth=0"):
        page.locator(control).click()
        for label in ("Pause", "Play"):
            page.keyboard.press("Space")
            expect(page.locator("#play")).to_have_text(label)

    page.locator("#title").hover()
    page.mouse.down()
    page.mouse.move(2, 2)
    page.mouse.up()
    assert page.locator("#player").is_visible()
    page.set_viewport_size({"width": 1600, "height": 1000})
    page.mouse.click(2, 2)
    expect(page.locator("#player")).to_be_hidden()


def test_find_overlooks_accents_and_never_guesses(visit, tmp_path):
    names = ["Chloé Roy", "Zoë Łoś", "Student14", "Student1 Park", "Ann Lee", "Ann Leeds"]
    with zipfile.ZipFile(tmp_path / "class.zip", "w") as download:
        for id, name in enumerate(names, start=7001):
            download.writestr(f"{name}_{id}_assignsubmission_file/notes.txt", "")
    entrants = [tmp_path / "class.zip", *bidders(2)]
    page = visit(report_of(tmp_path / "out", Highest(), entrants, budget=2))
    found = {"chloe": [0], "los zoe": [1], "7003": [2], "student1": [3], "lee": [4], "an": [4, 5]}
    for typed, wanted in found.items():
        page.locator("#find").fill(typed)
        expect(page.locator("#found a")).to_have_text([names[each] for each in wanted])
    page.keyboard.press("Enter")
    assert page.evaluate("location.hash") == ""
    page.locator("#find").fill("student2")
    expect(page.locator("#found")).to_have_text("Nobody here is called “student2”.")


@pytest.mark.parametrize("size", [DESKTOP, PHONE])
def test_no_box_hides_rows_or_the_line_of_an_error(visit, pong, tmp_path, size):
    hiding = """() => [...document.querySelectorAll("main pre, .scroller")]
        .filter((box) => box.scrollHeight > box.clientHeight + 1).length"""
    for path in (report_of(tmp_path, Alone(), bidders(26)), pong):
        page = visit(path, size=size)
        assert page.evaluate(hiding) == 0
    watch(page, "details:has(summary:has-text('onerror')) .fault a")
    expect(page.locator("#faults pre")).to_have_text(re.compile("^ValueError"))
    expect(page.locator("#faults pre")).to_be_in_viewport()


def test_a_match_that_is_not_held_gives_its_command(visit, large_class):
    page = visit(large_class, "#match-9999")
    expect(page.locator("#remark")).to_contain_text("aig replay . --match 9999")


def test_a_game_without_a_scene_shows_its_state_as_text(visit, large_class):
    page = visit(large_class, size=PHONE)
    watch(page, "#grid .playable")
    page.keyboard.press("End")
    expect(page.locator("#panes pre")).to_have_text(re.compile(r"\[2[45], 2[45]\]"))


def test_without_scripts_there_is_a_notice_and_all_the_results(visit, pong):
    page = visit(pong, java_script_enabled=False)
    assert page.locator("noscript p").is_visible()
    assert "ZeroDivisionError" in page.locator("#entrant-stumbler").inner_text()


def test_the_tables_fit_on_paper(visit, large_class):
    page = visit(large_class, size=(718, 1000))  # A4, within its margins
    page.emulate_media(media="print")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(255, 255, 255)"
    assert page.evaluate("document.documentElement.scrollWidth") == 718
    expect(page.locator("#standings")).to_be_visible()


def test_cars_race_on_one_track_and_their_times_are_in_the_table(visit, tmp_path):
    page = visit(report_of(tmp_path, Car(track="meadow"), ["driver", "idle"]))
    expect(page.locator("#standings thead")).to_contain_text("Seconds")
    expect(page.locator("#grid")).to_contain_text(
        re.compile(r"track: meadow.*finished at \d", re.S)
    )
    watch(page, "#together a")
    assert (page.locator("canvas").count(), page.locator("#seats tr").count()) == (1, 2)


def test_warriors_climb_side_by_side_with_the_verdict_off_the_picture(visit, tmp_path):
    page = visit(report_of(tmp_path, Tower(level=2), ["veteran", "brawler"]))
    expect(page.locator("#standings thead")).to_contain_text("Levels passed")
    watch(page, "#together a")
    page.keyboard.press("End")
    assert page.locator("canvas").count() == 2
    expect(page.locator("#seats")).to_contain_text("passed")
    expect(page.locator("#log")).to_contain_text("brawler: the warrior attacks")
    panes, verdict = (page.locator(each).bounding_box() for each in ("#panes", "#verdict"))
    assert verdict["x"] >= panes["x"] + panes["width"]


def test_shapes_are_drawn_where_the_game_put_them(visit, tmp_path):
    page = visit(report_of(tmp_path, Climb(), bidders(3)[1:]), "#match-1")
    page.locator("#frame").fill("150")
    colour_at = """(canvas, [x, y]) => {
        const scale = Math.min(canvas.width, canvas.height) / 420;
        const at = [canvas.width / 2 + scale * (x - 200), canvas.height / 2 - scale * (y - 200)];
        const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
        copy.drawImage(canvas, 0, 0);
        return String(copy.getImageData(...at, 1, 1).data);
    }"""
    blue, orange, dark = "56,189,248,255", "251,146,60,255", "16,20,31,255"
    found = [page.locator("canvas").evaluate(colour_at, [150, y]) for y in (150, 300, 225)]
    assert found in ([blue, orange, dark], [orange, blue, dark])


def test_a_notebook_shows_standings_and_plays_a_replay(visit, tmp_path):
    entrants = [bidder(MARKUP, 2), bidder("low", 1)]
    table = round_robin(Climb(), entrants, rounds=1, in_process=True, jobs=1, out=tmp_path)
    system, recorder = GameSystem(Climb()), Recorder()
    system.attach(recorder)
    for each in entrants:
        system.register_agent(each(), each.__name__)
    system.run_game()
    (tmp_path / "cell.html").write_text(
        table._repr_html_() + recorder.replay._repr_html_(), "utf-8"
    )

    page = visit(tmp_path / "cell.html")
    expect(page.locator("tbody td").first).to_have_text(MARKUP)
    player = page.frame_locator("iframe")
    player.locator("#frame").fill("200")
    expect(player.locator("#verdict")).to_have_text(f"{MARKUP} wins")
    expect(player.locator("canvas")).to_be_visible()
