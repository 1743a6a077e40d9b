"""One generation after another: matches of self-play, and then learning from them.

A generation's matches are played by the champion of two generations before. The workers can thus
play on while the learner learns, and a run is the same with any number of them.
"""

import copy
import logging
import math
import statistics
import time
from concurrent.futures import Future
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from aig.agents.neural.genome import Genome, Search, find_encoding, searching
from aig.agents.runs.budget import result_by
from aig.agents.runs.interrupts import uninterrupted
from aig.agents.runs.result import Trial, write_progress
from aig.agents.search.network import Layers
from aig.agents.training import ladder
from aig.agents.training.checkpoint import Checkpoint, Generation
from aig.agents.training.learner import Learner, Losses
from aig.agents.training.self_play import Positions, SelfPlay
from aig.agents.training.soap import Floats
from aig.agents.training.window import PositionWindow
from aig.core.folders import CHECKPOINT
from aig.core.seeds import derive_seed
from aig.jobs import Jobs

REUSE = 2.5
"""How often the learner sees a position, on average."""
_GROWTH, _MOST_POSITIONS = 256, 8_192
"""The first generation has about so many positions, and each has so many more, up to the most."""
_LARGEST_BATCH = 1_024
_JOBS_PER_WORKER = 2


class Trainer:
    """A run in progress. A generation depends only on its number and on what the folder holds."""

    def __init__(self, task: SelfPlay, run: Checkpoint, folder: Path, jobs: Jobs) -> None:
        self.run, self.folder, self.jobs = run, folder, jobs
        self.task = task.compiled(layers := self._layers(run.previous))
        for each in [jobs.submit(ladder.warm_up, self.task, layers) for _ in range(jobs.workers)]:
            each.result()
        self.window = PositionWindow(folder, sum(run.ends), run.history)
        self._pending: dict[int, list[Future[Positions]]] = {}

    @property
    def latest(self) -> Generation | None:
        return self.run.history[-1] if self.run.history else None

    def advance(self, deadline: float) -> Generation:
        run, last, began = self.run, self.latest or Generation(), time.perf_counter()
        number = last.generation + 1
        self._begin_matches(number, run.previous)
        if self.jobs.workers > 1:
            self._begin_matches(number + 1, run.learner.average)
        positions = np.concatenate([result_by(deadline, each) for each in self._pending[number]])
        del self._pending[number]
        frames = last.frames + len(positions)
        self.window.add(number, positions, frames)
        learner, losses = self._learn(number, len(positions), frames)
        row = last._replace(
            generation=number,
            policy_loss=round(losses.policy, 4),
            value_loss=round(losses.value, 4),
            evaluations=last.evaluations + self._matches_in(number),
            frames=frames,
        )
        rival, tested_at = ladder.next_rival(self.task, last), run.tested_at
        if ladder.is_due(self.task, rival, frames, tested_at):
            tally = self._meet(learner.average, rival, ladder.MATCHES, "ladder", number).tally
            assert tally
            height = round(ladder.RUNGS.index(rival) + tally.share, 3)
            row, tested_at = row._replace(rival=rival, champion=height, **tally._asdict()), frames
        with uninterrupted():
            run.previous, run.learner, run.tested_at = run.learner.average, learner, tested_at
            run.history.append(row._replace(seconds=last.seconds + time.perf_counter() - began))
        return run.history[-1]

    def save(self) -> None:
        with uninterrupted():
            self.run.save(self.folder / CHECKPOINT)
            write_progress(self.folder, self.champion(), self.run.history)
            self.window.tidy(self.run.history)

    def try_out(self) -> list[Trial]:
        """The champion against each rival that it has reached, and against the game's opponent."""
        logging.getLogger("aig.progress").warning("Testing the champion…")
        for future in (each for futures in self._pending.values() for each in futures):
            future.cancel()
        last, weights, trials = self.run.history[-1], self.run.learner.average, []
        for rival in ladder.RUNGS[: ladder.RUNGS.index(ladder.next_rival(self.task, last)) + 1]:
            matches = ladder.final_matches(self.task, rival, last.frames)
            trials.append(self._meet(weights, rival, matches, "test"))
        seed = derive_seed(self.run.seed, "opponent")
        return trials + ladder.meet_opponent(self.jobs, self.task, self._layers(weights), seed)

    def champion(self, **facts: Any) -> Genome:
        run, game = self.run, self.task.game
        weights = np.concatenate([each.T.ravel() for each in self._layers(run.learner.average)])
        return Genome(
            type(game),
            find_encoding(type(game), self.task.encoding),
            searching(run.settings["hidden"]),
            weights.astype(float).round(9).tolist(),
            run.origin(game, len(run.history), **facts),
            Search(ladder.CHAMPION_SIMULATIONS, self.task.seats),
        )

    def _layers(self, weights: Floats) -> Layers:
        """As they play, with inputs as the encoding gives them."""
        layers = self.run.learner.layers_in(weights.copy())
        layers[0][:-1] /= self.run.scales[:, None]
        return layers

    def _matches_in(self, number: int) -> int:
        return math.ceil(min(_GROWTH * number, _MOST_POSITIONS) / self.task.survey.frames)

    def _begin_matches(self, number: int, weights: Floats) -> None:
        if number not in self._pending:
            first = derive_seed(self.run.seed, "self-play", number)
            seeds, layers = range(first, first + self._matches_in(number)), self._layers(weights)
            size = math.ceil(len(seeds) / (self.jobs.workers * _JOBS_PER_WORKER))
            self._pending[number] = [
                self.jobs.submit(self.task.play, layers, seeds[start : start + size])
                for start in range(0, len(seeds), size)
            ]

    def _learn(self, number: int, new: int, frames: int) -> tuple[Learner, Losses]:
        learner, rate = copy.deepcopy(self.run.learner), self.run.settings["learning_rate"]
        rng = np.random.default_rng(derive_seed(self.run.seed, "learning", number))
        batch = min(max(new, 1), _LARGEST_BATCH)
        with threadpool_limits(1):  # the workers have the cores, and threads would add otherwise
            losses = [
                learner.step(self.window.sample(batch, frames, rng), rate)
                for _ in range(math.ceil(REUSE * new / batch))
            ]
        return learner, Losses(*map(statistics.fmean, zip(*losses or [Losses(0, 0)], strict=True)))

    def _meet(self, weights: Floats, rival: int, matches: int, *purpose: object) -> Trial:
        seed = derive_seed(self.run.seed, *purpose, rival)
        return ladder.meet(self.jobs, self.task, self._layers(weights), rival, matches, seed)
