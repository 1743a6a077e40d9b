"""What the window shows around a scene: the players, the log, the bar and banners."""

import math
import textwrap
from collections.abc import Sequence
from typing import NamedTuple

from aig.core.replays.playback import Playback
from aig.core.replays.words import command_words, score_words
from aig.core.scene import BACKGROUND, BAD, GOLD, INK, MUTED, SURFACE, Circle, Rect, seat_colour
from aig.display.backend import pygame
from aig.display.lettering import shortened, width_of, write
from aig.display.painter import PIXELS
from aig.display.shapes import draw
from aig.display.stage import Stage

FAINT = "#9aa7c2"
_MOST_PLAYERS = 5

Hints = Sequence[tuple[str, str]]
"""Keys, and what each does."""


class Layout(NamedTuple):
    """The parts of a window, and the height of its ordinary text."""

    picture: pygame.Surface
    side: pygame.Surface | None
    bar: pygame.Surface
    em: float

    @classmethod
    def of(cls, surface: pygame.Surface, side_share: float) -> "Layout":
        width, height = surface.get_size()
        em = max(min(height / 36, width / 56), 9)
        top = height - round(3.6 * em)
        left = width - round(side_share * width) if width > 1.2 * height else width
        side = surface.subsurface(left, 0, width - left, top) if left < width else None
        bar = surface.subsurface(0, top, width, height - top)
        return cls(surface.subsurface(0, 0, left, top), side, bar, em)

    def share_at(self, click: tuple[int, int]) -> float | None:
        """How far along the bar's track a click is, if it is on the bar."""
        if click[1] < self.bar.get_abs_offset()[1] - self.em:
            return None
        return (click[0] - self.em) / (self.bar.get_width() - 2 * self.em)


def paint_bar(layout: Layout, stage: Stage, hints: Hints, caption: str) -> None:
    bar, em, match = layout.bar, layout.em, stage.match
    width = bar.get_width()
    bar.fill(SURFACE)
    if layout.side:
        layout.side.fill(SURFACE, (0, 0, round(em / 6), layout.side.get_height()))
    status = f"frame {match.frame:,}"
    if isinstance(match, Playback):
        status += f" of {match.last:,}"
    if stage.speed != 1:
        speed = f"{stage.speed:g}" if stage.speed > 1 else f"1/{1 / stage.speed:g}"
        status = f"{speed}×   {status}"
    if stage.paused:
        status = f"paused   {status}"
    write(bar, status, (width - em, 1.35 * em), em, GOLD if stage.paused else INK, "right")
    room = width - 3 * em - width_of(status, em)
    size = _fitting(caption, em, room)
    write(bar, shortened(caption, size, room), (em, 1.35 * em), size)
    if isinstance(match, Playback):
        track, done = width - 2 * em, match.frame / max(match.last, 1)
        draw(bar, Rect(width / 2, -0.3 * em, track, 0.24 * em, MUTED), PIXELS)
        draw(bar, Rect(em + track * done / 2, -0.3 * em, track * done, 0.24 * em, GOLD), PIXELS)
        draw(bar, Circle(em + track * done, -0.3 * em, 0.3 * em, GOLD), PIXELS)
    x, size = em, 0.75 * em
    for keys, action in hints:
        write(bar, keys, (x, 2.75 * em), size, INK)
        x += width_of(keys, size) + 0.5 * size
        write(bar, action, (x, 2.75 * em), size, FAINT)
        x += width_of(action, size) + 1.5 * size


def paint_side(side: pygame.Surface, em: float, stage: Stage) -> None:
    side.fill(BACKGROUND)
    y = 0.7 * em
    for seat, score in _leading(stage):
        _paint_player(side, em, y, stage, seat, score)
        y += 3.5 * em
    _paint_log(side, 0.8 * em, y + 0.6 * em, stage)


def _leading(stage: Stage) -> list[tuple[int, float]]:
    """Every seat with its score or, in a crowd, the best few."""
    match = stage.match
    game, seats = match.game, list(range(len(match.names)))
    if len(seats) > _MOST_PLAYERS:
        seats.sort(key=lambda seat: game.rank(match.state, seat), reverse=True)
    return [
        (seat, match.result.players[seat].score if match.result else game.score(match.state, seat))
        for seat in seats[:_MOST_PLAYERS]
    ]


def _paint_player(
    side: pygame.Surface, em: float, top: float, stage: Stage, seat: int, score: float
) -> None:
    match, width = stage.match, side.get_width()
    left, right = 1.4 * em, width - 1.4 * em
    draw(
        side, Rect(width / 2, -top - 1.55 * em, width - 1.4 * em, 3.1 * em, SURFACE, em / 3), PIXELS
    )
    points = score_words(score)
    write(side, points, (right, top + em), 1.1 * em, INK, "right")
    name = shortened(match.names[seat], 1.1 * em, right - left - width_of(points, 1.1 * em) - em)
    write(side, name, (left, top + em), 1.1 * em, seat_colour(seat))
    fault = match.result.players[seat].fault_report if match.result else None
    doing = command_words(match.commands[seat]) if match.commands else ""
    if doing and isinstance(match, Playback):
        doing = f"next: {doing}"
    line = shortened(f"{fault.kind}: {fault.message}" if fault else doing, 0.8 * em, right - left)
    write(side, line, (left, top + 2.25 * em), 0.8 * em, BAD if fault else FAINT)


def _paint_log(side: pygame.Surface, size: float, top: float, stage: Stage) -> None:
    """The latest lines, with this frame's the brightest."""
    margin = size + width_of("0" * max(len(str(stage.match.frame)), 3), size)
    letters = max(int((side.get_width() - margin - 1.5 * size) / (0.52 * size)), 8)
    room = max(int((side.get_height() - top) / (1.4 * size)), 0)
    rows: list[tuple[str, str, str]] = []
    for frame, seat, text in reversed(stage.log):
        colour = INK if seat is None else seat_colour(seat)
        colour += "ff" if frame == stage.match.frame else "a0"
        lines = textwrap.wrap(text[: 4 * letters], letters)
        rows[:0] = [("" if index else str(frame), line, colour) for index, line in enumerate(lines)]
        if len(rows) >= room:
            break
    for index, (label, line, colour) in enumerate(rows[max(len(rows) - room, 0) :]):
        y = top + (0.4 + 1.4 * index) * size
        write(side, label, (margin, y), size, MUTED, "right")
        write(side, line, (margin + 0.7 * size, y), size, colour)


def paint_banner(picture: pygame.Surface, text: str) -> None:
    """A line across the lower part of a picture."""
    width, height = picture.get_size()
    size = _fitting(text, min(height / 14, width / 20), 0.88 * width)
    text = shortened(text, size, 0.88 * width)
    y = 0.78 * height
    card = Rect(width / 2, -y, width_of(text, size) + 1.6 * size, 2 * size, "#000000c0", size / 2)
    draw(picture, card, PIXELS)
    write(picture, text, (width / 2, y), size, GOLD, "centre")


def _fitting(text: str, size: float, room: float) -> float:
    """The size at which a line fits, down to half of the size wanted."""
    return math.floor(size * max(min(1, 0.96 * room / max(width_of(text, size), 1)), 0.5))
