"""Scenes as pixels."""

import math
import os
import subprocess
import sys

import pytest
from PIL import Image, ImageChops, ImageStat

from aig import AigError
from aig.core.scene import Box, Circle, Inset, Line, Polygon, Rect, Scene, Text, seat_colour
from aig.display import save_gif, save_picture
from aig.display.painter import Painter, pygame
from aig.games.pong import Pong
from aig.games.tower import Tower
from tests.display.matches import Bidder, Doubles, record

SQUARE = Box(0, 0, 100, 100)
BLACK, WHITE, RED = "#000000", "#ffffff", "#ff0000"


def painted(scene, size=(200, 200), painter=None):
    surface = pygame.Surface(size, depth=32)
    (painter or Painter()).paint(surface, scene)
    return Image.frombytes("RGB", size, pygame.image.tobytes(surface, "RGB"))


def on_black(*shapes, **more):
    return Scene(SQUARE, shapes, background=BLACK, **more)


@pytest.mark.parametrize(
    ("shape", "area"),
    [
        (Rect(50, 50, 40, 20, WHITE), 800),
        (Rect(50, 50, 90, 90, WHITE, radius=20), 8100 - (4 - math.pi) * 400),
        (Circle(50, 50, 10, WHITE), math.pi * 100),
        (Circle(50, 50, 45, WHITE + "80"), math.pi * 45**2 / 2),
        (Polygon([(10, 10), (90, 20), (40, 80)], WHITE), 2650),
        (Polygon([(10, 10), (14, 11), (12, 15)], WHITE), 9),
        (Line([(10, 10), (50, 40), (90, 10)], 4, WHITE + "80"), (400 + math.pi * 4) / 2),
        (Line([(10, 10), (90, 70)], 0.1, WHITE), 10),
    ],
)
def test_a_shape_covers_its_area_with_smooth_edges(shape, area):
    picture = painted(on_black(shape), (500, 500)).convert("L")
    assert ImageStat.Stat(picture).mean[0] / 255 * 100**2 == pytest.approx(
        area, rel=0.2 if area < 20 else 0.04
    )
    assert len(picture.getcolors()) > 2 or shape == Rect(50, 50, 40, 20, WHITE)


def test_y_points_up_and_the_camera_chooses_what_is_seen():
    spot = Circle(25, 75, 5, RED)
    assert painted(on_black(spot)).getpixel((50, 50)) == (255, 0, 0)
    close_up = painted(on_black(spot, camera=Box(15, 65, 35, 85)))
    assert close_up.getbbox() == (50, 50, 150, 150)


@pytest.mark.parametrize(("align", "side"), [("left", 0), ("right", 2)])
def test_text_stands_where_it_is_put(align, side):
    box = painted(on_black(Text(50, 50, "HH", 15, WHITE, align))).getbbox()
    assert box[side] == pytest.approx(100, abs=4)
    assert (box[1] + box[3]) / 2 == pytest.approx(100, abs=2)


def test_a_kept_backdrop_follows_the_camera_and_is_dropped_when_it_changes():
    painter = Painter()
    for left, colour in ((0, WHITE), (0, WHITE), (-13, WHITE), (31, WHITE), (31, RED), (31, RED)):
        backdrop = [Circle(50, 50, 30, colour), Line([(0, 0), (100, 70)], 3, colour)]
        scene = on_black(backdrop=backdrop, camera=Box(left, 20, left + 60, 80))
        difference = ImageChops.difference(
            painted(scene, (600, 600), painter), painted(scene, (600, 600))
        )
        assert max(ImageStat.Stat(difference).mean) < 1


@pytest.mark.parametrize(
    ("corner", "box"), [("top right", (96, 4, 196, 54)), ("bottom left", (4, 146, 104, 196))]
)
def test_an_inset_keeps_to_its_corner_wherever_the_camera_is(corner, box):
    card = Scene(Box(0, 0, 2, 1), [Circle(0.5, 0.5, 0.3, RED)], background=WHITE)
    for camera in (None, Box(500, 500, 510, 510)):
        picture = painted(on_black(insets=[Inset(card, corner, 0.25)], camera=camera))
        assert picture.getbbox() == box
        assert picture.getpixel((box[0] + 25, box[1] + 25)) == (255, 0, 0)


