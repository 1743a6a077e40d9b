"""A whole scene on a surface."""

from collections.abc import Sequence

from aig.core.scene import SURFACE, Box, Rect, Scene, Shape
from aig.display.backend import pygame
from aig.display.lettering import rgba, shortened, width_of, write
from aig.display.shapes import Lens, draw

_TILE = 256
_MAX_TILES = 400
PIXELS = Lens(1, 0, 0)
"""For drawing in pixels, where y is minus the distance from the top."""


class Painter:
    """Draws one scene after another, and keeps their backdrop while it stays the same.

    The backdrop is kept as tiles, so that a camera can move over a large one.
    """

    def __init__(self) -> None:
        self._kept: tuple[Sequence[Shape], str, float] | None = None
        self._tiles: dict[tuple[int, int], pygame.Surface] = {}

    def paint(self, surface: pygame.Surface, scene: Scene, whole: bool = False) -> None:
        """Fill a surface with what the camera sees or, if `whole`, with all of the scene."""
        box = scene.bounds if whole else scene.view
        lens = Lens.fitting(Box(*box), surface.get_size())
        self._paint_backdrop(surface, scene, lens)
        for shape in scene.shapes:
            draw(surface, shape, lens)
        paint_notes(surface, scene.notes)

    def _paint_backdrop(self, surface: pygame.Surface, scene: Scene, lens: Lens) -> None:
        wanted = (tuple(scene.backdrop), scene.background, lens.scale)
        if wanted != self._kept or not scene.backdrop:
            # Tiles would be wasted on a single picture, or while a camera zooms.
            self._kept = wanted
            self._tiles.clear()
            _paint_backdrop(surface, scene, lens)
            return
        left, top = int(lens.x), int(lens.y)
        width, height = surface.get_size()
        for row in range(-top // _TILE, (height - 1 - top) // _TILE + 1):
            for column in range(-left // _TILE, (width - 1 - left) // _TILE + 1):
                tile = self._tile(scene, lens.scale, column, row)
                surface.blit(tile, (left + column * _TILE, top + row * _TILE))

    def _tile(self, scene: Scene, scale: float, column: int, row: int) -> pygame.Surface:
        if (column, row) not in self._tiles:
            if len(self._tiles) == _MAX_TILES:
                del self._tiles[next(iter(self._tiles))]
            double = 2 * _TILE
            sheet = pygame.Surface((double, double), depth=32)
            _paint_backdrop(sheet, scene, Lens(2 * scale, -column * double, -row * double))
            self._tiles[column, row] = pygame.transform.smoothscale(sheet, (_TILE, _TILE))
        return self._tiles[column, row]


class Inset:
    """A scene that seldom changes, drawn finely and only when it does."""

    def __init__(self) -> None:
        self._scene: Scene | None = None
        self._picture = pygame.Surface((0, 0))

    def paint(self, surface: pygame.Surface, scene: Scene) -> None:
        width, height = size = surface.get_size()
        if scene is not self._scene or size != self._picture.get_size():
            sheet = pygame.Surface((2 * width, 2 * height), depth=32)
            Painter().paint(sheet, scene)
            self._scene, self._picture = scene, pygame.transform.smoothscale(sheet, size)
        surface.blit(self._picture, (0, 0))


def _paint_backdrop(surface: pygame.Surface, scene: Scene, lens: Lens) -> None:
    surface.fill(rgba(scene.background))
    for shape in scene.backdrop:
        draw(surface, shape, lens)


def paint_notes(surface: pygame.Surface, notes: Sequence[str], bottom: bool = False) -> None:
    """Lines on a card in the top left corner, or the bottom left."""
    if not notes:
        return
    width, height = surface.get_size()
    size = max(min(height / 28, width / 42), 10)
    lines = [shortened(str(note), size, width - 3 * size) for note in notes]
    # In steps, so that the card keeps still while its figures change.
    across = (max(width_of(line, size) for line in lines) // (2 * size) + 1.6) * 2 * size
    down = (1.35 * len(lines) + 0.65) * size
    left, top = 0.5 * size, height - down - 0.5 * size if bottom else 0.5 * size
    card = Rect(left + across / 2, -top - down / 2, across, down, SURFACE + "e0", size / 3)
    draw(surface, card, PIXELS)
    for row, line in enumerate(lines):
        write(surface, line, (left + 0.6 * size, top + (1 + 1.35 * row) * size), size)
