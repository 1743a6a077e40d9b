"""Drawing scenes: to a picture, a GIF or a window. pygame is loaded only when one is drawn."""

from aig.core.files import StrPath
from aig.core.scene import Scene

__all__ = ["save_picture"]


def save_picture(scene: Scene, path: StrPath, width: int = 1200) -> None:
    """Draw a scene to a picture file, such as a PNG. This needs no display."""
    from aig.display import pictures

    pictures.save_picture(scene, path, width)
