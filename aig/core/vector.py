"""Points and directions in the plane."""

import math
from typing import NamedTuple


class Vector2(NamedTuple):
    """An immutable pair that adds, subtracts and scales as a vector."""

    x: float = 0.0
    y: float = 0.0

    def __add__(self, other: tuple[float, float]) -> "Vector2":  # type: ignore[override]
        return Vector2(self.x + other[0], self.y + other[1])

    def __sub__(self, other: tuple[float, float]) -> "Vector2":
        return Vector2(self.x - other[0], self.y - other[1])

    def __mul__(self, factor: float) -> "Vector2":  # type: ignore[override]
        return Vector2(self.x * factor, self.y * factor)

    def __rmul__(self, factor: float) -> "Vector2":  # type: ignore[override]
        return self * factor

    def __truediv__(self, divisor: float) -> "Vector2":
        return Vector2(self.x / divisor, self.y / divisor)

    def __neg__(self) -> "Vector2":
        return Vector2(-self.x, -self.y)

    def dot(self, other: tuple[float, float]) -> float:
        return self.x * other[0] + self.y * other[1]

    @property
    def length(self) -> float:
        return math.hypot(self.x, self.y)
