"""The process that shows a run: a recent generation at play, its leader and the fitness curve."""

import itertools
import os
import pickle
import sys
import threading
import time
from collections import deque

from aig.core.errors import AigError
from aig.core.scene import Scene
from aig.display.exhibition import News
from aig.display.painter import Painter, paint_notes
from aig.display.panels import Panes
from aig.display.viewer import Viewer
from aig.usercode.pickling import Pickled

_SHORTEST_SECONDS, _LONGEST_SECONDS = 3.0, 10.0
_LINGER_SECONDS = 0.6
_FIRST_SPEED = 2


def is_outdated(shown: int, latest: int, seconds: float) -> bool:
    """Whether to leave a generation that has been on show for so many seconds.

    Early generations differ most from one another, so they give way as soon as training has gone
    half as far again. Later ones get the time to show what they have learnt.
    """
    patience = _SHORTEST_SECONDS if latest >= 1.5 * shown else _LONGEST_SECONDS
    return latest != shown and seconds >= patience


class _Gallery(Viewer):
    side_share = 0.32

    def __init__(self, post: deque[Pickled]) -> None:
        super().__init__()
        self._post = post
        self._speed = _FIRST_SPEED
        self._leader_painter, self._curve_painter = Painter(), Painter()

    def run(self) -> None:
        while not (self._post or self.window.closed):
            self.wait("the first generation is on its way")
        for turn in itertools.count():
            if self.window.closed:
                return
            self._read_post()
            self._shown, self._since = self._news.generation, time.monotonic()
            with self._news.sample(turn) as self._sample:
                self.show(self._sample.system, _LINGER_SECONDS)

    def _read_post(self) -> None:
        if self._post:
            self._news: News = self._post.pop().load()
            curve = self._news.curve
            self._curve = Scene(curve.bounds, (), curve.shapes)  # a backdrop is drawn only once

    def should_move_on(self) -> bool:
        self._read_post()
        seconds = time.monotonic() - self._since
        return not self.stage.paused and is_outdated(self._shown, self._news.generation, seconds)

    def caption(self) -> str:
        game = self.stage.match.game
        where = f"{game.name} {game.scenario}".strip()
        return (
            f"{where}: {self._sample.who} of generation {self._shown:,},"
            f" while training has reached {self._news.generation:,}"
        )

    def annotate(self, panes: Panes) -> None:
        paint_notes(panes.picture, [f"generation {self._shown:,}"], bottom=True)
        if panes.side:
            width, height = panes.side.get_size()
            split = round(0.54 * height)
            leader = self._sample.leader(self.stage.match.state)
            self._leader_painter.paint(panes.side.subsurface(0, 0, width, split), leader)
            below = panes.side.subsurface(0, split, width, height - split)
            self._curve_painter.paint(below, self._curve)


def main() -> None:
    post: deque[Pickled] = deque(maxlen=1)
    threading.Thread(target=_listen, args=(os.dup(0), post), daemon=True).start()
    os.dup2(2, 1)  # stdout is for the run's results
    try:
        with _Gallery(post) as gallery:
            gallery.run()
    except AigError as error:
        print(f"The window has failed, but training goes on: {error}", file=sys.stderr)
    sys.stderr.flush()
    os._exit(0)


def _listen(descriptor: int, post: deque[Pickled]) -> None:
    """Keep the latest news, and end the process when training's has ended, however that was."""
    try:
        with os.fdopen(descriptor, "rb") as pipe:
            while True:
                post.append(pickle.load(pipe))
    finally:
        os._exit(0)
