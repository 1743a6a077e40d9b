"""Text on a surface, in the font that pygame ships, so that it looks the same everywhere."""

import functools

from aig.core.errors import AigError
from aig.core.scene import INK, Point
from aig.core.text import printable
from aig.display.backend import pygame

_CAPITAL_HEIGHT = 0.73
_LARGEST = 600
_LONGEST = 300
_SHIFT = {"left": 0.0, "centre": 0.5, "right": 1.0}


@functools.lru_cache(maxsize=4096)
def rgba(colour: str) -> tuple[int, int, int, int]:
    try:
        parsed = pygame.Color(colour)
    except (ValueError, TypeError):
        raise AigError(f"A scene's colours are '#rrggbb' or '#rrggbbaa', not {colour!r}.") from None
    return parsed.r, parsed.g, parsed.b, parsed.a


def write(
    surface: pygame.Surface,
    text: str,
    at: Point,
    size: float,
    colour: str = INK,
    align: str = "left",
) -> None:
    """Write a line with the middle of its capitals at the height of `at`. All is in pixels."""
    if not (text and size >= 2):
        return
    pixels = round(min(size, _LARGEST))
    image = _rendered(text, pixels, colour)
    font, fineness = _font(pixels)
    top = at[1] + pixels * _CAPITAL_HEIGHT / 2 - font.get_ascent() / fineness
    surface.blit(image, (round(at[0] - _SHIFT[align] * image.get_width()), round(top)))


def width_of(text: str, size: float) -> int:
    font, fineness = _font(max(round(size), 2))
    return font.size(_shown(text))[0] // fineness


def shortened(text: str, size: float, room: float) -> str:
    """As much of a line as fits in `room` pixels."""
    text = text[:_LONGEST]
    while len(text) > 1 and (width := width_of(text, size)) > room:
        text = text[: max(0, min(int(len(text) * room / width), len(text) - 2))] + "…"
    return text


def _shown(text: str) -> str:
    return printable(text[:_LONGEST])


@functools.lru_cache(maxsize=64)
def _font(pixels: int) -> tuple[pygame.font.Font, int]:
    """Small letters are spaced unevenly, so they are drawn some times too large and scaled down."""
    fineness = min(max(80 // pixels, 1), 4)
    return pygame.font.Font(pygame.font.get_default_font(), pixels * fineness), fineness


@functools.lru_cache(maxsize=1024)
def _rendered(text: str, pixels: int, colour: str) -> pygame.Surface:
    *rgb, alpha = rgba(colour)
    if not width_of(text, pixels):  # pygame refuses to render, say, a lone combining accent
        return pygame.Surface((0, 0))
    font, fineness = _font(pixels)
    image = pygame.transform.smoothscale_by(font.render(_shown(text), True, rgb), 1 / fineness)
    image.set_alpha(alpha)
    return image
