"""Replays as animated GIFs."""

import io
from collections.abc import Iterator, Sequence
from typing import Any

from PIL import Image

from aig.core.errors import AigError
from aig.core.files import StrPath, write_atomically
from aig.core.options import require_between
from aig.core.replay import Replay
from aig.core.replay_playback import Playback
from aig.display.painter import Painter
from aig.display.pictures import photograph, size_for

MAX_PIXELS = 400_000_000
"""In all pictures together: each takes a byte of memory until the file is written."""
_COLOURS = 63
_LAST_PICTURE_MS = 1500
_SAMPLES = 8


def save_gif(
    replay: Replay,
    path: StrPath,
    width: int,
    fps: float,
    speed: float,
    start: int,
    stop: int | None,
) -> None:
    require_between("fps", fps, 1, 50)
    require_between("speed", speed, 0.01, 1000)
    playback = Playback(replay)
    stop = playback.last if stop is None else min(stop, playback.last)
    if not 0 <= start <= stop:
        raise AigError(f"The GIF cannot start at frame {start:,} and stop at frame {stop:,}.")
    frame_seconds = replay.game.dt / speed
    stride = max(round(1 / fps / frame_seconds), 1)
    frames = [*range(start, stop, stride), stop]
    size = size_for(playback.scene(), width)
    if len(frames) * size[0] * size[1] > MAX_PIXELS:
        raise AigError(
            f"That GIF would have {len(frames):,} pictures of {size[0]} by {size[1]}, which is too"
            " large. Raise its speed, lower its width, or start and stop it at other frames."
        )
    samples = [*frames[:: len(frames) // _SAMPLES + 1], stop]
    palette = _palette(list(_photographs(playback, samples, size)))
    first, *rest = (
        each.quantize(palette=palette, dither=Image.Dither.NONE)
        for each in _photographs(playback, frames, size)
    )
    # A GIF counts in hundredths of a second, and browsers slow down anything under two.
    duration = min(max(round(100 * stride * frame_seconds), 2), 6000) * 10
    ending = _LAST_PICTURE_MS if stop == playback.last else 0
    durations: Any = [*[duration] * len(rest), max(duration, ending)] if rest else duration
    content = io.BytesIO()
    first.save(content, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
    write_atomically(path, content.getvalue())


def _photographs(
    playback: Playback, frames: Sequence[int], size: tuple[int, int]
) -> Iterator[Image.Image]:
    painter = Painter()
    for frame in frames:
        playback.seek(frame)
        yield photograph(painter, playback.scene(), size)


def _palette(pictures: Sequence[Image.Image]) -> Image.Image:
    """One palette for all pictures, so that nothing flickers and only what moves is stored."""
    width, height = pictures[0].size
    sheet = Image.new("RGB", (width, height * len(pictures)))
    for index, picture in enumerate(pictures):
        sheet.paste(picture, (0, index * height))
    return sheet.quantize(_COLOURS, Image.Quantize.MAXCOVERAGE, kmeans=1)
