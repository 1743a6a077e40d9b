"""Drawing scenes: to a picture, a GIF or a window. pygame is loaded only when one is drawn."""

from collections.abc import Sequence

from aig.core.files import StrPath
from aig.core.replays.recording import Replay
from aig.core.result import MatchResult
from aig.core.scene import Scene
from aig.core.system import GameSystem

__all__ = ["picture_bytes", "save_gif", "save_picture", "watch"]


def watch(match: GameSystem | Replay) -> MatchResult:
    """Play a match in a window, in place of `run_game`, or show a replay in one."""
    from aig.display.viewer import Viewer

    with Viewer() as viewer:
        if isinstance(match, GameSystem):
            return viewer.watch(match)
        viewer.replay([match])
        return match.result


def picture_bytes(scene: Scene, width: int = 640) -> bytes:
    """A scene as the content of a PNG file, as a notebook wants it."""
    from aig.display import pictures

    return pictures.picture_bytes(scene, width)


def save_picture(scene: Scene, path: StrPath, width: int = 1200) -> None:
    """Draw a scene to a picture file, such as a PNG. This needs no display."""
    from aig.display import pictures

    pictures.save_picture(scene, path, width)


def save_gif(
    replays: Sequence[Replay],
    path: StrPath,
    *,
    width: int = 480,
    fps: float = 20,
    speed: float = 1,
    start: int = 0,
    stop: int | None = None,
) -> None:
    """Draw replays, each from frame `start` to frame `stop`, as one GIF. This needs no display."""
    from aig.display import gif

    gif.save_gif(replays, path, width, fps, speed, start, stop)
