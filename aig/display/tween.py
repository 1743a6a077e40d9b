"""Pictures between two frames, so that motion is smooth at any speed and any time step."""

from typing import Any

from aig.core.scene import Box, Line, Point, Polygon, Scene, Shape

_JUMP = 0.03
"""What moves by more than this share of the picture in a frame is taken for another thing."""


def tween(before: Scene, after: Scene, share: float) -> Scene:
    """`after`, with all that moved a little put back to `share` of the way from `before`."""
    view = after.view
    jump = _JUMP * max(view.right - view.left, view.top - view.bottom)

    def between(old: Point, new: Point) -> Point:
        across, up = new[0] - old[0], new[1] - old[1]
        if abs(across) + abs(up) > jump:
            return new
        return old[0] + share * across, old[1] + share * up

    def moved(old: Any, new: Any) -> Any:
        if old == new or type(old) is not type(new) or old.colour != new.colour:
            return new
        if not isinstance(new, Line | Polygon):
            return tuple.__new__(type(new), between(old[:2], new[:2]) + new[2:])
        if len(old.points) != len(new.points):
            return new
        return new._replace(points=list(map(between, old.points, new.points)))

    # Shapes come and go in the middle of the list, so each end is paired with its own.
    common = min(len(before.shapes), len(after.shapes))
    head = next(
        (i for i in range(common) if type(before.shapes[i]) is not type(after.shapes[i])), common
    )
    shapes: list[Shape] = list(after.shapes)
    for index in (*range(head), *range(head - common, 0)):
        shapes[index] = moved(before.shapes[index], after.shapes[index])
    camera = after.camera
    if before.camera and after.camera:
        x, y = between(before.camera[:2], after.camera[:2])
        camera = Box(x, y, x + view.right - view.left, y + view.top - view.bottom)
    return after._replace(shapes=shapes, camera=camera)
