"""The process that shows a run: a recent generation at play, its network and the fitness curve."""

import itertools
import os
import pickle
import sys
import threading
from collections import deque
from collections.abc import Sequence

import numpy as np

from aig.agents.evolution.rivals import genome_entrant
from aig.agents.evolution.watch import News
from aig.agents.neural import Genome
from aig.agents.neural.picture import network_scene
from aig.core.errors import AigError
from aig.core.replays.words import frame_seconds
from aig.core.scene import Scene
from aig.display.painter import StillPainter, paint_notes
from aig.display.panels import Panes
from aig.display.viewer import Viewer
from aig.entrants.match import Match
from aig.usercode.pickling import Pickled

MAX_CROWD = 100
"""The frame loop cannot play more at once in real time. A larger population is sampled evenly."""
_LONGEST_SECONDS = 60
_LINGER_SECONDS = 1.0


class _Gallery(Viewer):
    side_share = 0.32

    def __init__(self, post: deque[Pickled]) -> None:
        super().__init__()
        self._post = post
        self._network, self._curve = StillPainter(), StillPainter()

    def run(self) -> None:
        while not (self._post or self.window.closed):
            self.wait("the first generation is on its way")
        for turn in itertools.count():
            if self.window.closed:
                return
            self._read_post()
            self._play(turn)

    def _read_post(self) -> None:
        if self._post:
            self._news: News = self._post.pop().load()

    def _play(self, turn: int) -> None:
        """Show the latest generation in one of its training matches, each scenario in its turn."""
        self._shown = progress = self._news.progress
        scenarios = sorted({case.scenario for case in progress.cases})
        cases = [
            each for each in progress.cases if each.scenario == scenarios[turn % len(scenarios)]
        ]
        case = cases[turn // len(scenarios) % len(cases)]
        game = progress.contest.scenarios[case.scenario]

        size = len(progress.population)
        count = 1 if case.rival else min(size, game.max_seats or 1, MAX_CROWD)
        places = np.linspace(0, size - 1, count).round().astype(int)
        genomes = [progress.genome(place) for place in places]
        names = [f"genome {place + 1}" for place in places] if count > 1 else ["best genome"]
        entrants = [genome_entrant(*each) for each in zip(genomes, names, strict=True)]
        if case.rival:
            entrants.insert(1 - case.seat, case.rival)
        self._genomes: Sequence[Genome] = genomes
        self._pictures: dict[int, Scene] = {}
        with Match(game, entrants, case.seed) as match:
            self.show(match.system, _LINGER_SECONDS, round(_LONGEST_SECONDS / frame_seconds(game)))

    def caption(self) -> str:
        self._read_post()
        game, size = self.stage.match.game, len(self._shown.population)
        shown = len(self._genomes)
        who = (
            f"all {size:,}"
            if shown == size
            else f"{shown} of {size:,}"
            if shown > 1
            else "the best"
        )
        then, now = self._shown.record.generation, self._news.progress.record.generation
        where = f"{game.name} {game.scenario}".strip()
        return f"{where}: {who} of generation {then:,}, while training has reached {now:,}"

    def annotate(self, panes: Panes) -> None:
        paint_notes(panes.picture, [f"generation {self._shown.record.generation:,}"], bottom=True)
        if panes.side:
            width, height = panes.side.get_size()
            split = round(0.54 * height)
            self._network.paint(panes.side.subsurface(0, 0, width, split), self._leading_network())
            self._curve.paint(
                panes.side.subsurface(0, split, width, height - split), self._news.curve
            )

    def _leading_network(self) -> Scene:
        match, leader = self.stage.match, 0
        if len(self._genomes) > 1:
            seats = range(len(self._genomes))
            going = match.game.acting_seats(match.state, len(seats)) or seats
            leader = max(going, key=lambda seat: match.game.rank(match.state, seat))
        if leader not in self._pictures:
            self._pictures[leader] = network_scene(self._genomes[leader], size=3.8)
        return self._pictures[leader]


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
