"""A replay as the scenes that `player.js` draws, since a browser cannot run the game's rules."""

import base64
import math
from collections.abc import Sequence
from typing import Any

from aig.core.replays.commands import squeeze
from aig.core.replays.playback import Playback
from aig.core.replays.recording import Replay
from aig.core.replays.words import TURN_SECONDS, command_words, frame_seconds, score_words, verdict
from aig.core.scene import Circle, Line, Polygon, Rect, Shape, Text, seat_colour
from aig.core.text import printable

STILLS_A_SECOND = 15
"""The player draws what lies between them."""
MAX_STILLS = 1_200
MAX_LOG = 2_000
_LONGEST_LINE = 200
_STEPS_ACROSS = 3_000


def shoot(replay: Replay) -> str:
    """A match's film: JSON, compressed, in base 64."""
    playback, seconds = Playback(replay), frame_seconds(replay.game)
    stride = max(round(1 / STILLS_A_SECOND / seconds), math.ceil(playback.last / MAX_STILLS), 1)
    camera = _Camera(playback)
    stills = []
    log: list[tuple[int, int | None, str]] = []
    for frame in range(playback.last + 1):
        playback.seek(frame)
        if frame % stride == 0 or frame == playback.last:
            stills.append(camera.still())
        log += [(frame, None, str(event)) for event in playback.events]
        for _, seat, text in playback.output:
            log += [(frame, seat, line) for line in text.splitlines()]
    players = [
        {
            "name": printable(player.name),
            "colour": seat_colour(seat),
            "score": score_words(player.score),
        }
        for seat, player in enumerate(replay.result.players)
    ]
    film = {
        "players": players,
        "verdict": printable(verdict(replay.game, replay.result)),
        "seconds": seconds,
        "glides": seconds < TURN_SECONDS,
        "stills": stills,
        "log": [(*when, printable(text[:_LONGEST_LINE])) for *when, text in log[:MAX_LOG]],
    }
    return base64.b64encode(squeeze(film)).decode()


class _Camera:
    """Takes stills in whole numbers. Each leaves out what is as it was in the one before."""

    def __init__(self, playback: Playback) -> None:
        self._playback = playback
        scene = playback.scene()
        view = scene.view
        self._scale = _STEPS_ACROSS / max(view.right - view.left, view.top - view.bottom)
        self._before: dict[str, Any] = {}
        self._shapes: Sequence[Shape] = ()

    def still(self) -> dict[str, Any]:
        scene = self._playback.scene()
        now = {
            "view": self._whole(*scene.view),
            "background": scene.background,
            "backdrop": tuple(scene.backdrop),
            "notes": [printable(str(note)) for note in scene.notes],
            "commands": [command_words(each) for each in self._playback.commands],
        }
        still = {key: value for key, value in now.items() if value != self._before.get(key)}
        if "backdrop" in still:
            still["backdrop"] = [self._plain(shape) for shape in scene.backdrop]
        earlier = self._shapes
        shapes = [
            0 if index < len(earlier) and shape == earlier[index] else self._plain(shape)
            for index, shape in enumerate(scene.shapes)
        ]
        self._before, self._shapes = now, tuple(scene.shapes)
        return still | {"frame": self._playback.frame, "shapes": shapes}

    def _plain(self, shape: Shape) -> list[Any]:
        """Its kind, its colour, the numbers that move, and the rest."""
        whole = self._whole
        if isinstance(shape, Rect):
            size = whole(shape.width, shape.height, shape.radius)
            return ["rect", shape.colour, whole(shape.x, shape.y), *size]
        if isinstance(shape, Circle):
            return ["circle", shape.colour, whole(shape.x, shape.y), *whole(shape.radius)]
        if isinstance(shape, Text):
            look = printable(str(shape.text)), *whole(shape.size), shape.align
            return ["text", shape.colour, whole(shape.x, shape.y), *look]
        assert isinstance(shape, Line | Polygon)
        points = whole(*[number for point in shape.points for number in point])
        if isinstance(shape, Line):
            return ["line", shape.colour, points, max(*whole(shape.width), 1)]
        return ["polygon", shape.colour, points]

    def _whole(self, *lengths: float) -> list[int]:
        scale = self._scale
        return [round(length * scale) for length in lengths]
