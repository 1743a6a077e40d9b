"""Sharing matches out among threads, processes or a cluster."""

from collections.abc import Sequence

import attrs
import numpy as np

from aig.agents.evolution.cases import Case
from aig.agents.evolution.contest import Contest, Outcomes
from aig.agents.evolution.optimisers.scores import Floats
from aig.jobs import Jobs

_TASKS_PER_WORKER = 4


@attrs.frozen
class Workforce:
    """Shares a contest's matches out. Compiled ones use threads, unless there is a cluster."""

    executor: Jobs
    threads: int
    is_cluster: bool

    def play(
        self, contest: Contest, genomes: Floats, cases: Sequence[Case], frame_limit: int = 0
    ) -> Outcomes:
        forms = [None] * len(cases) if self.is_cluster else contest.forms(cases)
        here = [form is not None for form in forms]
        if all(here):
            return contest.play(genomes, cases, frame_limit, self.threads)

        outcomes = contest.blank(len(genomes), len(cases))
        near, far = np.flatnonzero(here), np.flatnonzero(np.logical_not(here))
        wanted = self.executor.workers * _TASKS_PER_WORKER
        row_shares = np.array_split(np.arange(len(genomes)), min(wanted, len(genomes)))
        column_shares = np.array_split(far, min(max(wanted // len(row_shares), 1), len(far)))
        tasks = [
            (
                rows,
                columns,
                self.executor.submit(
                    contest.play, genomes[rows], [cases[c] for c in columns.tolist()], frame_limit
                ),
            )
            for rows in row_shares
            for columns in column_shares
        ]
        compiled = contest.play(
            genomes, [cases[column] for column in near.tolist()], frame_limit, self.threads
        )
        outcomes.frames[:, near], outcomes.measures[:, near] = compiled
        for rows, columns, task in tasks:
            cells = np.ix_(rows, columns)
            outcomes.frames[cells], outcomes.measures[cells] = task.result()
        return outcomes
