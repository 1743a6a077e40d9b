"""The shapes and colours from which a game makes its picture, in game units with y pointing up."""

from aig.core.scene import (
    BACKGROUND,
    BAD,
    GOLD,
    GOOD,
    INK,
    MUTED,
    SURFACE,
    Box,
    Circle,
    Line,
    Polygon,
    Rect,
    Scene,
    Shape,
    Text,
    seat_colour,
)

__all__ = [
    "BACKGROUND",
    "BAD",
    "GOLD",
    "GOOD",
    "INK",
    "MUTED",
    "SURFACE",
    "Box",
    "Circle",
    "Line",
    "Polygon",
    "Rect",
    "Scene",
    "Shape",
    "Text",
    "seat_colour",
]