def test_runaway_numbers_and_odd_text_are_no_error():
    shapes = [
        Circle(math.nan, 0, 1),
        Circle(0, 0, math.inf),
        Rect(1e300, 0, 1, 1),
        Line([], 1),
        Line([(0, 0), (math.inf, 0)], 1),
        Polygon([(0, 0)]),
        Text(0, 0, "", 5),
        Text(0, 0, "a", math.nan),
        Text(0, 900, "\0\n\ud800\u0301" * 9999, 5),
    ]
    assert painted(on_black(*shapes)).getbbox() is None
    assert painted(on_black(notes=["\0" * 9999, ""])).getbbox()


@pytest.mark.parametrize(
    ("scene", "name", "cause"),
    [
        (on_black(Circle(0, 0, 1, "reddish")), "a.png", "'reddish'"),
        (on_black("circle"), "a.png", "not 'circle'"),
        (Scene(Box(0, 0, 0, 1), []), "a.png", "a width and a height"),
        (on_black(insets=[Inset(on_black(), "top", 0.2)]), "a.png", "Unknown corner 'top'"),
        (on_black(insets=[Inset(on_black(), "top left", 20)]), "a.png", "from 0 to 1"),
        (on_black(), "a.txt", "must end in"),
    ],
)
def test_mistakes_are_named(scene, name, cause, tmp_path):
    with pytest.raises(AigError, match=cause):
        save_picture(scene, tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_a_gif_runs_as_long_as_its_match(tmp_path):
    replay = record(Pong(), "idle", "idle")
    save_gif([replay], tmp_path / "a.gif", width=120, fps=10, speed=2, start=12, stop=132)
    with Image.open(tmp_path / "a.gif") as gif:
        assert (gif.width, gif.n_frames, gif.info["duration"]) == (120, 11, 100)


def test_a_gif_holds_several_matches_and_has_a_limit(tmp_path):
    replays = [record(Tower(level=level), "veteran") for level in (1, 2)]
    save_gif(replays, tmp_path / "a.gif", width=160)
    with Image.open(tmp_path / "a.gif") as gif:
        assert gif.n_frames == sum(each.result.frames + 1 for each in replays)
    with pytest.raises(AigError, match="too large"):
        save_gif([record(Pong(), "idle", "idle")], tmp_path / "b.gif", width=4000)
    with pytest.raises(AigError, match="no replay"):
        save_gif([], tmp_path / "b.gif")


def colours_in(picture):
    return {
        "#{:02x}{:02x}{:02x}".format(*each) for _, each in picture.convert("RGB").getcolors(9999)
    }


def test_a_gif_of_four_seats_says_who_has_which_colour_and_at_last_who_won(tmp_path):
    save_gif([record(Doubles(), *(Bidder(seat) for seat in range(4)))], tmp_path / "a.gif")
    with Image.open(tmp_path / "a.gif") as gif:
        under = (0, 480, 480, gif.height)
        left, right = colours_in(gif.crop((0, 480, 240, gif.height))), colours_in(gif.crop(under))
        seats = [seat for seat in range(4) if seat_colour(seat) in left]
        assert seats == [0, 2]
        assert {seat_colour(1), seat_colour(3)} <= right
        gif.seek(gif.n_frames - 1)
        verdict = colours_in(gif.crop(under))
        assert len(verdict) > 1
        assert seat_colour(0) not in verdict


def run_python(code, **environment):
    command = [sys.executable, "-c", code]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)


def test_pygame_loads_late_and_quietly():
    code = "import sys, aig.display; assert 'pygame' not in sys.modules; import aig.display.backend"
    done = run_python(f"import os; os.environ.pop('PYGAME_HIDE_SUPPORT_PROMPT', 0); {code}")
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_a_clash_with_plain_pygame_is_explained(tmp_path):
    (tmp_path / "pygame-2.6.1.dist-info").mkdir()
    (tmp_path / "pygame-2.6.1.dist-info" / "METADATA").write_text("Name: pygame\nVersion: 2.6.1\n")
    code = "from aig.cli import main; main(['play', 'pong', 'idle', '--watch'])"
    done = run_python(code, PYTHONPATH=str(tmp_path))
    assert done.returncode == 2
    assert "plain pygame 2.6.1" in done.stderr
    assert "pip uninstall -y pygame pygame-ce" in done.stderr
